/*
 * Reads the instruction sets that do not change what a shader computes.
 *
 * Outside functions each instruction is a global, which the writer keeps. Within one, an instruction of a set
 * that we do not know is an opaque operation, and debug information goes beside the stream (ir/debug.h).
 * A fault in debug information costs only that information.
 */
#include "ir/debug.h"
#include "ir/read/reader.h"

static ir_value value_if_any(const struct reader *reader, uint32_t id) {
    ir_value value = id < reader->module->input.bound ? reader->module->value_of_id[id] : 0;
    return value & READER_LABEL ? 0 : value;
}

enum spv_set_kind reader_set_kind(const struct reader *reader, const struct spv_inst *inst) {
    ir_value set = reader_value(reader, inst, inst->operands[SPV_EXT_SET]);
    if (set == reader->module->glsl)
        return SPV_SET_SEMANTIC;
    if (!ir_is_global(set) || ir_op_of(reader->module, set) != SpvOpExtInstImport)
        spv_malformed(reader->job, inst->offset, "%s does not name an instruction set", inst->info->name);
    return spv_set_kind((const char *)ir_global(reader->module, set)->operands);
}

/* ---- Outside functions ---- */

/* Its operands stay ids for now, since they may be still to come. */
static ir_value add_unresolved(struct reader *reader, const struct spv_inst *inst) {
    return ir_add_global(reader->module, &(struct ir_inst){.op = (uint16_t)inst->opcode,
                                                           .count = (uint16_t)inst->operand_count,
                                                           .type = reader_type(reader, inst, inst->type),
                                                           .operands = (uint32_t *)inst->operands,
                                                           .ids = ~(1U << SPV_EXT_NUMBER),
                                                           .origin = inst->result});
}

static void start_debug_information(struct reader *reader, const struct spv_inst *inst) {
    struct ir_module *module = reader->module;
    module->debug_set = module->value_of_id[inst->operands[SPV_EXT_SET]];
    module->debug_none = ir_add_global(
        module, &(struct ir_inst){.op = SpvOpExtInst,
                                  .count = SPV_EXT_OPERANDS,
                                  .type = reader_type(reader, inst, inst->type),
                                  .operands = (uint32_t[]){module->debug_set, SPV_DEBUG_INFO_NONE},
                                  .ids = 1U << SPV_EXT_SET});
}

void read_nonsemantic_global(struct reader *reader, const struct spv_inst *inst) {
    enum spv_set_kind kind = reader_set_kind(reader, inst);
    if (kind == SPV_SET_SEMANTIC)
        spv_malformed(reader->job, inst->offset, "%s lies outside any function", inst->info->name);
    if (kind == SPV_SET_KERNEL_DEBUG)
        return;
    if (kind == SPV_SET_SHADER_DEBUG && !reader->module->debug_set)
        start_debug_information(reader, inst);
    ir_value value = add_unresolved(reader, inst);
    reader_define(reader, inst, value);
    VECTOR_PUSH(reader->job, reader->module->nonsemantic, value);
}

/* What an unknown instruction refers to must stay as it is: an entry point, a function, a variable. */
static void keep_operand(struct reader *reader, struct ir_inst *user, ir_value operand) {
    struct ir_inst *used = ir_global(reader->module, operand);
    if (!operand)
        job_fail(reader->job, VKHONE_UNSUPPORTED, "non-semantic instruction %u refers into a function",
                 user->origin);
    if (used->op == SpvOpFunction || used->op == SpvOpVariable)
        used->flags |= IR_EXTERNAL;
    if (used->op == SpvOpFunction || used->flags & IR_AFTER_FUNCTIONS)
        user->flags |= IR_AFTER_FUNCTIONS;
}

void resolve_nonsemantic_globals(struct reader *reader) {
    struct ir_module *module = reader->module;
    for (uint32_t i = 0; i < module->nonsemantic.count; i++) {
        struct ir_inst *inst = ir_global(module, module->nonsemantic.items[i]);
        const struct ir_inst *set = ir_global(module, module->value_of_id[inst->operands[SPV_EXT_SET]]);
        bool is_debug = spv_set_kind((const char *)set->operands) == SPV_SET_SHADER_DEBUG;
        IR_FOR_VALUES (j, inst) {
            ir_value operand = value_if_any(reader, inst->operands[j]);
            if (!is_debug)
                keep_operand(reader, inst, operand);
            else if (!operand || ir_op_of(module, operand) == SpvOpFunction)
                operand = module->debug_none;
            inst->operands[j] = operand;
        }
    }
}

/* ---- Within functions ---- */

/* An operand that must be a global, or 0. */
static ir_value global_operand(const struct reader *reader, const struct spv_inst *inst, uint32_t index) {
    ir_value value = index < inst->operand_count ? value_if_any(reader, inst->operands[index]) : 0;
    return ir_is_global(value) && ir_op_of(reader->module, value) != SpvOpFunction ? value : 0;
}

static bool has_globals_from(const struct reader *reader, const struct spv_inst *inst, uint32_t first) {
    for (uint32_t i = first; i < inst->operand_count; i++)
        if (!global_operand(reader, inst, i))
            return false;
    return first < inst->operand_count;
}

