/* The string functions that ISO C lacks. A new string is for the caller to free, and NULL without memory. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

char *string_copy(const char *text);
char *string_copy_start(const char *text, size_t max_length);
char *string_printf(const char *format, ...) __attribute__((format(printf, 1, 2)));
char *string_vprintf(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));

/* The length, or `max_length` if that is less. Reads no further. */
size_t string_length_up_to(const char *text, size_t max_length);

/* Ends `*rest` at its first separator, and returns that piece. After the last piece, returns NULL. */
char *string_cut(char **rest, const char *separators);

bool string_is_ascii(const char *text);
bool string_equals_in_any_case(const char *text, const char *other);
bool string_contains_in_any_case(const char *text, const char *part);

/* Whether all of the UTF-8 text matches a pattern with the shell's *, ?, [...] and \, in any case. */
bool string_matches_glob(const char *text, const char *glob);

bool bytes_contain(const void *bytes, size_t size, const void *part, size_t part_size);

/* Strings on the heap. A zeroed list is empty. */
struct string_list {
    char **items;
    size_t count, capacity;
};

/* Takes over `string`, whatever happens. Returns 0, or ENOMEM, which a NULL string also gives. */
int string_list_add(struct string_list *list, char *string);
void string_list_free(struct string_list *list);

/* What an errno value means, in English; unlike strerror, safe on any thread. */
const char *error_text(int error);
