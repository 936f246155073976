/*
 * Files, as a guest in another program must use them: no descriptor is kept or inherited, and no write
 * raises a signal. Functions that return int give 0 or an errno value.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

struct file_contents {
    char *bytes; /* for the caller to free; followed by a zero that `size` does not count */
    size_t size;
};

/* Reads to the end; more than `limit` bytes is EFBIG. A pipe without a writer reads as empty. */
int file_read(const char *path, size_t limit, struct file_contents *contents);
int file_read_descriptor(int descriptor, size_t limit, struct file_contents *contents);

int file_write_descriptor(int descriptor, const void *bytes, size_t size);

/* Appends in one write, which those of other processes cannot split. Creates the file if need be. */
int file_append(const char *path, const void *bytes, size_t size);

/* Readers see the old file or the whole new one. It is written under a name with FILE_TEMPORARY_MARK. */
int file_replace(const char *path, const void *bytes, size_t size, mode_t mode);
#define FILE_TEMPORARY_MARK ".tmp-"

/* Like mkdir -p. */
int file_make_folders(const char *path, mode_t mode);

/* Expands a leading "~/" and prefixes the working folder. The caller frees the result, which may be NULL. */
char *path_absolute(const char *path);

/* `name` inside an XDG base folder, such as ("XDG_CACHE_HOME", ".cache"); NULL without a home. */
char *path_in_user_folder(const char *variable, const char *under_home, const char *name);

/* What an errno value means, in English; unlike strerror, safe on any thread. */
const char *error_text(int error);

/* Whether both paths lead to one file. */
bool file_is_same(const char *path, const char *other_path);
