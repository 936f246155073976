/* Sums up a script: the instructions by opcode, and what the application or the next stage could notice. */
#include "diff/script.h"
#include "diff/text/assembly.h"

#include <stdlib.h>

struct opcode_count {
    uint32_t opcode;
    uint32_t kept, removed, added;
};

struct summary {
    struct job *job;
    const struct diff_options *options;
    struct buffer *out;
    bool has_interface_heading;
};

static int compare_counts(const void *left, const void *right) {
    const struct opcode_count *a = left;
    const struct opcode_count *b = right;
    if (a->removed + a->added != b->removed + b->added)
        return a->removed + a->added > b->removed + b->added ? -1 : 1;
    return a->opcode < b->opcode ? -1 : a->opcode > b->opcode;
}

static void write_count(const char *name, struct opcode_count count, struct buffer *out) {
    buffer_printf(out, " %-36s %8u %8u %8u %8u\n", name, count.kept + count.removed, count.kept + count.added,
                  count.removed, count.added);
}

static void count_row(struct opcode_count *count, enum mark mark) {
    count->kept += mark == MARK_KEPT;
    count->removed += mark == MARK_REMOVED;
    count->added += mark == MARK_ADDED;
}

static void write_counts(struct job *job, const struct script *script, struct buffer *out) {
    struct opcode_count *counts = JOB_NEW(job, struct opcode_count, SPV_OPCODE_LIMIT);
    struct opcode_count total = {0};
    for (uint32_t i = 0; i < script->rows.count; i++) {
        struct row row = script->rows.items[i];
        uint32_t opcode = row.line->inst.opcode;
        if (is_instruction(row.line)) {
            counts[opcode].opcode = opcode;
            count_row(&counts[opcode], row.mark);
            count_row(&total, row.mark);
        }
    }
    qsort(counts, SPV_OPCODE_LIMIT, sizeof *counts, compare_counts);
    buffer_printf(out, "%-37s %8s %8s %8s %8s\n", "Instructions:", "old", "new", "removed", "added");
    for (uint32_t i = 0; i < SPV_OPCODE_LIMIT && counts[i].removed + counts[i].added; i++)
        write_count(spv_opcode(counts[i].opcode)->name, counts[i], out);
    write_count("total", total, out);
}

static bool is_decoration(const struct line *line) {
    return line->role == ROLE_ATTACHMENT && strstr(line->inst.info->name, "Decorate");
}

static bool is_interface_declaration(const struct line *line) {
    if (line->role != ROLE_DECLARATION || !is_variable(line))
        return line_decoration(line, SpvDecorationSpecId) || line_decoration(line, SpvDecorationBuiltIn);
    uint32_t storage = line->inst.operands[SPV_VARIABLE_CLASS];
    return storage != SpvStorageClassPrivate && storage != SpvStorageClassWorkgroup;
}

/* Makes a declaration differ when its decorations do, or anything that it is made of. */
static void spread_differences(const struct listing *listing) {
    FOR_EACH_LINE (line, listing->lines)
        if (is_decoration(line))
            line->owner->differs |= line->differs;
    /* The second sweep is for what lies behind a forward pointer. */
    for (int sweep = 0; sweep < 2; sweep++)
        FOR_EACH_LINE (line, listing->declarations)
            FOR_EACH_LINE (use, line->uses)
                line->differs |= use->differs;
}

static void begin_item(struct summary *summary, enum mark mark) {
    if (!summary->has_interface_heading)
        buffer_printf(summary->out, "Interface:\n");
    summary->has_interface_heading = true;
    begin_line(mark, summary->options, summary->out);
}

/* "%colour: Output %v4float, Location 0" */
static void write_declaration(struct summary *summary, const struct line *line, enum mark mark) {
    struct buffer *out = summary->out;
    const struct line *type = line->inst.type ? line->uses.items[0] : line;
    begin_item(summary, mark);
    write_id(line, out);
    buffer_printf(out, ":");
    if (type->inst.opcode == SpvOpTypePointer) {
        write_operands(summary->job, type, 0, out);
    } else {
        buffer_printf(out, " %s", line->inst.info->name);
        write_operands(summary->job, line, 0, out);
    }
    FOR_EACH_LINE (attachment, line->attachments) {
        if (is_decoration(attachment)) {
            buffer_printf(out, ",");
            write_operands(summary->job, attachment, 1, out);
        }
    }
    if (mark == MARK_ADDED && line->partner && (type->differs || (type->partner && type->partner->differs)))
        buffer_printf(out, " ; its type has changed");
    end_line(summary->options, out);
}

static void write_declarations(struct summary *summary, const struct listing *old,
                               const struct listing *new) {
    spread_differences(old);
    spread_differences(new);
    FOR_EACH_LINE (line, old->declarations)
        if (!line->partner && is_interface_declaration(line))
            write_declaration(summary, line, MARK_REMOVED);
    FOR_EACH_LINE (line, new->declarations) {
        const struct line *partner = line->partner;
        if (!line->differs && !partner->differs)
            continue;
        if (partner && is_interface_declaration(partner))
            write_declaration(summary, partner, MARK_REMOVED);
        if (is_interface_declaration(line))
            write_declaration(summary, line, MARK_ADDED);
    }
}

static bool is_mode_setting(const struct line *line) {
    switch (line->inst.opcode) {
    case SpvOpCapability:
    case SpvOpExtension:
    case SpvOpMemoryModel:
    case SpvOpEntryPoint:
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
        return true;
    default:
        return line->form == FORM_VERSION;
    }
}

static void write_mode_setting(struct summary *summary, struct row row) {
    begin_item(summary, row.mark);
    if (is_instruction(row.line)) {
        buffer_printf(summary->out, "%s", row.line->inst.info->name);
        write_operands(summary->job, row.line, 0, summary->out);
    } else {
        write_line(summary->job, row.line, STYLE_READER, summary->out);
    }
    end_line(summary->options, summary->out);
}

void write_summary(struct job *job, const struct listing *old, const struct listing *new,
                   const struct script *script, const struct diff_options *options, struct buffer *out) {
    struct summary summary = {job, options, out, false};
    write_counts(job, script, out);
    for (uint32_t i = 0; i < script->rows.count; i++)
        if (script->rows.items[i].mark != MARK_KEPT && is_mode_setting(script->rows.items[i].line))
            write_mode_setting(&summary, script->rows.items[i]);
    write_declarations(&summary, old, new);
    if (!summary.has_interface_heading)
        buffer_printf(out, "Interface: unchanged\n");
}
