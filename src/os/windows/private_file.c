#include "os/private_file.h"

#include "os/windows/convert.h"

/* A lock keeps readers off its bytes, so it is on one that no file reaches. */
static const uint64_t locked_byte = UINT64_C(1) << 62;

static OVERLAPPED place_at(uint64_t offset) {
    OVERLAPPED place = {0};
    place.Offset = (DWORD)offset;
    place.OffsetHigh = (DWORD)(offset >> 32);
    return place;
}

/* Both kinds of information start with a pointer to their identifier. */
static bool is_ours(PSID owner, TOKEN_INFORMATION_CLASS kind) {
    union {
        PSID identifier;
        char room[sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE];
    } found;
    HANDLE token;
    if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token))
        return false;
    bool is_known = GetTokenInformation(token, kind, &found, sizeof found, &(DWORD){0});
    CloseHandle(token);
    return is_known && EqualSid(owner, found.identifier);
}

/* What the user makes in an elevated program belongs to the administrators. On FAT nothing has an owner. */
bool windows_is_owned_by_user(struct file file) {
    union {
        SECURITY_DESCRIPTOR descriptor;
        char room[sizeof(SECURITY_DESCRIPTOR) + SECURITY_MAX_SID_SIZE];
    } security;
    PSID owner = NULL;
    if (!GetKernelObjectSecurity(handle_of(file), OWNER_SECURITY_INFORMATION, &security, sizeof security,
                                 &(DWORD){0}) ||
        !GetSecurityDescriptorOwner(&security, &owner, &(BOOL){0}) || !owner)
        return false;
    return is_ours(owner, TokenUser) || is_ours(owner, TokenOwner) ||
           IsWellKnownSid(owner, WinBuiltinAdministratorsSid) || IsWellKnownSid(owner, WinLocalSystemSid) ||
           IsWellKnownSid(owner, WinWorldSid);
}

int private_file_open(struct private_file *file, const char *path, enum private_use use) {
    DWORD access = use == PRIVATE_READ ? GENERIC_READ : GENERIC_READ | GENERIC_WRITE;
    DWORD disposition = use == PRIVATE_UPDATE_OR_CREATE ? OPEN_ALWAYS : OPEN_EXISTING;
    int error = windows_open(&file->file, path, access, disposition, FILE_FLAG_OPEN_REPARSE_POINT);
    if (error)
        return error == EISDIR ? EACCES : error;
    struct file_status status;
    if (windows_examine(file->file, &status) != 0 || status.kind != FILE_KIND_REGULAR ||
        !windows_is_owned_by_user(file->file)) {
        private_file_close(file);
        return EACCES;
    }
    file->size = status.size;
    file->identity = status.identity;
    return 0;
}

void private_file_close(const struct private_file *file) {
    (void)file_close(file->file);
}

bool private_file_read(const struct private_file *file, uint64_t offset, void *bytes, size_t size) {
    OVERLAPPED place = place_at(offset);
    DWORD count = 0;
    return ReadFile(handle_of(file->file), bytes, (DWORD)size, &count, &place) && count == size;
}

int private_file_write(struct private_file *file, uint64_t offset, const void *bytes, size_t size) {
    OVERLAPPED place = place_at(offset);
    int error = windows_write(file->file, &place, bytes, size);
    if (!error && offset + size > file->size)
        file->size = offset + size;
    return error;
}

int private_file_truncate(struct private_file *file, uint64_t size) {
    FILE_END_OF_FILE_INFO end = {.EndOfFile.QuadPart = (LONGLONG)size};
    int error =
        error_of(SetFileInformationByHandle(handle_of(file->file), FileEndOfFileInfo, &end, sizeof end));
    if (!error)
        file->size = size;
    return error;
}

/* Also brings the size up to date. */
static bool still_has_name(struct private_file *file) {
    FILE_STANDARD_INFO found;
    if (!GetFileInformationByHandleEx(handle_of(file->file), FileStandardInfo, &found, sizeof found))
        return false;
    file->size = (uint64_t)found.EndOfFile.QuadPart;
    return !found.DeletePending && found.NumberOfLinks;
}

int private_file_lock(struct private_file *file) {
    OVERLAPPED place = place_at(locked_byte);
    const DWORD at_once = LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY;
    if (error_of(LockFileEx(handle_of(file->file), at_once, 0, 1, 0, &place)) == EWOULDBLOCK)
        return EWOULDBLOCK;
    if (still_has_name(file))
        return 0;
    private_file_unlock(file);
    return EWOULDBLOCK;
}

void private_file_unlock(const struct private_file *file) {
    OVERLAPPED place = place_at(locked_byte);
    UnlockFileEx(handle_of(file->file), 0, 1, 0, &place);
}

/* No Windows program closes handles that it did not open, so the handle is still ours. */
bool private_file_revisit(struct private_file *file) {
    if (still_has_name(file))
        return true;
    private_file_close(file);
    return false;
}
