/*
 * Reads the straight-line instructions of a block. A few take a simpler form, so that no pass has to
 * know the other: a variable's initializer becomes a store, OpCopyMemory a load and a store, a
 * GLSL.std.450 instruction an operation of its own, and a plain OpCopyObject its operand.
 */
#include "ir/debug.h"
#include "ir/read/reader.h"
#include "spv/operands.h"

static void append_store(struct reader *reader, ir_value pointer, ir_value object) {
    ir_append(reader->builder, &(struct ir_inst){.op = SpvOpStore,
                                                 .count = 2,
                                                 .operands = (uint32_t[]){pointer, object},
                                                 .ids = IR_ALL_IDS,
                                                 .flags = spv_effects(SpvOpStore),
                                                 .line = reader->line});
}

static ir_value type_of(const struct reader *reader, ir_value value) {
    return ir_def(reader->module, &reader->builder->body, value)->type;
}

static bool is_local_variable(const struct ir_module *module, const struct ir_inst *variable) {
    return variable->operands[SPV_VARIABLE_CLASS] == SpvStorageClassFunction &&
           ir_storage_class(module, variable->type) == SpvStorageClassFunction &&
           ir_pointee(module, variable->type);
}

static void note_variable(struct reader *reader, struct ir_inst *variable) {
    variable->flags = SPV_REMOVABLE;
    reader->module->rank_of_id[variable->origin] = reader->variable_count++;
    reader->builder->body.contents |= IR_HAS_VARIABLES;
}

static void read_variable(struct reader *reader, const struct spv_inst *inst, struct ir_inst *variable) {
    if (!is_local_variable(reader->module, variable))
        spv_malformed(reader->job, inst->offset, "a local variable has the wrong storage class");
    bool has_initializer = variable->count > SPV_VARIABLE_INITIALIZER;
    variable->count = SPV_VARIABLE_INITIALIZER;
    note_variable(reader, variable);
    ir_value pointer = ir_adopt(reader->builder, variable);
    reader_define(reader, inst, pointer);
    if (has_initializer)
        append_store(reader, pointer, variable->operands[SPV_VARIABLE_INITIALIZER]);
}

static bool split_copy(struct reader *reader, const struct ir_inst *copy) {
    ir_value source = copy->operands[SPV_COPY_SOURCE];
    ir_value target = copy->operands[SPV_COPY_TARGET];
    ir_value type = ir_pointee(reader->module, type_of(reader, source));
    if (copy->count > SPV_COPY_ACCESS || !type || ir_has(reader->module, type, IR_MEMORY_ONLY) ||
        type != ir_pointee(reader->module, type_of(reader, target)))
        return false;
    struct ir_inst load = {.op = SpvOpLoad,
                           .type = type,
                           .count = 1,
                           .operands = &source,
                           .ids = IR_ALL_IDS,
                           .flags = spv_effects(SpvOpLoad),
                           .line = reader->line};
    append_store(reader, target, ir_append(reader->builder, &load));
    return true;
}

static const struct spv_enumerant *glsl_instruction(const struct ir_inst *call) {
    /* GLSL.std.450 is the grammar's first set. */
    return spv_enumerant(&spv_instruction_sets[0], call->operands[SPV_EXT_NUMBER]);
}

/* Returns false if there is no such instruction, with that many operands. */
static bool unwrap_glsl(struct ir_inst *call) {
    const struct spv_enumerant *known = glsl_instruction(call);
    if (!known || call->count != SPV_EXT_OPERANDS + known->parameter_count)
        return false;
    call->op = (uint16_t)(SPV_GLSL_BASE + known->value);
    call->operands += SPV_EXT_OPERANDS;
    call->count -= SPV_EXT_OPERANDS;
    call->ids = IR_ALL_IDS;
    call->flags = spv_effects(call->op);
    return true;
}

_Noreturn static void reject_glsl(struct job *job, uint32_t offset, const struct ir_inst *call) {
    const struct spv_enumerant *known = glsl_instruction(call);
    if (known)
        spv_malformed(job, offset, "%s has the wrong number of operands", known->name);
    job_fail(job, VKHONE_UNSUPPORTED, "word %u: unknown GLSL.std.450 instruction %u", offset,
             call->operands[SPV_EXT_NUMBER]);
}

/* Tint writes `None` after the pointer of every access. */
static inline bool has_empty_mask(uint32_t opcode, const uint32_t *operands, uint32_t count) {
    return (opcode == SpvOpLoad || opcode == SpvOpStore) &&
           count == 1U + (opcode == SpvOpLoad ? SPV_LOAD_ACCESS : SPV_STORE_ACCESS) &&
           operands[count - 1] == SpvMemoryAccessNoneMask;
}

