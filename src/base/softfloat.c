/* Every operation unpacks its operands, computes on 64-bit significands, and rounds once, in `pack`. */
#include "base/softfloat.h"

enum {
    TOP_BIT = 63,
    /* An exponent that takes any number out of any format's range. */
    HUGE_EXPONENT = 1 << 13,
};

/*
 * A finite number is significand * 2^(exponent - TOP_BIT). Unpacking sets the top bit of any significand
 * but zero's. A computation sets the lowest bit if it has dropped anything below it.
 */
struct unpacked {
    uint64_t significand;
    int exponent;
    bool negative;
    bool infinite;
};

int softfloat_fraction_bits(unsigned width) {
    return width == 16 ? 10 : width == 32 ? 23 : 52;
}

int softfloat_bias(unsigned width) {
    return width == 16 ? 15 : width == 32 ? 127 : 1023;
}

static uint64_t magnitude(unsigned width, uint64_t a) {
    return a & (softfloat_sign_bit(width) - 1);
}

static uint64_t smallest_normal(unsigned width) {
    return UINT64_C(1) << softfloat_fraction_bits(width);
}

static uint64_t infinity(unsigned width) {
    return softfloat_sign_bit(width) - smallest_normal(width);
}

enum softfloat_class softfloat_classify(unsigned width, uint64_t a) {
    a = magnitude(width, a);
    if (a >= infinity(width))
        return a == infinity(width) ? SOFTFLOAT_IS_INFINITE : SOFTFLOAT_IS_NAN;
    if (a < smallest_normal(width))
        return a ? SOFTFLOAT_IS_DENORMAL : SOFTFLOAT_IS_ZERO;
    return SOFTFLOAT_IS_NORMAL;
}

static uint64_t invalid(struct softfloat *state) {
    state->flags |= SOFTFLOAT_INVALID;
    return infinity(state->width) | smallest_normal(state->width) >> 1;
}

static bool is_zero(struct unpacked x) {
    return x.significand == 0;
}

static struct unpacked normalize(struct unpacked x) {
    int shift = is_zero(x) ? 0 : __builtin_clzll(x.significand);
    x.significand <<= shift;
    x.exponent -= shift;
    return x;
}

/* A NaN raises its flag and goes on as an infinity. */
static struct unpacked unpack(struct softfloat *state, unsigned width, uint64_t a) {
    enum softfloat_class class = softfloat_classify(width, a);
    if (class == SOFTFLOAT_IS_NAN)
        state->flags |= SOFTFLOAT_INVALID;
    if (class == SOFTFLOAT_IS_DENORMAL)
        state->flags |= SOFTFLOAT_DENORMAL;

    int fraction_bits = softfloat_fraction_bits(width);
    int biased = (int)(magnitude(width, a) >> fraction_bits);
    return normalize((struct unpacked){
        .significand = (a & (smallest_normal(width) - 1)) | (biased ? smallest_normal(width) : 0),
        .exponent = (biased ? biased : 1) - softfloat_bias(width) + TOP_BIT - fraction_bits,
        .negative = a & softfloat_sign_bit(width),
        .infinite = class >= SOFTFLOAT_IS_INFINITE,
    });
}

static uint64_t shift_right_sticky(uint64_t bits, int count) {
    if (count > TOP_BIT)
        return bits != 0;
    return bits >> count | ((bits & ((UINT64_C(1) << count) - 1)) != 0);
}

/* Drops the lowest `count` bits of a significand, two at least. */
static uint64_t round_off(struct unpacked x, int count, enum softfloat_rounding rounding, bool *inexact) {
    const uint64_t half = 2;
    uint64_t quarters = shift_right_sticky(x.significand, count - 2);
    uint64_t kept = quarters >> 2;
    uint64_t dropped = quarters & 3;
    *inexact = dropped;
    switch (rounding) {
    case SOFTFLOAT_NEAREST_EVEN:
        return kept + (dropped + (kept & 1) > half);
    case SOFTFLOAT_DOWN:
        return kept + (dropped && x.negative);
    case SOFTFLOAT_UP:
        return kept + (dropped && !x.negative);
    default:
        return kept;
    }
}

