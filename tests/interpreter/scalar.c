/*
 * Arithmetic on one scalar. Floats are computed as doubles and rounded once more, which is exact for the
 * basic operations since a double has over twice the digits of the narrower types.
 */
#include "interpreter/machine.h"

#include <math.h>

enum {
    HALF_FRACTION_BITS = 10,
    HALF_MIN_EXPONENT = -14,
    HALF_INFINITY = 0x7c00,
    HALF_SIGN = 0x8000,
};

static const struct cell undefined;

double float_value(uint64_t bits, uint32_t width) {
    if (width == 64) {
        double value;
        memcpy(&value, &bits, sizeof value);
        return value;
    }
    if (width == 32) {
        float value;
        memcpy(&value, &(uint32_t){(uint32_t)bits}, sizeof value);
        return value;
    }
    int field = (int)((bits & HALF_INFINITY) >> HALF_FRACTION_BITS);
    double fraction = ldexp((double)low_bits(bits, HALF_FRACTION_BITS), -HALF_FRACTION_BITS);
    double magnitude = ldexp(fraction + (field > 0), HALF_MIN_EXPONENT + field - (field > 0));
    if ((bits & HALF_INFINITY) == HALF_INFINITY)
        magnitude = fraction > 0 ? NAN : INFINITY;
    return bits & HALF_SIGN ? -magnitude : magnitude;
}

static uint64_t half_bits(double value) {
    uint64_t sign = signbit(value) ? HALF_SIGN : 0;
    if (fabs(value) >= 65520)
        return sign | HALF_INFINITY;
    int exponent = fabs(value) < ldexp(1, HALF_MIN_EXPONENT) ? HALF_MIN_EXPONENT : ilogb(value);
    uint64_t digits = (uint64_t)nearbyint(ldexp(fabs(value), HALF_FRACTION_BITS - exponent));
    return sign | (((uint64_t)(exponent - HALF_MIN_EXPONENT) << HALF_FRACTION_BITS) + digits);
}

struct cell float_cell(double value, uint32_t width) {
    if (isnan(value)) {
        uint64_t narrow = width == 32 ? 0x7fc00000 : 0x7e00;
        return (struct cell){.bits = width == 64 ? UINT64_C(0x7ff8) << 48 : narrow, .state = CELL_SOME_NAN};
    }
    if (width == 16)
        return defined(half_bits(value));
    uint64_t wide;
    uint32_t single;
    memcpy(&wide, &value, sizeof wide);
    memcpy(&single, &(float){(float)value}, sizeof single);
    return defined(width == 64 ? wide : single);
}

/* Small integers and floats near 1, which keep real shaders within their arrays and their loops short. */
struct cell seeded_cell(uint64_t hash, const struct id *scalar) {
    switch (scalar->opcode) {
    case SpvOpTypeFloat:
        return float_cell((double)(hash >> 40) / (1 << 24) * 1.25 - (hash % 4 ? 0 : 0.5), scalar->width);
    case SpvOpTypePointer:
        return defined(hash << DESCRIPTOR_SHIFT);
    default:
        return defined(low_bits(hash % 4, scalar->width));
    }
}

static struct cell divide(uint32_t opcode, uint64_t a, uint64_t b, uint32_t width) {
    if (b == 0)
        return undefined;
    if (opcode == SpvOpUDiv || opcode == SpvOpUMod)
        return defined(opcode == SpvOpUDiv ? a / b : a % b);
    int64_t left = sign_extend(a, width);
    int64_t right = sign_extend(b, width);
    if (right == -1 && a == UINT64_C(1) << (width - 1))
        return undefined;
    if (opcode == SpvOpSDiv)
        return defined((uint64_t)(left / right));
    int64_t remainder = left % right;
    if (opcode == SpvOpSMod && remainder && (remainder < 0) != (right < 0))
        remainder += right;
    return defined((uint64_t)remainder);
}

static struct cell bit_field(uint32_t opcode, const struct cell *inputs, uint32_t width) {
    const struct cell *range = inputs + (opcode == SpvOpBitFieldInsert ? 2 : 1);
    uint64_t offset = range[0].bits;
    uint64_t count = range[1].bits;
    if (offset > width || count > width - offset)
        return undefined;
    if (count == 0)
        return defined(opcode == SpvOpBitFieldInsert ? inputs[0].bits : 0);
    uint64_t mask = low_bits(UINT64_MAX, (uint32_t)count) << offset;
    if (opcode == SpvOpBitFieldInsert)
        return defined((inputs[0].bits & ~mask) | (inputs[1].bits << offset & mask));
    uint64_t field = (inputs[0].bits & mask) >> offset;
    return defined(opcode == SpvOpBitFieldSExtract ? (uint64_t)sign_extend(field, (uint32_t)count) : field);
}

