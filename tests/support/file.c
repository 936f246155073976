#include "support/file.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

struct test_file test_file_read(const char *path) {
    FILE *stream = fopen(path, "rb");
    struct stat status;
    if (!stream || fstat(fileno(stream), &status) != 0)
        err(EXIT_FAILURE, "%s", path);
    size_t size = (size_t)status.st_size;
    void *bytes = malloc(size ? size : 1);
    if (!bytes || fread(bytes, 1, size, stream) != size || fclose(stream) != 0)
        err(EXIT_FAILURE, "%s", path);
    return (struct test_file){path, bytes, size};
}

void test_file_write(const char *path, const void *bytes, size_t size) {
    FILE *stream = fopen(path, "wb");
    if (!stream || fwrite(bytes, 1, size, stream) != size || fclose(stream) != 0)
        err(EXIT_FAILURE, "%s", path);
}
