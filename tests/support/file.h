/* Whole files, for test programs. Any trouble ends the program with a message. */
#pragma once

#include <stddef.h>

struct test_file {
    const char *path;
    void *bytes; /* exactly `size` of them, so that a sanitizer sees reads past the end; the caller frees */
    size_t size;
};

struct test_file test_file_read(const char *path);
void test_file_write(const char *path, const void *bytes, size_t size);
