/* Any text as a pass list, with a message buffer of any size. */
#include "support/fuzz.h"

#include "passes/passes.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *list = strndup((const char *)data, size);
    size_t capacity = 1 + size * 37 % 700;
    char *message = malloc(capacity);
    FUZZ_REQUIRE(list && message);
    memset(message, '#', capacity);

    struct pass_set set;
    if (pass_set_parse(&set, list, message, capacity)) {
        for (int pass = 0; pass < PASS_COUNT; pass++) {
            const struct pass_argument *argument = &set.arguments[pass];
            FUZZ_REQUIRE(!argument->text ||
                         (argument->text > list && argument->text + argument->length <= list + strlen(list)));
        }
    } else {
        FUZZ_REQUIRE(memchr(message, '\0', capacity));
        FUZZ_REQUIRE(vkhone_check_passes(list, NULL, 0) == VKHONE_BAD_OPTIONS);
    }
    free(message);
    free(list);
    return 0;
}
