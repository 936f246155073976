#include "os/path.h"

#include "os/environment.h"
#include "os/windows/convert.h"

#include <string.h>

const char path_list_separator[] = ";";
const char *const path_of_host = NULL;

static bool is_separator(char character) {
    return character == '/' || character == '\\';
}

static bool has_drive(const char *path) {
    return (path[0] | ' ') >= 'a' && (path[0] | ' ') <= 'z' && path[1] == ':';
}

/* "\name" and "C:name" still depend on a working folder, but nothing may be put before them. */
bool path_is_absolute(const char *path) {
    return is_separator(path[0]) || has_drive(path);
}

const char *path_name(const char *path) {
    const char *name = has_drive(path) ? path + 2 : path;
    for (const char *rest = name; *rest; rest++)
        if (is_separator(*rest))
            name = rest + 1;
    return name;
}

char *path_absolute(const char *path) {
    const char *home = environment_get("USERPROFILE");
    bool is_in_home = home && path[0] == '~' && (is_separator(path[1]) || !path[1]);
    char *expanded = is_in_home ? string_printf("%s%s", home, path + 1) : string_copy(path);
    wchar_t *given = wide_text(expanded), *whole = whole_path(given);
    char *absolute = narrow_path(whole ? whole : given);
    free(whole);
    free(given);
    free(expanded);
    return absolute;
}

static char *path_under(const char *variable, const char *name) {
    const char *base = environment_get(variable);
    return base && path_is_absolute(base) ? with_replaced(path_join(base, name), '\\', '/') : NULL;
}

/* Configuration follows the user from one machine to the next, and the rest does not. */
char *path_in_user_folder(enum user_folder folder, const char *name) {
    if (folder != USER_FOLDER_CACHE)
        return path_under(folder == USER_FOLDER_CONFIGURATION ? "APPDATA" : "LOCALAPPDATA", name);
    char *cache = path_join(name, "cache"), *path = cache ? path_under("LOCALAPPDATA", cache) : NULL;
    free(cache);
    return path;
}

/* Any user may make a folder in ProgramData, and would so choose what other users' programs load. */
static bool is_another_users(const char *path) {
    struct file file;
    if (windows_open(&file, path, READ_CONTROL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS) != 0)
        return false;
    bool is_ours = windows_is_owned_by_user(file);
    (void)file_close(file);
    return !is_ours;
}

int paths_in_standard_folders(const char *name, struct string_list *paths) {
    static const char *const variables[] = {"ProgramData", "LOCALAPPDATA", "APPDATA"};
    *paths = (struct string_list){0};
    int error = 0;
    for (size_t i = 0; !error && i < ARRAYSIZE(variables); i++) {
        char *path = path_under(variables[i], name);
        if (path && !is_another_users(path))
            error = string_list_add(paths, path);
        else
            free(path);
    }
    if (error)
        string_list_free(paths);
    return error;
}
