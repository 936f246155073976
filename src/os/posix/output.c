#include "os/output.h"

#include "os/posix/convert.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static int write_in_place(const char *path, const void *bytes, size_t size) {
    struct file file;
    int error = file_open(&file, path, FILE_OVERWRITE);
    return error ? error : common_write_and_close(file, bytes, size);
}

int output_save(const char *path, const void *bytes, size_t size) {
    struct stat status;
    bool exists = lstat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode))
        return write_in_place(path, bytes, size);
    int error = posix_replace(path, bytes, size, exists ? status.st_mode & 0777 : 0666);
    /* A file may be writable in a folder that is not, be a mount point, or have a name of full length. */
    bool only_in_place = error == EACCES || error == EBUSY || error == ENAMETOOLONG;
    return only_in_place ? write_in_place(path, bytes, size) : error;
}

int output_check(const char *path) {
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return S_ISDIR(status.st_mode) ? EISDIR : error_of(access(path, W_OK));
    if (access(path, W_OK) == 0)
        return 0;
    struct file file;
    int error = posix_open(&file, path, O_WRONLY | O_CREAT | O_EXCL, 0600);
    if (error)
        return error == EEXIST ? 0 : error; /* a link to a new file, or a file to replace */
    error = common_write_and_close(file, "\n", 1);
    (void)file_remove(path);
    return error;
}

int output_capture(void (*print)(FILE *stream, const void *context), const void *context,
                   struct file_contents *text) {
    *text = (struct file_contents){0};
    FILE *stream = open_memstream(&text->bytes, &text->size);
    if (!stream)
        return ENOMEM;
    print(stream, context);
    if (fclose(stream) == 0)
        return 0;
    free(text->bytes);
    *text = (struct file_contents){0};
    return ENOMEM;
}
