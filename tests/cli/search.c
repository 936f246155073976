/* The search behind `vkhone bisect`. */
#include "cli/commands/bisect/search.h"

#include <stdarg.h>

#include <cmocka.h>

enum {
    ITEM_COUNT = 8,
    HALVINGS = 3,
};

static const char letters[ITEM_COUNT] = "abcdefgh";

/* Any one of the sets is enough. */
struct puzzle {
    unsigned sets[2];
    unsigned trial_count;
};

static unsigned as_set(const string_vector *names) {
    unsigned set = 0;
    for (uint32_t i = 0; i < names->count; i++)
        set |= 1U << (names->items[i] - letters);
    return set;
}

static bool is_enough(void *context, const string_vector *chosen) {
    struct puzzle *puzzle = context;
    puzzle->trial_count++;
    return !(puzzle->sets[0] & ~as_set(chosen)) || !(puzzle->sets[1] & ~as_set(chosen));
}

/* Of two sets, the one whose items come earlier is the lesser number. */
static void finds_the_earlier_of_any_two_sets(void **state) {
    (void)state;
    const char *items[ITEM_COUNT];
    for (int i = 0; i < ITEM_COUNT; i++)
        items[i] = &letters[i];
    struct job job;
    job_init(&job, NULL);
    for (unsigned first = 1; first < 1 << ITEM_COUNT; first++) {
        for (unsigned second = first; second < 1 << ITEM_COUNT; second++) {
            struct puzzle puzzle = {{second, first}, 0};
            string_vector found =
                search_needed(&job, (string_vector){items, ITEM_COUNT, 0}, is_enough, &puzzle);
            assert_int_equal(as_set(&found), first);
            assert_in_range(puzzle.trial_count, 1, found.count * (HALVINGS + 1));
        }
    }
    job_finish(&job);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(finds_the_earlier_of_any_two_sets)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
