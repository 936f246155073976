/* Integer and boolean operations on one lane. A boolean is an integer of one bit. */
#include "spv/evaluate/evaluate_parts.h"

static bool divide(uint32_t operation, const struct lane *lane, uint64_t *result) {
    if (lane->b == 0)
        return false;
    if (operation == SpvOpUDiv || operation == SpvOpUMod) {
        *result = operation == SpvOpUDiv ? lane->a / lane->b : lane->a % lane->b;
        return true;
    }
    int64_t a = sign_extend(lane->a, lane->width);
    int64_t b = sign_extend(lane->b, lane->width);
    if (operation == SpvOpSDiv) {
        if (b == -1 && lane->a == UINT64_C(1) << (lane->width - 1))
            return false;
        *result = (uint64_t)(a / b);
        return true;
    }
    /* Vulkan leaves a remainder undefined when an operand is negative, and drivers do differ. */
    *result = lane->a % lane->b;
    return a >= 0 && b > 0;
}

static bool shift(uint32_t operation, const struct lane *lane, uint64_t *result) {
    if (lane->b >= lane->width)
        return false;
    *result = operation == SpvOpShiftLeftLogical ? lane->a << lane->b : lane->a >> lane->b;
    if (operation == SpvOpShiftRightArithmetic)
        *result = (uint64_t)sign_extend(*result, lane->width - (unsigned)lane->b);
    return true;
}

static bool bit_field(uint32_t operation, const struct lane *lane, uint64_t *result) {
    bool inserts = operation == SpvOpBitFieldInsert;
    uint64_t offset = inserts ? lane->c : lane->b;
    uint64_t count = inserts ? lane->d : lane->c;
    if (offset > lane->width || count > lane->width - offset)
        return false;
    if (count == 0) {
        *result = inserts ? lane->a : 0;
        return true;
    }
    uint64_t field = low_bits(count) << offset;
    *result = inserts ? (lane->a & ~field) | (lane->b << offset & field) : (lane->a & field) >> offset;
    if (operation == SpvOpBitFieldSExtract)
        *result = (uint64_t)sign_extend(*result, (unsigned)count);
    return true;
}

static uint64_t reverse_bits(uint64_t bits, unsigned width) {
    uint64_t reversed = 0;
    for (unsigned i = 0; i < width; i++)
        reversed = reversed << 1 | (bits >> i & 1);
    return reversed;
}

static uint64_t highest_bit(uint64_t bits) {
    return bits ? (uint64_t)(63 - __builtin_clzll(bits)) : UINT64_MAX;
}

static bool clamp(const struct lane *lane, bool is_signed, uint64_t *result) {
    /* Flipping the sign bits makes signed numbers order as unsigned ones. */
    uint64_t flip = (uint64_t)is_signed << (lane->width - 1);
    uint64_t value = lane->a ^ flip;
    uint64_t low = lane->b ^ flip;
    uint64_t high = lane->c ^ flip;
    *result = (value < low ? low : value > high ? high : value) ^ flip;
    return low <= high;
}

/* The operations that are defined on any operands. */
static uint64_t total(uint32_t operation, const struct lane *lane) {
    uint64_t a = lane->a;
    uint64_t b = lane->b;
    int64_t signed_a = sign_extend(a, lane->width);
    int64_t signed_b = sign_extend(b, lane->width);
    /* clang-format off */
    switch (operation) {
    case SpvOpIAdd:              return a + b;
    case SpvOpISub:              return a - b;
    case SpvOpIMul:              return a * b;
    case SpvOpSNegate:           return -a;
    case SpvOpLogicalNot:
    case SpvOpNot:               return ~a;
    case SpvOpLogicalAnd:
    case SpvOpBitwiseAnd:        return a & b;
    case SpvOpLogicalOr:
    case SpvOpBitwiseOr:         return a | b;
    case SpvOpBitwiseXor:        return a ^ b;
    case SpvOpLogicalEqual:
    case SpvOpIEqual:            return a == b;
    case SpvOpLogicalNotEqual:
    case SpvOpINotEqual:         return a != b;
    case SpvOpULessThan:         return a < b;
    case SpvOpULessThanEqual:    return a <= b;
    case SpvOpUGreaterThan:      return a > b;
    case SpvOpUGreaterThanEqual: return a >= b;
    case SpvOpSLessThan:         return signed_a < signed_b;
    case SpvOpSLessThanEqual:    return signed_a <= signed_b;
    case SpvOpSGreaterThan:      return signed_a > signed_b;
    case SpvOpSGreaterThanEqual: return signed_a >= signed_b;
    case SpvOpSelect:            return a ? b : lane->c;
    case SpvOpBitReverse:        return reverse_bits(a, lane->width);
    case SpvOpBitCount:          return (uint64_t)__builtin_popcountll(a);
    case SPV_GLSL(SAbs):         return signed_a < 0 ? -a : a;
    case SPV_GLSL(SSign):        return signed_a < 0 ? UINT64_MAX : a != 0;
    case SPV_GLSL(UMin):         return a < b ? a : b;
    case SPV_GLSL(UMax):         return a > b ? a : b;
    case SPV_GLSL(SMin):         return signed_a < signed_b ? a : b;
    case SPV_GLSL(SMax):         return signed_a > signed_b ? a : b;
    case SPV_GLSL(FindILsb):     return highest_bit(a & -a);
    case SPV_GLSL(FindUMsb):     return highest_bit(a);
    case SPV_GLSL(FindSMsb):     return highest_bit(signed_a < 0 ? ~(uint64_t)signed_a : a);
    case SpvOpSConvert:          return (uint64_t)signed_a;
    case SpvOpUConvert:
    default:                     return a;
    }
    /* clang-format on */
}

bool evaluate_integer_lane(uint32_t operation, const struct lane *lane, uint64_t *result) {
    switch (operation) {
    case SpvOpUDiv:
    case SpvOpSDiv:
    case SpvOpUMod:
    case SpvOpSRem:
    case SpvOpSMod:
        return divide(operation, lane, result);
    case SpvOpShiftLeftLogical:
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic:
        return shift(operation, lane, result);
    case SpvOpBitFieldInsert:
    case SpvOpBitFieldSExtract:
    case SpvOpBitFieldUExtract:
        return bit_field(operation, lane, result);
    case SPV_GLSL(UClamp):
    case SPV_GLSL(SClamp):
        return clamp(lane, operation == SPV_GLSL(SClamp), result);
    default:
        *result = total(operation, lane);
        return true;
    }
}
