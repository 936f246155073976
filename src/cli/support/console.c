#include "cli/support/console.h"

#include "host/text.h"
#include "os/lock.h"
#include "os/terminal.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    LINE_SIZE = 8192,
    KIBI = 1024,
};

static const char erase_line[] = "\r\033[K";
static struct mutex line_lock;
static bool progress_is_shown; /* guarded by line_lock */

static void print_line(const char *label, bool is_progress, const char *format, va_list arguments) {
    char line[LINE_SIZE];
    vsnprintf(line, sizeof line, format, arguments);
    text_make_printable(line);
    mutex_lock(&line_lock);
    fprintf(stderr, "%svkhone: %s%s%s", progress_is_shown ? erase_line : "", label, line,
            is_progress ? "" : "\n");
    progress_is_shown = is_progress;
    mutex_unlock(&line_lock);
}

void say(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line("", false, format, arguments);
    va_end(arguments);
}

void say_warning(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line("warning: ", false, format, arguments);
    va_end(arguments);
}

void say_error(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line("error: ", false, format, arguments);
    va_end(arguments);
}

void progress_show(const char *format, ...) {
    if (!terminal_is(STANDARD_ERROR))
        return;
    va_list arguments;
    va_start(arguments, format);
    print_line("", true, format, arguments);
    va_end(arguments);
}

void progress_end(void) {
    mutex_lock(&line_lock);
    if (progress_is_shown)
        fputs(erase_line, stderr);
    progress_is_shown = false;
    mutex_unlock(&line_lock);
}

const char *formatted_size(struct job *job, uint64_t bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    double size = (double)bytes;
    size_t unit = 0;
    for (; size >= KIBI && unit + 1 < COUNT_OF(units); unit++)
        size /= KIBI;
    return job_printf(job, "%.*f %s", unit ? 1 : 0, size, units[unit]);
}