static uint64_t pack(struct softfloat *state, struct unpacked x) {
    unsigned width = state->width;
    uint64_t sign = x.negative ? softfloat_sign_bit(width) : 0;
    if (x.infinite || is_zero(x))
        return sign | (x.infinite ? infinity(width) : 0);

    x = normalize(x);
    int fraction_bits = softfloat_fraction_bits(width);
    int excess_bits = TOP_BIT - fraction_bits;
    int biased = x.exponent + softfloat_bias(width);
    if (biased < 1) {
        state->flags |= SOFTFLOAT_DENORMAL;
        excess_bits += 1 - biased;
        biased = 1;
    }
    bool inexact;
    uint64_t rounded = round_off(x, excess_bits, SOFTFLOAT_NEAREST_EVEN, &inexact);
    state->flags |= inexact ? SOFTFLOAT_INEXACT : 0;

    /* The leading bit adds one to the exponent, and so does a carry out of the rounding. */
    uint64_t bits = ((uint64_t)(biased - 1) << fraction_bits) + rounded;
    if (x.exponent <= softfloat_bias(width) && bits < infinity(width))
        return sign | bits;
    state->flags |= SOFTFLOAT_OVERFLOW | SOFTFLOAT_INEXACT;
    return sign | infinity(width);
}

uint64_t softfloat_add(struct softfloat *state, uint64_t a, uint64_t b) {
    bool a_is_larger = magnitude(state->width, a) >= magnitude(state->width, b);
    struct unpacked large = unpack(state, state->width, a_is_larger ? a : b);
    struct unpacked small = unpack(state, state->width, a_is_larger ? b : a);
    bool opposed = large.negative != small.negative;
    if (small.infinite && opposed)
        return invalid(state);

    uint64_t addend =
        is_zero(small) ? 0 : shift_right_sticky(small.significand, large.exponent - small.exponent + 1);
    struct unpacked sum = large;
    sum.exponent++; /* room for a carry */
    sum.significand = opposed ? (large.significand >> 1) - addend : (large.significand >> 1) + addend;
    if (is_zero(sum) && opposed)
        sum.negative = false;
    return pack(state, sum);
}

uint64_t softfloat_subtract(struct softfloat *state, uint64_t a, uint64_t b) {
    return softfloat_add(state, a, b ^ softfloat_sign_bit(state->width));
}

/* The upper half of a 128-bit product. */
static uint64_t multiply_high_sticky(uint64_t a, uint64_t b) {
    uint64_t low = (a & UINT32_MAX) * (b & UINT32_MAX);
    uint64_t middle = (a >> 32) * (b & UINT32_MAX) + (low >> 32);
    uint64_t other_middle = (a & UINT32_MAX) * (b >> 32) + (middle & UINT32_MAX);
    return ((a >> 32) * (b >> 32) + (middle >> 32) + (other_middle >> 32)) | (a * b != 0);
}

uint64_t softfloat_multiply(struct softfloat *state, uint64_t a, uint64_t b) {
    struct unpacked x = unpack(state, state->width, a);
    struct unpacked y = unpack(state, state->width, b);
    if ((x.infinite && is_zero(y)) || (is_zero(x) && y.infinite))
        return invalid(state);
    return pack(state, (struct unpacked){
                           .significand = multiply_high_sticky(x.significand, y.significand),
                           .exponent = x.exponent + y.exponent + 1,
                           .negative = x.negative != y.negative,
                           .infinite = x.infinite || y.infinite,
                       });
}

/* How many bits a quotient or a root needs for its rounding to be right. */
static int working_bits(const struct softfloat *state) {
    return softfloat_fraction_bits(state->width) + 5;
}

