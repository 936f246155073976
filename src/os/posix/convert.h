/* Between POSIX's types and those of the portable headers. */
#pragma once

#include "os/common/system.h"

#include <errno.h>
#include <sys/stat.h>
#include <time.h>

/* The outcome of a call that returns a negative number when it fails. */
static inline int error_of(int result) {
    return result < 0 ? errno : 0;
}

static inline int descriptor_of(struct file file) {
    return (int)file.handle;
}

static inline uint64_t nanoseconds_of(struct timespec time) {
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

/* Opens a file that no child inherits and that never becomes the controlling terminal. */
int posix_open(struct file *file, const char *path, int flags, mode_t mode);

int posix_write_at(struct file file, off_t offset, const void *bytes, size_t size);
int posix_replace(const char *path, const void *bytes, size_t size, mode_t mode);
