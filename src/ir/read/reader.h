/* What the parts of the reader share. */
#pragma once

#include "ir/builder.h"
#include "spv/nonsemantic.h"
#include "spv/operands.h"

/* In `value_of_id`, while a function is read: the id is a label, and the other bits are its block. */
#define READER_LABEL UINT32_C(0x40000000)

struct reader {
    struct job *job;
    struct ir_module *module;
    struct ir_builder *builder;
    uint32_t *first_decoration; /* by id, counted from 1 */

    u32_vector local_ids; /* those to forget when the function ends, besides the stream's */
    uint32_t *operands;   /* room for all that the function has left */
    uint32_t line;        /* the location in force */
    ir_value function;    /* the one in progress, or the latest */
    ir_value
        first_after_function; /* the first global that follows a function in the input, once there is one */
    bool has_arithmetic[SpvCapabilityInt8 + 1]; /* by capability, for the narrow types */
    uint8_t variable_count;
    bool is_library;
    bool is_from_hlsl;
    bool has_groups;
    const char *unreviewed; /* a capability that might change what code means */
    struct flow_reader *flow;
};

/* ---- Ids and operands; decode.c has the slow parts ---- */

/* These take the user's offset, so that a decoded instruction can stay in registers. */
_Noreturn void reader_bad_id(const struct reader *reader, uint32_t user, uint32_t id);
_Noreturn void reader_bad_type(const struct reader *reader, uint32_t user, uint32_t id);
uint32_t reader_irregular_ids(const struct reader *reader, uint32_t user);

static inline ir_value reader_value(const struct reader *reader, const struct spv_inst *user, uint32_t id) {
    ir_value value = id < reader->module->input.bound ? reader->module->value_of_id[id] : 0;
    if (UNLIKELY(!value || value & READER_LABEL))
        reader_bad_id(reader, user->offset, id);
    return value;
}

static inline ir_value reader_type(const struct reader *reader, const struct spv_inst *user, uint32_t id) {
    ir_value type = reader_value(reader, user, id);
    if (UNLIKELY(!ir_is_global(type) || !ir_has(reader->module, type, IR_TYPE)))
        reader_bad_type(reader, user->offset, id);
    return type;
}

static inline void reader_define(struct reader *reader, const struct spv_inst *inst, ir_value value) {
    ir_value *entry = &reader->module->value_of_id[inst->result];
    if (UNLIKELY(*entry))
        spv_malformed(reader->job, inst->offset, "id %u is defined twice", inst->result);
    *entry = value;
}

static inline void reader_define_local(struct reader *reader, const struct spv_inst *inst, ir_value value) {
    reader_define(reader, inst, value);
    VECTOR_PUSH(reader->job, reader->local_ids, inst->result);
}

/* No instruction of the grammar has a literal after 32 operands unless it has only literals from there on. */
static inline uint32_t reader_ids(const struct reader *reader, const struct spv_inst *inst) {
    struct spv_outline outline = inst->info->outline;
    return inst->operand_count <= outline.most ? (uint32_t)outline.ids
                                               : reader_irregular_ids(reader, inst->offset);
}

/* Turns ids into values. The operands live as long as the job. */
static ALWAYS_INLINE struct ir_inst reader_decode(struct reader *reader, const struct spv_inst *inst) {
    uint32_t *operands = job_alloc_words(reader->job, inst->operand_count);
    uint32_t ids = reader_ids(reader, inst);
    for (uint32_t i = 0, rest = ids; i < inst->operand_count; i++, rest = ir_shift_ids(rest))
        operands[i] = rest & 1 ? reader_value(reader, inst, inst->operands[i]) : inst->operands[i];
    return (struct ir_inst){
        .op = (uint16_t)inst->opcode,
        .count = (uint16_t)inst->operand_count,
        .type = inst->type ? reader_type(reader, inst, inst->type) : 0,
        .operands = operands,
        .ids = ids,
        .origin = inst->result,
    };
}

/* The function with this id, which may still be to come. */
ir_value reader_function(struct reader *reader, const struct spv_inst *user, uint32_t id);

/* ---- read_nonsemantic.c, whose functions take extended instructions ---- */

enum spv_set_kind reader_set_kind(const struct reader *reader, const struct spv_inst *inst);

void read_nonsemantic_global(struct reader *reader, const struct spv_inst *inst);

/* Once the whole module has been read. */
void resolve_nonsemantic_globals(struct reader *reader);

/* Within a function. Returns false if the instruction belongs in the stream. */
bool read_nonsemantic(struct reader *reader, const struct spv_inst *inst);

/* ---- read_decorations.c ---- */

void read_decoration(struct reader *reader, const struct spv_inst *inst);

/* What its decorations say of a global, as enum ir_trait. */
uint16_t reader_traits(const struct reader *reader, uint32_t id);

/* Whether a buffer variable, or else each member of its block, has a decoration. */
bool reader_buffer_has(const struct reader *reader, ir_value variable, uint32_t decoration);

bool reader_is_block(const struct reader *reader, ir_value type);

uint16_t reader_intern_attrs(struct reader *reader, uint32_t id);

/* The decorations of an id in a function. */
static inline uint16_t reader_attrs(struct reader *reader, uint32_t id) {
    return reader->first_decoration[id] ? reader_intern_attrs(reader, id) : 0;
}

/* ---- read_code.c ---- */

/* Appends the instruction at a word's offset, unless it is a label, a phi or a merge. */
void read_any(struct reader *reader, uint32_t offset);

/* Appends the instructions in the words from `offset` up to `end`, which must not terminate a block. */
void read_code(struct reader *reader, uint32_t offset, uint32_t end);

/* ---- read_flow.c ---- */

/* Reads the function that starts at `inst`, and leaves `inst` at its OpFunctionEnd. */
void read_function(struct reader *reader, struct spv_inst *inst);
