/* Bounds integers and the rounds of loops, where running the counters would take too long or lack a number.
 */
#pragma once

#include "opt/analysis/trip_count.h"

enum {
    MAX_BOUNDED_LOOPS = 8
};

struct bounded_loop {
    uint32_t opener, end;
    struct exit_test test;
    uint64_t passes; /* at most this many rounds get past the test */
};

/* The loops around the position in question, each within the one before. Other counters are unknown. */
struct ranges {
    struct simulation simulation;
    uint32_t loop_count;
    struct bounded_loop loops[MAX_BOUNDED_LOOPS];
    uint32_t steps_left;
};

void ranges_start(struct ranges *ranges, struct ir_module *module, const struct ir_body *body);

/* Forgets the loops that end before a position. */
void ranges_move_to(struct ranges *ranges, uint32_t position);

/* Moves to a loop, and notes it. Returns NULL if it has no bound. */
const struct bounded_loop *ranges_enter_loop(struct ranges *ranges, uint32_t opener);

/* Whether the condition of a branch within those loops is always the same, and what it is. */
bool ranges_decide(struct ranges *ranges, uint32_t branch, bool *condition);
