/* Text built piece by piece on the heap. A zeroed buffer is empty. Check `failed` once, at the end. */
#pragma once

#include "base/job.h"
#include "os/strings.h"

#include <stdarg.h>

struct buffer {
    char *text; /* terminated; NULL until something is added */
    size_t length, capacity;
    bool failed; /* memory ran out, so something is missing */
};

void buffer_append(struct buffer *buffer, const char *text, size_t length);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

/* Hands the text to the caller to free, and empties the buffer. Returns NULL if it failed. */
char *buffer_take(struct buffer *buffer);
void buffer_free(struct buffer *buffer);
