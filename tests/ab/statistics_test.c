/*
 * Simulated experiments, put through the product's own pairing, analysis and stopping rule: false verdicts
 * must stay within 5%, and a planted 10% difference must be found. The seeds are fixed.
 */
#include "ab/comparison.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

enum {
    MOST_PAIRS = 30,
    LIVE_FRAMES = 300,
};

static const double precision = 0.02;

/* How a machine disturbs the logarithm of a time. */
struct world {
    const char *name;
    int trials, pipelines;
    bool live;
    double own_noise;      /* for each pipeline in each run */
    double shared_noise;   /* for all the pipelines of a run */
    double drift;          /* added with each run */
    double memory;         /* how much of the shared noise carries over to the next run */
    double outlier_chance; /* of a run that takes up to three times as long */
};

struct tally {
    double any_verdict, planted_found, planted_covered, other_verdict, pairs;
};

static unsigned short seed[3];

static double normal(void) {
    return sqrt(-2 * log(1 - erand48(seed))) * cos(2 * M_PI * erand48(seed));
}

struct trial {
    const struct world *world;
    struct comparison comparison;
    double planted; /* the true speed-up of the first pipeline */
    double shared;
    int run;
};

static struct pipeline *numbered_pipeline(struct comparison *comparison, int number) {
    char key[16];
    snprintf(key, sizeof key, "%d", number);
    return comparison_pipeline(comparison, key);
}

static void simulate_run(struct trial *trial, enum side side) {
    const struct world *world = trial->world;
    trial->shared = world->memory * trial->shared + world->shared_noise * normal();
    double disturbance = trial->shared + world->drift * trial->run++;
    if (erand48(seed) < world->outlier_chance)
        disturbance += log(3) * erand48(seed);
    for (int i = 0; i < world->pipelines; i++) {
        double time = 1e6 / (i + 1) * exp(disturbance + world->own_noise * normal());
        if (i == 0 && side == SIDE_B)
            time /= trial->planted;
        comparison_add_time(&trial->comparison, numbered_pipeline(&trial->comparison, i), side,
                            (struct gpu_time){time, 1}, false, trial->run);
    }
}

static void simulate_experiment(struct trial *trial) {
    struct comparison *comparison = &trial->comparison;
    if (comparison->live) {
        for (int frame = 0; frame < LIVE_FRAMES; frame += 2) {
            bool b_first = erand48(seed) < 0.5;
            simulate_run(trial, b_first ? SIDE_B : SIDE_A);
            simulate_run(trial, b_first ? SIDE_A : SIDE_B);
        }
        comparison_end_pair(comparison);
        comparison_analyze(comparison);
        return;
    }
    do {
        for (enum side first = 0; first < SIDE_COUNT; first++) {
            simulate_run(trial, first);
            simulate_run(trial, first == SIDE_A ? SIDE_B : SIDE_A);
            comparison_end_pair(comparison);
        }
        comparison_analyze(comparison);
    } while (comparison->pair_count < MOST_PAIRS && !comparison_is_tight(comparison, precision));
}

static bool has_verdict(const struct result *result) {
    return estimate_verdict(result->estimate) != VERDICT_INCONCLUSIVE;
}

static struct tally simulate(const struct world *world, double planted) {
    struct tally tally = {0};
    double weight = 1.0 / world->trials;
    seed[0] = seed[1] = seed[2] = 1;
    for (int i = 0; i < world->trials; i++) {
        struct job job;
        job_init(&job, NULL);
        struct trial trial = {world, {.job = &job, .live = world->live}, planted, 0, 0};
        simulate_experiment(&trial);

        bool other = false;
        for (int number = 1; number < world->pipelines; number++)
            other |= has_verdict(&numbered_pipeline(&trial.comparison, number)->result);
        const struct result *first = &numbered_pipeline(&trial.comparison, 0)->result;
        tally.any_verdict += weight * (other || has_verdict(first) || has_verdict(&trial.comparison.whole));
        tally.other_verdict += weight * other;
        tally.planted_found += weight * (estimate_verdict(first->estimate) == VERDICT_FASTER);
        tally.planted_covered += weight * (first->estimate.low <= planted && planted <= first->estimate.high);
        tally.pairs += weight * first->pairs.count;
        job_finish(&job);
    }
    return tally;
}

