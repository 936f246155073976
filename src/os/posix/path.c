/* The standard folders are those of the XDG base directory specification. */
#include "os/path.h"

#include "os/environment.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char path_list_separator[] = ":";
const char *const path_of_host = "/run/host";

bool path_is_absolute(const char *path) {
    return path[0] == '/';
}

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_absolute(const char *path) {
    const char *home = environment_get("HOME");
    if (home && path[0] == '~' && (path[1] == '/' || !path[1]))
        return string_printf("%s%s", home, path + 1);
    char *folder = path_is_absolute(path) ? NULL : getcwd(NULL, 0);
    char *absolute = folder ? path_join(folder, path) : string_copy(path);
    free(folder);
    return absolute;
}

char *path_in_user_folder(enum user_folder folder, const char *name) {
    static const struct {
        const char *variable, *under_home;
    } folders[] = {
        [USER_FOLDER_CACHE] = {"XDG_CACHE_HOME", ".cache"},
        [USER_FOLDER_DATA] = {"XDG_DATA_HOME", ".local/share"},
        [USER_FOLDER_CONFIGURATION] = {"XDG_CONFIG_HOME", ".config"},
    };
    const char *base = environment_get(folders[folder].variable);
    if (base && path_is_absolute(base))
        return path_join(base, name);
    const char *home = environment_get("HOME");
    return home && home[0] ? string_printf("%s/%s/%s", home, folders[folder].under_home, name) : NULL;
}

/* An XDG list has its most important folder first, so it is read backwards. */
static int add_system_folders(struct string_list *paths, const char *variable, const char *fallback,
                              const char *name) {
    const char *value = environment_get(variable);
    char *list = string_printf(":%s", value && *value ? value : fallback);
    int error = list ? 0 : ENOMEM;
    for (char *colon; !error && (colon = strrchr(list, ':')); *colon = '\0')
        if (path_is_absolute(colon + 1))
            error = string_list_add(paths, path_join(colon + 1, name));
    free(list);
    return error;
}

static int add_user_folder(struct string_list *paths, enum user_folder folder, const char *name) {
    char *path = path_in_user_folder(folder, name);
    return path ? string_list_add(paths, path) : 0;
}

int paths_in_standard_folders(const char *name, struct string_list *paths) {
    *paths = (struct string_list){0};
    if (add_system_folders(paths, "XDG_DATA_DIRS", DEFAULT_DATA_DIRS, name) ||
        string_list_add(paths, path_join("/etc", name)) ||
        add_system_folders(paths, "XDG_CONFIG_DIRS", "/etc/xdg", name) ||
        add_user_folder(paths, USER_FOLDER_DATA, name) ||
        add_user_folder(paths, USER_FOLDER_CONFIGURATION, name)) {
        string_list_free(paths);
        return ENOMEM;
    }
    return 0;
}
