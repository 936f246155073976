#include "os/strings.h"

#include "os/windows/convert.h"

#include <stdio.h>
#include <string.h>

char *string_copy(const char *text) {
    return _strdup(text);
}

char *string_copy_start(const char *text, size_t max_length) {
    size_t length = strnlen(text, max_length);
    char *copy = calloc(length + 1, 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

char *string_vprintf(const char *format, va_list arguments) {
    char *text = NULL;
    return __mingw_vasprintf(&text, format, arguments) < 0 ? NULL : text;
}

size_t string_length_up_to(const char *text, size_t max_length) {
    return strnlen(text, max_length);
}

char *string_cut(char **rest, const char *separators) {
    char *piece = *rest;
    *rest = piece ? strpbrk(piece, separators) : NULL;
    if (*rest)
        *(*rest)++ = '\0';
    return piece;
}

bool string_equals_in_any_case(const char *text, const char *other) {
    return _stricmp(text, other) == 0;
}

bool string_contains_in_any_case(const char *text, const char *part) {
    for (size_t length = strlen(part); _strnicmp(text, part, length) != 0; text++)
        if (!*text)
            return false;
    return true;
}

bool bytes_contain(const void *bytes, size_t size, const void *part, size_t part_size) {
    for (size_t i = 0; i + part_size <= size; i++)
        if (memcmp((const char *)bytes + i, part, part_size) == 0)
            return true;
    return false;
}

const char *error_text(int error) {
    return error == ENOTSUP ? "Operation not supported" : strerror(error); /* its text is the thread's own */
}
