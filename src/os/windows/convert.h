/* Between the types of Windows and those of the portable headers. */
#pragma once

#include "os/common/system.h"

#include <errno.h>
#include <stdlib.h>
#include <windows.h>

int errno_of(DWORD error);

/* The outcome of a call that returns false when it fails. */
static inline int error_of(BOOL succeeded) {
    return succeeded ? 0 : errno_of(GetLastError());
}

static inline HANDLE handle_of(struct file file) {
    return (HANDLE)file.handle; /* NOLINT(performance-no-int-to-ptr) */
}

static inline uint64_t joined(DWORD high, DWORD low) {
    return (uint64_t)high << 32 | low;
}

/* Windows counts time in steps of 100 nanoseconds. */
static inline uint64_t nanoseconds_of(uint64_t steps) {
    return steps * 100;
}

/* Each of these is for the caller to free, and NULL without memory or for NULL. */
wchar_t *wide_text(const char *text);
char *narrow_text(const wchar_t *text);
wchar_t *wide_path(const char *path);   /* of any length */
char *narrow_path(const wchar_t *path); /* with '/' between its names */

/* With its drive and all its folders, for the caller to free. NULL if it is no path. */
wchar_t *whole_path(const wchar_t *path);

/* Returns the text, in which each `old` has become `new`. Accepts NULL. */
char *with_replaced(char *text, char old, char new);

/* Opens a file that others may read, write and remove meanwhile, and that no child inherits. */
int windows_open(struct file *file, const char *path, DWORD access, DWORD disposition, DWORD flags);

int windows_examine(struct file file, struct file_status *status);

/* Also true of what belongs to the system. */
bool windows_is_owned_by_user(struct file file);

/* `place` is NULL for the file's own position. */
int windows_write(struct file file, OVERLAPPED *place, const void *bytes, size_t size);

/* With only this right to write, every write goes to the end in one piece. */
#define APPENDING_ACCESS ((FILE_GENERIC_WRITE & ~FILE_WRITE_DATA) | FILE_READ_ATTRIBUTES)
