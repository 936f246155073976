#include "os/file.h"

#include "os/posix/convert.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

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

/* Reading and writing still wait for the other end of a pipe, if it is there. */
int system_open_at_once(struct file *file, const char *path, enum file_use use) {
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

int system_file_size(struct file file, uint64_t *size) {
    struct stat status;
    if (fstat(descriptor_of(file), &status) != 0)
        return errno;
    *size = (uint64_t)status.st_size;
    return S_ISDIR(status.st_mode) ? EISDIR : 0;
}

int system_read_some(struct file file, void *bytes, size_t size, size_t *count) {
    ssize_t result;
    do
        result = read(descriptor_of(file), bytes, size);
    while (result < 0 && errno == EINTR);
    *count = result < 0 ? 0 : (size_t)result;
    return result < 0 ? errno : 0;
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

int posix_replace(const char *path, const void *bytes, size_t size, mode_t mode) {
    char *temporary = common_temporary_name(path);
    if (!temporary)
        return ENOMEM;
    struct file file;
    int error = posix_open(&file, temporary, O_WRONLY | O_CREAT | O_EXCL, mode);
    if (!error) {
        error = common_write_and_close(file, bytes, size);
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
