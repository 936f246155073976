/*
 * Identities of arithmetic, logic and selection, such as `x * 1`, `!(a < b)` and `c ? true : d`.
 *
 * Integers wrap, so their constants may be regrouped. For floats only the identities hold that are true
 * of zeros of both signs, infinities and NaNs: x + 0, x * 0 and x - x are left alone.
 */
#include "opt/fold/fold.h"

/* A binary operation whose right operand may be a constant with equal lanes. */
struct binary {
    ir_value left, right;
    bool is_constant;
    uint64_t bits;
    uint64_t all_ones; /* in the constant's width */
    uint32_t width;
};

static bool splat_of(struct optimizer *opt, ir_value value, struct binary *binary) {
    struct ir_module *module = opt->module;
    if (!ir_is_constant(module, value))
        return false;
    const struct ir_inst *constant = ir_global(module, value);
    ir_value lane_type = ir_lane_type(module, constant->type);
    binary->width = ir_scalar_width(module, lane_type);
    if (!binary->width || ir_has(module, lane_type, IR_MEMORY_ONLY))
        return false;
    binary->all_ones = UINT64_MAX >> (64 - binary->width);
    binary->bits = 0;
    if (constant->op != SpvOpConstantComposite)
        return constant->op == SpvOpConstantNull || ir_scalar_bits(module, value, &binary->bits);
    for (uint32_t i = 1; i < constant->count; i++)
        if (constant->operands[i] != constant->operands[0])
            return false;
    return constant->count && ir_scalar_bits(module, constant->operands[0], &binary->bits);
}

static void read_binary(struct optimizer *opt, const struct ir_inst *inst, struct binary *binary) {
    bool swaps = inst->flags & SPV_COMMUTATIVE && ir_is_constant(opt->module, inst->operands[0]);
    binary->left = inst->operands[swaps];
    binary->right = inst->operands[!swaps];
    binary->all_ones = 0;
    binary->is_constant = splat_of(opt, binary->right, binary);
}

static bool is(const struct binary *binary, uint64_t bits) {
    return binary->is_constant && binary->bits == bits;
}

/* The instruction behind a value, if it is an `op` that no decoration protects. */
static bool made_by(const struct optimizer *opt, ir_value value, uint32_t op, struct ir_inst *def) {
    *def = def_of(opt, value);
    return !ir_is_global(value) && def->op == op && !has_attr(opt, def->attrs, ~IR_ATTR_RELAXED);
}

static ir_value replace(struct optimizer *opt, const struct ir_inst *inst, uint32_t op, ir_value a,
                        ir_value b) {
    return emit_new(opt, op, inst->type, inst->attrs, (uint32_t[]){a, b}, b ? 2 : 1, b ? 2 : 1);
}

/* (x op c) op d  =>  x op (c op d) */
static ir_value regroup(struct optimizer *opt, const struct ir_inst *inst, const struct binary *outer) {
    struct ir_inst def;
    if (!ir_is_constant(opt->module, outer->right) || !made_by(opt, outer->left, inst->op, &def) ||
        def.attrs != inst->attrs)
        return 0;
    struct binary inner;
    read_binary(opt, &def, &inner);
    if (!ir_is_constant(opt->module, inner.right))
        return 0;
    return replace(opt, inst, inst->op, inner.left,
                   emit_binary(opt, inst->op, inst->type, inner.right, outer->right));
}

/* glslang adds a signed 1 to an unsigned counter. With one type for the constant, equal sums are equal. */
static ir_value fold_sum(struct optimizer *opt, const struct ir_inst *inst, const struct binary *b) {
    bool is_mixed = b->is_constant && type_of(opt, b->right) != inst->type;
    ir_value constant = is_mixed ? fold_splat(opt->module, inst->type, b->bits) : 0;
    return constant ? replace(opt, inst, SpvOpIAdd, b->left, constant) : regroup(opt, inst, b);
}

