/*
 * Checks that the operands fit an operation, and runs it lane by lane. The few operations that work across
 * lanes are here too; the arithmetic is in evaluate_integer.c and evaluate_float.c.
 */
#include "spv/evaluate/evaluate_parts.h"

enum method {
    UNKNOWN,
    INTEGER,
    FLOAT,
    ACROSS,
};

enum signature {
    UNCHECKED,
    UNARY,
    BINARY,
    TERNARY,
    TEST,
    COMPARISON,
    CONVERSION,
    SHIFT,
    SCALING,
    FIELD_EXTRACT,
    FIELD_INSERT,
    SELECTION,
};

/* What an operand or a result must look like. Unless it is scalar, it has the result's lanes. */
enum shape {
    ANY = 1 << 0,
    SAME = 1 << 1, /* as wide as all the others that say so */
    BOOLEAN = 1 << 2,
    SCALAR = 1 << 3,
    MAY_BE_SCALAR = 1 << 4,
};

static const struct shapes {
    uint8_t result;
    uint8_t operand_count;
    uint8_t operands[EVALUATE_MAX_OPERANDS];
} signatures[] = {
    [UNARY] = {SAME, 1, {SAME}},
    [BINARY] = {SAME, 2, {SAME, SAME}},
    [TERNARY] = {SAME, 3, {SAME, SAME, SAME}},
    [TEST] = {BOOLEAN, 1, {ANY}},
    [COMPARISON] = {BOOLEAN, 2, {SAME, SAME}},
    [CONVERSION] = {ANY, 1, {ANY}},
    [SHIFT] = {SAME, 2, {SAME, ANY}},
    [SCALING] = {SAME, 2, {SAME, SAME | SCALAR}},
    [FIELD_EXTRACT] = {SAME, 3, {SAME, SCALAR, SCALAR}},
    [FIELD_INSERT] = {SAME, 4, {SAME, SAME, SCALAR, SCALAR}},
    [SELECTION] = {SAME, 3, {BOOLEAN | MAY_BE_SCALAR, SAME, SAME}},
};

