/* What the command line says on standard error. Any thread may call these. */
#pragma once

#include "host/job_text.h"

/* Each prints one line, after "vkhone: ". Control characters, which may come from files, become '?'. */
void say(const char *format, ...) PRINTF_LIKE(1);
void say_warning(const char *format, ...) PRINTF_LIKE(1);
void say_error(const char *format, ...) PRINTF_LIKE(1);

/* On a terminal, shows a line that the next message or progress_end replaces. Elsewhere, nothing. */
void progress_show(const char *format, ...) PRINTF_LIKE(1);
void progress_end(void);

/* "912 B", "41.4 KiB" */
const char *formatted_size(struct job *job, uint64_t bytes);

static inline const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}
