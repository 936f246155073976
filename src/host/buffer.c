#include "host/buffer.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_CAPACITY = 256
};

static bool reserve(struct buffer *buffer, size_t length) {
    if (buffer->failed || length < buffer->capacity - buffer->length)
        return !buffer->failed;
    size_t capacity = 2 * buffer->length + length + FIRST_CAPACITY;
    char *text = realloc(buffer->text, capacity);
    if (!text) {
        buffer->failed = true;
        return false;
    }
    buffer->text = text;
    buffer->capacity = capacity;
    return true;
}

void buffer_append(struct buffer *buffer, const char *text, size_t length) {
    if (!reserve(buffer, length))
        return;
    memcpy(buffer->text + buffer->length, text, length);
    buffer->length += length;
    buffer->text[buffer->length] = '\0';
}

void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments) {
    char *text = string_vprintf(format, arguments);
    if (!text) {
        buffer->failed = true;
        return;
    }
    buffer_append(buffer, text, strlen(text));
    free(text);
}

void buffer_printf(struct buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

char *buffer_take(struct buffer *buffer) {
    buffer_append(buffer, "", 0);
    char *text = buffer->failed ? NULL : buffer->text;
    if (text)
        buffer->text = NULL;
    buffer_free(buffer);
    return text;
}

void buffer_free(struct buffer *buffer) {
    free(buffer->text);
    *buffer = (struct buffer){0};
}
