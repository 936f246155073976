/* Output that a user asked for. Not for the layer. Functions give 0 or an errno value. */
#pragma once

#include "os/file.h"

#include <stdio.h>

/*
 * Writes to whatever the path names. A regular file is replaced as by file_replace, and keeps its
 * permissions. A link, a pipe, a device, or a file that cannot be replaced, is written in place.
 */
int output_save(const char *path, const void *bytes, size_t size);

/* What would keep output_save from writing there, as far as that shows without changing anything. */
int output_check(const char *path);

/* Collects what `print` writes to a stream. */
int output_capture(void (*print)(FILE *stream, const void *context), const void *context,
                   struct file_contents *text);
