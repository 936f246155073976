#include "ir/globals.h"

static ir_value intern_type(struct ir_module *module, uint16_t op, uint32_t *operands, uint16_t count,
                            uint32_t ids) {
    return ir_intern(
        module,
        &(struct ir_inst){.op = op, .count = count, .operands = operands, .ids = ids, .flags = IR_TYPE});
}

ir_value ir_bool_type(struct ir_module *module) {
    return intern_type(module, SpvOpTypeBool, NULL, 0, 0);
}

ir_value ir_uint_type(struct ir_module *module) {
    return intern_type(module, SpvOpTypeInt, (uint32_t[]){32, false}, 2, 0);
}

ir_value ir_float_type(struct ir_module *module) {
    return intern_type(module, SpvOpTypeFloat, (uint32_t[]){32}, 1, 0);
}

ir_value ir_vector_type(struct ir_module *module, ir_value lane_type, uint32_t lane_count) {
    return intern_type(module, SpvOpTypeVector, (uint32_t[]){lane_type, lane_count}, 2,
                       1 << SPV_ELEMENT_TYPE);
}

ir_value ir_pointer_type(struct ir_module *module, uint32_t storage_class, ir_value pointee) {
    return intern_type(module, SpvOpTypePointer, (uint32_t[]){storage_class, pointee}, 2,
                       1 << SPV_POINTER_POINTEE);
}

uint32_t ir_part_count(const struct ir_module *module, ir_value type) {
    const struct ir_inst *composite = ir_global(module, type);
    uint32_t length;
    switch (composite->op) {
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
        return composite->operands[SPV_ELEMENT_COUNT];
    case SpvOpTypeStruct:
        return composite->count;
    case SpvOpTypeArray:
        return ir_constant_index(module, composite->operands[SPV_ELEMENT_COUNT], &length) ? length : 0;
    default:
        return 0;
    }
}

ir_value ir_part_type(const struct ir_module *module, ir_value type, uint32_t index) {
    const struct ir_inst *composite = ir_global(module, type);
    switch (composite->op) {
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray:
        return composite->operands[SPV_ELEMENT_TYPE];
    case SpvOpTypeStruct:
        return index < composite->count ? composite->operands[index] : 0;
    default:
        return 0;
    }
}

uint32_t ir_leaves_before(const struct ir_module *module, ir_value type, uint32_t index) {
    const struct ir_inst *aggregate = ir_global(module, type);
    if (aggregate->op != SpvOpTypeStruct)
        return index * ir_global(module, aggregate->operands[SPV_ELEMENT_TYPE])->leaves;
    uint32_t leaves = 0;
    for (uint32_t i = 0; i < index; i++)
        leaves += ir_global(module, aggregate->operands[i])->leaves;
    job_spend(module->job, index / 8);
    return leaves;
}
