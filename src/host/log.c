#include "host/log.h"

#include "host/buffer.h"
#include "host/hash.h"
#include "host/text.h"

#include <stdatomic.h>

enum {
    REMEMBERED_LINES = 1024
};

/* Once the table is full, further lines are always shown. */
static bool is_first_showing(const struct buffer *line) {
    static atomic_size_t shown[REMEMBERED_LINES];
    struct hash hash = hash_bytes(line->text, line->length);
    size_t mark = (size_t)hash.high | 1;
    for (size_t i = 0; i < REMEMBERED_LINES; i++) {
        size_t found = 0;
        if (atomic_compare_exchange_strong(&shown[(hash.low + i) % REMEMBERED_LINES], &found, mark))
            return true;
        if (found == mark)
            return false;
    }
    return true;
}

void log_message(const struct log *log, enum log_level level, const char *format, ...) {
    if (level > log->level)
        return;
    struct buffer line = {0};
    buffer_printf(&line, "vkhone: %s",
                  level == LOG_LEVEL_ERROR  ? "error: "
                  : level == LOG_LEVEL_WARN ? "warning: "
                                            : "");
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&line, format, arguments);
    va_end(arguments);
    if (!line.failed)
        line.length = text_make_printable(line.text);
    buffer_append(&line, "\n", 1);
    if (!line.failed && (level > LOG_LEVEL_WARN || is_first_showing(&line)))
        (void)error_stream_write(&log->stream, line.text, line.length);
    buffer_free(&line);
}
