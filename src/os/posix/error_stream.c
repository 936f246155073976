#include "os/error_stream.h"

#include "os/folder.h"
#include "os/posix/convert.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct search {
    const char *folder;
    struct file_identity wanted;
    bool is_found;
};

static bool consider_descriptor(void *context, const char *name) {
    struct search *search = context;
    char *path = string_printf("%s/%s", search->folder, name);
    struct file_status status;
    search->is_found =
        path && file_examine(path, &status) == 0 && common_identities_equal(status.identity, search->wanted);
    free(path);
    return !search->is_found;
}

static bool parent_has_open(struct file_identity identity) {
    char folder[sizeof "/proc/-2147483648/fd"];
    (void)snprintf(folder, sizeof folder, "/proc/%d/fd", (int)getppid());
    struct search search = {folder, identity, false};
    (void)folder_visit(folder, &(uint64_t){0}, consider_descriptor, &search);
    return search.is_found;
}

static bool is_named_file_opened_for_more_than(int descriptor, int access) {
    struct stat status;
    return fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink &&
           (fcntl(descriptor, F_GETFL) & O_ACCMODE) != access;
}

/*
 * No inherited descriptor is closed on exec. And a shell opens input only for reading and errors only for
 * writing, so a file that is open otherwise is the program's own, unless its parent passed it on.
 */
static bool was_replaced(struct file_identity identity) {
    if (fcntl(STDERR_FILENO, F_GETFD) & FD_CLOEXEC || fileno(stderr) != STDERR_FILENO)
        return true;
    return (is_named_file_opened_for_more_than(STDERR_FILENO, O_WRONLY) ||
            is_named_file_opened_for_more_than(STDIN_FILENO, O_RDONLY)) &&
           !parent_has_open(identity);
}

static bool identify(struct file_identity *identity) {
    struct stat status;
    if (fstat(STDERR_FILENO, &status) != 0)
        return false;
    *identity = (struct file_identity){status.st_dev, status.st_ino};
    return true;
}

struct error_stream error_stream_pin(void) {
    struct error_stream stream = {.is_pinned = true};
    stream.is_lost = !identify(&stream.identity) || was_replaced(stream.identity);
    return stream;
}

int error_stream_write(const struct error_stream *stream, const void *bytes, size_t size) {
    struct file_identity now;
    if (stream->is_pinned &&
        (stream->is_lost || !identify(&now) || !common_identities_equal(now, stream->identity)))
        return 0;
    return file_write(file_standard(STANDARD_ERROR), bytes, size);
}
