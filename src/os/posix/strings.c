#include "os/strings.h"

#include <fnmatch.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

char *string_copy(const char *text) {
    return strdup(text);
}

char *string_copy_start(const char *text, size_t max_length) {
    return strndup(text, max_length);
}

char *string_vprintf(const char *format, va_list arguments) {
    char *text = NULL;
    return vasprintf(&text, format, arguments) < 0 ? NULL : text;
}

size_t string_length_up_to(const char *text, size_t max_length) {
    return strnlen(text, max_length);
}

char *string_cut(char **rest, const char *separators) {
    return strsep(rest, separators);
}

bool string_equals_in_any_case(const char *text, const char *other) {
    return strcasecmp(text, other) == 0;
}

bool string_contains_in_any_case(const char *text, const char *part) {
    return strcasestr(text, part) != NULL;
}

/* What a character is, and its other case, must not depend on the locale that the program chose. */
bool string_matches_glob(const char *text, const char *glob) {
    bool is_plain =
        string_is_ascii(text) && string_is_ascii(glob); /* then the built-in locale saves loading one */
    locale_t fixed = is_plain ? (locale_t)0 : newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    if (!fixed)
        fixed = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    locale_t usual = uselocale(fixed);
    bool matches = fnmatch(glob, text, FNM_CASEFOLD) == 0;
    uselocale(usual);
    freelocale(fixed);
    return matches;
}

bool bytes_contain(const void *bytes, size_t size, const void *part, size_t part_size) {
    return memmem(bytes, size, part, part_size) != NULL;
}

const char *error_text(int error) {
    /* The C locale is built in: it is never allocated, and its texts outlive the handle. */
    locale_t english = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    const char *text = strerror_l(error, english);
    freelocale(english);
    return text;
}
