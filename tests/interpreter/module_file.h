/* A module read whole from a file. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct module_file {
    uint32_t *words; /* the caller frees them */
    size_t size;
};

/* Exits with status 2 if the file cannot be read. */
struct module_file module_file_read(const char *path);
