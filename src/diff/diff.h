/*
 * The disassembler and the structural diff. All of it runs under job_try, and a module that cannot be
 * decoded fails the job. Text is appended to `out`, which the caller owns.
 *
 * A comparison has four steps, a file each: listing.c decodes, outline.c finds the structure, match.c pairs
 * the ids of the two modules, and script.c lists the lines that differ under that pairing. The pairing is a
 * guess and the list is exact, so a poor guess makes a diff longer but never hides a change.
 */
#pragma once

#include "host/buffer.h"

/* Ids are numbers, or with `with_names` are named after debug names, types and values. */
void disassemble(struct job *job, const void *code, size_t size, bool with_names, struct buffer *out);

struct diff_options {
    const char *old_title, *new_title;
    unsigned context_lines;
    bool colour;
    bool summary; /* counts and changes of interface, in place of lines */
};

/* One side of a comparison. It borrows `code`, and can be compared once. */
struct listing *diff_read(struct job *job, const void *code, size_t size);

/* Returns whether the modules differ. If they do not, it writes nothing. */
bool diff_compare(struct job *job, struct listing *old, struct listing *new,
                  const struct diff_options *options, struct buffer *out);
