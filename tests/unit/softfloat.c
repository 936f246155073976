/* Compares soft floats with the host's floating-point unit, on edge values and random ones. */
#include "base/softfloat.h"
#include "base/job.h"

#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum {
    TRIALS = 100000
};

static const unsigned widths[] = {16, 32, 64};

static uint64_t random_bits(void) {
    static uint64_t state = 1;
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return state;
}

/* Favours the ends of the range, close exponents, and long runs of zeros or ones, which make ties. */
static uint64_t random_float(unsigned width) {
    int fraction_bits = softfloat_fraction_bits(width);
    uint64_t bias = (uint64_t)softfloat_bias(width);
    uint64_t near = random_bits() % 3;
    uint64_t exponents[] = {near, 2 * bias + 1 - near, bias - near, bias + random_bits() % 70, random_bits()};
    uint64_t high = random_bits() << random_bits() % 56;
    uint64_t fractions[] = {0, 1, UINT64_MAX, high, ~high, random_bits()};
    uint64_t exponent = exponents[random_bits() % COUNT_OF(exponents)] & (2 * bias + 1);
    uint64_t fraction = fractions[random_bits() % COUNT_OF(fractions)] & ((UINT64_C(1) << fraction_bits) - 1);
    return (random_bits() & softfloat_sign_bit(width)) | exponent << fraction_bits | fraction;
}

static double half_value(uint64_t bits) {
    int exponent = (int)(bits >> 10 & 31);
    double fraction = (double)(bits & 1023);
    double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                  : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                 : ldexp(fraction, -24);
    return bits >> 15 ? -size : size;
}

static double value_of(unsigned width, uint64_t bits) {
    uint32_t word = (uint32_t)bits;
    float single;
    double full;
    memcpy(&single, &word, sizeof single);
    memcpy(&full, &bits, sizeof full);
    return width == 16 ? half_value(bits) : width == 32 ? single : full;
}

/* A double has over twice the digits of the narrower formats, so rounding through it changes nothing. */
static double rounded(unsigned width, double value) {
    if (width != 16)
        return width == 32 ? (float)value : value;
    if (!isfinite(value) || value == 0)
        return value;
    int quantum = ilogb(value) < -14 ? -24 : ilogb(value) - 10;
    double half = ldexp(nearbyint(ldexp(value, -quantum)), quantum);
    return fabs(half) > 65504 ? copysign(INFINITY, value) : half;
}

static void assert_float(const struct softfloat *state, uint64_t bits, double expected) {
    assert_int_equal(!!(state->flags & SOFTFLOAT_INVALID), !!isnan(expected));
    double actual = value_of(state->width, bits);
    if (!isnan(expected) && (actual != expected || !signbit(actual) != !signbit(expected)))
        fail_msg("width %u: got %a, expected %a", state->width, actual, expected);
}

static void check_arithmetic(unsigned width, char sign, uint64_t a, uint64_t b) {
    volatile double x = value_of(width, a);
    volatile double y = value_of(width, b);
    feclearexcept(FE_INEXACT);
    volatile double wide = sign == '+'   ? x + y
                           : sign == '-' ? x - y
                           : sign == '*' ? x * y
                           : sign == '/' ? x / y
                                         : sqrt(x);
    bool inexact = fetestexcept(FE_INEXACT);

    struct softfloat state = {width, 0};
    uint64_t bits = sign == '+'   ? softfloat_add(&state, a, b)
                    : sign == '-' ? softfloat_subtract(&state, a, b)
                    : sign == '*' ? softfloat_multiply(&state, a, b)
                    : sign == '/' ? softfloat_divide(&state, a, b)
                                  : softfloat_square_root(&state, a);
    assert_float(&state, bits, rounded(width, wide));
    if (isnan(wide))
        return;
    inexact |= rounded(width, wide) != wide;
    assert_int_equal(!!(state.flags & SOFTFLOAT_INEXACT), inexact);
    assert_int_equal(!!(state.flags & SOFTFLOAT_OVERFLOW), inexact && isinf(rounded(width, wide)));
    if (softfloat_classify(width, a) == SOFTFLOAT_IS_DENORMAL ||
        softfloat_classify(width, bits) == SOFTFLOAT_IS_DENORMAL)
        assert_true(state.flags & SOFTFLOAT_DENORMAL);
}

