#include "os/private_file.h"

#include "os/posix/convert.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

int private_file_open(struct file *file, const char *path, uint64_t *size) {
    int error = posix_open(file, path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOATIME, 0);
    if (error)
        return error;
    struct stat status;
    if (fstat(descriptor_of(*file), &status) != 0 || !S_ISREG(status.st_mode) || status.st_uid != geteuid()) {
        (void)file_close(*file);
        return EACCES;
    }
    *size = (uint64_t)status.st_size;
    return 0;
}

bool private_file_read_start(struct file file, void *bytes, size_t size) {
    return pread(descriptor_of(file), bytes, size, 0) == (ssize_t)size;
}

void private_file_touch(struct file file) {
    futimens(descriptor_of(file), NULL);
}

int private_file_open_locked(struct file *file, const char *path) {
    int error = posix_open(file, path, O_RDWR | O_CREAT | O_NOFOLLOW | O_NONBLOCK, 0600);
    if (!error && error_of(flock(descriptor_of(*file), LOCK_EX | LOCK_NB)) == EWOULDBLOCK) {
        (void)file_close(*file);
        return EWOULDBLOCK;
    }
    return error;
}

void private_file_close_locked(struct file file) {
    flock(descriptor_of(file), LOCK_UN); /* closing is not enough, if another thread has forked meanwhile */
    (void)file_close(file);
}