static void read_operation(struct reader *reader, const struct spv_inst *inst) {
    struct ir_inst decoded = reader_decode(reader, inst);
    decoded.attrs = reader_attrs(reader, inst->result);
    decoded.flags = spv_effects_of(inst);
    decoded.line = reader->line;
    switch (inst->opcode) {
    case SpvOpVariable:
        read_variable(reader, inst, &decoded);
        return;
    case SpvOpUndef:
        reader_define_local(reader, inst, ir_undef(reader->module, decoded.type));
        return;
    case SpvOpCopyObject:
        if (decoded.attrs || decoded.type != type_of(reader, decoded.operands[0]))
            break;
        reader_define_local(reader, inst, decoded.operands[0]);
        return;
    case SpvOpCopyMemory:
        if (split_copy(reader, &decoded))
            return;
        break;
    case SpvOpImageRead:
    case SpvOpImageSparseRead:
        if (reader->module->has_volatile)
            decoded.flags &= ~SPV_REMOVABLE;
        break;
    case SpvOpExtInst:
        if (decoded.operands[SPV_EXT_SET] == reader->module->glsl && !unwrap_glsl(&decoded))
            reject_glsl(reader->job, inst->offset, &decoded);
        break;
    default:
        break;
    }
    if (inst->result && !inst->type)
        spv_malformed(reader->job, inst->offset, "%s is not allowed in a function", inst->info->name);
    ir_value value = ir_adopt(reader->builder, &decoded);
    if (inst->result)
        reader_define(reader, inst, value);
}

static void set_op_line(struct reader *reader, uint32_t offset) {
    struct ir_location location = ir_location(reader->module, reader->line);
    location.op_line = offset;
    reader->line = ir_add_location(reader->module, location);
}

static void read_line(struct reader *reader, const struct spv_inst *inst) {
    ir_value file = reader_value(reader, inst, inst->operands[SPV_LINE_FILE]);
    spv_check_operands(reader->job, inst);
    if (!ir_is_global(file) || ir_op_of(reader->module, file) != SpvOpString)
        spv_malformed(reader->job, inst->offset, "OpLine does not name a string");
    set_op_line(reader, inst->offset);
}

/* The function that a cooperative matrix operation applies may still be to come, and must stay a function. */
static void declare_callbacks(struct reader *reader, const struct spv_inst *inst) {
    struct ir_module *module = reader->module;
    struct ir_inst operation = {.count = (uint16_t)inst->operand_count, .ids = reader_ids(reader, inst)};
    IR_FOR_VALUES (i, &operation) {
        uint32_t id = inst->operands[i];
        bool is_to_come = id < module->input.bound && !module->value_of_id[id];
        ir_value value = is_to_come ? reader_function(reader, inst, id) : reader_value(reader, inst, id);
        if (ir_is_global(value) && ir_op_of(module, value) == SpvOpFunction)
            ir_global(module, value)->flags |= IR_EXTERNAL;
    }
}

void read_any(struct reader *reader, uint32_t offset) {
    struct spv_inst inst = spv_inst_at(reader->job, &reader->module->input, offset);
    switch (inst.opcode) {
    case SpvOpLine:
        read_line(reader, &inst);
        return;
    case SpvOpNoLine:
        set_op_line(reader, 0);
        return;
    case SpvOpNop:
    case SpvOpPhi:
    case SpvOpSelectionMerge:
    case SpvOpLoopMerge:
        return;
    case SpvOpExtInst:
    case SpvOpExtInstWithForwardRefsKHR:
        if (read_nonsemantic(reader, &inst))
            return;
        break;
    case SpvOpFunctionCall:
        reader_function(reader, &inst, inst.operands[SPV_CALL_FUNCTION]);
        break;
    case SpvOpCooperativeMatrixPerElementOpNV:
    case SpvOpCooperativeMatrixReduceNV:
    case SpvOpCooperativeMatrixLoadTensorNV:
        declare_callbacks(reader, &inst);
        break;
    case SpvOpTraceNV:
    case SpvOpTraceMotionNV:
    case SpvOpExecuteCallableNV:
        reader->module->names_by_location = true;
        break;
    case SpvOpUntypedVariableKHR:
        job_fail(reader->job, VKHONE_UNSUPPORTED, "word %u: untyped local variables are not supported",
                 offset);
    default:
        inst.operand_count -= has_empty_mask(inst.opcode, inst.operands, inst.operand_count);
    }
    read_operation(reader, &inst);
}

/* What read_plain does with an opcode. */
enum handling {
    DECODED,
    ADJUSTED, /* it is decoded, and most are then done with by `adjust` */
    SKIPPED,  /* it was read with its block */
    DECLINED, /* it has a case in read_any or read_operation */
};