static const struct rule {
    uint8_t method;
    uint8_t signature;
} rules[SPV_OPERATION_LIMIT] = {
    [SpvOpSNegate] = {INTEGER, UNARY},
    [SpvOpNot] = {INTEGER, UNARY},
    [SpvOpLogicalNot] = {INTEGER, UNARY},
    [SpvOpBitReverse] = {INTEGER, UNARY},
    [SPV_GLSL(SAbs)] = {INTEGER, UNARY},
    [SPV_GLSL(SSign)] = {INTEGER, UNARY},
    [SPV_GLSL(FindILsb)] = {INTEGER, UNARY},
    [SPV_GLSL(FindSMsb)] = {INTEGER, UNARY},
    [SPV_GLSL(FindUMsb)] = {INTEGER, UNARY},
    [SpvOpIAdd] = {INTEGER, BINARY},
    [SpvOpISub] = {INTEGER, BINARY},
    [SpvOpIMul] = {INTEGER, BINARY},
    [SpvOpUDiv] = {INTEGER, BINARY},
    [SpvOpSDiv] = {INTEGER, BINARY},
    [SpvOpUMod] = {INTEGER, BINARY},
    [SpvOpSRem] = {INTEGER, BINARY},
    [SpvOpSMod] = {INTEGER, BINARY},
    [SpvOpBitwiseAnd] = {INTEGER, BINARY},
    [SpvOpBitwiseOr] = {INTEGER, BINARY},
    [SpvOpBitwiseXor] = {INTEGER, BINARY},
    [SpvOpLogicalAnd] = {INTEGER, BINARY},
    [SpvOpLogicalOr] = {INTEGER, BINARY},
    [SPV_GLSL(UMin)] = {INTEGER, BINARY},
    [SPV_GLSL(UMax)] = {INTEGER, BINARY},
    [SPV_GLSL(SMin)] = {INTEGER, BINARY},
    [SPV_GLSL(SMax)] = {INTEGER, BINARY},
    [SPV_GLSL(UClamp)] = {INTEGER, TERNARY},
    [SPV_GLSL(SClamp)] = {INTEGER, TERNARY},
    [SpvOpLogicalEqual] = {INTEGER, COMPARISON},
    [SpvOpLogicalNotEqual] = {INTEGER, COMPARISON},
    [SpvOpIEqual] = {INTEGER, COMPARISON},
    [SpvOpINotEqual] = {INTEGER, COMPARISON},
    [SpvOpULessThan] = {INTEGER, COMPARISON},
    [SpvOpULessThanEqual] = {INTEGER, COMPARISON},
    [SpvOpUGreaterThan] = {INTEGER, COMPARISON},
    [SpvOpUGreaterThanEqual] = {INTEGER, COMPARISON},
    [SpvOpSLessThan] = {INTEGER, COMPARISON},
    [SpvOpSLessThanEqual] = {INTEGER, COMPARISON},
    [SpvOpSGreaterThan] = {INTEGER, COMPARISON},
    [SpvOpSGreaterThanEqual] = {INTEGER, COMPARISON},
    [SpvOpShiftLeftLogical] = {INTEGER, SHIFT},
    [SpvOpShiftRightLogical] = {INTEGER, SHIFT},
    [SpvOpShiftRightArithmetic] = {INTEGER, SHIFT},
    [SpvOpUConvert] = {INTEGER, CONVERSION},
    [SpvOpSConvert] = {INTEGER, CONVERSION},
    [SpvOpBitCount] = {INTEGER, CONVERSION},
    [SpvOpBitFieldSExtract] = {INTEGER, FIELD_EXTRACT},
    [SpvOpBitFieldUExtract] = {INTEGER, FIELD_EXTRACT},
    [SpvOpBitFieldInsert] = {INTEGER, FIELD_INSERT},
    [SpvOpSelect] = {INTEGER, SELECTION},
    [SpvOpFNegate] = {FLOAT, UNARY},
    [SpvOpQuantizeToF16] = {FLOAT, UNARY},
    [SPV_GLSL(FAbs)] = {FLOAT, UNARY},
    [SPV_GLSL(FSign)] = {FLOAT, UNARY},
    [SPV_GLSL(Floor)] = {FLOAT, UNARY},
    [SPV_GLSL(Ceil)] = {FLOAT, UNARY},
    [SPV_GLSL(Trunc)] = {FLOAT, UNARY},
    [SPV_GLSL(RoundEven)] = {FLOAT, UNARY},
    [SPV_GLSL(Round)] = {FLOAT, UNARY},
    [SPV_GLSL(Fract)] = {FLOAT, UNARY},
    [SPV_GLSL(Sqrt)] = {FLOAT, UNARY},
    [SpvOpFAdd] = {FLOAT, BINARY},
    [SpvOpFSub] = {FLOAT, BINARY},
    [SpvOpFMul] = {FLOAT, BINARY},
    [SpvOpFDiv] = {FLOAT, BINARY},
    [SPV_GLSL(FMin)] = {FLOAT, BINARY},
    [SPV_GLSL(FMax)] = {FLOAT, BINARY},
    [SPV_GLSL(NMin)] = {FLOAT, BINARY},
    [SPV_GLSL(NMax)] = {FLOAT, BINARY},
    [SPV_GLSL(Step)] = {FLOAT, BINARY},
    [SpvOpFmaKHR] = {FLOAT, TERNARY},
    [SPV_GLSL(Fma)] = {FLOAT, TERNARY},
    [SPV_GLSL(FMix)] = {FLOAT, TERNARY},
    [SPV_GLSL(FClamp)] = {FLOAT, TERNARY},
    [SPV_GLSL(NClamp)] = {FLOAT, TERNARY},
    [SpvOpFOrdEqual] = {FLOAT, COMPARISON},
    [SpvOpFOrdNotEqual] = {FLOAT, COMPARISON},
    [SpvOpFOrdLessThan] = {FLOAT, COMPARISON},
    [SpvOpFOrdLessThanEqual] = {FLOAT, COMPARISON},
    [SpvOpFOrdGreaterThan] = {FLOAT, COMPARISON},
    [SpvOpFOrdGreaterThanEqual] = {FLOAT, COMPARISON},
    [SpvOpFUnordEqual] = {FLOAT, COMPARISON},
    [SpvOpFUnordNotEqual] = {FLOAT, COMPARISON},
    [SpvOpFUnordLessThan] = {FLOAT, COMPARISON},
    [SpvOpFUnordLessThanEqual] = {FLOAT, COMPARISON},
    [SpvOpFUnordGreaterThan] = {FLOAT, COMPARISON},
    [SpvOpFUnordGreaterThanEqual] = {FLOAT, COMPARISON},
    [SpvOpIsNan] = {FLOAT, TEST},
    [SpvOpIsInf] = {FLOAT, TEST},
    [SpvOpConvertFToU] = {FLOAT, CONVERSION},
    [SpvOpConvertFToS] = {FLOAT, CONVERSION},
    [SpvOpConvertUToF] = {FLOAT, CONVERSION},
    [SpvOpConvertSToF] = {FLOAT, CONVERSION},
    [SpvOpFConvert] = {FLOAT, CONVERSION},
    [SPV_GLSL(Ldexp)] = {FLOAT, SHIFT},
    [SpvOpVectorTimesScalar] = {FLOAT, SCALING},
    [SpvOpAny] = {ACROSS, UNCHECKED},
    [SpvOpAll] = {ACROSS, UNCHECKED},
    [SpvOpDot] = {ACROSS, UNCHECKED},
    [SpvOpBitcast] = {ACROSS, UNCHECKED},
    [SPV_GLSL(PackDouble2x32)] = {ACROSS, UNCHECKED},
    [SPV_GLSL(UnpackDouble2x32)] = {ACROSS, UNCHECKED},
    [SPV_GLSL(PackHalf2x16)] = {ACROSS, UNCHECKED},
    [SPV_GLSL(PackUnorm2x16)] = {ACROSS, UNCHECKED},
    [SPV_GLSL(PackSnorm2x16)] = {ACROSS, UNCHECKED},
    [SPV_GLSL(PackUnorm4x8)] = {ACROSS, UNCHECKED},
    [SPV_GLSL(PackSnorm4x8)] = {ACROSS, UNCHECKED},
    [SPV_GLSL(UnpackHalf2x16)] = {ACROSS, UNCHECKED},
    [SPV_GLSL(UnpackUnorm2x16)] = {ACROSS, UNCHECKED},
    [SPV_GLSL(UnpackSnorm2x16)] = {ACROSS, UNCHECKED},
    [SPV_GLSL(UnpackUnorm4x8)] = {ACROSS, UNCHECKED},
    [SPV_GLSL(UnpackSnorm4x8)] = {ACROSS, UNCHECKED},
};

