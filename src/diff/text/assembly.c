#include "diff/text/assembly.h"

#include "diff/text/number_text.h"
#include "host/text.h"

enum {
    RESULT_COLUMNS = 12
};

struct writer {
    const struct line *line;
    enum assembly_style style;
    struct buffer *out;
    bool raw;            /* after a raw word, spirv-as no longer knows what operand it expects */
    const char *comment; /* the text of what had to be written in numbers */
};

static void write_text(const char *text, struct buffer *out) {
    buffer_append(out, text, strlen(text));
}

/* `kept` are the control characters to let through. */
static void write_characters(const char *text, const char *kept, bool in_quotes, struct buffer *out) {
    for (size_t left = strlen(text); left;) {
        size_t length = strchr(kept, *text) ? 1 : text_printable_length(text, left);
        if (in_quotes && (*text == '"' || *text == '\\'))
            write_text("\\", out);
        if (length)
            buffer_append(out, text, length);
        else if (*text == '\n' || *text == '\t')
            write_text(*text == '\n' ? "\\n" : "\\t", out);
        else
            buffer_printf(out, "\\x%02x", (unsigned char)*text);
        length += length == 0;
        text += length;
        left -= length;
    }
}

void write_escaped(const char *text, struct buffer *out) {
    write_characters(text, "", false, out);
}

static void write_quoted(const char *text, const char *kept, struct buffer *out) {
    write_text("\"", out);
    write_characters(text, kept, true, out);
    write_text("\"", out);
}

static bool needs_escapes(const char *text, const char *kept) {
    for (size_t left = strlen(text), length; left; text += length, left -= length)
        if (!(length = strchr(kept, *text) ? 1 : text_printable_length(text, left)))
            return true;
    return false;
}

static void write_raw(struct writer *writer, const uint32_t *words, uint32_t count) {
    writer->raw = true;
    for (uint32_t i = 0; i < count; i++)
        buffer_printf(writer->out, "%s!0x%08x", i ? " " : "", words[i]);
}

/* Source code keeps its lines. glslang also stores it in OpString. */
static bool may_hold_source(uint32_t opcode) {
    return opcode == SpvOpSource || opcode == SpvOpSourceContinued || opcode == SpvOpString;
}

static void write_string(struct writer *writer, const uint32_t *words, uint32_t count) {
    const char *text = (const char *)words;
    bool for_assembler = writer->style == STYLE_ASSEMBLER;
    const char *kept = for_assembler && may_hold_source(writer->line->inst.opcode) ? "\n\t" : "";
    bool padded_with_zeros = words[count - 1] >> strlen(text) % sizeof *words * 8 == 0;
    if (padded_with_zeros && !(for_assembler && needs_escapes(text, kept))) {
        write_quoted(text, kept, writer->out);
    } else {
        write_raw(writer, words, count);
        writer->comment = text;
    }
}

static void write_number(struct writer *writer, const uint32_t *words, uint32_t count) {
    const struct line *typed = writer->line;
    if (typed->inst.opcode == SpvOpSwitch)
        typed = typed->uses.items[0];
    char text[NUMBER_TEXT_SIZE];
    if (typed->inst.type && number_text(&typed->uses.items[0]->inst, words, count, text))
        write_text(text, writer->out);
    else
        write_raw(writer, words, count);
}

static void write_mask(const struct spv_kind_info *kind, uint32_t mask, struct buffer *out) {
    const struct spv_enumerant *none = spv_enumerant(kind, 0);
    if (mask == 0)
        write_text(none ? none->name : "None", out);
    for (; mask; mask &= mask - 1) {
        write_text(spv_enumerant(kind, mask & -mask)->name, out);
        write_text(mask & (mask - 1) ? "|" : "", out);
    }
}

static void write_extended_instruction(struct writer *writer, uint32_t number) {
    const struct spv_kind_info *set = spv_instruction_set(line_instruction_set(writer->line));
    const struct spv_enumerant *known = set ? spv_enumerant(set, number) : NULL;
    /* spirv-as takes any non-semantic instruction by its number, but few by name. */
    if (line_is_non_semantic(writer->line) && (!known || writer->style == STYLE_ASSEMBLER)) {
        buffer_printf(writer->out, "%u", number);
        writer->comment = known ? known->name : NULL;
    } else if (known) {
        write_text(known->name, writer->out);
    } else {
        write_raw(writer, &number, 1);
    }
}

