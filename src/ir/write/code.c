/*
 * Writes a function's straight-line instructions.
 *
 * OpSampledImage must share a block with its users, and drivers expect the same of a loaded image or
 * sampler. Passes move and share such values freely; each is written here where it is used, once a block.
 */
#include "ir/write/writer.h"

enum {
    MAX_HANDLE_DEPTH = 16,
    COPY_WORDS = 4,
    COPY_RESULT = 2,
};

void writer_broken(const struct writer *writer, const char *fault) {
    job_fail(writer->job, VKHONE_INTERNAL_ERROR, "the output failed its check (is the input valid?): %s",
             fault);
}

uint32_t writer_first_use(struct writer *writer, ir_value global) {
    if (!ir_global_index(global) || !ir_is_global(global))
        writer_broken(writer, "an operand is missing");
    VECTOR_PUSH(writer->job, writer->used_globals, global);
    return *vector_entry(writer->job, &writer->global_ids, ir_global_index(global)) = writer->next_id++;
}

static inline uint32_t define(struct writer *writer, const struct ir_inst *inst, ir_value value) {
    uint32_t id = writer->next_id++;
    writer->written.items[value] =
        (struct written){.id = id, .block = writer->block, .checked_block = writer->block};
    if (inst->attrs)
        VECTOR_PUSH(writer->job, writer->decorated, (struct decorated){id, inst->attrs});
    if (writer->id_of_origin && !writer->id_of_origin[inst->origin])
        writer->id_of_origin[inst->origin] = id;
    return id;
}

uint32_t writer_define(struct writer *writer, ir_value value) {
    return define(writer, &writer->body->insts.items[value], value);
}

static uint32_t local_id(struct writer *writer, ir_value value) {
    struct written *written = &writer->written.items[value];
    if (written->checked_block != writer->block) {
        written->checked_block = writer->block;
        dominance_note_use(writer->job, &writer->dominance, written->block, writer->block);
    }
    return written->id;
}

/* Every handle among the operands must have been brought by now. */
static ALWAYS_INLINE void write_ready(struct writer *writer, const struct ir_inst *inst, uint32_t position) {
    if (inst->line != writer->line)
        write_location(writer, inst->line, inst->op == SpvOpVariable);

    bool is_glsl = inst->op >= SPV_GLSL_BASE;
    uint32_t count = inst->count;
    uint32_t length = 1U + (inst->type ? 2 : 0) + (is_glsl ? SPV_EXT_OPERANDS : 0) + count;
    uint32_t *out = writer_begin(writer, is_glsl ? SpvOpExtInst : inst->op, length);
    if (inst->type) {
        *out++ = writer_global(writer, inst->type);
        *out++ = define(writer, inst, position);
    }
    if (is_glsl) {
        *out++ = writer_global(writer, writer->module->glsl);
        *out++ = inst->op - SPV_GLSL_BASE;
    }
    const uint32_t *operands = inst->operands;
    for (uint32_t i = 0, ids = inst->ids; i < count; i++, ids = ir_shift_ids(ids)) {
        uint32_t word = operands[i];
        out[i] = !(ids & 1)           ? word
                 : ir_is_global(word) ? writer_global(writer, word)
                                      : local_id(writer, word);
    }
}

/* NOLINTBEGIN(misc-no-recursion): bounded by `depth` */

static void bring_operands(struct writer *writer, const struct ir_inst *inst, uint32_t depth);

static NEVER_INLINE void write_handle(struct writer *writer, ir_value value, uint32_t depth) {
    const struct ir_inst *inst = &writer->body->insts.items[value];
    if (depth == MAX_HANDLE_DEPTH)
        job_fail(writer->job, VKHONE_OVER_LIMIT, "a handle exceeds the limit of %d steps", MAX_HANDLE_DEPTH);
    bring_operands(writer, inst, depth + 1);
    write_ready(writer, inst, value);
}

/* Writes a handle in this block, if the value is one that has to be. */
static inline void bring(struct writer *writer, ir_value value, uint32_t depth) {
    if (!ir_is_global(value) && writer->written.items[value].block != writer->block &&
        ir_is_block_local(writer->module, writer->body, &writer->body->insts.items[value]))
        write_handle(writer, value, depth);
}