bool evaluate_knows(uint32_t operation) {
    return operation < SPV_OPERATION_LIMIT && rules[operation].method != UNKNOWN;
}

static bool is_well_formed(const struct number *number) {
    unsigned width = number->width;
    return (width == 32 || width == 1 || width == 64 || width == 16 || width == 8) &&
           number->lane_count >= 1 && number->lane_count <= NUMBER_MAX_LANES;
}

static bool has_shape(const struct number *number, unsigned shape, unsigned width, unsigned lane_count) {
    if ((shape & SAME && number->width != width) || (shape & BOOLEAN && number->width != 1))
        return false;
    if (number->lane_count == 1 && shape & (SCALAR | MAY_BE_SCALAR))
        return true;
    return number->lane_count == lane_count && !(shape & SCALAR);
}

static bool fits(const struct shapes *shapes, const struct number *operands, uint32_t operand_count,
                 const struct number *result) {
    if (operand_count != shapes->operand_count)
        return false;
    unsigned width = shapes->result & SAME ? result->width : operands[0].width;
    for (uint32_t i = 0; i < operand_count; i++)
        if (!has_shape(&operands[i], shapes->operands[i], width, result->lane_count))
            return false;
    return has_shape(result, shapes->result, width, result->lane_count);
}

static bool each_lane(uint32_t operation, const struct number *operands, uint32_t operand_count,
                      bool exact_only, struct number *result) {
    for (unsigned i = 0; i < result->lane_count; i++) {
        uint64_t in[EVALUATE_MAX_OPERANDS] = {0};
        for (uint32_t k = 0; k < operand_count; k++)
            in[k] = operands[k].lanes[operands[k].lane_count == 1 ? 0 : i];
        struct lane lane = {in[0],
                            in[1],
                            in[2],
                            in[3],
                            .width = operands[0].width,
                            .last_width = operands[operand_count - 1].width,
                            .result_width = result->width};
        uint64_t out;
        if (rules[operation].method == INTEGER ? !evaluate_integer_lane(operation, &lane, &out)
                                               : !evaluate_float_lane(operation, &lane, exact_only, &out))
            return false;
        result->lanes[i] = out & low_bits(result->width);
    }
    return true;
}

static bool any_or_all(bool all, const struct number *vector, struct number *result) {
    unsigned true_count = 0;
    for (unsigned i = 0; i < vector->lane_count; i++)
        true_count += vector->lanes[i] != 0;
    result->lanes[0] = all ? true_count == vector->lane_count : true_count != 0;
    return vector->width == 1 && has_shape(result, BOOLEAN | SCALAR, 1, 1);
}