uint64_t softfloat_divide(struct softfloat *state, uint64_t a, uint64_t b) {
    struct unpacked x = unpack(state, state->width, a);
    struct unpacked y = unpack(state, state->width, b);
    if ((x.infinite && y.infinite) || (is_zero(x) && is_zero(y)))
        return invalid(state);
    struct unpacked quotient = {.negative = x.negative != y.negative, .infinite = x.infinite || is_zero(y)};
    if (quotient.infinite || y.infinite)
        return pack(state, quotient);

    uint64_t remainder = x.significand >> 1;
    uint64_t divisor = y.significand >> 1;
    int bit_count = working_bits(state);
    for (int i = 0; i < bit_count; i++) {
        bool fits = remainder >= divisor;
        quotient.significand = quotient.significand << 1 | fits;
        remainder = (remainder - (fits ? divisor : 0)) << 1;
    }
    quotient.significand |= remainder != 0;
    quotient.exponent = x.exponent - y.exponent + TOP_BIT - (bit_count - 1);
    return pack(state, quotient);
}

uint64_t softfloat_square_root(struct softfloat *state, uint64_t a) {
    struct unpacked x = unpack(state, state->width, a);
    if (x.negative && !is_zero(x))
        return invalid(state);
    if (x.infinite || is_zero(x))
        return a;

    /* With an even exponent the radicand is in [1, 4). Each pair of its bits gives one bit of the root. */
    int odd = x.exponent % 2 != 0;
    uint64_t radicand = x.significand >> (1 - odd);
    uint64_t root = 0;
    uint64_t remainder = 0;
    int bit_count = working_bits(state);
    for (int i = 0; i < bit_count; i++, radicand <<= 2) {
        remainder = remainder << 2 | radicand >> (TOP_BIT - 1);
        uint64_t trial = root << 2 | 1;
        bool fits = remainder >= trial;
        remainder -= fits ? trial : 0;
        root = root << 1 | fits;
    }
    x.significand = root | (remainder != 0);
    x.exponent = (x.exponent - odd) / 2 + TOP_BIT - (bit_count - 1);
    return pack(state, x);
}

uint64_t softfloat_scale(struct softfloat *state, uint64_t a, int64_t exponent) {
    struct unpacked x = unpack(state, state->width, a);
    x.exponent += exponent > HUGE_EXPONENT    ? HUGE_EXPONENT
                  : exponent < -HUGE_EXPONENT ? -HUGE_EXPONENT
                                              : (int)exponent;
    return pack(state, x);
}

/* An integer that orders as the float does. */
static int64_t rank(struct softfloat *state, uint64_t a) {
    int64_t size = (int64_t)magnitude(state->width, a);
    return unpack(state, state->width, a).negative ? -size : size;
}

int softfloat_compare(struct softfloat *state, uint64_t a, uint64_t b) {
    int64_t x = rank(state, a);
    int64_t y = rank(state, b);
    return (x > y) - (x < y);
}

uint64_t softfloat_round(struct softfloat *state, uint64_t a, enum softfloat_rounding rounding) {
    struct unpacked x = unpack(state, state->width, a);
    if (x.exponent >= softfloat_fraction_bits(state->width))
        return a;
    bool inexact;
    x.significand = round_off(x, TOP_BIT - x.exponent, rounding, &inexact);
    x.exponent = TOP_BIT;
    return pack(state, x);
}

uint64_t softfloat_to_integer(struct softfloat *state, uint64_t a, unsigned integer_width, bool is_signed) {
    struct unpacked x = unpack(state, state->width, a);
    if (is_zero(x))
        return 0;
    if (x.infinite || x.exponent >= (int)integer_width)
        return invalid(state);
    uint64_t size = x.exponent < 0 ? 0 : x.significand >> (TOP_BIT - x.exponent);
    bool fits = is_signed ? size < softfloat_sign_bit(integer_width) + x.negative : !x.negative || size == 0;
    if (!fits)
        return invalid(state);
    return x.negative ? -size : size;
}

uint64_t softfloat_from_integer(struct softfloat *state, uint64_t integer, bool is_signed) {
    bool negative = is_signed && integer >> TOP_BIT;
    return pack(state, (struct unpacked){.significand = negative ? -integer : integer,
                                         .exponent = TOP_BIT,
                                         .negative = negative});
}

uint64_t softfloat_from_float(struct softfloat *state, uint64_t a, unsigned from_width) {
    return pack(state, unpack(state, from_width, a));
}
