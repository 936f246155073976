/*
 * Standard error, for a guest in a program that may close it and open a file of its own in its place.
 */
#pragma once

#include "os/file.h"

/* A zeroed one stands for whatever standard error is at the time of writing. */
struct error_stream {
    bool is_pinned, is_lost;
    struct file_identity identity;
};

/* Stands for what standard error is now, unless there are signs that the program has replaced it already. */
struct error_stream error_stream_pin(void);

/*
 * Writes nothing once the stream is gone, which is no error. On Windows, where few programs have one, a
 * debugger gets the text too. Returns 0 or an errno value.
 */
int error_stream_write(const struct error_stream *stream, const void *bytes, size_t size);
