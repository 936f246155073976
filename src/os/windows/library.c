#include "os/library.h"

#include "os/strings.h"
#include "os/windows/convert.h"

#include <string.h>

static const char *last_error_text(void) {
    static char *text;
    wchar_t wide[512] = L"";
    const DWORD one_plain_line = FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK;
    FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | one_plain_line, NULL, GetLastError(), 0, wide,
                   ARRAYSIZE(wide), NULL);
    free(text);
    text = narrow_text(wide);
    return text && *text ? text : "it cannot be loaded";
}

struct library *library_load(const char *name, const char **reason) {
    wchar_t *wide = strpbrk(name, "/\\") ? wide_path(name) : wide_text(name);
    SetErrorMode(GetErrorMode() | SEM_FAILCRITICALERRORS); /* or a damaged file opens a dialog */
    HMODULE module = wide ? LoadLibraryW(wide) : NULL;
    *reason = module ? NULL : last_error_text();
    free(wide);
    return (struct library *)module;
}

library_function library_find(struct library *library, const char *name) {
    return (library_function)GetProcAddress((HMODULE)library, name);
}
