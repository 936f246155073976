/* test_rules_fits ORIGINAL REPLACEMENT prints "fits", or the difference. */
#include "rules/rules.h"
#include "support/file.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    struct test_file original = test_file_read(argv[1]), replacement = test_file_read(argv[2]);
    char difference[JOB_REASON_SIZE];
    bool fits = replacement_fits(original.bytes, original.size, replacement.bytes, replacement.size,
                                 difference, sizeof difference);
    puts(fits ? "fits" : difference);
    free(original.bytes);
    free(replacement.bytes);
    return 0;
}