/* The only operand of a global debug instruction of this kind, which is still an id, as a value. Or 0. */
static ir_value sole_operand(const struct reader *reader, ir_value value, uint32_t number) {
    if (!ir_is_global(value))
        return 0;
    const struct ir_inst *inst = ir_global(reader->module, value);
    bool matches = spv_is_ext_inst(inst->op) && inst->count == SPV_EXT_OPERANDS + 1 &&
                   inst->operands[SPV_EXT_NUMBER] == number;
    return matches ? value_if_any(reader, inst->operands[SPV_EXT_OPERANDS]) : 0;
}

/* A DebugValue with such an expression means a DebugDeclare. DXC writes it for the parts of a variable. */
static bool only_dereferences(const struct reader *reader, ir_value expression) {
    ir_value operation = sole_operand(reader, expression, SPV_DEBUG_EXPRESSION);
    uint32_t kind;
    return ir_constant_index(reader->module, sole_operand(reader, operation, SPV_DEBUG_OPERATION), &kind) &&
           kind == SPV_DEBUG_DEREF;
}

static void read_binding(struct reader *reader, const struct spv_inst *inst) {
    ir_value variable = global_operand(reader, inst, SPV_DEBUG_VALUE_VARIABLE);
    if (!variable || !has_globals_from(reader, inst, SPV_DEBUG_VALUE_EXPRESSION))
        return;
    ir_value value = value_if_any(reader, inst->operands[SPV_DEBUG_VALUE_VALUE]);
    ir_value type = ir_def(reader->module, &reader->builder->body, value)->type;
    uint32_t count = inst->operand_count - SPV_DEBUG_VALUE_EXPRESSION;
    ir_value *path = job_alloc_words(reader->job, count);
    for (uint32_t i = 0; i < count; i++)
        path[i] = global_operand(reader, inst, SPV_DEBUG_VALUE_EXPRESSION + i);
    bool declares = inst->operands[SPV_EXT_NUMBER] == SPV_DEBUG_DECLARE;
    if (!declares && ir_def(reader->module, &reader->builder->body, value)->op == SpvOpVariable &&
        only_dereferences(reader, path[0])) {
        declares = true;
        path[0] = ir_empty_expression(reader->module);
    }
    if (type)
        ir_bind(reader->job, &reader->builder->body,
                (struct ir_binding){.line = reader->line,
                                    .variable = variable,
                                    .value = value,
                                    .type = type,
                                    .is_address = declares && ir_pointee(reader->module, type),
                                    .path_length = (uint16_t)count,
                                    .path = path});
}

static void read_debug(struct reader *reader, const struct spv_inst *inst) {
    struct ir_function *function = ir_function_of(reader->module, reader->function);
    struct ir_location location = ir_location(reader->module, reader->line);
    switch (inst->operands[SPV_EXT_NUMBER]) {
    case SPV_DEBUG_DECLARE:
    case SPV_DEBUG_VALUE:
        read_binding(reader, inst);
        return;
    case SPV_DEBUG_FUNCTION_DEFINITION:
        function->source_function = global_operand(reader, inst, SPV_DEBUG_DEFINITION_FUNCTION);
        function->source_line = reader->line;
        return;
    case SPV_DEBUG_SCOPE:
    case SPV_DEBUG_NO_SCOPE:
        location.scope = global_operand(reader, inst, SPV_DEBUG_SCOPE_SCOPE);
        location.call = location.scope ? global_operand(reader, inst, SPV_DEBUG_SCOPE_CALL) : 0;
        break;
    case SPV_DEBUG_LINE:
    case SPV_DEBUG_NO_LINE:
        location.debug_line =
            inst->operand_count > SPV_DEBUG_LINE_START && has_globals_from(reader, inst, SPV_EXT_OPERANDS)
                ? inst->offset
                : 0;
        break;
    default:
        return;
    }
    reader->line = ir_add_location(reader->module, location);
}

/* Functions are written in another order, so an instruction within one cannot rely on what came before. */
static void check_operands_precede(const struct reader *reader, const struct spv_inst *inst) {
    const struct ir_module *module = reader->module;
    for (uint32_t i = SPV_EXT_OPERANDS; i < inst->operand_count; i++) {
        ir_value value = value_if_any(reader, inst->operands[i]);
        uint32_t op = ir_is_global(value) ? ir_op_of(module, value) : SpvOpNop;
        if (!value || op == SpvOpFunction || (spv_is_ext_inst(op) && value >= reader->first_after_function))
            job_fail(reader->job, VKHONE_UNSUPPORTED,
                     "word %u: a non-semantic instruction refers to a label, a function or a later result",
                     inst->offset);
    }
}

bool read_nonsemantic(struct reader *reader, const struct spv_inst *inst) {
    enum spv_set_kind kind = reader_set_kind(reader, inst);
    if (kind == SPV_SET_NONSEMANTIC)
        check_operands_precede(reader, inst);
    if (kind == SPV_SET_SHADER_DEBUG && reader->module->debug_set)
        read_debug(reader, inst);
    return kind >= SPV_SET_SHADER_DEBUG;
}
