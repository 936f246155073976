/* Between the code that all systems share and each system's own. Functions give 0 or an errno value. */
#pragma once

#include "os/file.h"

/* ---- What a system supplies ---- */

/* As file_open, but it does not wait for the other end of a pipe. */
int system_open_at_once(struct file *file, const char *path, enum file_use use);

/* 0 for a stream. */
int system_file_size(struct file file, uint64_t *size);

/* Reads at least one byte, or none at the end. */
int system_read_some(struct file file, void *bytes, size_t size, size_t *count);

int system_remove_empty_folder(const char *path);

/* ---- What it may use ---- */

int common_write_and_close(struct file file, const void *bytes, size_t size);

/* A name beside `path` that nobody else uses, for the caller to free. */
char *common_temporary_name(const char *path);

bool common_identities_equal(struct file_identity one, struct file_identity other);