static const struct world worlds[] = {
    {"one pipeline, quiet", 4000, 1, .own_noise = 0.005},
    {"one pipeline, at the edge of tight", 4000, 1, .own_noise = 0.02},
    {"8 pipelines, noise shared by a run", 2000, 8, .own_noise = 0.02, .shared_noise = 0.04},
    {"8 pipelines, independent noise", 2000, 8, .own_noise = 0.04},
    {"8 pipelines, warming up", 1000, 8, .own_noise = 0.01, .shared_noise = 0.02, .drift = 0.01,
     .memory = 0.9},
    {"8 pipelines, one run in 20 disturbed", 1000, 8, .own_noise = 0.03, .outlier_chance = 0.05},
    {"100 pipelines", 400, 100, .own_noise = 0.02, .shared_noise = 0.02},
    {"live, a changing scene", 3000, 4, true, .own_noise = 0.1, .shared_noise = 0.05, .memory = 0.98},
};

static void false_verdicts_stay_within_five_percent(void **state) {
    (void)state;
    for (size_t i = 0; i < sizeof worlds / sizeof *worlds; i++) {
        struct tally tally = simulate(&worlds[i], 1);
        print_message("%-40s any false verdict in %.1f%% of %d experiments, after %.0f pairs\n",
                      worlds[i].name, 100 * tally.any_verdict, worlds[i].trials, tally.pairs);
        assert_true(tally.any_verdict <= 0.05);
    }
}

static void a_ten_percent_difference_is_found(void **state) {
    (void)state;
    for (size_t i = 0; i < sizeof worlds / sizeof *worlds; i++) {
        struct world world = worlds[i];
        world.trials /= 4;
        struct tally tally = simulate(&world, 1.1);
        print_message("%-40s found in %.1f%%, inside the interval in %.1f%%\n", world.name,
                      100 * tally.planted_found, 100 * tally.planted_covered);
        assert_true(tally.planted_found >= 0.95);
        assert_true(tally.planted_covered >= 0.95);
        assert_true(tally.other_verdict <= 0.05);
    }
}

static void critical_values_match_the_tables(void **state) {
    (void)state;
    assert_float_equal(student_critical_value(1, 0.05), 12.706, 0.001);
    assert_float_equal(student_critical_value(2, 0.05), 4.303, 0.001);
    assert_float_equal(student_critical_value(5, 0.01), 4.032, 0.001);
    assert_float_equal(student_critical_value(10, 0.001), 4.587, 0.001);
    assert_float_equal(student_critical_value(29, 0.05), 2.045, 0.001);
}

/* B gets twice the frames done and is twice as fast, and A's first use includes a compilation. */
static void first_uses_and_frame_counts_do_not_bias(void **state) {
    (void)state;
    struct job job;
    job_init(&job, NULL);
    struct comparison comparison = {.job = &job};
    struct pipeline *steady = comparison_pipeline(&comparison, "steady");
    struct pipeline *once = comparison_pipeline(&comparison, "once");
    struct pipeline *lone = comparison_pipeline(&comparison, "lone");
    for (int pair = 0; pair < 4; pair++) {
        comparison_add_time(&comparison, steady, SIDE_A, (struct gpu_time){1e9, 1}, true, 0);
        comparison_add_time(&comparison, steady, SIDE_A, (struct gpu_time){2000, 10}, false, 0);
        comparison_add_time(&comparison, steady, SIDE_B, (struct gpu_time){2000, 20}, false, 0);
        comparison_add_time(&comparison, once, SIDE_A, (struct gpu_time){500, 1}, true, 0);
        comparison_add_time(&comparison, once, SIDE_B, (struct gpu_time){1000, 1}, true, 0);
        comparison_add_time(&comparison, lone, SIDE_A, (struct gpu_time){1e6, 1}, false, 0);
        comparison_end_pair(&comparison);
    }
    comparison_analyze(&comparison);
    assert_float_equal(steady->result.estimate.speedup, 2, 1e-6);
    assert_float_equal(once->result.estimate.speedup, 0.5, 1e-6);
    assert_float_equal(comparison.whole.estimate.speedup, (15 * 200 + 500.0) / (15 * 100 + 1000), 1e-6);
    assert_ptr_equal(comparison.compared.items[0], steady);
    assert_int_equal(comparison.unpaired.count, 1);
    assert_ptr_equal(comparison.unpaired.items[0], lone);
    job_finish(&job);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(critical_values_match_the_tables),
        cmocka_unit_test(first_uses_and_frame_counts_do_not_bias),
        cmocka_unit_test(false_verdicts_stay_within_five_percent),
        cmocka_unit_test(a_ten_percent_difference_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
