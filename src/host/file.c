#include "host/file.h"

#include "host/buffer.h"
#include "host/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FIRST_READ_SIZE = 4096
};

int file_read_descriptor(int descriptor, size_t limit, struct file_contents *contents) {
    *contents = (struct file_contents){0};
    struct stat status;
    if (fstat(descriptor, &status) != 0)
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
        ssize_t count = TEMP_FAILURE_RETRY(read(descriptor, bytes + size, capacity - size));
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

int file_read(const char *path, size_t limit, struct file_contents *contents) {
    *contents = (struct file_contents){0};
    /* Opening must not wait for a pipe's writer, but reading waits for one that is there. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor < 0)
        return errno;
    (void)fcntl(descriptor, F_SETFL, 0);
    int error = file_read_descriptor(descriptor, limit, contents);
    close(descriptor);
    return error;
}

static int write_all(int descriptor, const char *bytes, size_t size) {
    while (size) {
        ssize_t count = TEMP_FAILURE_RETRY(write(descriptor, bytes, size));
        if (count <= 0)
            return count ? errno : EIO;
        bytes += count;
        size -= (size_t)count;
    }
    return 0;
}

int file_write_descriptor(int descriptor, const void *bytes, size_t size) {
    /* A closed pipe and a file size limit each raise a signal that would end the process. */
    sigset_t fatal, previous;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &previous);
    int error = write_all(descriptor, bytes, size);
    if (error == EPIPE || error == EFBIG)
        sigtimedwait(&fatal, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return error;
}

static int write_and_close(int descriptor, const void *bytes, size_t size) {
    int error = file_write_descriptor(descriptor, bytes, size);
    return close(descriptor) != 0 && !error ? errno : error;
}

int file_append(const char *path, const void *bytes, size_t size) {
    int descriptor = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK | O_NOCTTY, 0666);
    if (descriptor < 0)
        return errno;
    (void)fcntl(descriptor, F_SETFL, O_APPEND);
    return write_and_close(descriptor, bytes, size);
}

int file_replace(const char *path, const void *bytes, size_t size, mode_t mode) {
    /* Thread ids repeat between containers that share a folder, so the time is in the name too. */
    char *temporary =
        string_printf("%s" FILE_TEMPORARY_MARK "%x-%" PRIx64, path, (unsigned)gettid(), clock_nanoseconds());
    if (!temporary)
        return ENOMEM;
    int descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    int error = descriptor < 0 ? errno : write_and_close(descriptor, bytes, size);
    if (!error && rename(temporary, path) != 0)
        error = errno;
    if (error && descriptor >= 0)
        unlink(temporary);
    free(temporary);
    return error;
}

int file_make_folders(const char *path, mode_t mode) {
    char *prefix = strdup(path);
    if (!prefix)
        return ENOMEM;
    for (char *slash = strchr(prefix, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        (void)mkdir(prefix, mode); /* any failure that matters shows in the last one */
        *slash = '/';
    }
    free(prefix);
    if (mkdir(path, mode) == 0)
        return 0;
    int error = errno;
    struct stat status;
    if (stat(path, &status) != 0)
        return error;
    return S_ISDIR(status.st_mode) ? 0 : ENOTDIR;
}

char *path_absolute(const char *path) {
    const char *home = secure_getenv("HOME");
    if (home && path[0] == '~' && (path[1] == '/' || !path[1]))
        return string_printf("%s%s", home, path + 1);
    char *folder = path[0] == '/' ? NULL : getcwd(NULL, 0);
    char *absolute = folder ? string_printf("%s/%s", folder, path) : strdup(path);
    free(folder);
    return absolute;
}

char *path_in_user_folder(const char *variable, const char *under_home, const char *name) {
    const char *base = secure_getenv(variable);
    if (base && base[0] == '/')
        return string_printf("%s/%s", base, name);
    const char *home = secure_getenv("HOME");
    return home && home[0] ? string_printf("%s/%s/%s", home, under_home, name) : NULL;
}

const char *error_text(int error) {
    const char *text = strerrordesc_np(error);
    return text ? text : "Unknown error";
}

bool file_is_same(const char *path, const char *other_path) {
    struct stat file, other;
    return stat(path, &file) == 0 && stat(other_path, &other) == 0 && file.st_dev == other.st_dev &&
           file.st_ino == other.st_ino;
}
