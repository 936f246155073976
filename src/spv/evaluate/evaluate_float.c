/*
 * Float operations on one lane. Each runs as IEEE 754 has it and raises flags on the way; the flags then
 * say whether a driver could have computed something else.
 */
#include "base/softfloat.h"
#include "spv/evaluate/evaluate_parts.h"

static uint64_t decline(struct softfloat *state) {
    state->flags |= SOFTFLOAT_INVALID;
    return 0;
}

static bool accept(const struct softfloat *state, bool exact_only) {
    return state->flags == 0 || (state->flags == SOFTFLOAT_INEXACT && !exact_only);
}

/* For a formula that drivers may fuse or reorder: only without rounding do all the ways agree. */
static uint64_t unrounded(struct softfloat *state, uint64_t result) {
    return state->flags & SOFTFLOAT_INEXACT ? decline(state) : result;
}

static uint64_t small_integer(struct softfloat *state, int integer) {
    return softfloat_from_integer(state, (uint64_t)(int64_t)integer, true);
}

static bool is_zero(const struct softfloat *state, uint64_t a) {
    return softfloat_classify(state->width, a) == SOFTFLOAT_IS_ZERO;
}

static uint64_t divide(struct softfloat *state, uint64_t a, uint64_t b) {
    /* Drivers multiply by the reciprocal, which must then be a normal number. */
    struct softfloat reciprocal = {state->width, 0};
    (void)softfloat_divide(&reciprocal, small_integer(state, 1), b);
    if (softfloat_classify(state->width, b) != SOFTFLOAT_IS_NORMAL || !accept(&reciprocal, false))
        return decline(state);
    return softfloat_divide(state, a, b);
}

/* Which of two different zeros is the smaller is the driver's choice. */
static uint64_t extreme(struct softfloat *state, uint64_t a, uint64_t b, bool larger) {
    int order = softfloat_compare(state, a, b);
    if (order == 0 && a != b)
        return decline(state);
    return (order > 0) == larger ? a : b;
}

static uint64_t clamp(struct softfloat *state, uint64_t a, uint64_t low, uint64_t high) {
    if (softfloat_compare(state, low, high) > 0)
        return decline(state);
    return extreme(state, extreme(state, a, low, true), high, false);
}

/* The direction of a tie is the driver's choice. */
static uint64_t round_to_nearest(struct softfloat *state, uint64_t a) {
    uint64_t nearest = softfloat_round(state, a, SOFTFLOAT_NEAREST_EVEN);
    uint64_t twice = softfloat_scale(state, a, 1);
    bool is_tie = nearest != a && softfloat_round(state, twice, SOFTFLOAT_TOWARD_ZERO) == twice;
    return is_tie ? decline(state) : nearest;
}

/* Just below an integer the difference rounds to 1, which some hardware keeps below 1. */
static uint64_t fraction(struct softfloat *state, uint64_t a) {
    return unrounded(state, softfloat_subtract(state, a, softfloat_round(state, a, SOFTFLOAT_DOWN)));
}

static uint64_t sign(struct softfloat *state, uint64_t a) {
    return is_zero(state, a) && a != 0 ? decline(state)
                                       : small_integer(state, softfloat_compare(state, a, 0));
}

/* Drivers use either of two formulas. */
static uint64_t mix(struct softfloat *state, uint64_t x, uint64_t y, uint64_t t) {
    uint64_t x_weight = softfloat_subtract(state, small_integer(state, 1), t);
    uint64_t weighted =
        softfloat_add(state, softfloat_multiply(state, x, x_weight), softfloat_multiply(state, y, t));
    uint64_t stepped = softfloat_add(state, x, softfloat_multiply(state, softfloat_subtract(state, y, x), t));
    return weighted == stepped ? unrounded(state, weighted) : decline(state);
}

/* Beyond the exponents of normal numbers, the result is undefined or may be flushed. */
static uint64_t scale(struct softfloat *state, uint64_t a, int64_t exponent) {
    int bias = softfloat_bias(state->width);
    return exponent > bias || exponent <= -bias ? decline(state) : softfloat_scale(state, a, exponent);
}