static void arithmetic(void **unused) {
    (void)unused;
    if (FLT_EVAL_METHOD != 0) {
        print_message("the host computes in a wider format, and so rounds twice\n");
        skip();
    }
    for (unsigned i = 0; i < TRIALS * COUNT_OF(widths); i++) {
        unsigned width = widths[i % COUNT_OF(widths)];
        for (const char *sign = "+-*/r"; *sign; sign++)
            check_arithmetic(width, *sign, random_float(width), random_float(width));
    }
}

static void rounding_scaling_and_order(void **unused) {
    (void)unused;
    double (*const host[])(double) = {[SOFTFLOAT_NEAREST_EVEN] = nearbyint,
                                      [SOFTFLOAT_TOWARD_ZERO] = trunc,
                                      [SOFTFLOAT_DOWN] = floor,
                                      [SOFTFLOAT_UP] = ceil};
    for (unsigned i = 0; i < TRIALS * COUNT_OF(widths); i++) {
        unsigned width = widths[i % COUNT_OF(widths)];
        uint64_t a = random_float(width);
        double x = value_of(width, a);
        struct softfloat state = {width, 0};
        for (unsigned rounding = 0; rounding < COUNT_OF(host); rounding++)
            assert_float(&state, softfloat_round(&state, a, rounding), host[rounding](x));
        int exponent = (int)(random_bits() % 128) - 64;
        assert_float(&state, softfloat_scale(&state, a, exponent), rounded(width, ldexp(x, exponent)));

        uint64_t b = random_float(width);
        double y = value_of(width, b);
        int order = softfloat_compare(&state, a, b);
        assert_int_equal(!!(state.flags & SOFTFLOAT_INVALID), isunordered(x, y));
        assert_true(isunordered(x, y) || order == (x > y) - (x < y));
    }
}

static void check_to_integer(unsigned width, uint64_t a, unsigned integer_width, bool is_signed) {
    double whole = trunc(value_of(width, a));
    double limit = ldexp(1, (int)integer_width - is_signed);
    bool fits = whole < limit && whole >= (is_signed ? -limit : 0);
    struct softfloat state = {width, 0};
    uint64_t integer = softfloat_to_integer(&state, a, integer_width, is_signed);
    assert_int_equal(!(state.flags & SOFTFLOAT_INVALID), fits);
    assert_true(!fits || integer == (is_signed ? (uint64_t)(int64_t)whole : (uint64_t)whole));
}

static void conversions(void **unused) {
    (void)unused;
    for (unsigned i = 0; i < TRIALS * COUNT_OF(widths); i++) {
        unsigned width = widths[i % COUNT_OF(widths)];
        unsigned from_width = widths[random_bits() % COUNT_OF(widths)];
        uint64_t a = random_float(from_width);
        struct softfloat state = {width, 0};
        assert_float(&state, softfloat_from_float(&state, a, from_width),
                     rounded(width, value_of(from_width, a)));
        check_to_integer(from_width, a, 8U << random_bits() % 4, random_bits() & 1);

        uint64_t integer = random_bits() >> random_bits() % 64 << random_bits() % 8;
        int64_t negated = (int64_t)-integer;
        state.flags = 0;
        assert_float(&state, softfloat_from_integer(&state, integer, false),
                     width == 32 ? (float)integer : rounded(width, (double)integer));
        assert_float(&state, softfloat_from_integer(&state, -integer, true),
                     width == 32 ? (float)negated : rounded(width, (double)negated));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arithmetic),
        cmocka_unit_test(rounding_scaling_and_order),
        cmocka_unit_test(conversions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
