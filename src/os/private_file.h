/*
 * Files that the user's processes share in a folder where others may be able to write. No link is
 * followed, and nothing waits. Functions that return int give 0 or an errno value.
 */
#pragma once

#include "os/file.h"

/* Opens for reading. Anything but a regular file that the user owns is EACCES. */
int private_file_open(struct file *file, const char *path, uint64_t *size);

/* Whether the file had that many bytes. The next write still goes to its start. */
bool private_file_read_start(struct file file, void *bytes, size_t size);

/* Sets the time of modification to now. */
void private_file_touch(struct file file);

/*
 * Opens or creates a file for reading and writing, and keeps out other threads and processes that do the
 * same, where the file system can. EWOULDBLOCK means that one of them has it.
 */
int private_file_open_locked(struct file *file, const char *path);
void private_file_close_locked(struct file file);
