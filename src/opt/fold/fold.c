/*
 * Simplifies each instruction as it is emitted, so that its users see the result at once:
 *
 *     a = 2 * 3;  b = x + (a - 6);    =>    b = x;
 *
 * Every rule gives the very bits that the instruction would, and none looks at how a value is used, so
 * equal expressions fold equally in all shaders. This file computes constants and picks the other rules.
 */
#include "opt/fold/fold.h"

enum {
    MAX_FOLD_DEPTH = 12 /* a rule emits, and that folds again */
};

static bool number_of(struct ir_module *module, ir_value constant, struct number *number) {
    if (!ir_is_constant(module, constant))
        return false;
    ir_value type = ir_global(module, constant)->type;
    if (!ir_number_shape(module, type, number))
        return false;
    if (ir_op_of(module, type) != SpvOpTypeVector)
        return ir_scalar_bits(module, constant, &number->lanes[0]);
    for (uint32_t i = 0; i < number->lane_count; i++)
        if (!ir_scalar_bits(module, ir_constant_part(module, constant, i), &number->lanes[i]))
            return false;
    return true;
}

ir_value fold_splat(struct ir_module *module, ir_value type, uint64_t bits) {
    struct number number = {.lanes = {bits, bits, bits, bits}};
    return ir_number_shape(module, type, &number) ? ir_number_constant(module, type, &number) : 0;
}

static ir_value fold_constants(struct ir_module *module, const struct ir_inst *inst) {
    uint32_t all_global = IR_GLOBAL;
    for (uint32_t i = 0; i < inst->count; i++)
        all_global &= inst->operands[i];
    if (!all_global || inst->count > EVALUATE_MAX_OPERANDS || !evaluate_knows(inst->op))
        return 0;

    struct number operands[EVALUATE_MAX_OPERANDS];
    struct number result;
    for (uint32_t i = 0; i < inst->count; i++)
        if (!ir_operand_is_value(inst, i) || !number_of(module, inst->operands[i], &operands[i]))
            return 0;
    if (!ir_number_shape(module, inst->type, &result) ||
        !evaluate(inst->op, operands, inst->count, module->rounds_to_zero, &result))
        return 0;
    return ir_number_constant(module, inst->type, &result);
}

/* Every rule for two numbers needs a constant, or the same value twice. Most arithmetic has neither. */
static bool has_no_rule(const struct ir_inst *inst) {
    return inst->flags & SPV_NUMERIC && inst->count == 2 &&
           !ir_is_global(inst->operands[0] | inst->operands[1]) && inst->operands[0] != inst->operands[1];
}

static ir_value apply_rules(struct optimizer *opt, const struct ir_inst *inst) {
    switch (inst->op) {
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        return fold_chain(opt, inst);
    case SpvOpCompositeExtract:
        return fold_extract(opt, inst);
    case SpvOpCompositeInsert:
        return fold_insert(opt, inst);
    case SpvOpCompositeConstruct:
        return fold_construct(opt, inst);
    case SpvOpVectorShuffle:
        return fold_vector(opt, inst);
    case SpvOpVectorExtractDynamic:
    case SpvOpVectorInsertDynamic:
        return fold_dynamic_lane(opt, inst);
    default: {
        ir_value constant =
            inst->count && ir_is_global(inst->operands[0]) ? fold_constants(opt->module, inst) : 0;
        return constant ? constant : fold_algebra(opt, inst);
    }
    }
}

ir_value fold(struct optimizer *opt, const struct ir_inst *inst) {
    if (has_no_rule(inst) || opt->fold_depth == MAX_FOLD_DEPTH || has_attr(opt, inst->attrs, IR_ATTR_OTHER))
        return 0;
    opt->fold_depth++;
    ir_value value = has_attr(opt, inst->attrs, ~IR_ATTR_RELAXED) ? fold_constants(opt->module, inst)
                                                                  : apply_rules(opt, inst);
    opt->fold_depth--;
    /* Integer operations may change signedness, so an operand need not have the type of the result. */
    if (!value || type_of(opt, value) != inst->type)
        return 0;
    opt->rewrites[PASS_FOLD]++;
    return value;
}
