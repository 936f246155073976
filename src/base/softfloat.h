/*
 * IEEE 754 arithmetic on 16, 32 and 64 bits, in integers alone. The application owns the floating-point
 * unit: it may have changed the rounding mode, flushed denormals or unmasked traps.
 *
 * Floats are passed as their bits, zero-extended. Results round to nearest, ties to even.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum softfloat_flag {
    SOFTFLOAT_INEXACT = 1 << 0,
    /* A finite result was too large, and became an infinity. */
    SOFTFLOAT_OVERFLOW = 1 << 1,
    /* An operand was a denormal, or a result was below the normal range before rounding. */
    SOFTFLOAT_DENORMAL = 1 << 2,
    /* An operand or the result was a NaN, or a value had no integer to become. The result is unspecified. */
    SOFTFLOAT_INVALID = 1 << 3,
};

/* The format of a computation, and the flags that its steps have raised so far. */
struct softfloat {
    unsigned width;
    unsigned flags;
};

enum softfloat_class {
    SOFTFLOAT_IS_ZERO,
    SOFTFLOAT_IS_DENORMAL,
    SOFTFLOAT_IS_NORMAL,
    SOFTFLOAT_IS_INFINITE,
    SOFTFLOAT_IS_NAN,
};

enum softfloat_rounding {
    SOFTFLOAT_NEAREST_EVEN,
    SOFTFLOAT_TOWARD_ZERO,
    SOFTFLOAT_DOWN,
    SOFTFLOAT_UP,
};

static inline uint64_t softfloat_sign_bit(unsigned width) {
    return UINT64_C(1) << (width - 1);
}

/* The bits that a format stores below its exponent, and what it adds to that exponent. */
int softfloat_fraction_bits(unsigned width);
int softfloat_bias(unsigned width);

enum softfloat_class softfloat_classify(unsigned width, uint64_t a);

uint64_t softfloat_add(struct softfloat *state, uint64_t a, uint64_t b);
uint64_t softfloat_subtract(struct softfloat *state, uint64_t a, uint64_t b);
uint64_t softfloat_multiply(struct softfloat *state, uint64_t a, uint64_t b);
uint64_t softfloat_divide(struct softfloat *state, uint64_t a, uint64_t b);
uint64_t softfloat_square_root(struct softfloat *state, uint64_t a);

/* `a` times two to the power of `exponent`. */
uint64_t softfloat_scale(struct softfloat *state, uint64_t a, int64_t exponent);

/* Negative, zero or positive as `a` is below, equal to or above `b`. The two zeros are equal. */
int softfloat_compare(struct softfloat *state, uint64_t a, uint64_t b);

/* These two drop a fraction by design, and so do not raise SOFTFLOAT_INEXACT. */
uint64_t softfloat_round(struct softfloat *state, uint64_t a, enum softfloat_rounding rounding);
uint64_t softfloat_to_integer(struct softfloat *state, uint64_t a, unsigned integer_width, bool is_signed);

/* A signed integer comes sign-extended to 64 bits, here and out of softfloat_to_integer. */
uint64_t softfloat_from_integer(struct softfloat *state, uint64_t integer, bool is_signed);
uint64_t softfloat_from_float(struct softfloat *state, uint64_t a, unsigned from_width);
