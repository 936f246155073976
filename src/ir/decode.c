/* Turns one instruction's words into an ir_inst, and keeps the table from ids to values. */
#include "ir/reader.h"
#include "spv/operands.h"

enum {
    LAST_ID_BIT = 31
};

void reader_bad_id(const struct reader *reader, const struct spv_inst *user, uint32_t id) {
    if (id == 0 || id >= reader->module->input.bound)
        spv_malformed(reader->job, user->offset, "%s uses id %u, outside the bound of %u", user->info->name,
                      id, reader->module->input.bound);
    spv_malformed(reader->job, user->offset, "%s uses id %u, which is not defined as a value there",
                  user->info->name, id);
}

ir_value reader_type(const struct reader *reader, const struct spv_inst *user, uint32_t id) {
    ir_value type = reader_value(reader, user, id);
    if (UNLIKELY(!ir_is_global(type) || !ir_has(reader->module, type, IR_TYPE)))
        spv_malformed(reader->job, user->offset, "%s uses id %u as a type", user->info->name, id);
    return type;
}

void reader_define(struct reader *reader, const struct spv_inst *inst, ir_value value) {
    ir_value *entry = &reader->module->value_of_id[inst->result];
    if (UNLIKELY(*entry))
        spv_malformed(reader->job, inst->offset, "id %u is defined twice", inst->result);
    *entry = value;
}

void reader_define_local(struct reader *reader, const struct spv_inst *inst, ir_value value) {
    reader_define(reader, inst, value);
    VECTOR_PUSH(reader->job, reader->local_ids, inst->result);
}

/* Which operands are ids, for an instruction that its outline does not cover. */
static uint32_t ids_by_grammar(struct job *job, const struct spv_inst *inst) {
    uint32_t ids = 0;
    struct spv_operands operands = spv_operands_of(job, inst);
    for (struct spv_operand operand; spv_next_operand(&operands, &operand);) {
        uint32_t is_id = spv_kind_is_id(operand.kind);
        if (operand.index <= LAST_ID_BIT)
            ids |= is_id << operand.index;
        else if (is_id != ids >> LAST_ID_BIT)
            job_fail(job, VKHONE_UNSUPPORTED, "word %u: %s has too many mixed operands", inst->offset,
                     inst->info->name);
    }
    return ids;
}

static uint32_t ids_of(struct job *job, const struct spv_inst *inst) {
    struct spv_outline outline = inst->info->outline;
    if (outline.tail == SPV_TAIL_IDS)
        return outline.ids | IR_ALL_IDS << outline.fixed;
    if (outline.tail == SPV_TAIL_LITERALS ||
        (inst->operand_count == outline.fixed && outline.tail != SPV_TAIL_REQUIRED))
        return outline.ids;
    return ids_by_grammar(job, inst);
}

void reader_decode(struct reader *reader, const struct spv_inst *inst, struct ir_inst *decoded) {
    VECTOR_RESET(reader->job, reader->operands, inst->operand_count);
    *decoded = (struct ir_inst){
        .op = (uint16_t)inst->opcode,
        .count = (uint16_t)inst->operand_count,
        .type = inst->type ? reader_type(reader, inst, inst->type) : 0,
        .operands = reader->operands.items,
        .ids = ids_of(reader->job, inst),
        .origin = inst->result,
    };
    for (uint32_t i = 0; i < inst->operand_count; i++) {
        uint32_t word = inst->operands[i];
        decoded->operands[i] = ir_operand_is_value(decoded, i) ? reader_value(reader, inst, word) : word;
    }
}

ir_value reader_function(struct reader *reader, const struct spv_inst *user, uint32_t id) {
    struct ir_module *module = reader->module;
    if (id && id < module->input.bound && !module->value_of_id[id]) {
        struct ir_inst declaration = {.op = SpvOpFunction, .origin = id, .function = module->functions.count};
        module->value_of_id[id] = ir_add_global(module, &declaration);
        VECTOR_PUSH(reader->job, module->functions, (struct ir_function){.value = module->value_of_id[id]});
    }
    ir_value function = reader_value(reader, user, id);
    if (!ir_is_global(function) || ir_op_of(module, function) != SpvOpFunction)
        spv_malformed(reader->job, user->offset, "%s uses id %u as a function", user->info->name, id);
    return function;
}

bool reader_drops(const struct reader *reader, const struct spv_inst *inst) {
    job_spend(reader->job, reader->dropped_sets.count);
    for (uint32_t i = 0; i < reader->dropped_sets.count; i++)
        if (reader->dropped_sets.items[i] == inst->operands[SPV_EXT_SET])
            return true;
    return false;
}
