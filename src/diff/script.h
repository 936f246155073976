/* The lines of two matched modules in one list, each marked as kept, removed or added; and its two forms. */
#pragma once

#include "diff/diff.h"
#include "diff/listing.h"

#define COLOUR_TITLE "\033[1m"
#define COLOUR_REMOVED "\033[31m"
#define COLOUR_ADDED "\033[32m"
#define COLOUR_HEADING "\033[36m"
#define COLOUR_RESET "\033[m"

enum mark {
    MARK_KEPT = ' ',
    MARK_REMOVED = '-',
    MARK_ADDED = '+',
};

struct row {
    const struct line *line;
    enum mark mark;
};

/* The preamble, the declarations, or a function. */
struct section {
    const char *title;
    const struct line *function;
    uint32_t first, end; /* rows */
};

struct script {
    VECTOR(struct row) rows;
    VECTOR(struct section) sections;
    uint32_t removed, added;
};

/* Also sets `differs` in the lines that it removes or adds. */
struct script script_between(struct job *job, const struct listing *old, const struct listing *new);

void write_hunks(struct job *job, const struct script *script, const struct diff_options *options,
                 struct buffer *out);
void write_summary(struct job *job, const struct listing *old, const struct listing *new,
                   const struct script *script, const struct diff_options *options, struct buffer *out);

static inline void begin_line(enum mark mark, const struct diff_options *options, struct buffer *out) {
    const char *colour = mark == MARK_REMOVED ? COLOUR_REMOVED : mark == MARK_ADDED ? COLOUR_ADDED : "";
    buffer_printf(out, "%s%c", options->colour ? colour : "", mark);
}

static inline void end_line(const struct diff_options *options, struct buffer *out) {
    buffer_printf(out, "%s\n", options->colour ? COLOUR_RESET : "");
}
