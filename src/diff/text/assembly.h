/* Writes lines as SPIR-V assembly. No control character of a module's gets into the text. */
#pragma once

#include "diff/listing.h"
#include "host/buffer.h"

enum assembly_style {
    /* For spirv-as, which knows no escapes: a string that needs them becomes raw words and a comment. */
    STYLE_ASSEMBLER,
    /* For people: always a single line, with C's escapes in strings. */
    STYLE_READER,
};

void write_header(const struct listing *listing, struct buffer *out);

/* Without a newline. The opcodes of all lines start in one column. */
void write_line(struct job *job, const struct line *line, enum assembly_style style, struct buffer *out);

/* What follows the opcode and the first `skipped` operands, for people. Each operand follows a space. */
void write_operands(struct job *job, const struct line *line, uint32_t skipped, struct buffer *out);

void write_id(const struct line *line, struct buffer *out);

/* Writes bytes that are not printable UTF-8 as C does. */
void write_escaped(const char *text, struct buffer *out);
