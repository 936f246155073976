#include "diff/diff.h"

#include "diff/match.h"
#include "diff/script.h"
#include "diff/text/assembly.h"
#include "diff/text/names.h"

void disassemble(struct job *job, const void *code, size_t size, bool with_names, struct buffer *out) {
    struct listing *listing = listing_read(job, code, size);
    if (with_names)
        name_ids(job, listing, NULL);
    write_header(listing, out);
    FOR_EACH_LINE (line, listing->lines) {
        if (!is_instruction(line))
            continue;
        write_line(job, line, STYLE_ASSEMBLER, out);
        buffer_append(out, "\n", 1);
    }
}

struct listing *diff_read(struct job *job, const void *code, size_t size) {
    struct listing *listing = listing_read(job, code, size);
    listing_outline(job, listing);
    return listing;
}

bool diff_compare(struct job *job, struct listing *old, struct listing *new,
                  const struct diff_options *options, struct buffer *out) {
    match_modules(job, old, new);
    struct script script = script_between(job, old, new);
    if (script.removed == 0 && script.added == 0)
        return false;

    name_ids(job, old, new);
    const char *const titles[] = {options->old_title, options->new_title};
    for (size_t i = 0; i < COUNT_OF(titles); i++) {
        buffer_printf(out, "%s%s ", options->colour ? COLOUR_TITLE : "", i == 0 ? "---" : "+++");
        write_escaped(titles[i], out);
        end_line(options, out);
    }
    if (options->summary)
        write_summary(job, old, new, &script, options, out);
    else
        write_hunks(job, &script, options, out);
    return true;
}
