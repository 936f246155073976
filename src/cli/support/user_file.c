#include "cli/support/user_file.h"

#include "cli/support/console.h"
#include "os/folder.h"
#include "os/output.h"
#include "os/path.h"
#include "os/strings.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_INPUT_SIZE = 1 << 30
};

bool user_file_is_standard(const char *path) {
    return path && strcmp(path, "-") == 0;
}

const char *user_file_name(const char *path) {
    return user_file_is_standard(path) ? "standard input" : path;
}

static int read_path(const char *path, struct file_contents *contents) {
    struct file file;
    int error = file_open(&file, path, FILE_READ);
    if (error)
        return error;
    error = file_read_rest(file, MAX_INPUT_SIZE, contents);
    (void)file_close(file);
    return error;
}

bool user_file_read(const char *path, struct file_contents *contents) {
    int error = user_file_is_standard(path)
                    ? file_read_rest(file_standard(STANDARD_INPUT), MAX_INPUT_SIZE, contents)
                    : read_path(path, contents);
    if (error)
        say_error("cannot read %s: %s", user_file_name(path), error_text(error));
    return !error;
}

bool user_file_write(const char *path, const void *bytes, size_t size) {
    int error = user_file_is_standard(path) ? file_write(file_standard(STANDARD_OUTPUT), bytes, size)
                                            : output_save(path, bytes, size);
    if (error)
        say_error("cannot write %s: %s", user_file_is_standard(path) ? "to standard output" : path,
                  error_text(error));
    return !error;
}

bool user_file_print(const char *path, void (*print)(FILE *stream, const void *context),
                     const void *context) {
    if (!path)
        return true;
    struct file_contents text;
    int error = output_capture(print, context, &text);
    if (error) {
        say_error("cannot write %s: %s", path, error_text(error));
        return false;
    }
    bool saved = user_file_write(path, text.bytes, text.size);
    free(text.bytes);
    return saved;
}

bool user_file_can_write(const char *path) {
    int error = path && !user_file_is_standard(path) ? output_check(path) : 0;
    if (error)
        say_error("cannot write %s: %s", path, error_text(error));
    return !error;
}

bool user_file_can_write_both(const char *path, const char *other) {
    if (!path || !other || strcmp(path, other) != 0)
        return user_file_can_write(path) && user_file_can_write(other);
    say_error("cannot write %s: two reports would go there", path);
    return false;
}

bool user_file_make_folder(struct job *job, const char *path) {
    int length = (int)(path_name(path) - path) - 1;
    const char *folder = length > 0 ? job_printf(job, "%.*s", length, path) : NULL;
    int error = folder ? folder_make(folder, FILE_SHARED) : 0;
    if (error)
        say_error("cannot make the folder %s: %s", folder, error_text(error));
    return !error && user_file_can_write(path);
}
