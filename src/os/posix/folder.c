#include "os/folder.h"

#include "os/environment.h"
#include "os/path.h"
#include "os/posix/convert.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int compare_names(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

int folder_list(const char *path, struct string_list *names) {
    *names = (struct string_list){0};
    DIR *folder = opendir(path);
    if (!folder)
        return errno;
    int error = 0;
    for (const struct dirent *entry; !error && (entry = readdir(folder));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            error = string_list_add(names, string_copy(entry->d_name));
    closedir(folder);
    if (error)
        string_list_free(names);
    if (names->count)
        qsort(names->items, names->count, sizeof *names->items, compare_names);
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

int folder_make_temporary(char **path) {
    const char *parents[] = {environment_get("TMPDIR"), "/tmp", environment_get("XDG_RUNTIME_DIR")};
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

int folder_remove(const char *path) {
    struct string_list names;
    int error = folder_list(path, &names);
    for (size_t i = 0; i < names.count; i++) {
        char *file = path_join(path, names.items[i]);
        if (file)
            (void)file_remove(file); /* a failure shows when the folder is not empty */
        free(file);
    }
    string_list_free(&names);
    return error ? error : error_of(rmdir(path));
}
