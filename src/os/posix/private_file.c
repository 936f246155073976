#include "os/private_file.h"

#include "os/posix/convert.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    OWN_FLAGS = O_NOFOLLOW | O_NONBLOCK | O_NOATIME
};

/* An application that has closed a standard stream may still write to it, or mean to open it again. */
static int avoid_standard_streams(struct file *file) {
    if (descriptor_of(*file) > STDERR_FILENO)
        return 0;
    int moved = fcntl(descriptor_of(*file), F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    int error = error_of(moved);
    (void)file_close(*file);
    file->handle = moved;
    return error;
}

int private_file_open(struct private_file *file, const char *path, enum private_use use) {
    static const int flags[] = {
        [PRIVATE_READ] = O_RDONLY, [PRIVATE_UPDATE] = O_RDWR, [PRIVATE_UPDATE_OR_CREATE] = O_RDWR | O_CREAT};
    int error = posix_open(&file->file, path, flags[use] | OWN_FLAGS, 0600);
    if (error || (error = avoid_standard_streams(&file->file)))
        return error == ELOOP || error == EPERM ? EACCES : error;
    struct stat status;
    if (fstat(descriptor_of(file->file), &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_uid != geteuid()) {
        private_file_close(file);
        return EACCES;
    }
    file->size = (uint64_t)status.st_size;
    file->identity = (struct file_identity){status.st_dev, status.st_ino};
    file->flags = fcntl(descriptor_of(file->file), F_GETFL);
    return 0;
}

void private_file_close(const struct private_file *file) {
    (void)file_close(file->file);
}

bool private_file_read(const struct private_file *file, uint64_t offset, void *bytes, size_t size) {
    return pread(descriptor_of(file->file), bytes, size, (off_t)offset) == (ssize_t)size;
}

int private_file_write(struct private_file *file, uint64_t offset, const void *bytes, size_t size) {
    int error = posix_write_at(file->file, (off_t)offset, bytes, size);
    if (!error && offset + size > file->size)
        file->size = offset + size;
    return error;
}

int private_file_truncate(struct private_file *file, uint64_t size) {
    int error = error_of(ftruncate(descriptor_of(file->file), (off_t)size));
    if (!error)
        file->size = size;
    return error;
}

int private_file_lock(struct private_file *file) {
    if (error_of(flock(descriptor_of(file->file), LOCK_EX | LOCK_NB)) == EWOULDBLOCK)
        return EWOULDBLOCK;
    struct stat status;
    if (fstat(descriptor_of(file->file), &status) != 0 || status.st_nlink == 0) {
        private_file_unlock(file);
        return EWOULDBLOCK;
    }
    file->size = (uint64_t)status.st_size;
    return 0;
}

/* Closing is not enough, if another thread has forked meanwhile. */
void private_file_unlock(const struct private_file *file) {
    flock(descriptor_of(file->file), LOCK_UN);
}

bool private_file_revisit(struct private_file *file) {
    int descriptor = descriptor_of(file->file);
    struct stat status;
    /* A new file may get the number of a removed one, but nobody else opens files with our flags. */
    if (fstat(descriptor, &status) != 0 || status.st_dev != file->identity.device ||
        status.st_ino != file->identity.number || fcntl(descriptor, F_GETFL) != file->flags)
        return false;
    file->size = (uint64_t)status.st_size;
    if (status.st_nlink == 0)
        private_file_close(file);
    return status.st_nlink != 0;
}
