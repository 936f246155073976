#include "os/folder.h"

#include "os/environment.h"
#include "os/path.h"
#include "os/posix/convert.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool is_dot_name(const char *name) {
    return strcmp(name, ".") == 0 || strcmp(name, "..") == 0;
}

_Static_assert(offsetof(struct dirent, d_reclen) == 2 * sizeof(uint64_t),
               "this is not what getdents64 gives");

/* readdir would fetch hundreds of names at once, and its positions are too short in a 32-bit process. */
int folder_visit(const char *path, uint64_t *position, bool (*visit)(void *context, const char *name),
                 void *context) {
    struct file folder;
    int error = posix_open(&folder, path, O_RDONLY | O_DIRECTORY, 0);
    if (error)
        return error;
    (void)lseek(descriptor_of(folder), (off_t)*position, SEEK_SET); /* or else it starts again */
    _Alignas(struct dirent) char entries[4 * sizeof(struct dirent)];
    bool goes_on = true;
    long size = 0;
    while (goes_on && (size = syscall(SYS_getdents64, descriptor_of(folder), entries, sizeof entries)) > 0) {
        for (long offset = 0; goes_on && offset < size;) {
            const struct dirent *entry = (const struct dirent *)(entries + offset);
            goes_on = is_dot_name(entry->d_name) || visit(context, entry->d_name);
            *position = (uint64_t)entry->d_off;
            offset += entry->d_reclen;
        }
    }
    error = size < 0 ? errno : 0;
    if (goes_on)
        *position = 0;
    (void)file_close(folder);
    return error;
}

int folder_make(const char *path, enum file_privacy privacy) {
    mode_t mode = privacy == FILE_PRIVATE ? 0700 : 0777;
    char *prefix = string_copy(path);
    if (!prefix)
        return ENOMEM;
    for (char *slash = strchr(prefix, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        (void)mkdir(prefix, mode); /* any failure that matters shows in the last one */
        *slash = '/';
    }
    free(prefix);
    int error = error_of(mkdir(path, mode));
    struct file_status status;
    if (!error || file_examine(path, &status) != 0)
        return error;
    return status.kind == FILE_KIND_FOLDER ? 0 : ENOTDIR;
}

const char temporary_folder_variable[] = "TMPDIR";

int folder_make_temporary(char **path) {
    const char *parents[] = {environment_get(temporary_folder_variable), "/tmp",
                             environment_get("XDG_RUNTIME_DIR")};
    int error = 0;
    for (size_t i = 0; i < sizeof parents / sizeof *parents; i++) {
        if (!parents[i] || !path_is_absolute(parents[i]))
            continue;
        *path = path_join(parents[i], "vkhone-XXXXXX");
        if (*path && mkdtemp(*path))
            return 0;
        error = errno;
        free(*path);
    }
    *path = NULL;
    return error;
}

int system_remove_empty_folder(const char *path) {
    return error_of(rmdir(path));
}
