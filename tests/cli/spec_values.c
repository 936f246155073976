/* --spec ID=VALUE, for each type that a constant can have. */
#include "cli/commands/opt/spec_values.h"

#include "spv/module.h"

#include <stdarg.h>

#include <cmocka.h>

enum {
    SPEC_ID = 7
};

struct type {
    uint32_t opcode, operand_count, operands[2];
};

static const struct type boolean = {SpvOpTypeBool, 0, {0}};
static const struct type int8 = {SpvOpTypeInt, 2, {8, 1}}, uint16 = {SpvOpTypeInt, 2, {16, 0}};
static const struct type int32 = {SpvOpTypeInt, 2, {32, 1}};
static const struct type int64 = {SpvOpTypeInt, 2, {64, 1}}, uint64 = {SpvOpTypeInt, 2, {64, 0}};
static const struct type half = {SpvOpTypeFloat, 1, {16}}, single = {SpvOpTypeFloat, 1, {32}};
static const struct type twice = {SpvOpTypeFloat, 1, {64}};
static const struct type bfloat = {SpvOpTypeFloat, 2, {16, SpvFPEncodingBFloat16KHR}};
static const struct type e4m3 = {SpvOpTypeFloat, 2, {8, SpvFPEncodingFloat8E4M3EXT}};
static const struct type e5m2 = {SpvOpTypeFloat, 2, {8, SpvFPEncodingFloat8E5M2EXT}};

struct reading {
    const struct type *type;
    const char *text;
    uint64_t bits;
};

static void resolve(struct job *job, void *context) {
    enum {
        TYPE = 1,
        CONSTANT,
        BOUND
    };
    struct reading *reading = context;
    const struct type *type = reading->type;
    /* clang-format off */
    const uint32_t code[] = {
        SPV_MAGIC, SPV_VERSION_1_3, 0, BOUND, 0,
        spv_first_word(SpvOpDecorate, 4), CONSTANT, SpvDecorationSpecId, SPEC_ID,
        spv_first_word(SpvOpSpecConstant, 4), TYPE, CONSTANT, 0,
        spv_first_word(type->opcode, 2 + type->operand_count), TYPE, type->operands[0], type->operands[1],
    };
    /* clang-format on */
    size_t size = sizeof code - (COUNT_OF(type->operands) - type->operand_count) * sizeof *code;
    reading->bits =
        spec_values_resolve(job, code, size, &(struct spec_request){SPEC_ID, reading->text}, 1)->bits;
}

static vkhone_status read_value(struct reading *reading) {
    struct job job;
    job_init(&job, NULL);
    (void)job_try(&job, resolve, reading);
    job_finish(&job);
    return job.status;
}

static void values_are_read_by_type(void **state) {
    (void)state;
    static const struct reading readings[] = {
        {&boolean, "true", 1},
        {&boolean, "FALSE", 0},
        {&boolean, "1", 1},
        {&int8, "-128", 0x80},
        {&int8, "0xff", 0xff},
        {&uint16, "65535", 0xffff},
        {&int32, "010", 10},
        {&int32, "-0x10", 0xfffffff0},
        {&int64, "-9223372036854775808", 0x8000000000000000},
        {&uint64, "18446744073709551615", UINT64_MAX},
        {&single, "2", 0x40000000},
        {&single, "-0.1", 0xbdcccccd},
        {&single, "0x1.8p1", 0x40400000},
        {&single, "0x7fc00001", 0x7fc00001},
        {&single, "-inf", 0xff800000},
        {&twice, "0.1", 0x3fb999999999999a},
        {&half, "0.1", 0x2e66},
        {&half, "-0", 0x8000},
        {&half, "65504", 0x7bff},
        {&half, "2049", 0x6800},
        {&half, "2051", 0x6802},
        {&half, "6e-8", 1},
        {&half, "nan", 0x7e00},
        {&bfloat, "3.14159", 0x4049},
        {&e4m3, "2.5", 0x42},
        {&e4m3, "-448", 0xfe},
        {&e4m3, "0.002", 1},
        {&e4m3, "nan", 0x7f},
        {&e5m2, "2.5", 0x41},
        {&e5m2, "57344", 0x7b},
        {&e5m2, "-inf", 0xfc},
    };
    for (size_t i = 0; i < COUNT_OF(readings); i++) {
        struct reading reading = {readings[i].type, readings[i].text, ~readings[i].bits};
        assert_int_equal(read_value(&reading), VKHONE_OK);
        assert_int_equal(reading.bits, readings[i].bits);
    }
}

static void values_that_do_not_fit_are_refused(void **state) {
    (void)state;
    struct reading readings[] = {
        {&boolean, "2", 0},   {&int8, "128", 0},    {&int8, "-129", 0},
        {&int8, "0x100", 0},  {&uint16, "-1", 0},   {&int32, "1.5", 0},
        {&int32, "true", 0},  {&half, "65520", 0},  {&uint64, "18446744073709551616", 0},
        {&single, "1e39", 0}, {&twice, "1e999", 0}, {&e4m3, "465", 0},
        {&e4m3, "inf", 0},    {&e5m2, "61440", 0},
    };
    for (size_t i = 0; i < COUNT_OF(readings); i++)
        assert_int_equal(read_value(&readings[i]), VKHONE_BAD_OPTIONS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_read_by_type),
        cmocka_unit_test(values_that_do_not_fit_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
