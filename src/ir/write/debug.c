/* Writes the locations of a function's instructions, and its bindings. See ir/debug.h. */
#include "ir/debug.h"
#include "ir/write/writer.h"

/* Returns where the instruction's own operands go. */
static uint32_t *begin_debug(struct writer *writer, uint32_t number, uint32_t count) {
    const struct ir_module *module = writer->module;
    uint32_t *out = writer_begin(writer, SpvOpExtInst, 3 + SPV_EXT_OPERANDS + count);
    *out++ = writer_global(writer, ir_global(module, module->debug_none)->type);
    *out++ = writer->next_id++;
    out[SPV_EXT_SET] = writer_global(writer, module->debug_set);
    out[SPV_EXT_NUMBER] = number;
    return out + SPV_EXT_OPERANDS;
}

static void write_op_line(struct writer *writer, uint32_t offset) {
    if (!offset) {
        writer_put(writer, SpvOpNoLine, NULL, 0);
        return;
    }
    const uint32_t *operands = writer->module->input.words + offset + 1;
    uint32_t file = writer_global(writer, writer->module->value_of_id[operands[SPV_LINE_FILE]]);
    WRITE(writer, SpvOpLine, file, operands[SPV_LINE_NUMBER], operands[SPV_LINE_COLUMN]);
}

static void write_debug_line(struct writer *writer, uint32_t offset) {
    if (!offset) {
        begin_debug(writer, SPV_DEBUG_NO_LINE, 0);
        return;
    }
    struct spv_inst line = spv_inst_at(writer->job, &writer->module->input, offset);
    uint32_t *out = begin_debug(writer, SPV_DEBUG_LINE, line.operand_count - SPV_EXT_OPERANDS);
    for (uint32_t i = SPV_EXT_OPERANDS; i < line.operand_count; i++)
        *out++ = writer_global(writer, writer->module->value_of_id[line.operands[i]]);
}

static void write_scope(struct writer *writer, struct ir_location location) {
    uint32_t *out = begin_debug(writer, location.scope ? SPV_DEBUG_SCOPE : SPV_DEBUG_NO_SCOPE,
                                (location.scope != 0) + (location.call != 0));
    if (location.scope)
        *out++ = writer_global(writer, location.scope);
    if (location.call)
        *out = writer_global(writer, location.call);
}

void write_location(struct writer *writer, uint32_t line, bool is_variable) {
    struct ir_location old = writer->line ? writer->location : (struct ir_location){0};
    struct ir_location new = ir_location(writer->module, line);
    if (is_variable) /* nothing but OpLine may stand among them */
        new = (struct ir_location){.op_line = new.op_line};
    if (new.scope != old.scope || new.call != old.call)
        write_scope(writer, new);
    if (new.debug_line != old.debug_line)
        write_debug_line(writer, new.debug_line);
    if (new.op_line != old.op_line)
        write_op_line(writer, new.op_line);
    writer->location = new;
    writer->line = is_variable ? UINT32_MAX : line;
}

void write_function_definition(struct writer *writer, const struct ir_function *function) {
    write_location(writer, function->source_line, false);
    uint32_t *out = begin_debug(writer, SPV_DEBUG_FUNCTION_DEFINITION, 2);
    *out++ = writer_global(writer, function->source_function);
    *out = writer_global(writer, function->value);
}

/* The id of a binding's value, or 0 if the optimized code does not have it here. */
static uint32_t id_at_hand(struct writer *writer, const struct ir_binding *binding) {
    const struct ir_inst *inst = ir_def(writer->module, writer->body, binding->value);
    if (ir_is_global(binding->value))
        return binding->is_address ? 0 : writer_global(writer, binding->value);
    struct written written = writer->written.items[binding->value];
    if (inst->type != binding->type || !written.block)
        return 0;
    if (binding->is_address)
        return inst->op == SpvOpVariable || inst->op == SpvOpFunctionParameter ? written.id : 0;
    bool dominates =
        dominance_common(writer->job, &writer->dominance, written.block, writer->block) == written.block;
    return dominates ? written.id : 0;
}

void write_binding(struct writer *writer, const struct ir_binding *binding) {
    struct ir_module *module = writer->module;
    if (!binding->is_address && ir_has(module, binding->type, IR_HANDLE | IR_MEMORY_ONLY))
        return;
    uint32_t id = id_at_hand(writer, binding);
    if (!id && binding->is_address)
        return;
    write_location(writer, binding->line, false);
    uint32_t *out = begin_debug(writer, binding->is_address ? SPV_DEBUG_DECLARE : SPV_DEBUG_VALUE,
                                2U + binding->path_length);
    *out++ = writer_global(writer, binding->variable);
    *out++ = id ? id : writer_global(writer, ir_undef(module, binding->type));
    for (uint32_t i = 0; i < binding->path_length; i++)
        out[i] = writer_global(writer, binding->path[i]);
}

void write_doubts(struct writer *writer, uint32_t marker, uint32_t end) {
    const struct ir_body *body = writer->body;
    for (uint32_t i = ir_first_binding(body, marker + 1);
         i < body->bindings.count && body->bindings.items[i].position <= end; i++) {
        struct ir_binding binding = body->bindings.items[i];
        binding.value = 0;
        write_binding(writer, &binding);
    }
}
