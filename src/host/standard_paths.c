#include "host/standard_paths.h"

#include "host/file.h"

#include <stdlib.h>

/* An XDG list has its most important folder first, so it is read backwards. */
static void add_system_folders(struct job *job, string_vector *paths, const char *variable,
                               const char *fallback, const char *name) {
    const char *value = secure_getenv(variable);
    char *list = job_printf(job, ":%s", value && *value ? value : fallback);
    for (char *colon; (colon = strrchr(list, ':')); *colon = '\0')
        if (colon[1] == '/')
            VECTOR_PUSH(job, *paths, job_printf(job, "%s/%s", colon + 1, name));
}

static void add_user_folder(struct job *job, string_vector *paths, const char *variable,
                            const char *under_home, const char *name) {
    char *on_heap = path_in_user_folder(variable, under_home, name);
    if (!on_heap)
        return;
    const char *path = job_adopt_string(job, on_heap);
    VECTOR_PUSH(job, *paths, path);
}

string_vector standard_paths(struct job *job, const char *name) {
    string_vector paths = {0};
    add_system_folders(job, &paths, "XDG_DATA_DIRS", DEFAULT_DATA_DIRS, name);
    VECTOR_PUSH(job, paths, job_printf(job, "/etc/%s", name));
    add_system_folders(job, &paths, "XDG_CONFIG_DIRS", "/etc/xdg", name);
    add_user_folder(job, &paths, "XDG_DATA_HOME", ".local/share", name);
    add_user_folder(job, &paths, "XDG_CONFIG_HOME", ".config", name);
    return paths;
}