static enum handling handling_of(uint32_t opcode) {
    static const uint8_t listed[] = {
        [SpvOpExtInst] = ADJUSTED,    [SpvOpVariable] = ADJUSTED,
        [SpvOpNop] = DECLINED,        [SpvOpUndef] = DECLINED,
        [SpvOpLine] = DECLINED,       [SpvOpFunctionCall] = DECLINED,
        [SpvOpCopyMemory] = DECLINED, [SpvOpCopyObject] = DECLINED,
        [SpvOpImageRead] = DECLINED,  [SpvOpPhi] = SKIPPED,
        [SpvOpLoopMerge] = SKIPPED,   [SpvOpSelectionMerge] = SKIPPED,
        [SpvOpNoLine] = DECLINED,     [SpvOpImageSparseRead] = DECLINED,
    };
    return opcode < COUNT_OF(listed) ? listed[opcode] : DECLINED; /* extensions' opcodes may have cases too */
}

/* Returns false unless it is a variable without an initializer, or a call into GLSL.std.450. */
static inline bool adjust(struct reader *reader, struct ir_inst *inst) {
    if (inst->op == SpvOpExtInst)
        return inst->operands[SPV_EXT_SET] == reader->module->glsl && unwrap_glsl(inst);
    if (!is_local_variable(reader->module, inst))
        return false;
    note_variable(reader, inst);
    return true;
}

/* Returns false if an id is undefined or a label. */
static ALWAYS_INLINE bool map_ids(const ir_value *value_of_id, uint32_t bound, const uint32_t *given,
                                  const struct ir_inst *inst) {
    uint32_t *operands = inst->operands;
    ir_value faults = 0;
    for (uint32_t i = 0, ids = inst->ids, count = inst->count; i < count; i++, ids = ir_shift_ids(ids)) {
        uint32_t word = given[i];
        if (ids & 1) {
            if (UNLIKELY(word >= bound))
                return false;
            word = value_of_id[word];
            faults |= word - 1;
        }
        operands[i] = word;
    }
    return !(faults & READER_LABEL);
}

/*
 * Most of a module passes through here, so this keeps its state in locals, and leaves all that is unusual or
 * wrong to read_any. Returns the first word that it has not read.
 */
static const uint32_t *read_plain(struct reader *reader, const uint32_t *words, const uint32_t *end) {
    const struct ir_module *module = reader->module;
    ir_stream *stream = &reader->builder->body.insts;
    ir_value *value_of_id = module->value_of_id;
    const uint32_t bound = module->input.bound;
    uint32_t *operands = reader->operands;
    uint32_t position = stream->count;
    struct ir_inst *inst = &stream->items[position];
    for (; words < end && position < stream->capacity; words += words[0] >> SPV_WORD_COUNT_SHIFT) {
        uint32_t opcode = words[0] & SPV_OPCODE_MASK;
        enum handling handling = handling_of(opcode);
        if (UNLIKELY(handling >= SKIPPED)) {
            if (handling == SKIPPED)
                continue;
            break;
        }
        const struct spv_opcode *info = spv_opcode(opcode);
        if (UNLIKELY(!info || info->has_type != info->has_result))
            break;
        uint32_t first = 1U + 2 * info->has_result;
        uint32_t count = (words[0] >> SPV_WORD_COUNT_SHIFT) - first;
        if (UNLIKELY(count > info->outline.most) && !has_empty_mask(opcode, words + first, count--))
            break;
        if (UNLIKELY(count < info->required))
            break;
        *inst = (struct ir_inst){.op = (uint16_t)opcode,
                                 .count = (uint16_t)count,
                                 .operands = operands,
                                 .ids = (uint32_t)info->outline.ids,
                                 .flags = spv_effects(opcode),
                                 .line = reader->line};
        if (UNLIKELY(!map_ids(value_of_id, bound, words + first, inst)))
            break;
        operands += count;
        if (info->has_result) {
            uint32_t result = words[2];
            if (UNLIKELY(words[1] >= bound || result - 1 >= bound - 1 || value_of_id[result]))
                break;
            inst->type = value_of_id[words[1]];
            inst->origin = result;
            if (UNLIKELY(!ir_is_global(inst->type) || !ir_has(module, inst->type, IR_TYPE)))
                break;
            if (UNLIKELY(handling == ADJUSTED) && !adjust(reader, inst))
                break;
            if (UNLIKELY(reader->first_decoration[result]))
                inst->attrs = reader_intern_attrs(reader, result);
            value_of_id[result] = position;
        }
        position++;
        inst++;
    }
    stream->count = position;
    reader->operands = operands;
    return words;
}

/* find_blocks has checked the instructions' lengths. */
void read_code(struct reader *reader, uint32_t offset, uint32_t end) {
    const uint32_t *words = reader->module->input.words;
    while (offset < end &&
           (offset = (uint32_t)(read_plain(reader, words + offset, words + end) - words)) < end) {
        read_any(reader, offset);
        offset += words[offset] >> SPV_WORD_COUNT_SHIFT;
    }
}