/* Lower lanes hold the less significant bits. */
static bool bitcast(const struct number *from, struct number *to) {
    unsigned bit_count = (unsigned)from->width * from->lane_count;
    if (from->width == 1 || bit_count != (unsigned)to->width * to->lane_count)
        return false;
    for (unsigned i = 0; i < to->lane_count; i++)
        to->lanes[i] = 0;
    unsigned step = from->width < to->width ? from->width : to->width;
    for (unsigned bit = 0; bit < bit_count; bit += step) {
        uint64_t piece = from->lanes[bit / from->width] >> bit % from->width & low_bits(step);
        to->lanes[bit / to->width] |= piece << bit % to->width;
    }
    return true;
}

static bool pack(struct packing packing, const struct number *vector, struct number *result) {
    struct number fields = {.width = (uint8_t)packing.field_width, .lane_count = vector->lane_count};
    if (vector->width != 32 || !has_shape(result, SAME | SCALAR, 32, 1))
        return false;
    for (unsigned i = 0; i < vector->lane_count; i++)
        if (!evaluate_pack_field(packing, vector->lanes[i], &fields.lanes[i]))
            return false;
    return bitcast(&fields, result);
}

static bool unpack(struct packing packing, const struct number *word, struct number *result) {
    struct number fields = {.width = (uint8_t)packing.field_width, .lane_count = result->lane_count};
    if (result->width != 32 || !has_shape(word, SAME | SCALAR, 32, 1) || !bitcast(word, &fields))
        return false;
    for (unsigned i = 0; i < result->lane_count; i++)
        if (!evaluate_unpack_field(packing, fields.lanes[i], &result->lanes[i]))
            return false;
    return true;
}

static bool across_lanes(uint32_t operation, const struct number *operands, uint32_t operand_count,
                         struct number *result) {
    if (operand_count != (operation == SpvOpDot ? 2 : 1))
        return false;
    const struct number *a = &operands[0];
    /* clang-format off */
    switch (operation) {
    case SpvOpDot:
        return has_shape(&operands[1], SAME, a->width, a->lane_count) &&
               has_shape(result, SAME | SCALAR, a->width, 1) && evaluate_dot(a, &operands[1], result->lanes);
    case SpvOpAny:
    case SpvOpAll:                  return any_or_all(operation == SpvOpAll, a, result);
    case SPV_GLSL(PackHalf2x16):    return pack((struct packing){PACKING_HALF, 16}, a, result);
    case SPV_GLSL(PackUnorm2x16):   return pack((struct packing){PACKING_UNORM, 16}, a, result);
    case SPV_GLSL(PackSnorm2x16):   return pack((struct packing){PACKING_SNORM, 16}, a, result);
    case SPV_GLSL(PackUnorm4x8):    return pack((struct packing){PACKING_UNORM, 8}, a, result);
    case SPV_GLSL(PackSnorm4x8):    return pack((struct packing){PACKING_SNORM, 8}, a, result);
    case SPV_GLSL(UnpackHalf2x16):  return unpack((struct packing){PACKING_HALF, 16}, a, result);
    case SPV_GLSL(UnpackUnorm2x16): return unpack((struct packing){PACKING_UNORM, 16}, a, result);
    case SPV_GLSL(UnpackSnorm2x16): return unpack((struct packing){PACKING_SNORM, 16}, a, result);
    case SPV_GLSL(UnpackUnorm4x8):  return unpack((struct packing){PACKING_UNORM, 8}, a, result);
    case SPV_GLSL(UnpackSnorm4x8):  return unpack((struct packing){PACKING_SNORM, 8}, a, result);
    default:                        return bitcast(a, result);
    }
    /* clang-format on */
}

bool evaluate(uint32_t operation, const struct number *operands, uint32_t operand_count, bool exact_only,
              struct number *result) {
    if (!evaluate_knows(operation) || !is_well_formed(result))
        return false;
    for (uint32_t i = 0; i < operand_count; i++)
        if (!is_well_formed(&operands[i]))
            return false;
    struct rule rule = rules[operation];
    if (rule.method == ACROSS)
        return across_lanes(operation, operands, operand_count, result);
    return fits(&signatures[rule.signature], operands, operand_count, result) &&
           each_lane(operation, operands, operand_count, exact_only, result);
}
