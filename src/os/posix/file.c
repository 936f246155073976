#include "os/file.h"

#include "os/clock.h"
#include "os/posix/convert.h"
#include "os/strings.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    FIRST_READ_SIZE = 4096
};

/* ---- Open files ---- */

static const int open_flags[] = {
    [FILE_READ] = O_RDONLY,
    [FILE_OVERWRITE] = O_WRONLY | O_CREAT | O_TRUNC,
    [FILE_APPEND] = O_WRONLY | O_CREAT | O_APPEND,
};

int posix_open(struct file *file, const char *path, int flags, mode_t mode) {
    file->handle = open(path, flags | O_CLOEXEC | O_NOCTTY, mode);
    return error_of(descriptor_of(*file));
}

int file_open(struct file *file, const char *path, enum file_use use) {
    return posix_open(file, path, open_flags[use], 0666);
}

/* Opening does not wait for the other end of a pipe, but reading and writing wait for one that is there. */
static int open_at_once(struct file *file, const char *path, enum file_use use) {
    int error = posix_open(file, path, open_flags[use] | O_NONBLOCK, 0666);
    if (!error)
        (void)fcntl(descriptor_of(*file), F_SETFL, open_flags[use]);
    return error;
}

int file_close(struct file file) {
    return error_of(close(descriptor_of(file)));
}

struct file file_standard(enum standard_stream stream) {
    static const int descriptors[] = {
        [STANDARD_INPUT] = STDIN_FILENO, [STANDARD_OUTPUT] = STDOUT_FILENO, [STANDARD_ERROR] = STDERR_FILENO};
    return (struct file){descriptors[stream]};
}

int file_read_rest(struct file file, size_t limit, struct file_contents *contents) {
    *contents = (struct file_contents){0};
    struct stat status;
    if (fstat(descriptor_of(file), &status) != 0)
        return errno;
    if ((uint64_t)status.st_size > limit)
        return S_ISDIR(status.st_mode) ? EISDIR : EFBIG;

    char *bytes = NULL;
    size_t size = 0, capacity = 0;
    for (;;) {
        if (size == capacity) {
            capacity = capacity ? 2 * capacity : (size_t)status.st_size + FIRST_READ_SIZE;
            char *grown = capacity > size ? realloc(bytes, capacity) : NULL;
            if (!grown) {
                free(bytes);
                return ENOMEM;
            }
            bytes = grown;
        }
        ssize_t count = read(descriptor_of(file), bytes + size, capacity - size);
        if (count < 0 && errno == EINTR)
            continue;
        if (count == 0)
            break;
        if (count < 0 || (size_t)count > limit - size) {
            int error = count < 0 ? errno : EFBIG;
            free(bytes);
            return error;
        }
        size += (size_t)count;
    }
    bytes[size] = '\0';
    *contents = (struct file_contents){bytes, size};
    return 0;
}

/* A negative offset stands for the file's own position. */
static int write_all(int descriptor, off_t offset, const char *bytes, size_t size) {
    while (size) {
        ssize_t count = offset < 0 ? write(descriptor, bytes, size) : pwrite(descriptor, bytes, size, offset);
        if (count < 0 && errno == EINTR)
            continue;
        if (count <= 0)
            return count ? errno : EIO;
        bytes += count;
        offset += offset < 0 ? 0 : count;
        size -= (size_t)count;
    }
    return 0;
}

static int write_without_signals(struct file file, off_t offset, const void *bytes, size_t size) {
    /* A closed pipe and a file size limit each raise a signal that would end the process. */
    sigset_t fatal, previous;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &previous);
    int error = write_all(descriptor_of(file), offset, bytes, size);
    if (error == EPIPE || error == EFBIG)
        sigtimedwait(&fatal, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return error;
}

int file_write(struct file file, const void *bytes, size_t size) {
    return write_without_signals(file, -1, bytes, size);
}

int posix_write_at(struct file file, off_t offset, const void *bytes, size_t size) {
    return write_without_signals(file, offset, bytes, size);
}

/* ---- Whole files ---- */

int file_read(const char *path, size_t limit, struct file_contents *contents) {
    *contents = (struct file_contents){0};
    struct file file;
    int error = open_at_once(&file, path, FILE_READ);
    if (error)
        return error;
    error = file_read_rest(file, limit, contents);
    (void)file_close(file);
    return error;
}

int posix_write_and_close(struct file file, const void *bytes, size_t size) {
    int error = file_write(file, bytes, size);
    int closing_error = file_close(file);
    return error ? error : closing_error;
}

int file_append(const char *path, const void *bytes, size_t size) {
    struct file file;
    int error = open_at_once(&file, path, FILE_APPEND);
    return error ? error : posix_write_and_close(file, bytes, size);
}

int posix_replace(const char *path, const void *bytes, size_t size, mode_t mode) {
    /* Process ids repeat between containers that share a folder, so the time is in the name too. */
    static atomic_uint serial;
    char *temporary = string_printf("%s" FILE_TEMPORARY_MARK "%x-%x-%" PRIx64, path, (unsigned)getpid(),
                                    serial++ & 0xffff, clock_nanoseconds());
    if (!temporary)
        return ENOMEM;
    struct file file;
    int error = posix_open(&file, temporary, O_WRONLY | O_CREAT | O_EXCL, mode);
    if (!error) {
        error = posix_write_and_close(file, bytes, size);
        error = error ? error : error_of(rename(temporary, path));
        if (error)
            unlink(temporary);
    }
    free(temporary);
    return error;
}

int file_replace(const char *path, const void *bytes, size_t size, enum file_privacy privacy) {
    return posix_replace(path, bytes, size, privacy == FILE_PRIVATE ? 0600 : 0666);
}

int file_remove(const char *path) {
    return error_of(unlink(path));
}

/* ---- What a path leads to ---- */

static int examine(const char *path, int flags, struct file_status *status) {
    *status = (struct file_status){0};
    struct stat found;
    if (fstatat(AT_FDCWD, path, &found, flags) != 0)
        return errno;
    if (S_ISREG(found.st_mode))
        status->kind = FILE_KIND_REGULAR;
    else if (S_ISDIR(found.st_mode))
        status->kind = FILE_KIND_FOLDER;
    status->size = (uint64_t)found.st_size;
    status->modified = nanoseconds_of(found.st_mtim);
    status->changed = nanoseconds_of(found.st_ctim);
    status->identity = (struct file_identity){found.st_dev, found.st_ino};
    return 0;
}

int file_examine(const char *path, struct file_status *status) {
    return examine(path, 0, status);
}

int file_examine_link(const char *path, struct file_status *status) {
    return examine(path, AT_SYMLINK_NOFOLLOW, status);
}

bool file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool file_is_readable(const char *path) {
    return access(path, R_OK) == 0;
}

bool file_is_same(const char *path, const char *other_path) {
    struct file_status file, other;
    return file_examine(path, &file) == 0 && file_examine(other_path, &other) == 0 &&
           file.identity.device == other.identity.device && file.identity.number == other.identity.number;
}
