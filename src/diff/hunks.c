/* Writes a script as a unified diff. A hunk stays within one section, and its heading names that. */
#include "diff/script.h"
#include "diff/text/assembly.h"

struct line_counts {
    uint32_t old, new;
};

static struct line_counts count_lines(const struct row *rows, uint32_t first, uint32_t end) {
    struct line_counts counts = {0};
    for (uint32_t i = first; i < end; i++) {
        counts.old += rows[i].mark != MARK_ADDED;
        counts.new += rows[i].mark != MARK_REMOVED;
    }
    return counts;
}

/* Finds the first hunk that starts at `rest.first` or later. It is empty if there is none. */
static struct section next_hunk(const struct row *rows, struct section rest, uint32_t context) {
    uint32_t change = rest.first;
    while (change < rest.end && rows[change].mark == MARK_KEPT)
        change++;
    struct section hunk = rest;
    hunk.first = change == rest.end              ? rest.end
                 : change - rest.first > context ? change - context
                                                 : rest.first;
    for (uint32_t i = change; i < rest.end && i - change <= 2 * context + 1; i++)
        if (rows[i].mark != MARK_KEPT)
            change = i;
    if (rest.end - change > context)
        hunk.end = change + 1 + context;
    return hunk;
}

static void write_hunk(struct job *job, const struct row *rows, struct section hunk,
                       struct line_counts before, const struct diff_options *options, struct buffer *out) {
    /* By the format's rule, an empty range starts at the line before it. */
    struct line_counts size = count_lines(rows, hunk.first, hunk.end);
    buffer_printf(out, "%s@@ -%u,%u +%u,%u @@ %s", options->colour ? COLOUR_HEADING : "",
                  before.old + (size.old > 0), size.old, before.new + (size.new > 0), size.new, hunk.title);
    if (hunk.function) {
        buffer_append(out, " ", 1);
        write_id(hunk.function, out);
    }
    end_line(options, out);
    for (uint32_t i = hunk.first; i < hunk.end; i++) {
        begin_line(rows[i].mark, options, out);
        write_line(job, rows[i].line, STYLE_READER, out);
        end_line(options, out);
    }
}

void write_hunks(struct job *job, const struct script *script, const struct diff_options *options,
                 struct buffer *out) {
    const struct row *rows = script->rows.items;
    struct line_counts before = {0};
    uint32_t counted = 0;
    for (uint32_t i = 0; i < script->sections.count; i++) {
        struct section rest = script->sections.items[i];
        while (rest.first < rest.end) {
            struct section hunk = next_hunk(rows, rest, options->context_lines);
            if (hunk.first == hunk.end)
                break;
            struct line_counts passed = count_lines(rows, counted, hunk.first);
            before = (struct line_counts){before.old + passed.old, before.new + passed.new};
            counted = hunk.first;
            write_hunk(job, rows, hunk, before, options, out);
            rest.first = hunk.end;
        }
    }
}
