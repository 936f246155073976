/*
 * Files, as a guest in another program must use them: none is inherited, and no write raises a signal.
 * Paths are UTF-8, and bytes are never translated. Functions that return int give 0 or an errno value.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct file_contents {
    char *bytes; /* for the caller to free; followed by a zero that `size` does not count */
    size_t size;
};

/* Who may use a new file or folder. */
enum file_privacy {
    FILE_SHARED,  /* whoever the user's defaults allow */
    FILE_PRIVATE, /* only the user */
};

/* ---- Whole files ---- */

/* Reads to the end; more than `limit` bytes is EFBIG. A pipe without a writer reads as empty. */
int file_read(const char *path, size_t limit, struct file_contents *contents);

/* Appends in one write, which those of other processes cannot split. Creates the file if need be. */
int file_append(const char *path, const void *bytes, size_t size);

/* Readers see the old file or the whole new one. It is written under a name with FILE_TEMPORARY_MARK. */
int file_replace(const char *path, const void *bytes, size_t size, enum file_privacy privacy);
#define FILE_TEMPORARY_MARK ".tmp-"

int file_remove(const char *path);

/* ---- What a path leads to ---- */

enum file_kind {
    FILE_KIND_OTHER, /* a pipe, a device, or a link that was not followed */
    FILE_KIND_REGULAR,
    FILE_KIND_FOLDER,
};

struct file_status {
    enum file_kind kind;
    uint64_t size;
    uint64_t modified; /* in nanoseconds; a program may set it */
    uint64_t changed;  /* the same, but it also moves when a program sets `modified` or renames the file */
    struct file_identity {
        uint64_t device, number;
    } identity; /* equal for all paths to one file */
};

/* On failure, the status is all zero. */
int file_examine(const char *path, struct file_status *status);
int file_examine_link(const char *path, struct file_status *status); /* does not follow a link */

bool file_exists(const char *path);
bool file_is_readable(const char *path);

/* Whether both paths lead to one file. */
bool file_is_same(const char *path, const char *other_path);

/* ---- Open files ---- */

struct file {
    intptr_t handle; /* means nothing outside src/os */
};

enum file_use {
    FILE_READ,
    FILE_OVERWRITE, /* creates the file, or empties it */
    FILE_APPEND,    /* creates the file if need be */
};

enum standard_stream {
    STANDARD_INPUT,
    STANDARD_OUTPUT,
    STANDARD_ERROR,
};

/* Unlike the functions for whole files, this waits for the other end of a pipe. */
int file_open(struct file *file, const char *path, enum file_use use);
int file_close(struct file file);

/* Bypasses the buffers of <stdio.h>. It is not to be closed. */
struct file file_standard(enum standard_stream stream);

int file_read_rest(struct file file, size_t limit, struct file_contents *contents);
int file_write(struct file file, const void *bytes, size_t size);