static uint64_t reverse_bits(uint64_t bits, uint32_t width) {
    uint64_t reversed = 0;
    for (uint32_t i = 0; i < width; i++)
        reversed = reversed << 1 | (bits >> i & 1);
    return reversed;
}

/* Going through a double would round a 64-bit integer twice. */
static struct cell integer_to_float(uint64_t magnitude, bool negative, uint32_t width) {
    double value = width == 32 ? (double)(float)magnitude : (double)magnitude;
    return float_cell(negative ? -value : value, width);
}

/* clang-format off */
static struct cell integer_operation(uint32_t opcode, const struct cell *inputs, uint32_t width,
                                     uint32_t result_width) {
    uint64_t a = inputs[0].bits;
    uint64_t b = inputs[1].bits;
    int64_t left = sign_extend(a, width);
    int64_t right = sign_extend(b, width);
    switch (opcode) {
    case SpvOpIAdd:                 return defined(a + b);
    case SpvOpISub:                 return defined(a - b);
    case SpvOpIMul:                 return defined(a * b);
    case SpvOpSNegate:              return defined(0 - a);
    case SpvOpNot:
    case SpvOpLogicalNot:           return defined(~a);
    case SpvOpBitwiseAnd:
    case SpvOpLogicalAnd:           return defined(a & b);
    case SpvOpBitwiseOr:
    case SpvOpLogicalOr:            return defined(a | b);
    case SpvOpBitwiseXor:           return defined(a ^ b);
    case SpvOpIEqual:
    case SpvOpLogicalEqual:         return defined(a == b);
    case SpvOpINotEqual:
    case SpvOpLogicalNotEqual:      return defined(a != b);
    case SpvOpULessThan:            return defined(a < b);
    case SpvOpULessThanEqual:       return defined(a <= b);
    case SpvOpUGreaterThan:         return defined(a > b);
    case SpvOpUGreaterThanEqual:    return defined(a >= b);
    case SpvOpSLessThan:            return defined(left < right);
    case SpvOpSLessThanEqual:       return defined(left <= right);
    case SpvOpSGreaterThan:         return defined(left > right);
    case SpvOpSGreaterThanEqual:    return defined(left >= right);
    case SpvOpShiftLeftLogical:     return b < width ? defined(a << b) : undefined;
    case SpvOpShiftRightLogical:    return b < width ? defined(a >> b) : undefined;
    case SpvOpShiftRightArithmetic: return b < width ? defined((uint64_t)(left >> b)) : undefined;
    case SpvOpBitReverse:           return defined(reverse_bits(a, width));
    case SpvOpBitCount:             return defined((uint64_t)__builtin_popcountll(a));
    case SpvOpUConvert:
    case SpvOpConvertPtrToU:
    case SpvOpConvertUToPtr:        return defined(a);
    case SpvOpSConvert:             return defined((uint64_t)left);
    case SpvOpConvertUToF:          return integer_to_float(a, false, result_width);
    case SpvOpConvertSToF:          return integer_to_float(left < 0 ? 0 - (uint64_t)left : a, left < 0,
                                                            result_width);
    case SpvOpBitFieldInsert:
    case SpvOpBitFieldSExtract:
    case SpvOpBitFieldUExtract:     return bit_field(opcode, inputs, width);
    default:                        return divide(opcode, a, b, width);
    }
}
/* clang-format on */

static struct cell float_to_integer(double value, bool is_signed, uint32_t width) {
    double limit = ldexp(1, (int)width - is_signed);
    value = trunc(value);
    if (!(value >= (is_signed ? -limit : 0) && value < limit))
        return undefined;
    return defined(is_signed ? (uint64_t)(int64_t)value : (uint64_t)value);
}

static double quantize(double value) {
    double rounded = float_value(float_cell(value, 16).bits, 16);
    return fabs(rounded) < ldexp(1, HALF_MIN_EXPONENT) ? copysign(0, value) : rounded;
}

