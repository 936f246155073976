#include "cli/support/user_file.h"

#include "cli/support/console.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_INPUT_SIZE = 1 << 30
};

static bool is_stream(const char *path) {
    return strcmp(path, "-") == 0;
}

const char *user_file_name(const char *path) {
    return is_stream(path) ? "standard input" : path;
}

bool user_file_read(const char *path, struct file_contents *contents) {
    int descriptor = is_stream(path) ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    int error = descriptor < 0 ? errno : file_read_descriptor(descriptor, MAX_INPUT_SIZE, contents);
    if (descriptor >= 0 && !is_stream(path))
        close(descriptor);
    if (error)
        say_error("cannot read %s: %s", user_file_name(path), error_text(error));
    return !error;
}

static int write_in_place(const char *path, const void *bytes, size_t size) {
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return errno;
    int error = file_write_descriptor(descriptor, bytes, size);
    return close(descriptor) != 0 && !error ? errno : error;
}

static int write_path(const char *path, const void *bytes, size_t size) {
    struct stat status;
    if (lstat(path, &status) != 0) {
        int error = file_replace(path, bytes, size, 0666);
        return error == ENAMETOOLONG ? write_in_place(path, bytes, size) : error;
    }
    /* /dev/stdout may lead to a regular file, which whoever opened it still holds. */
    bool replaceable = stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
                       strcmp(path, "/dev/stdout") != 0 && strstr(path, "/dev/fd/") != path;
    char *target = replaceable ? realpath(path, NULL) : NULL;
    int error = target ? file_replace(target, bytes, size, status.st_mode & ACCESSPERMS) : EACCES;
    free(target);
    /* A file may be writable in a folder that is not, be a mount point, or have a name with no room for a
     * suffix. */
    return error == EACCES || error == EBUSY || error == ENAMETOOLONG ? write_in_place(path, bytes, size)
                                                                      : error;
}

bool user_file_write(const char *path, const void *bytes, size_t size) {
    int error =
        is_stream(path) ? file_write_descriptor(STDOUT_FILENO, bytes, size) : write_path(path, bytes, size);
    if (error)
        say_error("cannot write %s: %s", is_stream(path) ? "to standard output" : path, error_text(error));
    return !error;
}
