#include "os/windows/convert.h"

#include "os/strings.h"

#include <string.h>

/* Paths from this length on need the prefix below. It is the limit for a folder. */
enum {
    LONG_PATH_LENGTH = MAX_PATH - 12
};

/* mingw lacks this error's name. */
enum {
    ELEVATION_REQUIRED = 740
};

#define LONG_PREFIX "\\\\?\\"
#define LONG_SHARE_PREFIX LONG_PREFIX "UNC"

int errno_of(DWORD error) {
    static const struct {
        DWORD windows;
        int portable;
    } errors[] = {
        {ERROR_SUCCESS, 0},
        {ERROR_FILE_NOT_FOUND, ENOENT},
        {ERROR_PATH_NOT_FOUND, ENOENT},
        {ERROR_INVALID_DRIVE, ENOENT},
        {ERROR_BAD_NETPATH, ENOENT},
        {ERROR_BAD_NET_NAME, ENOENT},
        {ERROR_INVALID_NAME, EINVAL},
        {ERROR_INVALID_PARAMETER, EINVAL},
        {ERROR_INVALID_HANDLE, EBADF},
        {ERROR_DIRECTORY, ENOTDIR},
        {ERROR_ACCESS_DENIED, EACCES},
        {ELEVATION_REQUIRED, EACCES},
        {ERROR_SHARING_VIOLATION, EBUSY},
        {ERROR_LOCK_VIOLATION, EWOULDBLOCK},
        {ERROR_WRITE_PROTECT, EROFS},
        {ERROR_FILE_EXISTS, EEXIST},
        {ERROR_ALREADY_EXISTS, EEXIST},
        {ERROR_DIR_NOT_EMPTY, ENOTEMPTY},
        {ERROR_DISK_FULL, ENOSPC},
        {ERROR_HANDLE_DISK_FULL, ENOSPC},
        {ERROR_NOT_ENOUGH_MEMORY, ENOMEM},
        {ERROR_OUTOFMEMORY, ENOMEM},
        {ERROR_TOO_MANY_OPEN_FILES, EMFILE},
        {ERROR_FILENAME_EXCED_RANGE, ENAMETOOLONG},
        {ERROR_BROKEN_PIPE, EPIPE},
        {ERROR_NO_DATA, EPIPE},
        {ERROR_BAD_EXE_FORMAT, ENOEXEC},
    };
    for (size_t i = 0; i < ARRAYSIZE(errors); i++)
        if (errors[i].windows == error)
            return errors[i].portable;
    return EIO;
}

wchar_t *wide_text(const char *text) {
    int length = text ? MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0) : 0;
    wchar_t *wide = length ? calloc((size_t)length, sizeof *wide) : NULL;
    if (wide)
        MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, length);
    return wide;
}

char *narrow_text(const wchar_t *text) {
    int size = text ? WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL) : 0;
    char *narrow = size ? malloc((size_t)size) : NULL;
    if (narrow)
        WideCharToMultiByte(CP_UTF8, 0, text, -1, narrow, size, NULL, NULL);
    return narrow;
}

char *with_replaced(char *text, char old, char new) {
    for (char *found = text; found && (found = strchr(found, old));)
        *found = new;
    return text;
}

char *narrow_path(const wchar_t *path) {
    return with_replaced(narrow_text(path), '\\', '/');
}

wchar_t *whole_path(const wchar_t *path) {
    DWORD size = path ? GetFullPathNameW(path, 0, NULL, NULL) : 0;
    wchar_t *whole = size ? calloc(size, sizeof *whole) : NULL;
    if (whole && GetFullPathNameW(path, size, whole, NULL) < size)
        return whole;
    free(whole);
    return NULL;
}

/* Behind the prefix nothing is resolved any more, so the path is made whole first. */
wchar_t *wide_path(const char *path) {
    wchar_t *given = wide_text(path), *whole = whole_path(given);
    if (!whole)
        return given;
    free(given);
    bool is_remote = whole[0] == L'\\', has_prefix = is_remote && (whole[2] == L'?' || whole[2] == L'.');
    if (wcslen(whole) < LONG_PATH_LENGTH || has_prefix)
        return whole;
    char *rest = narrow_text(whole + is_remote);
    char *prefixed = rest ? string_printf("%s%s", is_remote ? LONG_SHARE_PREFIX : LONG_PREFIX, rest) : NULL;
    wchar_t *wide = wide_text(prefixed);
    free(prefixed);
    free(rest);
    free(whole);
    return wide;
}
