/* Files named on the command line, where "-" is a standard stream. Any thread may call these. */
#pragma once

#include "base/job.h"
#include "os/file.h"

#include <stdbool.h>
#include <stdio.h>

/* Accepts NULL. */
bool user_file_is_standard(const char *path);

/* The name to use for an input in messages. */
const char *user_file_name(const char *path);

/* These say what went wrong, and return false. */
bool user_file_read(const char *path, struct file_contents *contents);

/* A regular file is written whole or left as it was. A link, a pipe or a device is written through. */
bool user_file_write(const char *path, const void *bytes, size_t size);

/* Writes what `print` prints. A NULL path is no file. */
bool user_file_print(const char *path, void (*print)(FILE *stream, const void *context), const void *context);

/* For a file that is written after a long run, which must not be in vain. A NULL path is no file. */
bool user_file_can_write(const char *path);

/* The same for the two forms of a report, of which one must not overwrite the other. */
bool user_file_can_write_both(const char *path, const char *other);

/* The same for one, after making its folder. */
bool user_file_make_folder(struct job *job, const char *path);