static void write_literal(struct writer *writer, struct spv_operand operand) {
    const uint32_t *words = writer->line->inst.operands + operand.index;
    const struct spv_kind_info *kind = &spv_kinds[operand.kind];
    char text[NUMBER_TEXT_SIZE];
    if (operand.kind == SpvKindLiteralString)
        write_string(writer, words, operand.word_count);
    else if (writer->raw)
        write_raw(writer, words, operand.word_count);
    else if (kind->category == SPV_CATEGORY_VALUE_ENUM)
        write_text(spv_enumerant(kind, *words)->name, writer->out);
    else if (kind->category == SPV_CATEGORY_BIT_ENUM)
        write_mask(kind, *words, writer->out);
    else if (operand.kind == SpvKindLiteralContextDependentNumber)
        write_number(writer, words, operand.word_count);
    else if (operand.kind == SpvKindLiteralFloat)
        write_text(float_text(32, *words, text), writer->out);
    else if (operand.kind == SpvKindLiteralExtInstInteger)
        write_extended_instruction(writer, *words);
    else if (operand.kind == SpvKindLiteralSpecConstantOpInteger)
        write_text(spv_opcode(*words)->name + strlen("Op"), writer->out);
    else
        buffer_printf(writer->out, "%u", *words);
}

void write_id(const struct line *line, struct buffer *out) {
    write_text("%", out);
    if (line->name)
        write_text(line->name, out);
    else
        buffer_printf(out, "%u", line->inst.result);
}

static void write_rest(struct job *job, struct writer *writer, uint32_t skipped) {
    const struct line *line = writer->line;
    uint32_t used = line->inst.type != 0;
    struct spv_operands operands = line_operands(job, line);
    for (struct spv_operand operand; spv_next_operand(&operands, &operand);) {
        const struct line *use = line_operand_is_use(line, operand) ? line->uses.items[used++] : NULL;
        if (skipped) {
            skipped--;
            continue;
        }
        write_text(" ", writer->out);
        if (use)
            write_id(use, writer->out);
        else
            write_literal(writer, operand);
    }
    if (writer->comment) {
        write_text(" ; ", writer->out);
        write_quoted(writer->comment, "", writer->out);
    }
}

void write_operands(struct job *job, const struct line *line, uint32_t skipped, struct buffer *out) {
    write_rest(job, &(struct writer){.line = line, .style = STYLE_READER, .out = out}, skipped);
}

static void write_version(uint32_t version, struct buffer *out) {
    buffer_printf(out, "; Version: %u.%u", version >> 16, version >> 8 & 0xff);
}

static void write_result(const struct line *line, struct buffer *out) {
    char number[NUMBER_TEXT_SIZE];
    const char *name = line->name ? line->name : integer_text(line->inst.result, false, number);
    size_t length = strlen(name);
    if (line->inst.result)
        buffer_printf(out, "%*s%s = ", length < RESULT_COLUMNS ? (int)(RESULT_COLUMNS - length) : 1, "%",
                      name);
    else
        buffer_printf(out, "%*s   ", RESULT_COLUMNS, "");
}

void write_line(struct job *job, const struct line *line, enum assembly_style style, struct buffer *out) {
    if (line->form == FORM_VERSION) {
        write_version(line->inst.operands[0], out);
        return;
    }
    write_result(line, out);
    write_text(is_instruction(line) ? line->inst.info->name : "; never defined", out);
    if (line->inst.type) {
        write_text(" ", out);
        write_id(line->uses.items[0], out);
    }
    write_rest(job, &(struct writer){.line = line, .style = style, .out = out}, 0);
}

void write_header(const struct listing *listing, struct buffer *out) {
    const uint32_t *header = listing->module.words;
    write_text("; SPIR-V\n", out);
    write_version(header[SPV_HEADER_VERSION], out);
    buffer_printf(out, "\n; Generator: tool %u, version %u\n; Bound: %u\n; Schema: %u\n",
                  header[SPV_HEADER_GENERATOR] >> 16, header[SPV_HEADER_GENERATOR] & 0xffff,
                  header[SPV_HEADER_BOUND], header[SPV_HEADER_SCHEMA]);
}