/* (x * 48 + 8) & 15  =>  8, as Tint finds a component within a uniform buffer's vector. */
static ir_value fold_low_bits(struct optimizer *opt, const struct ir_inst *inst, const struct binary *mask) {
    struct binary sum = {.left = mask->left, .is_constant = true};
    struct binary product;
    struct ir_inst def;
    if (mask->is_constant && made_by(opt, mask->left, SpvOpIAdd, &def))
        read_binary(opt, &def, &sum);
    if (!mask->is_constant || !sum.is_constant || !made_by(opt, sum.left, SpvOpIMul, &def))
        return 0;
    read_binary(opt, &def, &product);
    bool is_below_factor = product.is_constant && mask->bits < (product.bits & -product.bits);
    return is_below_factor ? fold_splat(opt->module, inst->type, sum.bits & mask->bits) : 0;
}

static ir_value fold_conjunction(struct optimizer *opt, const struct ir_inst *inst, const struct binary *b) {
    ir_value constant = fold_low_bits(opt, inst, b);
    return constant ? constant : regroup(opt, inst, b);
}

/* A driver does this for a divisor that it knows. In a frozen copy it is part of what the copy is for. */
static bool is_frozen_power_of_two(const struct optimizer *opt, const struct ir_inst *inst,
                                   const struct binary *b) {
    return opt->variant && (inst->op == SpvOpUDiv || inst->op == SpvOpUMod) && b->is_constant &&
           b->bits > 1 && !(b->bits & (b->bits - 1));
}

static ir_value fold_division(struct optimizer *opt, const struct ir_inst *inst, const struct binary *b) {
    bool is_quotient = inst->op == SpvOpUDiv || inst->op == SpvOpSDiv;
    if (is(b, 1))
        return is_quotient ? b->left : fold_splat(opt->module, inst->type, 0);
    if (!is_frozen_power_of_two(opt, inst, b))
        return 0;
    ir_value operand =
        fold_splat(opt->module, inst->type, is_quotient ? (uint64_t)__builtin_ctzll(b->bits) : b->bits - 1);
    return operand
               ? replace(opt, inst, is_quotient ? SpvOpShiftRightLogical : SpvOpBitwiseAnd, b->left, operand)
               : 0;
}

static ir_value fold_integer(struct optimizer *opt, const struct ir_inst *inst) {
    struct binary b;
    read_binary(opt, inst, &b);
    bool same = b.left == b.right;
    switch (inst->op) {
    case SpvOpIAdd:
        return is(&b, 0) ? b.left : fold_sum(opt, inst, &b);
    case SpvOpISub:
        return is(&b, 0) ? b.left : same ? fold_splat(opt->module, inst->type, 0) : 0;
    case SpvOpIMul:
        return is(&b, 1)   ? b.left
               : is(&b, 0) ? fold_splat(opt->module, inst->type, 0)
                           : regroup(opt, inst, &b);
    case SpvOpUDiv:
    case SpvOpSDiv:
    case SpvOpUMod:
    case SpvOpSMod:
    case SpvOpSRem:
        return fold_division(opt, inst, &b);
    case SpvOpBitwiseAnd:
    case SpvOpLogicalAnd:
        return same || is(&b, b.all_ones) ? b.left
               : is(&b, 0)                ? fold_splat(opt->module, inst->type, 0)
                                          : fold_conjunction(opt, inst, &b);
    case SpvOpBitwiseOr:
    case SpvOpLogicalOr:
        return same || is(&b, 0)    ? b.left
               : is(&b, b.all_ones) ? fold_splat(opt->module, inst->type, b.all_ones)
                                    : regroup(opt, inst, &b);
    case SpvOpBitwiseXor:
        return is(&b, 0) ? b.left : same ? fold_splat(opt->module, inst->type, 0) : regroup(opt, inst, &b);
    default: /* a shift */
        return is(&b, 0) ? b.left : 0;
    }
}

static uint64_t float_one(uint32_t width) {
    return width == 16 ? 0x3c00 : width == 32 ? 0x3f800000 : UINT64_C(0x3ff0000000000000);
}

/* Under a denormal mode the operation must run, since it may have to flush. */
static ir_value fold_float(struct optimizer *opt, const struct ir_inst *inst) {
    if (opt->module->has_float_controls)
        return 0;
    struct binary b;
    read_binary(opt, inst, &b);
    if (!b.is_constant)
        return 0;
    uint64_t negative_zero = b.all_ones ^ b.all_ones >> 1;
    uint64_t identity = inst->op == SpvOpFAdd   ? negative_zero
                        : inst->op == SpvOpFSub ? 0
                                                : float_one(b.width);
    return b.bits == identity ? b.left : 0;
}

