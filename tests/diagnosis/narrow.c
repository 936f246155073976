/* The search of `vkhone find`, against simulated frames. The last candidate makes the final copy. */
#include "cli/commands/find/narrow.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

enum {
    MOST = 40,
    NONE = MOST,
};

struct frame {
    uint32_t count, thing, clear;
    enum sighting without_copy, without_clear; /* what the user answers */
    unsigned looks, restarts;
};

static enum sighting look(void *context, uint32_t first, uint32_t count, uint32_t suspects) {
    struct frame *frame = context;
    assert_true(count >= 1 && count <= suspects && first + count <= frame->count);
    frame->looks++;
    if (first + count == frame->count)
        return frame->without_copy;
    if (frame->clear - first < count)
        return frame->without_clear;
    return frame->thing - first < count ? SIGHTING_GONE : SIGHTING_THERE;
}

static void start_again(void *context) {
    ((struct frame *)context)->restarts++;
}

static uint32_t search(struct frame *frame) {
    bool was_alone[MOST] = {0};
    return narrow_down(&(struct narrowing){look, start_again, frame, frame->count, was_alone});
}

static void each_answer_halves_and_the_copy_is_blamed_last(void **state) {
    (void)state;
    for (uint32_t count = 1, halvings = 0; count <= MOST; halvings += ++count > 1U << halvings) {
        for (uint32_t thing = 0; thing < count; thing++) {
            struct frame frame = {count, thing, NONE, .without_copy = SIGHTING_GONE};
            assert_int_equal(search(&frame), thing);
            assert_in_range(frame.looks, 1, halvings + 1);
        }
    }
}

static void a_hidden_clear_does_not_mislead(void **state) {
    (void)state;
    for (uint32_t thing = 1; thing < MOST - 1; thing++) {
        struct frame careful = {MOST, thing, 0, SIGHTING_UNCLEAR, SIGHTING_UNCLEAR, 0, 0};
        assert_int_equal(search(&careful), thing);
        assert_int_equal(careful.restarts, 0);
        struct frame fooled = {MOST, thing, 0, SIGHTING_THERE, SIGHTING_THERE, 0, 0};
        assert_int_equal(search(&fooled), thing);
    }
}

static void nothing_is_named_without_proof(void **state) {
    (void)state;
    for (uint32_t count = 0; count <= MOST; count++)
        assert_int_equal(search(&(struct frame){count, NONE, NONE, .without_copy = SIGHTING_UNCLEAR}), count);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_answer_halves_and_the_copy_is_blamed_last),
        cmocka_unit_test(a_hidden_clear_does_not_mislead),
        cmocka_unit_test(nothing_is_named_without_proof),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
