#include "os/path.h"

#include <stdlib.h>
#include <string.h>

char *path_join(const char *folder, const char *name) {
    return string_printf("%s/%s", folder, name);
}

/*
 * Any other character in a list stands for itself. So only an item with this start, which nobody would write,
 * has escapes: "%c" for the separator and "%%" for a percent sign.
 */
static const char escaping_mark[] = "//%/";

char *path_list_item(const char *path) {
    if (!strchr(path, *path_list_separator))
        return string_copy(path);
    char *item = malloc(sizeof escaping_mark + 2 * strlen(path));
    if (!item)
        return NULL;
    char *out = (char *)memcpy(item, escaping_mark, sizeof escaping_mark) + strlen(escaping_mark);
    for (; *path; path++) {
        if (*path == *path_list_separator || *path == '%')
            *out++ = '%';
        *out++ = (char)(*path == *path_list_separator ? 'c' : *path);
    }
    *out = '\0';
    return item;
}

char *path_list_cut(char **rest) {
    char *path = string_cut(rest, path_list_separator);
    while (path && !*path)
        path = string_cut(rest, path_list_separator);
    if (!path || strncmp(path, escaping_mark, strlen(escaping_mark)) != 0)
        return path;
    char *out = path;
    for (const char *in = path + strlen(escaping_mark); *in; in++) {
        bool is_escaped = *in == '%' && in[1];
        in += is_escaped;
        *out++ = (char)(is_escaped && *in == 'c' ? *path_list_separator : *in);
    }
    *out = '\0';
    return path;
}
