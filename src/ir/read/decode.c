/* Turns one instruction's words into an ir_inst, and keeps the table from ids to values. */
#include "ir/read/reader.h"
#include "spv/operands.h"

static const char *name_at(const struct reader *reader, uint32_t offset) {
    return spv_inst_at(reader->job, &reader->module->input, offset).info->name;
}

void reader_bad_id(const struct reader *reader, uint32_t user, uint32_t id) {
    if (id == 0 || id >= reader->module->input.bound)
        spv_malformed(reader->job, user, "%s uses id %u, outside the bound of %u", name_at(reader, user), id,
                      reader->module->input.bound);
    spv_malformed(reader->job, user, "%s uses id %u, which is not defined as a value there",
                  name_at(reader, user), id);
}

void reader_bad_type(const struct reader *reader, uint32_t user, uint32_t id) {
    spv_malformed(reader->job, user, "%s uses id %u as a type", name_at(reader, user), id);
}

uint32_t reader_irregular_ids(const struct reader *reader, uint32_t user) {
    struct spv_inst inst = spv_inst_at(reader->job, &reader->module->input, user);
    return spv_check_operands(reader->job, &inst);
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
