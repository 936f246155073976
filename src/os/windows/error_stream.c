#include "os/error_stream.h"

#include "os/strings.h"
#include "os/windows/convert.h"

/* A handle's number is used again once it is closed, so a file is known by what it is. */
static bool identify(struct file_identity *identity) {
    struct file file = file_standard(STANDARD_ERROR);
    struct file_status status;
    DWORD type = GetFileType(handle_of(file));
    bool is_named = windows_examine(file, &status) == 0 && status.kind == FILE_KIND_REGULAR;
    *identity = is_named ? status.identity : (struct file_identity){type, (uint64_t)file.handle};
    return type != FILE_TYPE_UNKNOWN;
}

struct error_stream error_stream_pin(void) {
    struct error_stream stream = {.is_pinned = true};
    stream.is_lost = !identify(&stream.identity);
    return stream;
}

static void tell_debugger(const char *bytes, size_t size) {
    char *text = string_copy_start(bytes, size);
    wchar_t *wide = wide_text(text);
    if (wide)
        OutputDebugStringW(wide);
    free(wide);
    free(text);
}

int error_stream_write(const struct error_stream *stream, const void *bytes, size_t size) {
    tell_debugger(bytes, size);
    struct file_identity now;
    if (!identify(&now) ||
        (stream->is_pinned && (stream->is_lost || !common_identities_equal(now, stream->identity))))
        return 0;
    return file_write(file_standard(STANDARD_ERROR), bytes, size);
}
