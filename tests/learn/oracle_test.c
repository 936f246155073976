/* What the optimizer says of the words of shaders/appraised.vert. */
#include "learn/choose/oracle.h"
#include "os/file.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

enum offset {
    ADDRESS_HIGH = 4,
    DIVISOR = 8,
    ROUNDS = 12,
    BIAS = 16,
    SCALE = 20,
    KIND = 32,
    GAIN = 36,
    PAST_THE_END = 64,
};

enum {
    FLOAT_HALF = 0x3f000000,
    MAX_MODULE_SIZE = 1 << 20,
};

static struct job job;
static struct file_contents module;
static struct sampled_shader shader;
static struct oracle *oracle;

static struct sampled_word pushed(enum offset offset, uint32_t bits) {
    return (struct sampled_word){{FREEZE_PUSH, 0, offset}, bits};
}

/* Negative if the variant does not use the word. */
static double saving_of(enum offset offset, uint32_t bits) {
    struct sampled_word value = pushed(offset, bits);
    word_values values = {&value, 1, 1};
    struct appraiser appraiser = oracle_appraiser(oracle);
    struct appraisal appraisal = appraiser.appraise(appraiser.user, &values);
    return values.count ? appraisal.general_cost - appraisal.cost : -1;
}

static void divisors_bounds_and_branches_save_and_a_mere_constant_does_not(void **state) {
    (void)state;
    assert_true(saving_of(DIVISOR, 640) > 10);
    assert_true(saving_of(DIVISOR, 512) > saving_of(DIVISOR, 640));
    assert_true(saving_of(ROUNDS, 1000) > 10);
    assert_true(saving_of(ROUNDS, 3) > saving_of(ROUNDS, 1000));
    assert_true(saving_of(KIND, 0) > saving_of(KIND, 2));
    assert_true(saving_of(BIAS, 5) == 0);
}

static void addresses_positions_and_missing_words_are_refused(void **state) {
    (void)state;
    assert_true(saving_of(ADDRESS_HIGH, 0) > 0);
    assert_true(saving_of(ADDRESS_HIGH, 0x7f12) < 0);
    assert_true(saving_of(SCALE, FLOAT_HALF) < 0);
    assert_true(saving_of(PAST_THE_END, 1) < 0);
}

static void specialization_comes_first(void **state) {
    (void)state;
    VECTOR_PUSH(&job, shader.spec_values, (vkhone_spec_value){.id = 0, .size = 4, .bits = false});
    assert_true(saving_of(KIND, 0) < 0);
}

static void values_are_written_with_their_members_names(void **state) {
    (void)state;
    struct sampled_word words[] = {pushed(DIVISOR, 640), pushed(GAIN, FLOAT_HALF)};
    word_values values = {words, COUNT_OF(words), COUNT_OF(words)};
    assert_string_equal(oracle_values_text(oracle, &values), "push+8=640, push+36=0x3f000000");
    assert_string_equal(oracle_members_text(oracle, &values), "divisor = 640, lights[1].gain = 0.5");
}

static int start(void **state) {
    (void)state;
    job_init(&job, NULL);
    shader = (struct sampled_shader){.entry_point = "main"};
    if (file_read(APPRAISED_MODULE, MAX_MODULE_SIZE, &module) != 0)
        return 1;
    oracle = oracle_new(&job, module.bytes, module.size, &shader);
    return 0;
}

static int finish(void **state) {
    (void)state;
    free(module.bytes);
    job_finish(&job);
    return 0;
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, start, finish)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(divisors_bounds_and_branches_save_and_a_mere_constant_does_not),
        TEST(addresses_positions_and_missing_words_are_refused),
        TEST(specialization_comes_first),
        TEST(values_are_written_with_their_members_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