static uint64_t to_integer(struct softfloat *state, const struct lane *lane, bool is_signed) {
    return softfloat_to_integer(state, lane->a, lane->result_width, is_signed);
}

/* Vulkan lets a conversion round either way, and drivers do narrow both to nearest and toward zero. */
static uint64_t convert(struct softfloat *state, uint64_t a, unsigned from_width) {
    return unrounded(state, softfloat_from_float(state, a, from_width));
}

static uint64_t quantize(struct softfloat *state, uint64_t a) {
    struct softfloat half = {16, 0};
    uint64_t narrow = convert(&half, a, state->width);
    state->flags |= half.flags;
    return convert(state, narrow, half.width);
}

/* Passes on a number, raising the flags of a NaN or a denormal. */
static uint64_t checked(struct softfloat *state, uint64_t a) {
    return softfloat_scale(state, a, 0);
}

static uint64_t compute(struct softfloat *state, uint32_t operation, const struct lane *lane) {
    uint64_t a = lane->a;
    uint64_t b = lane->b;
    uint64_t c = lane->c;
    uint64_t sign_bit = softfloat_sign_bit(lane->width);
    /* clang-format off */
    switch (operation) {
    case SpvOpFAdd:                   return softfloat_add(state, a, b);
    case SpvOpFSub:                   return softfloat_subtract(state, a, b);
    case SpvOpVectorTimesScalar:
    case SpvOpFMul:                   return softfloat_multiply(state, a, b);
    case SpvOpFDiv:                   return divide(state, a, b);
    case SpvOpFNegate:                return checked(state, a ^ sign_bit);
    case SpvOpIsNan:                  return softfloat_classify(lane->width, a) == SOFTFLOAT_IS_NAN;
    case SpvOpIsInf:                  return softfloat_classify(lane->width, a) == SOFTFLOAT_IS_INFINITE;
    case SpvOpFOrdEqual:
    case SpvOpFUnordEqual:            return softfloat_compare(state, a, b) == 0;
    case SpvOpFOrdNotEqual:
    case SpvOpFUnordNotEqual:         return softfloat_compare(state, a, b) != 0;
    case SpvOpFOrdLessThan:
    case SpvOpFUnordLessThan:         return softfloat_compare(state, a, b) < 0;
    case SpvOpFOrdLessThanEqual:
    case SpvOpFUnordLessThanEqual:    return softfloat_compare(state, a, b) <= 0;
    case SpvOpFOrdGreaterThan:
    case SpvOpFUnordGreaterThan:      return softfloat_compare(state, a, b) > 0;
    case SpvOpFOrdGreaterThanEqual:
    case SpvOpFUnordGreaterThanEqual: return softfloat_compare(state, a, b) >= 0;
    case SpvOpConvertFToU:            return to_integer(state, lane, false);
    case SpvOpConvertFToS:            return to_integer(state, lane, true);
    case SpvOpConvertUToF:            return softfloat_from_integer(state, a, false);
    case SpvOpConvertSToF:            return softfloat_from_integer(state, (uint64_t)sign_extend(a, lane->width), true);
    case SpvOpFConvert:               return convert(state, a, lane->width);
    case SpvOpQuantizeToF16:          return quantize(state, a);
    case SPV_GLSL(FAbs):              return checked(state, a & ~sign_bit);
    case SPV_GLSL(FSign):             return sign(state, a);
    case SPV_GLSL(Floor):             return softfloat_round(state, a, SOFTFLOAT_DOWN);
    case SPV_GLSL(Ceil):              return softfloat_round(state, a, SOFTFLOAT_UP);
    case SPV_GLSL(Trunc):             return softfloat_round(state, a, SOFTFLOAT_TOWARD_ZERO);
    case SPV_GLSL(RoundEven):         return softfloat_round(state, a, SOFTFLOAT_NEAREST_EVEN);
    case SPV_GLSL(Round):             return round_to_nearest(state, a);
    case SPV_GLSL(Fract):             return fraction(state, a);
    case SPV_GLSL(NMin):
    case SPV_GLSL(FMin):              return extreme(state, a, b, false);
    case SPV_GLSL(NMax):
    case SPV_GLSL(FMax):              return extreme(state, a, b, true);
    case SPV_GLSL(NClamp):
    case SPV_GLSL(FClamp):            return clamp(state, a, b, c);
    case SPV_GLSL(Step):              return small_integer(state, softfloat_compare(state, b, a) >= 0);
    case SPV_GLSL(Ldexp):             return scale(state, a, sign_extend(b, lane->last_width));
    case SPV_GLSL(FMix):              return mix(state, a, b, c);
    case SPV_GLSL(Sqrt):              return unrounded(state, softfloat_square_root(state, a));
    case SpvOpFmaKHR:
    case SPV_GLSL(Fma):               return unrounded(state, softfloat_add(state, softfloat_multiply(state, a, b), c));
    default:                          return decline(state);
    }
    /* clang-format on */
}