static double modulo(double a, double b) {
    double remainder = fmod(a, b);
    return remainder != 0 && (remainder < 0) != (b < 0) ? remainder + b : remainder;
}

/* clang-format off */
static struct cell float_operation(uint32_t opcode, double a, double b, uint32_t width) {
    switch (opcode) {
    case SpvOpFAdd:                   return float_cell(a + b, width);
    case SpvOpFSub:                   return float_cell(a - b, width);
    case SpvOpFMul:
    case SpvOpVectorTimesScalar:
    case SpvOpMatrixTimesScalar:      return float_cell(a * b, width);
    case SpvOpFDiv:                   return float_cell(a / b, width);
    case SpvOpFRem:                   return b == 0 ? undefined : float_cell(fmod(a, b), width);
    case SpvOpFMod:                   return b == 0 ? undefined : float_cell(modulo(a, b), width);
    case SpvOpFNegate:                return float_cell(-a, width);
    case SpvOpFConvert:               return float_cell(a, width);
    case SpvOpQuantizeToF16:          return float_cell(quantize(a), width);
    case SpvOpConvertFToS:            return float_to_integer(a, true, width);
    case SpvOpConvertFToU:            return float_to_integer(a, false, width);
    case SpvOpIsNan:                  return defined(isnan(a) != 0);
    case SpvOpIsInf:                  return defined(isinf(a) != 0);
    case SpvOpFOrdEqual:              return defined(a == b);
    case SpvOpFOrdNotEqual:           return defined(a < b || a > b);
    case SpvOpFOrdLessThan:           return defined(a < b);
    case SpvOpFOrdLessThanEqual:      return defined(a <= b);
    case SpvOpFOrdGreaterThan:        return defined(a > b);
    case SpvOpFOrdGreaterThanEqual:   return defined(a >= b);
    case SpvOpFUnordEqual:            return defined(!(a < b || a > b));
    case SpvOpFUnordNotEqual:         return defined(a != b);
    case SpvOpFUnordLessThan:         return defined(!(a >= b));
    case SpvOpFUnordLessThanEqual:    return defined(!(a > b));
    case SpvOpFUnordGreaterThan:      return defined(!(a <= b));
    default:                          return defined(!(a < b)); /* OpFUnordGreaterThanEqual */
    }
}
/* clang-format on */

bool is_componentwise(uint32_t opcode) {
    return (opcode >= SpvOpConvertFToU && opcode <= SpvOpConvertPtrToU) || opcode == SpvOpConvertUToPtr ||
           (opcode >= SpvOpSNegate && opcode <= SpvOpMatrixTimesScalar) || opcode == SpvOpIsNan ||
           opcode == SpvOpIsInf ||
           (opcode >= SpvOpLogicalEqual && opcode <= SpvOpBitCount && opcode != SpvOpSelect);
}

/* Whether the result is that of `known`, whatever the other operand is. */
static bool absorbs(uint32_t opcode, struct cell known) {
    return known.state == CELL_DEFINED && opcode == (known.bits ? SpvOpLogicalOr : SpvOpLogicalAnd);
}

/* Inputs that the opcode does not take must be defined. */
struct cell compute_scalar(uint32_t opcode, const struct id *type, const struct id *input_type,
                           const struct cell inputs[MAX_COMPONENTS]) {
    bool on_floats = input_type->opcode == SpvOpTypeFloat;
    uint32_t width = input_type->width;
    for (uint32_t i = 0; i < MAX_COMPONENTS; i++) {
        if (inputs[i].state == CELL_DEFINED || (inputs[i].state == CELL_SOME_NAN && on_floats))
            continue;
        if (absorbs(opcode, inputs[0]))
            return inputs[0];
        return absorbs(opcode, inputs[1]) ? inputs[1] : undefined;
    }
    struct cell result = on_floats ? float_operation(opcode, float_value(inputs[0].bits, width),
                                                     float_value(inputs[1].bits, width), type->width)
                                   : integer_operation(opcode, inputs, width, type->width);
    result.bits = low_bits(result.bits, type->width);
    return result;
}

struct cell compute_pair(uint32_t opcode, const struct id *type, struct cell left, struct cell right) {
    return compute_scalar(opcode, type, type, (struct cell[]){left, right, defined(0), defined(0)});
}

struct cell first_if(uint32_t comparison, const struct id *type, struct cell first, struct cell second) {
    return choose(compute_pair(comparison, type, first, second), first, second);
}
