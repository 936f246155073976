/* Alignments are common subsequences: the longest when the edits are few, and good ones otherwise. */
#include "diff/align.h"

#include <stdarg.h>

#include <cmocka.h>

enum {
    SHORT = 40,
    LONG = 20000,
};

static uint64_t old[LONG], new[LONG];

static uint32_t random_below(uint32_t limit) {
    static uint64_t state;
    state = state * 6364136223846793005U + 1;
    return (uint32_t)(state >> 33) % limit;
}

static void fill(uint64_t *keys, int32_t count, uint32_t alphabet) {
    for (int32_t i = 0; i < count; i++)
        keys[i] = random_below(alphabet);
}

static int32_t aligned_count(int32_t old_count, int32_t new_count) {
    static int32_t matches[LONG];
    for (int32_t i = 0; i < old_count; i++)
        matches[i] = NOT_ALIGNED;
    struct job job;
    job_init(&job, NULL);
    align_gaps(&(struct aligner){.job = &job}, &(struct alignment){old, new, old_count, new_count, matches});
    job_finish(&job);

    int32_t count = 0;
    for (int32_t i = 0, next = 0; i < old_count; i++) {
        if (matches[i] == NOT_ALIGNED)
            continue;
        assert_true(matches[i] >= next && matches[i] < new_count && old[i] == new[matches[i]]);
        next = matches[i] + 1;
        count++;
    }
    return count;
}

static int32_t longest_common(int32_t old_count, int32_t new_count) {
    int32_t table[SHORT + 1][SHORT + 1] = {{0}};
    for (int32_t i = 0; i < old_count; i++) {
        for (int32_t k = 0; k < new_count; k++) {
            int32_t skipping = table[i][k + 1] > table[i + 1][k] ? table[i][k + 1] : table[i + 1][k];
            table[i + 1][k + 1] = old[i] == new[k] ? table[i][k] + 1 : skipping;
        }
    }
    return table[old_count][new_count];
}

static void short_ones_are_optimal(void **unused) {
    (void)unused;
    for (uint32_t trial = 0; trial < 5000; trial++) {
        int32_t old_count = (int32_t)random_below(SHORT + 1);
        int32_t new_count = (int32_t)random_below(SHORT + 1);
        fill(old, old_count, 1 + trial % 9);
        fill(new, new_count, 1 + trial % 9);
        assert_int_equal(aligned_count(old_count, new_count), longest_common(old_count, new_count));
    }
}

static void long_insertions_lose_nothing(void **unused) {
    (void)unused;
    const int32_t piece = LONG / 10;
    fill(new, LONG, 100);
    for (int32_t i = 0; i < LONG / 2; i++)
        old[i] = new[i + i / piece * piece];
    assert_int_equal(aligned_count(LONG / 2, LONG), LONG / 2);
}

/* Random sequences of two letters have about 81% in common. */
static void noise_is_aligned_in_stages(void **unused) {
    (void)unused;
    fill(old, LONG, 2);
    fill(new, LONG, 2);
    assert_true(aligned_count(LONG, LONG) > LONG * 3 / 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_ones_are_optimal),
        cmocka_unit_test(long_insertions_lose_nothing),
        cmocka_unit_test(noise_is_aligned_in_stages),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