/* The comparison that gives the opposite answer, or OpNop. Floats stay: drivers blur ordered and unordered.
 */
static uint32_t opposite(uint32_t op) {
    static const uint16_t pairs[][2] = {
        {SpvOpIEqual, SpvOpINotEqual},
        {SpvOpULessThan, SpvOpUGreaterThanEqual},
        {SpvOpSLessThan, SpvOpSGreaterThanEqual},
        {SpvOpUGreaterThan, SpvOpULessThanEqual},
        {SpvOpSGreaterThan, SpvOpSLessThanEqual},
        {SpvOpLogicalEqual, SpvOpLogicalNotEqual},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (op == pairs[i][0] || op == pairs[i][1])
            return pairs[i][op == pairs[i][0]];
    return SpvOpNop;
}

static ir_value fold_negation(struct optimizer *opt, const struct ir_inst *inst) {
    struct ir_inst def;
    if (made_by(opt, inst->operands[0], inst->op, &def))
        return inst->op == SpvOpFNegate && opt->module->has_float_controls ? 0 : def.operands[0];
    if (inst->op == SpvOpLogicalNot && opposite(def.op) && !def.attrs)
        return replace(opt, inst, opposite(def.op), def.operands[0], def.operands[1]);
    return 0;
}

/* (c ? 1 : 0) != 0  =>  c, as compilers write a boolean that was kept in an integer. */
static ir_value compare_choice(struct optimizer *opt, const struct ir_inst *inst, const struct binary *b) {
    struct ir_inst choice;
    if (!ir_is_constant(opt->module, b->right) || !made_by(opt, b->left, SpvOpSelect, &choice) ||
        !ir_is_constant(opt->module, choice.operands[SPV_SELECT_TRUE]) ||
        !ir_is_constant(opt->module, choice.operands[SPV_SELECT_FALSE]) ||
        type_of(opt, choice.operands[SPV_SELECT_CONDITION]) != inst->type)
        return 0;
    ir_value operands[] = {
        choice.operands[SPV_SELECT_CONDITION],
        emit_binary(opt, inst->op, inst->type, choice.operands[SPV_SELECT_TRUE], b->right),
        emit_binary(opt, inst->op, inst->type, choice.operands[SPV_SELECT_FALSE], b->right)};
    return emit_new(opt, SpvOpSelect, inst->type, 0, operands, 3, 3);
}

/* No unsigned number is below 0, which is what a bounds test comes to when a count is specialized to that. */
static ir_value compare_with_zero(struct optimizer *opt, const struct ir_inst *inst, const struct binary *b) {
    struct binary left;
    bool asks_below_zero = (inst->op == SpvOpULessThan || inst->op == SpvOpUGreaterThanEqual)
                               ? is(b, 0)
                               : (inst->op == SpvOpUGreaterThan || inst->op == SpvOpULessThanEqual) &&
                                     splat_of(opt, b->left, &left) && !left.bits;
    bool is_negated = inst->op == SpvOpUGreaterThanEqual || inst->op == SpvOpULessThanEqual;
    return asks_below_zero ? fold_splat(opt->module, inst->type, is_negated) : 0;
}

static ir_value fold_comparison(struct optimizer *opt, const struct ir_inst *inst) {
    struct binary b;
    read_binary(opt, inst, &b);
    uint32_t op = inst->op;
    if (b.left == b.right)
        return fold_splat(opt->module, inst->type,
                          op == SpvOpIEqual || op == SpvOpLogicalEqual || op == SpvOpULessThanEqual ||
                              op == SpvOpSLessThanEqual || op == SpvOpUGreaterThanEqual ||
                              op == SpvOpSGreaterThanEqual);
    if (b.is_constant && (op == SpvOpLogicalEqual || op == SpvOpLogicalNotEqual))
        return b.bits == (op == SpvOpLogicalEqual) ? b.left : replace(opt, inst, SpvOpLogicalNot, b.left, 0);
    ir_value known = compare_with_zero(opt, inst, &b);
    return known ? known : compare_choice(opt, inst, &b);
}

static ir_value fold_select(struct optimizer *opt, const struct ir_inst *inst) {
    ir_value condition = inst->operands[SPV_SELECT_CONDITION];
    ir_value if_true = inst->operands[SPV_SELECT_TRUE];
    ir_value if_false = inst->operands[SPV_SELECT_FALSE];
    struct binary known;
    struct ir_inst def;
    if (splat_of(opt, condition, &known))
        return known.bits ? if_true : if_false;
    if (if_true == if_false || ir_is_undef(opt->module, if_false))
        return if_true;
    if (ir_is_undef(opt->module, if_true))
        return if_false;
    if (made_by(opt, condition, SpvOpLogicalNot, &def))
        return emit_new(opt, SpvOpSelect, inst->type, inst->attrs,
                        (uint32_t[]){def.operands[0], if_false, if_true}, 3, 3);
    if (type_of(opt, condition) != inst->type)
        return 0;

    /* `c && x` would be undefined wherever x is, so only constants and the condition itself may merge. */
    struct binary first = {0};
    struct binary second = {0};
    bool first_known = splat_of(opt, if_true, &first);
    bool second_known = splat_of(opt, if_false, &second);
    bool is_true = if_true == condition || (first_known && first.bits);
    bool is_false = if_false == condition || (second_known && !second.bits);
    if (is_true && is_false)
        return condition;
    if (first_known && second_known && !first.bits && second.bits)
        return replace(opt, inst, SpvOpLogicalNot, condition, 0);
    return 0;
}

static ir_value fold_bitcast(struct optimizer *opt, const struct ir_inst *inst) {
    struct ir_inst def;
    if (type_of(opt, inst->operands[0]) == inst->type)
        return inst->operands[0];
    if (!made_by(opt, inst->operands[0], SpvOpBitcast, &def) || def.attrs ||
        !can_select(opt, type_of(opt, def.operands[0])) || !can_select(opt, inst->type))
        return 0;
    /* One cast may change the lane count only by a whole factor. */
    uint32_t from = ir_lane_count(opt->module, type_of(opt, def.operands[0]));
    return from == ir_lane_count(opt->module, inst->type)
               ? replace(opt, inst, SpvOpBitcast, def.operands[0], 0)
               : 0;
}

ir_value fold_algebra(struct optimizer *opt, const struct ir_inst *inst) {
    switch (inst->op) {
    case SpvOpIAdd:
    case SpvOpISub:
    case SpvOpIMul:
    case SpvOpUDiv:
    case SpvOpSDiv:
    case SpvOpUMod:
    case SpvOpSMod:
    case SpvOpSRem:
    case SpvOpBitwiseAnd:
    case SpvOpBitwiseOr:
    case SpvOpBitwiseXor:
    case SpvOpLogicalAnd:
    case SpvOpLogicalOr:
    case SpvOpShiftLeftLogical:
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic:
        return fold_integer(opt, inst);
    case SpvOpFAdd:
    case SpvOpFSub:
    case SpvOpFMul:
    case SpvOpFDiv:
    case SpvOpVectorTimesScalar:
        return fold_float(opt, inst);
    case SpvOpFNegate:
    case SpvOpSNegate:
    case SpvOpNot:
    case SpvOpLogicalNot:
        return fold_negation(opt, inst);
    case SpvOpSelect:
        return fold_select(opt, inst);
    case SpvOpBitcast:
        return fold_bitcast(opt, inst);
    case SpvOpCopyObject:
        return inst->operands[0];
    case SPV_GLSL(UMin):
    case SPV_GLSL(UMax):
    case SPV_GLSL(SMin):
    case SPV_GLSL(SMax):
        return inst->operands[0] == inst->operands[1] ? inst->operands[0] : 0;
    default:
        return inst->op >= SpvOpLogicalEqual && inst->op <= SpvOpSLessThanEqual && opposite(inst->op)
                   ? fold_comparison(opt, inst)
                   : 0;
    }
}
