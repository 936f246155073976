/* A new file has the permissions of its folder, and the folders in which we keep private files are private.
 */
#include "os/file.h"

#include "os/windows/convert.h"

enum {
    MAX_TRANSFER = 1 << 30
};

/* Windows counts from 1601, which nanoseconds in 64 bits would soon outgrow. */
static const int64_t steps_until_1970 = 116444736000000000;

/* ---- Open files ---- */

int windows_open(struct file *file, const char *path, DWORD access, DWORD disposition, DWORD flags) {
    wchar_t *wide = wide_path(path);
    if (!wide)
        return ENOMEM;
    const DWORD sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    HANDLE handle = CreateFileW(wide, access, sharing, NULL, disposition, flags, NULL);
    int error = error_of(handle != INVALID_HANDLE_VALUE);
    DWORD attributes = error == EACCES ? GetFileAttributesW(wide) : INVALID_FILE_ATTRIBUTES;
    free(wide);
    file->handle = (intptr_t)handle;
    return attributes != INVALID_FILE_ATTRIBUTES && attributes & FILE_ATTRIBUTE_DIRECTORY ? EISDIR : error;
}

int file_open(struct file *file, const char *path, enum file_use use) {
    static const struct {
        DWORD access, disposition;
    } uses[] = {
        [FILE_READ] = {GENERIC_READ, OPEN_EXISTING},
        [FILE_OVERWRITE] = {GENERIC_WRITE, CREATE_ALWAYS},
        [FILE_APPEND] = {APPENDING_ACCESS, OPEN_ALWAYS},
    };
    return windows_open(file, path, uses[use].access, uses[use].disposition, 0);
}

int system_open_at_once(struct file *file, const char *path, enum file_use use) {
    return file_open(file, path, use);
}

int file_close(struct file file) {
    return error_of(CloseHandle(handle_of(file)));
}

struct file file_standard(enum standard_stream stream) {
    static const DWORD names[] = {[STANDARD_INPUT] = STD_INPUT_HANDLE,
                                  [STANDARD_OUTPUT] = STD_OUTPUT_HANDLE,
                                  [STANDARD_ERROR] = STD_ERROR_HANDLE};
    return (struct file){(intptr_t)GetStdHandle(names[stream])};
}

int system_file_size(struct file file, uint64_t *size) {
    LARGE_INTEGER found;
    bool is_known = GetFileType(handle_of(file)) == FILE_TYPE_DISK && GetFileSizeEx(handle_of(file), &found);
    *size = is_known ? (uint64_t)found.QuadPart : 0;
    return 0;
}

int system_read_some(struct file file, void *bytes, size_t size, size_t *count) {
    DWORD done = 0;
    int error = error_of(ReadFile(handle_of(file), bytes, (DWORD)min(size, MAX_TRANSFER), &done, NULL));
    *count = done;
    return error == EPIPE ? 0 : error;
}

int windows_write(struct file file, OVERLAPPED *place, const void *bytes, size_t size) {
    for (DWORD done = 0; size; size -= done) {
        int error = error_of(WriteFile(handle_of(file), bytes, (DWORD)min(size, MAX_TRANSFER), &done, place));
        if (error || !done || (place && done != size))
            return error ? error : EIO;
        bytes = (const char *)bytes + done;
    }
    return 0;
}

int file_write(struct file file, const void *bytes, size_t size) {
    return windows_write(file, NULL, bytes, size);
}

/* ---- Whole files ---- */

static int move_over(const char *source, const char *target) {
    wchar_t *from = wide_path(source), *to = wide_path(target);
    int error = from && to ? error_of(MoveFileExW(from, to, MOVEFILE_REPLACE_EXISTING)) : ENOMEM;
    free(from);
    free(to);
    return error;
}

int file_replace(const char *path, const void *bytes, size_t size, enum file_privacy privacy) {
    (void)privacy;
    char *temporary = common_temporary_name(path);
    struct file file;
    int error = temporary ? windows_open(&file, temporary, GENERIC_WRITE, CREATE_NEW, 0) : ENOMEM;
    if (!error) {
        error = common_write_and_close(file, bytes, size);
        error = error ? error : move_over(temporary, path);
        if (error)
            (void)file_remove(temporary);
    }
    free(temporary);
    return error;
}

int file_remove(const char *path) {
    wchar_t *wide = wide_path(path);
    int error = wide ? error_of(DeleteFileW(wide)) : ENOMEM;
    free(wide);
    return error;
}

/* ---- What a path leads to ---- */

static uint64_t time_of(LARGE_INTEGER time) {
    return time.QuadPart > steps_until_1970 ? nanoseconds_of((uint64_t)(time.QuadPart - steps_until_1970))
                                            : 0;
}

int windows_examine(struct file file, struct file_status *status) {
    *status = (struct file_status){0};
    DWORD type = GetFileType(handle_of(file));
    if (type != FILE_TYPE_DISK)
        return type == FILE_TYPE_UNKNOWN ? EBADF : 0;
    BY_HANDLE_FILE_INFORMATION found;
    FILE_BASIC_INFO times;
    if (!GetFileInformationByHandle(handle_of(file), &found) ||
        !GetFileInformationByHandleEx(handle_of(file), FileBasicInfo, &times, sizeof times))
        return error_of(false);
    /* Files in cloud storage are reparse points too, but stand for no other name. */
    FILE_ATTRIBUTE_TAG_INFO tag = {0};
    if (found.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT)
        GetFileInformationByHandleEx(handle_of(file), FileAttributeTagInfo, &tag, sizeof tag);
    if (!IsReparseTagNameSurrogate(tag.ReparseTag))
        status->kind =
            found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? FILE_KIND_FOLDER : FILE_KIND_REGULAR;
    status->size = joined(found.nFileSizeHigh, found.nFileSizeLow);
    status->modified = time_of(times.LastWriteTime);
    status->changed = max(time_of(times.ChangeTime), status->modified); /* FAT has no time of change */
    status->identity =
        (struct file_identity){found.dwVolumeSerialNumber, joined(found.nFileIndexHigh, found.nFileIndexLow)};
    return 0;
}

static int examine(const char *path, DWORD access, DWORD flags, struct file_status *status) {
    *status = (struct file_status){0};
    struct file file;
    int error = windows_open(&file, path, access, OPEN_EXISTING, flags | FILE_FLAG_BACKUP_SEMANTICS);
    if (error)
        return error;
    error = windows_examine(file, status);
    (void)file_close(file);
    return error;
}

int file_examine(const char *path, struct file_status *status) {
    return examine(path, FILE_READ_ATTRIBUTES, 0, status);
}

int file_examine_link(const char *path, struct file_status *status) {
    return examine(path, FILE_READ_ATTRIBUTES, FILE_FLAG_OPEN_REPARSE_POINT, status);
}

bool file_exists(const char *path) {
    return file_examine(path, &(struct file_status){0}) == 0;
}

bool file_is_readable(const char *path) {
    return examine(path, GENERIC_READ, 0, &(struct file_status){0}) == 0;
}
