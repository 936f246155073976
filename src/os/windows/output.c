#include "os/output.h"

#include "os/folder.h"
#include "os/path.h"
#include "os/windows/convert.h"

static int write_in_place(const char *path, const void *bytes, size_t size) {
    struct file file;
    int error = file_open(&file, path, FILE_OVERWRITE);
    return error ? error : common_write_and_close(file, bytes, size);
}

int output_save(const char *path, const void *bytes, size_t size) {
    struct file_status status;
    if (file_examine_link(path, &status) == 0 && status.kind != FILE_KIND_REGULAR)
        return write_in_place(path, bytes, size);
    /* A file that another program has open cannot be replaced, but can often be written. */
    int error = file_replace(path, bytes, size, FILE_SHARED);
    bool only_in_place = error == EACCES || error == EBUSY || error == ENAMETOOLONG || error == EINVAL;
    return only_in_place ? write_in_place(path, bytes, size) : error;
}

int output_check(const char *path) {
    bool exists = file_exists(path);
    struct file file;
    int error = file_open(&file, path, FILE_APPEND);
    if (error)
        return error;
    error = common_write_and_close(file, "\n", exists ? 0 : 1);
    if (!exists)
        (void)file_remove(path);
    return error;
}

static int print_to_file(const char *path, void (*print)(FILE *stream, const void *context),
                         const void *context) {
    wchar_t *wide = wide_path(path);
    FILE *stream = wide ? _wfopen(wide, L"wb") : NULL;
    int error = stream ? 0 : wide ? errno : ENOMEM;
    free(wide);
    if (!stream)
        return error;
    print(stream, context);
    bool failed = ferror(stream);
    return fclose(stream) != 0 || failed ? ENOSPC : 0;
}

/* The C library has no streams into memory. */
int output_capture(void (*print)(FILE *stream, const void *context), const void *context,
                   struct file_contents *text) {
    *text = (struct file_contents){0};
    char *folder;
    int error = folder_make_temporary(&folder);
    if (error)
        return error;
    char *path = path_join(folder, "text");
    error = print_to_file(path, print, context);
    error = error ? error : file_read(path, SIZE_MAX / 2, text);
    (void)folder_remove(folder);
    free(path);
    free(folder);
    return error;
}
