#include "os/folder.h"

#include "os/path.h"
#include "os/windows/convert.h"

#include <string.h>

static int start_listing(const char *path, HANDLE *listing, WIN32_FIND_DATAW *first) {
    struct file_status status;
    int error = file_examine(path, &status);
    if (error || status.kind != FILE_KIND_FOLDER)
        return error ? error : ENOTDIR;
    char *pattern = path_join(path, "*");
    wchar_t *wide = wide_path(pattern);
    if (wide)
        *listing = FindFirstFileW(wide, first);
    /* Only an empty drive lacks even "." */
    error =
        wide ? error_of(*listing != INVALID_HANDLE_VALUE || GetLastError() == ERROR_FILE_NOT_FOUND) : ENOMEM;
    free(wide);
    free(pattern);
    return error;
}

/* A position is the number of names to pass over. */
int folder_visit(const char *path, uint64_t *position, bool (*visit)(void *context, const char *name),
                 void *context) {
    HANDLE listing = INVALID_HANDLE_VALUE;
    WIN32_FIND_DATAW entry;
    int error = start_listing(path, &listing, &entry);
    if (listing == INVALID_HANDLE_VALUE)
        return error;
    uint64_t seen = 0;
    bool goes_on = true;
    do {
        if (seen++ < *position || wcscmp(entry.cFileName, L".") == 0 || wcscmp(entry.cFileName, L"..") == 0)
            continue;
        char *name = narrow_text(entry.cFileName);
        error = name ? 0 : ENOMEM;
        goes_on = name && visit(context, name);
        free(name);
    } while (goes_on && FindNextFileW(listing, &entry));
    FindClose(listing);
    *position = goes_on ? 0 : seen;
    return error;
}

static int make_one(const char *path) {
    wchar_t *wide = wide_path(path);
    int error = wide ? error_of(CreateDirectoryW(wide, NULL)) : ENOMEM;
    free(wide);
    return error;
}

int folder_make(const char *path, enum file_privacy privacy) {
    (void)privacy; /* as for files */
    char *prefix = string_copy(path);
    if (!prefix)
        return ENOMEM;
    for (char *slash = strpbrk(prefix, "/\\"); slash; slash = strpbrk(slash + 1, "/\\")) {
        *slash = '\0';
        (void)make_one(prefix); /* any failure that matters shows in the last one */
        *slash = '/';
    }
    free(prefix);
    int error = make_one(path);
    struct file_status status;
    if (!error || file_examine(path, &status) != 0)
        return error;
    return status.kind == FILE_KIND_FOLDER ? 0 : ENOTDIR;
}

const char temporary_folder_variable[] = "TMP";

int folder_make_temporary(char **path) {
    wchar_t wide[MAX_PATH + 1];
    char *parent = GetTempPathW(ARRAYSIZE(wide), wide) ? narrow_path(wide) : NULL; /* ends with a slash */
    char *stem = parent ? string_printf("%svkhone", parent) : NULL;
    *path = stem ? common_temporary_name(stem) : NULL;
    int error = *path ? make_one(*path) : ENOMEM;
    free(stem);
    free(parent);
    if (error) {
        free(*path);
        *path = NULL;
    }
    return error;
}

int system_remove_empty_folder(const char *path) {
    wchar_t *wide = wide_path(path);
    int error = wide ? error_of(RemoveDirectoryW(wide)) : ENOMEM;
    free(wide);
    return error;
}
