/* The choice of variants, from made-up samples and a made-up shader in which each word saves a fixed amount.
 */
#include "learn/choose/choose.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#define UNREAD UINT32_MAX

enum {
    /* The words. */
    MODE,
    DIVISOR,
    COLOR, /* saves nothing */
    REFUSED,
    WORD_COUNT,

    SAMPLE_COUNT = 2000,
    GENERAL_COST = 1000,
    GENERAL_SIZE = 1000,
    MANY_CALLS = 1000,
};

struct shader {
    uint32_t savings[WORD_COUNT];
    uint32_t variant_size, most_calls, calls;
};

static struct job job;
static struct shader shader;

static struct appraisal appraise(void *user, word_values *values) {
    struct shader *made_up = user;
    struct appraisal appraisal = {GENERAL_COST, GENERAL_COST, made_up->variant_size, GENERAL_SIZE, 0};
    uint32_t kept = 0;
    for (uint32_t i = 0; i < values->count; i++) {
        uint32_t word = values->items[i].word.offset / FREEZE_WORD_BYTES;
        if (word == REFUSED)
            continue;
        appraisal.cost -= made_up->savings[word];
        values->items[kept++] = values->items[i];
    }
    values->count = kept;
    made_up->calls++;
    return appraisal;
}

/* `fill` gives the words that the sample with that number read. */
static struct choice chosen(void (*fill)(uint32_t number, uint32_t *words)) {
    struct sample *samples = JOB_NEW(&job, struct sample, SAMPLE_COUNT);
    for (uint32_t i = 0; i < SAMPLE_COUNT; i++) {
        uint32_t words[WORD_COUNT] = {UNREAD, UNREAD, UNREAD, UNREAD};
        fill(i, words);
        samples[i] = (struct sample){.time = i, .order = i, .weight = 1};
        for (uint32_t j = 0; j < WORD_COUNT; j++)
            if (words[j] != UNREAD)
                VECTOR_PUSH(&job, samples[i].words,
                            (struct sampled_word){{FREEZE_PUSH, 0, j * FREEZE_WORD_BYTES}, words[j]});
    }
    return choose_variants(&job, samples, SAMPLE_COUNT,
                           &(struct appraiser){appraise, &shader, shader.most_calls});
}

static void assert_variant(struct choice choice, uint32_t index, uint32_t mode, uint32_t divisor,
                           double coverage) {
    assert_true(index < choice.variants.count);
    const struct chosen_variant *variant = &choice.variants.items[index];
    uint32_t words[WORD_COUNT] = {UNREAD, UNREAD, UNREAD, UNREAD};
    for (uint32_t i = 0; i < variant->values.count; i++)
        words[variant->values.items[i].word.offset / FREEZE_WORD_BYTES] = variant->values.items[i].bits;
    assert_memory_equal(words, ((uint32_t[]){mode, divisor, UNREAD, UNREAD}), sizeof words);
    assert_float_equal(variant->coverage, coverage, 0.01);
}

static void assert_only_the_mode(struct choice choice) {
    assert_int_equal(choice.variants.count, 1);
    assert_variant(choice, 0, 7, UNREAD, 1);
}

static void two_modes(uint32_t number, uint32_t *words) {
    words[MODE] = number % 4 ? 7 : 5;
    words[DIVISOR] = 640;
    words[COLOR] = 2 + number % 50;
    words[REFUSED] = 3;
}

static void the_commonest_comes_first_with_only_the_words_that_save(void **state) {
    (void)state;
    struct choice choice = chosen(two_modes);
    assert_int_equal(choice.variants.count, 2);
    assert_variant(choice, 0, 7, 640, 0.75);
    assert_variant(choice, 1, 5, 640, 0.25);
}

static void a_slight_saving_is_not_worth_a_variant(void **state) {
    (void)state;
    shader.savings[MODE] = shader.savings[DIVISOR] = 10;
    struct choice choice = chosen(two_modes);
    assert_true(choice.has_stable_words);
    assert_int_equal(choice.variants.count, 0);
}

static uint32_t frame_count;

static void counting(uint32_t number, uint32_t *words) {
    words[MODE] = 7;
    words[DIVISOR] = number * frame_count / SAMPLE_COUNT;
}