static bool is_float_width(unsigned width) {
    return width >= 16;
}

bool evaluate_float_lane(uint32_t operation, const struct lane *lane, bool exact_only, uint64_t *result) {
    bool from_integer = operation == SpvOpConvertUToF || operation == SpvOpConvertSToF;
    struct softfloat state = {from_integer || operation == SpvOpFConvert ? lane->result_width : lane->width,
                              0};
    if (!is_float_width(state.width) || !(from_integer || is_float_width(lane->width)))
        return false;
    *result = compute(&state, operation, lane);
    return accept(&state, exact_only);
}

bool evaluate_dot(const struct number *a, const struct number *b, uint64_t *result) {
    if (!is_float_width(a->width))
        return false;
    /* Drivers add the products in any order, so the sum of every subset must be exact. */
    struct softfloat state = {a->width, 0};
    uint64_t sums[1 << NUMBER_MAX_LANES] = {softfloat_sign_bit(a->width)};
    unsigned count = 1;
    for (unsigned lane = 0; lane < a->lane_count; lane++, count *= 2) {
        uint64_t product = softfloat_multiply(&state, a->lanes[lane], b->lanes[lane]);
        for (unsigned i = 0; i < count; i++)
            sums[count + i] = softfloat_add(&state, sums[i], product);
    }
    *result = sums[count - 1];
    return accept(&state, true);
}

/* The integer that stands for 1.0 in a normalized field. */
static uint64_t full_scale(struct softfloat *state, struct packing packing) {
    return softfloat_from_integer(state, low_bits(packing.field_width - (packing.kind == PACKING_SNORM)),
                                  false);
}

bool evaluate_pack_field(struct packing packing, uint64_t value, uint64_t *field) {
    struct softfloat state = {packing.kind == PACKING_HALF ? 16 : 32, 0};
    if (packing.kind == PACKING_HALF) {
        *field = convert(&state, value, 32);
    } else {
        bool is_signed = packing.kind == PACKING_SNORM;
        uint64_t clamped = clamp(&state, value, small_integer(&state, -is_signed), small_integer(&state, 1));
        uint64_t scaled = softfloat_multiply(&state, clamped, full_scale(&state, packing));
        *field =
            softfloat_to_integer(&state, round_to_nearest(&state, scaled), packing.field_width, is_signed);
    }
    return accept(&state, true);
}

bool evaluate_unpack_field(struct packing packing, uint64_t field, uint64_t *value) {
    struct softfloat state = {32, 0};
    if (packing.kind == PACKING_HALF) {
        *value = convert(&state, field, 16);
    } else {
        uint64_t integer =
            packing.kind == PACKING_SNORM ? (uint64_t)sign_extend(field, packing.field_width) : field;
        *value = softfloat_divide(&state, softfloat_from_integer(&state, integer, true),
                                  full_scale(&state, packing));
    }
    return accept(&state, true);
}
