#include "os/clock.h"
#include "os/common/system.h"
#include "os/self.h"

#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    FIRST_READ_SIZE = 4096
};

int file_read_rest(struct file file, size_t limit, struct file_contents *contents) {
    *contents = (struct file_contents){0};
    uint64_t expected = 0;
    int error = system_file_size(file, &expected);
    if (error || expected > limit)
        return error ? error : EFBIG;

    char *bytes = NULL;
    size_t size = 0, capacity = 0;
    for (size_t count = 1; count; size += count) {
        if (size == capacity) {
            capacity = capacity ? 2 * capacity : (size_t)expected + FIRST_READ_SIZE;
            char *grown = capacity > size ? realloc(bytes, capacity) : NULL;
            if (!grown) {
                free(bytes);
                return ENOMEM;
            }
            bytes = grown;
        }
        error = system_read_some(file, bytes + size, capacity - size, &count);
        if (error || count > limit - size) {
            free(bytes);
            return error ? error : EFBIG;
        }
    }
    bytes[size] = '\0';
    *contents = (struct file_contents){bytes, size};
    return 0;
}

int file_read(const char *path, size_t limit, struct file_contents *contents) {
    *contents = (struct file_contents){0};
    struct file file;
    int error = system_open_at_once(&file, path, FILE_READ);
    if (error)
        return error;
    error = file_read_rest(file, limit, contents);
    (void)file_close(file);
    return error;
}

int common_write_and_close(struct file file, const void *bytes, size_t size) {
    int error = file_write(file, bytes, size);
    int closing_error = file_close(file);
    return error ? error : closing_error;
}

int file_append(const char *path, const void *bytes, size_t size) {
    struct file file;
    int error = system_open_at_once(&file, path, FILE_APPEND);
    return error ? error : common_write_and_close(file, bytes, size);
}

/* Process ids repeat between containers that share a folder, so the time is in the name too. */
char *common_temporary_name(const char *path) {
    static atomic_uint serial;
    return string_printf("%s" FILE_TEMPORARY_MARK "%" PRIx32 "-%x-%" PRIx64, path, self_id(),
                         serial++ & 0xffff, clock_nanoseconds());
}

bool common_identities_equal(struct file_identity one, struct file_identity other) {
    return one.device == other.device && one.number == other.number;
}

bool file_is_same(const char *path, const char *other_path) {
    struct file_status file, other;
    return file_examine(path, &file) == 0 && file_examine(other_path, &other) == 0 &&
           common_identities_equal(file.identity, other.identity);
}