static inline void bring_operands(struct writer *writer, const struct ir_inst *inst, uint32_t depth) {
    IR_FOR_VALUES (i, inst)
        bring(writer, inst->operands[i], depth);
}

/* NOLINTEND(misc-no-recursion) */

uint32_t writer_use(struct writer *writer, ir_value value) {
    bring(writer, value, 0);
    return ir_is_global(value) ? writer_global(writer, value) : local_id(writer, value);
}

/* SPIR-V forbids these constants even where no invocation goes. */
static bool is_forbidden(const struct ir_module *module, const struct ir_inst *inst, uint32_t index) {
    uint32_t count;
    if (inst->op != SpvOpSetMeshOutputsEXT)
        return index >= ir_first_index(inst->op) && ir_is_negative(module, inst->operands[index]);
    return ir_constant_index(module, inst->operands[index], &count) &&
           count > (index ? module->max_primitives : module->max_vertices);
}

/* Each forbidden constant is passed through a copy. */
static NEVER_INLINE void write_disguised(struct writer *writer, const struct ir_inst *inst,
                                         uint32_t position) {
    uint32_t copy = writer->words.count;
    for (uint32_t i = 0; i < inst->count; i++) {
        if (!is_forbidden(writer->module, inst, i))
            continue;
        uint32_t type = writer_global(writer, ir_global(writer->module, inst->operands[i])->type);
        uint32_t constant = writer_global(writer, inst->operands[i]);
        WRITE(writer, SpvOpCopyObject, type, writer->next_id++, constant);
    }
    uint32_t copies_end = writer->words.count;
    write_ready(writer, inst, position);
    uint32_t *operands = writer->words.items + writer->words.count - inst->count;
    for (uint32_t i = 0; copy < copies_end; i++) {
        if (is_forbidden(writer->module, inst, i)) {
            operands[i] = writer->words.items[copy + COPY_RESULT];
            copy += COPY_WORDS;
        }
    }
}

static inline bool has_negative_index(const struct ir_module *module, const struct ir_inst *chain) {
    for (uint32_t i = ir_first_index(chain->op); i < chain->count; i++)
        if (ir_is_negative(module, chain->operands[i]))
            return true;
    return false;
}

/* Writes what must precede an instruction. Returns false if that leaves nothing to write here. */
static ALWAYS_INLINE bool prepare(struct writer *writer, const struct ir_inst *inst, uint32_t position) {
    bool is_chain = ir_first_index(inst->op);
    if (UNLIKELY(is_chain ? has_negative_index(writer->module, inst) : inst->op == SpvOpSetMeshOutputsEXT)) {
        write_disguised(writer, inst, position);
        return false;
    }
    if (is_chain)
        return true;
    if (ir_is_block_local(writer->module, writer->body, inst))
        return false;
    if (inst->op != SpvOpLoad)
        bring_operands(writer, inst, 0);
    return true;
}

/* Arithmetic takes no handle. If a malformed module gives it one, that has no block and dominates nothing. */
static ALWAYS_INLINE void write_inst(struct writer *writer, const struct ir_inst *inst, uint32_t position) {
    if (!(inst->flags & SPV_NUMERIC) && !prepare(writer, inst, position))
        return;
    write_ready(writer, inst, position);
}

void write_operation(struct writer *writer, uint32_t position) {
    write_inst(writer, &writer->body->insts.items[position], position);
}

uint32_t write_run(struct writer *writer, uint32_t position, uint32_t end) {
    for (const struct ir_inst *inst = &writer->body->insts.items[position]; position < end;
         position++, inst++) {
        if (!(inst->flags & SPV_PURE)) {
            if (inst->op == SpvOpNop || inst->op == SpvOpPhi || inst->op == SpvOpVariable)
                continue;
            if (ir_is_control(inst->op) || inst->flags & SPV_TERMINATES || ir_is_hlsl_discard(inst))
                break;
        }
        write_inst(writer, inst, position);
    }
    return position;
}
