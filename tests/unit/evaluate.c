/* What the evaluator computes, and what it must decline. */
#include "spv/evaluate/evaluate.h"
#include "base/job.h"
#include "spv/effects.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#define NUMBER(width, ...)                                                                                   \
    ((struct number){width, sizeof((uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t), {__VA_ARGS__}})
#define BOOL(...) NUMBER(1, __VA_ARGS__)
#define INT(value) NUMBER(32, (uint32_t)(value))
#define FLOAT(value) NUMBER(32, bits(value))
#define VEC2(x, y) NUMBER(32, bits(x), bits(y))
#define VEC3(x, y, z) NUMBER(32, bits(x), bits(y), bits(z))
#define VEC4(x, y, z, w) NUMBER(32, bits(x), bits(y), bits(z), bits(w))

#define OPERANDS(...)                                                                                        \
    (struct number[]){__VA_ARGS__}, sizeof((struct number[]){__VA_ARGS__}) / sizeof(struct number)
#define GIVES(result, operation, ...)                                                                        \
    assert_true(outcome(operation, OPERANDS(__VA_ARGS__), false, result) == AS_EXPECTED)
#define DECLINES(shape, operation, ...)                                                                      \
    assert_true(outcome(operation, OPERANDS(__VA_ARGS__), false, shape) == DECLINED)

enum outcome {
    DECLINED,
    AS_EXPECTED,
    OTHERWISE,
};

static uint64_t bits(float value) {
    uint32_t word;
    memcpy(&word, &value, sizeof word);
    return word;
}

static enum outcome outcome(uint32_t operation, const struct number *operands, uint32_t count,
                            bool exact_only, struct number expected) {
    struct number result = {.width = expected.width, .lane_count = expected.lane_count};
    if (!evaluate(operation, operands, count, exact_only, &result))
        return DECLINED;
    return memcmp(result.lanes, expected.lanes, sizeof result.lanes) == 0 ? AS_EXPECTED : OTHERWISE;
}

static void integers_agree_with_c(void **unused) {
    (void)unused;
    const int32_t values[] = {0, 1, -1, 2, -7, 31, 32, 255, 65536, 0x12345678, INT32_MAX, INT32_MIN};
    for (unsigned i = 0; i < COUNT_OF(values) * COUNT_OF(values); i++) {
        int32_t a = values[i / COUNT_OF(values)];
        int32_t b = values[i % COUNT_OF(values)];
        uint32_t u = (uint32_t)a;
        uint32_t v = (uint32_t)b;
        const uint32_t numbers[][2] = {
            {SpvOpIAdd, u + v},
            {SpvOpISub, u - v},
            {SpvOpIMul, u * v},
            {SpvOpBitwiseAnd, u & v},
            {SpvOpBitwiseOr, u | v},
            {SpvOpBitwiseXor, u ^ v},
            {SPV_GLSL(UMin), u < v ? u : v},
            {SPV_GLSL(UMax), u > v ? u : v},
            {SPV_GLSL(SMin), a < b ? u : v},
            {SPV_GLSL(SMax), a > b ? u : v},
        };
        const uint32_t truths[][2] = {
            {SpvOpIEqual, a == b},      {SpvOpINotEqual, a != b},
            {SpvOpULessThan, u < v},    {SpvOpULessThanEqual, u <= v},
            {SpvOpUGreaterThan, u > v}, {SpvOpUGreaterThanEqual, u >= v},
            {SpvOpSLessThan, a < b},    {SpvOpSLessThanEqual, a <= b},
            {SpvOpSGreaterThan, a > b}, {SpvOpSGreaterThanEqual, a >= b},
        };
        for (unsigned k = 0; k < COUNT_OF(numbers); k++)
            GIVES(INT(numbers[k][1]), numbers[k][0], INT(a), INT(b));
        for (unsigned k = 0; k < COUNT_OF(truths); k++)
            GIVES(BOOL(truths[k][1]), truths[k][0], INT(a), INT(b));
        if (v < 32) {
            GIVES(INT(u << v), SpvOpShiftLeftLogical, INT(a), INT(b));
            GIVES(INT(u >> v), SpvOpShiftRightLogical, INT(a), INT(b));
            GIVES(INT(a >> v), SpvOpShiftRightArithmetic, INT(a), INT(b));
        }
        if (b != 0 && b != -1) {
            GIVES(INT(u / v), SpvOpUDiv, INT(a), INT(b));
            GIVES(INT(u % v), SpvOpUMod, INT(a), INT(b));
            GIVES(INT(a / b), SpvOpSDiv, INT(a), INT(b));
        }
    }
}

static void bits_and_widths(void **unused) {
    (void)unused;
    GIVES(NUMBER(8, 4, 0), SpvOpIAdd, NUMBER(8, 250, 255), NUMBER(8, 10, 1));
    GIVES(NUMBER(64, UINT64_MAX - 1), SpvOpSConvert, NUMBER(16, 0xfffe));
    GIVES(INT(0xfffe), SpvOpUConvert, NUMBER(16, 0xfffe));
    GIVES(INT(0x80000000), SpvOpBitReverse, INT(1));
    GIVES(INT(64), SpvOpBitCount, NUMBER(64, UINT64_MAX));
    GIVES(INT(-1), SpvOpBitFieldSExtract, INT(0xf0), INT(4), INT(4));
    GIVES(INT(15), SpvOpBitFieldUExtract, INT(0xf0), INT(4), INT(4));
    GIVES(INT(0), SpvOpBitFieldSExtract, INT(-1), INT(32), INT(0));
    GIVES(NUMBER(32, 0xf2f, 0x30), SpvOpBitFieldInsert, NUMBER(32, 0xfff, 0), NUMBER(32, 0x12, 3), INT(4),
          INT(4));
    GIVES(NUMBER(32, UINT32_MAX, 3), SPV_GLSL(FindILsb), NUMBER(32, 0, 24));
    GIVES(NUMBER(32, UINT32_MAX, 31), SPV_GLSL(FindUMsb), NUMBER(32, 0, UINT32_MAX));
    GIVES(NUMBER(32, UINT32_MAX, 0), SPV_GLSL(FindSMsb), NUMBER(32, UINT32_MAX, UINT32_MAX - 1));
    GIVES(INT(INT32_MIN), SPV_GLSL(SAbs), INT(INT32_MIN));
    GIVES(INT(-1), SPV_GLSL(SSign), INT(-9));
    GIVES(INT(-2), SPV_GLSL(SClamp), INT(-9), INT(-2), INT(3));
    GIVES(INT(3), SPV_GLSL(UClamp), INT(-9), INT(2), INT(3));
    GIVES(INT(1), SpvOpSMod, INT(7), INT(3));
    GIVES(BOOL(0, 1), SpvOpLogicalNot, BOOL(1, 0));
    GIVES(BOOL(1), SpvOpAny, BOOL(0, 1));
    GIVES(BOOL(0), SpvOpAll, BOOL(0, 1));
    GIVES(NUMBER(8, 3, 2), SpvOpSelect, BOOL(0, 1), NUMBER(8, 1, 2), NUMBER(8, 3, 4));
    GIVES(NUMBER(8, 3, 4), SpvOpSelect, BOOL(0), NUMBER(8, 1, 2), NUMBER(8, 3, 4));
    GIVES(INT(0x04030201), SpvOpBitcast, NUMBER(8, 1, 2, 3, 4));
    GIVES(NUMBER(32, 1, 2, 3, 0), SpvOpBitcast, NUMBER(64, 0x200000001, 3));
}

static void undefined_integers(void **unused) {
    (void)unused;
    DECLINES(INT(0), SpvOpUDiv, INT(1), INT(0));
    DECLINES(INT(0), SpvOpSDiv, INT(INT32_MIN), INT(-1));
    DECLINES(NUMBER(64, 0), SpvOpSDiv, NUMBER(64, UINT64_C(1) << 63), NUMBER(64, UINT64_MAX));
    DECLINES(INT(0), SpvOpSRem, INT(-7), INT(3));
    DECLINES(INT(0), SpvOpSMod, INT(7), INT(-3));
    DECLINES(INT(0), SpvOpShiftLeftLogical, INT(1), INT(32));
    DECLINES(INT(0), SpvOpBitFieldUExtract, INT(1), INT(30), INT(3));
    DECLINES(INT(0), SPV_GLSL(SClamp), INT(0), INT(1), INT(-1));
    DECLINES(INT(0), SpvOpConvertFToU, FLOAT(-1));
    DECLINES(INT(0), SpvOpConvertFToS, FLOAT(0x1p31F));
}

static void floats(void **unused) {
    (void)unused;
    GIVES(FLOAT(0x1.555556p-2F), SpvOpFDiv, FLOAT(1), FLOAT(3));
    GIVES(NUMBER(16, 0x4000), SpvOpFAdd, NUMBER(16, 0x3c00), NUMBER(16, 0x3c00));
    GIVES(VEC2(2, -6), SpvOpVectorTimesScalar, VEC2(1, -3), FLOAT(2));
    GIVES(FLOAT(-0.0F), SpvOpFNegate, FLOAT(0));
    GIVES(BOOL(1, 0), SpvOpFOrdEqual, VEC2(0, 1), VEC2(-0.0F, 2));
    GIVES(BOOL(1, 0, 0), SpvOpFUnordLessThan, VEC3(-2, 1, 2), VEC3(-1, 1, 1));
    GIVES(BOOL(0, 1, 1), SpvOpFOrdGreaterThanEqual, VEC3(-2, 1, 2), VEC3(-1, 1, 1));
    GIVES(BOOL(1, 0), SpvOpIsNan, VEC2(NAN, INFINITY));
    GIVES(BOOL(0, 1), SpvOpIsInf, VEC2(NAN, INFINITY));
    GIVES(FLOAT(-3), SpvOpConvertSToF, NUMBER(8, 253));
    GIVES(FLOAT(253), SpvOpConvertUToF, NUMBER(8, 253));
    GIVES(INT(-2), SpvOpConvertFToS, FLOAT(-2.9F));
    GIVES(NUMBER(16, 0x3e00), SpvOpFConvert, FLOAT(1.5F));
    GIVES(FLOAT(1.5F), SpvOpQuantizeToF16, FLOAT(1.5F));
    GIVES(VEC2(-2, 1), SPV_GLSL(Floor), VEC2(-1.5F, 1.5F));
    GIVES(VEC2(-1, 2), SPV_GLSL(Ceil), VEC2(-1.5F, 1.5F));
    GIVES(VEC2(2, 4), SPV_GLSL(RoundEven), VEC2(2.5F, 3.5F));
    GIVES(VEC2(3, 2), SPV_GLSL(Round), VEC2(2.75F, 2));
    GIVES(FLOAT(0.75F), SPV_GLSL(Fract), FLOAT(-1.25F));
    GIVES(VEC3(-1, 0, 1), SPV_GLSL(FSign), VEC3(-5, 0, 0.5F));
    GIVES(VEC3(0, 0.5F, 1), SPV_GLSL(FClamp), VEC3(-1, 0.5F, 2), VEC3(0, 0, 0), VEC3(1, 1, 1));
    GIVES(VEC3(0, 1, 1), SPV_GLSL(Step), VEC3(1, 1, 1), VEC3(0, 1, 2));
    GIVES(FLOAT(0.75F), SPV_GLSL(Ldexp), FLOAT(3), INT(-2));
    GIVES(FLOAT(3), SPV_GLSL(FMix), FLOAT(2), FLOAT(6), FLOAT(0.25F));
    GIVES(FLOAT(7), SPV_GLSL(Fma), FLOAT(2), FLOAT(3), FLOAT(1));
    GIVES(FLOAT(1.5F), SPV_GLSL(Sqrt), FLOAT(2.25F));
    GIVES(FLOAT(32), SpvOpDot, VEC3(1, 2, 3), VEC3(4, 5, 6));
    GIVES(INT(0xc0003c00), SPV_GLSL(PackHalf2x16), VEC2(1, -2));
    GIVES(VEC2(1, -2), SPV_GLSL(UnpackHalf2x16), INT(0xc0003c00));
    GIVES(INT(0xff40ff00), SPV_GLSL(PackUnorm4x8), VEC4(-1, 1, 0.25F, 9));
    GIVES(INT(0x7fff8001), SPV_GLSL(PackSnorm2x16), VEC2(-3, 1));
    GIVES(VEC4(1, -1, 0, 0), SPV_GLSL(UnpackSnorm4x8), INT(0x817f));
}

static void floats_that_drivers_disagree_on(void **unused) {
    (void)unused;
    DECLINES(FLOAT(0), SpvOpFAdd, FLOAT(NAN), FLOAT(1));
    DECLINES(FLOAT(0), SpvOpFSub, FLOAT(INFINITY), FLOAT(INFINITY));
    DECLINES(FLOAT(0), SpvOpFMul, FLOAT(0x1p-100F), FLOAT(0x1p-30F));
    DECLINES(FLOAT(0), SpvOpFMul, FLOAT(0x1p100F), FLOAT(0x1p30F));
    DECLINES(FLOAT(0), SpvOpFDiv, FLOAT(1), FLOAT(0));
    DECLINES(FLOAT(0), SpvOpFDiv, FLOAT(0x1p127F), FLOAT(0x1p127F));
    DECLINES(BOOL(0), SpvOpFOrdEqual, FLOAT(0x1p-130F), FLOAT(0));
    DECLINES(NUMBER(16, 0), SpvOpFConvert, FLOAT(0.1F));
    DECLINES(FLOAT(0), SPV_GLSL(FMin), FLOAT(0), FLOAT(-0.0F));
    DECLINES(FLOAT(0), SPV_GLSL(FClamp), FLOAT(0), FLOAT(2), FLOAT(1));
    DECLINES(FLOAT(0), SPV_GLSL(Round), FLOAT(2.5F));
    DECLINES(FLOAT(0), SPV_GLSL(Fract), FLOAT(-0x1p-40F));
    DECLINES(FLOAT(0), SPV_GLSL(Ldexp), FLOAT(0x1p-100F), INT(200));
    DECLINES(FLOAT(0), SPV_GLSL(Sqrt), FLOAT(2));
    DECLINES(FLOAT(0), SPV_GLSL(Fma), FLOAT(0.1F), FLOAT(0.1F), FLOAT(0));
    DECLINES(FLOAT(0), SpvOpDot, VEC3(0x1p30F, -0x1p30F, 1), VEC3(1, 1, 1));
    DECLINES(INT(0), SPV_GLSL(PackUnorm2x16), VEC2(0.5F, 0));
    DECLINES(VEC4(0, 0, 0, 0), SPV_GLSL(UnpackUnorm4x8), INT(1));
    assert_int_equal(outcome(SpvOpFDiv, OPERANDS(FLOAT(1), FLOAT(3)), true, FLOAT(0)), DECLINED);
    assert_int_equal(outcome(SpvOpFDiv, OPERANDS(FLOAT(1), FLOAT(4)), true, FLOAT(0.25F)), AS_EXPECTED);
}

static void operands_that_do_not_fit(void **unused) {
    (void)unused;
    DECLINES(INT(0), SpvOpIAdd, INT(1));
    DECLINES(INT(0), SpvOpIAdd, INT(1), NUMBER(16, 1));
    DECLINES(INT(0), SpvOpIAdd, INT(1), NUMBER(32, 1, 2));
    DECLINES(INT(0), SpvOpIEqual, INT(1), INT(1));
    DECLINES(INT(0), SpvOpBitcast, NUMBER(8, 1, 2, 3));
    DECLINES(NUMBER(8, 0), SpvOpFAdd, NUMBER(8, 1), NUMBER(8, 1));
    DECLINES(INT(0), SPV_GLSL(Sin), INT(0));
}

/* Sanitizers give this its teeth: every operation meets every kind of operand, fitting or not. */
static void results_stay_within_their_width(void **unused) {
    (void)unused;
    const uint8_t widths[] = {1, 8, 16, 32, 64};
    const uint64_t values[] = {0, 1, 31, 64, 0x3c00, 0x3f800000, 0x80000000, UINT64_C(1) << 63, UINT64_MAX};
    uint64_t state = 1;
    for (uint32_t operation = 0; operation < SPV_OPERATION_LIMIT; operation++) {
        unsigned accepted = 0;
        for (unsigned trial = 0; trial < 60000 && evaluate_knows(operation); trial++) {
            struct number numbers[1 + EVALUATE_MAX_OPERANDS];
            for (unsigned i = 0; i < COUNT_OF(numbers); i++) {
                state = state * 6364136223846793005U + 1;
                uint8_t width = widths[(state >> 63 ? state >> 32 : trial / 5) % COUNT_OF(widths)];
                uint64_t value = values[(state >> 40) % COUNT_OF(values)] & UINT64_MAX >> (64 - width);
                numbers[i] = (struct number){
                    width, (uint8_t)(1 << (state >> 62 & 1 ? state >> 48 : trial) % 3), {value, value}};
            }
            if (!evaluate(operation, numbers + 1, trial % 5, false, numbers))
                continue;
            accepted++;
            for (unsigned lane = 0; lane < numbers->lane_count; lane++)
                assert_true(numbers->lanes[lane] >> (numbers->width - 1) <= 1);
        }
        if (evaluate_knows(operation) && !accepted)
            fail_msg("operation %u is known, and never evaluated", operation);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_agree_with_c),
        cmocka_unit_test(bits_and_widths),
        cmocka_unit_test(undefined_integers),
        cmocka_unit_test(floats),
        cmocka_unit_test(floats_that_drivers_disagree_on),
        cmocka_unit_test(operands_that_do_not_fit),
        cmocka_unit_test(results_stay_within_their_width),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
