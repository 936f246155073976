/*
 * Files that the user's processes share in a folder where others may be able to write. No link is
 * followed, nothing waits, and an open file can be removed. Anything but a regular file that the user owns
 * is EACCES. Functions that return int give 0 or an errno value.
 */
#pragma once

#include "os/file.h"

struct private_file {
    struct file file;
    uint64_t size; /* as last seen or set through this struct */
    struct file_identity identity;
    int flags; /* means nothing outside src/os */
};

enum private_use {
    PRIVATE_READ,
    PRIVATE_UPDATE,
    PRIVATE_UPDATE_OR_CREATE,
};

int private_file_open(struct private_file *file, const char *path, enum private_use use);
void private_file_close(const struct private_file *file);

/* Whether the file had all of those bytes. */
bool private_file_read(const struct private_file *file, uint64_t offset, void *bytes, size_t size);
int private_file_write(struct private_file *file, uint64_t offset, const void *bytes, size_t size);
int private_file_truncate(struct private_file *file, uint64_t size);

/*
 * Keeps out other threads and processes that do the same, where the file system can, but no reader.
 * EWOULDBLOCK means that one of them has the file, or that it has been removed.
 */
int private_file_lock(struct private_file *file);
void private_file_unlock(const struct private_file *file);

/*
 * For a file that stays open for reading while the application runs, which may close it and open another
 * in its place. Returns whether it can be used, with its size up to date. If not, or if the file has been
 * removed, it is no longer open. Closing such a file is safe only after this has returned true.
 */
bool private_file_revisit(struct private_file *file);
