#include "ir/globals.h"

enum {
    MAX_LISTED_UINT = 1024
};

static uint64_t low_bits(uint64_t bits, uint32_t width) {
    return width < 64 ? bits & ((UINT64_C(1) << width) - 1) : bits;
}

void ir_describe_scalar(const struct ir_module *module, ir_value type, uint64_t bits, uint32_t words[2],
                        struct ir_inst *inst) {
    const struct ir_inst *scalar = ir_global(module, type);
    if (scalar->op == SpvOpTypeBool) {
        *inst = (struct ir_inst){.op = bits ? SpvOpConstantTrue : SpvOpConstantFalse, .type = type};
        return;
    }
    uint32_t width = scalar->operands[SPV_NUMBER_WIDTH];
    bits = low_bits(bits, width);
    /* A narrow signed integer fills its word with its sign. */
    if (width && width < 32 && scalar->op == SpvOpTypeInt && scalar->operands[SPV_INT_SIGNED] &&
        bits >> (width - 1))
        bits |= UINT64_MAX << width;
    words[0] = (uint32_t)bits;
    words[1] = (uint32_t)(bits >> 32);
    *inst =
        (struct ir_inst){.op = SpvOpConstant, .type = type, .count = width > 32 ? 2 : 1, .operands = words};
}

ir_value ir_scalar(struct ir_module *module, ir_value type, uint64_t bits) {
    uint32_t words[2];
    struct ir_inst inst;
    ir_describe_scalar(module, type, bits, words, &inst);
    return ir_intern(module, &inst);
}

ir_value ir_bool(struct ir_module *module, bool value) {
    return ir_scalar(module, ir_bool_type(module), value);
}

ir_value ir_uint(struct ir_module *module, uint32_t value) {
    if (value >= MAX_LISTED_UINT)
        return ir_scalar(module, ir_uint_type(module), value);
    ir_value *known = vector_entry(module->job, &module->uints, value);
    return *known ? *known : (*known = ir_scalar(module, ir_uint_type(module), value));
}

ir_value ir_composite(struct ir_module *module, ir_value type, ir_value *parts, uint32_t count) {
    return ir_intern(module, &(struct ir_inst){.op = SpvOpConstantComposite,
                                               .type = type,
                                               .count = (uint16_t)count,
                                               .operands = parts,
                                               .ids = IR_ALL_IDS});
}

ir_value ir_null(struct ir_module *module, ir_value type) {
    if (ir_scalar_width(module, type))
        return ir_scalar(module, type, 0);
    return ir_intern(module, &(struct ir_inst){.op = SpvOpConstantNull, .type = type});
}

ir_value ir_undef(struct ir_module *module, ir_value type) {
    return ir_intern(module, &(struct ir_inst){.op = SpvOpUndef, .type = type});
}

bool ir_scalar_bits(const struct ir_module *module, ir_value value, uint64_t *bits) {
    if (!ir_is_constant(module, value))
        return false;
    const struct ir_inst *constant = ir_global(module, value);
    uint32_t width = ir_scalar_width(module, constant->type);
    *bits = constant->op == SpvOpConstantTrue;
    if (constant->op == SpvOpConstant)
        *bits = low_bits(
            constant->operands[0] | (constant->count > 1 ? (uint64_t)constant->operands[1] << 32 : 0), width);
    return width != 0;
}

ir_value ir_constant_part(struct ir_module *module, ir_value composite, uint32_t index) {
    const struct ir_inst *constant = ir_global(module, composite);
    if (index >= ir_part_count(module, constant->type))
        return 0;
    ir_value type = ir_part_type(module, constant->type, index);
    switch (constant->op) {
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
        return index < constant->count ? constant->operands[index] : 0;
    case SpvOpConstantCompositeReplicateEXT:
        return constant->operands[0];
    case SpvOpConstantNull:
        return ir_has(module, type, IR_HANDLE) || ir_op_of(module, type) == SpvOpTypePointer
                   ? 0
                   : ir_null(module, type);
    case SpvOpUndef:
        return ir_undef(module, type);
    default:
        return 0;
    }
}