static void a_counter_is_neither_frozen_nor_in_the_way(void **state) {
    (void)state;
    static const uint32_t counts[] = {3, 8, 60, SAMPLE_COUNT};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        frame_count = counts[i];
        assert_only_the_mode(chosen(counting));
    }
}

static void only_counting(uint32_t number, uint32_t *words) {
    words[DIVISOR] = number / 100;
}

static void a_counter_alone_is_no_stable_word(void **state) {
    (void)state;
    assert_false(chosen(only_counting).has_stable_words);
}

static void cycling(uint32_t number, uint32_t *words) {
    words[MODE] = 7;
    words[DIVISOR] = 2 + number % 400;
}

static void a_word_with_many_recurring_values_is_left_out(void **state) {
    (void)state;
    assert_only_the_mode(chosen(cycling));
}

static void mostly_one_divisor(uint32_t number, uint32_t *words) {
    words[MODE] = 7;
    words[DIVISOR] = number % 5 < 3 ? 640 : 1000 + number;
}

static void a_wider_variant_takes_what_a_narrow_one_leaves(void **state) {
    (void)state;
    struct choice choice = chosen(mostly_one_divisor);
    assert_int_equal(choice.variants.count, 2);
    assert_variant(choice, 0, 7, 640, 0.6);
    assert_variant(choice, 1, 7, UNREAD, 0.4);
}

static void menu_then_game(uint32_t number, uint32_t *words) {
    words[MODE] = number < SAMPLE_COUNT / 4 ? 5 : 7;
}

static void each_of_a_few_phases_gets_a_variant(void **state) {
    (void)state;
    struct choice choice = chosen(menu_then_game);
    assert_variant(choice, 0, 7, UNREAD, 0.75);
    assert_variant(choice, 1, 5, UNREAD, 0.25);
}

static void seldom_read(uint32_t number, uint32_t *words) {
    words[MODE] = 7;
    words[DIVISOR] = number % 10 ? UNREAD : 640;
}

static void a_word_that_few_invocations_read_joins_the_rest(void **state) {
    (void)state;
    struct choice choice = chosen(seldom_read);
    assert_int_equal(choice.variants.count, 1);
    assert_variant(choice, 0, 7, 640, 1);
}

static void seldom_read_and_changing(uint32_t number, uint32_t *words) {
    words[MODE] = 7;
    words[DIVISOR] = number % 4 ? UNREAD : 2 + number / 4 % 100;
}

static void an_unread_word_is_not_taken_to_match(void **state) {
    (void)state;
    assert_only_the_mode(chosen(seldom_read_and_changing));
}

static void forty_modes(uint32_t number, uint32_t *words) {
    words[MODE] = 2 + number % 40;
}

static void variants_growth_and_work_are_bounded(void **state) {
    (void)state;
    assert_int_equal(chosen(forty_modes).variants.count, CHOICE_MAX_VARIANTS);
    shader.variant_size = GENERAL_SIZE;
    assert_int_equal(chosen(forty_modes).variants.count, CHOICE_GROWTH + CHOICE_FREE_GROWTH / GENERAL_SIZE);
    shader.calls = 0;
    shader.most_calls = 12;
    assert_true(chosen(forty_modes).variants.count > 0);
    assert_in_range(shader.calls, 1, shader.most_calls);
}

static int start(void **state) {
    (void)state;
    job_init(&job, NULL);
    shader = (struct shader){{[MODE] = 400, [DIVISOR] = 100, [REFUSED] = 100}, 10, MANY_CALLS, 0};
    return 0;
}

static int finish(void **state) {
    (void)state;
    job_finish(&job);
    return 0;
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, start, finish)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_commonest_comes_first_with_only_the_words_that_save),
        TEST(a_slight_saving_is_not_worth_a_variant),
        TEST(a_counter_is_neither_frozen_nor_in_the_way),
        TEST(a_counter_alone_is_no_stable_word),
        TEST(a_word_with_many_recurring_values_is_left_out),
        TEST(a_wider_variant_takes_what_a_narrow_one_leaves),
        TEST(each_of_a_few_phases_gets_a_variant),
        TEST(a_word_that_few_invocations_read_joins_the_rest),
        TEST(an_unread_word_is_not_taken_to_match),
        TEST(variants_growth_and_work_are_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
