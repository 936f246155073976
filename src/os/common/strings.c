#include "os/strings.h"

#include <errno.h>
#include <stdlib.h>

bool string_is_ascii(const char *text) {
    while (*text && (unsigned char)*text <= '\x7f')
        text++;
    return !*text;
}

char *string_printf(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = string_vprintf(format, arguments);
    va_end(arguments);
    return text;
}

int string_list_add(struct string_list *list, char *string) {
    if (!string)
        return ENOMEM;
    if (list->count == list->capacity) {
        size_t capacity = 2 * list->capacity + 1;
        char **items = realloc(list->items, capacity * sizeof *items);
        if (!items) {
            free(string);
            return ENOMEM;
        }
        *list = (struct string_list){items, list->count, capacity};
    }
    list->items[list->count++] = string;
    return 0;
}

void string_list_free(struct string_list *list) {
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (struct string_list){0};
}
