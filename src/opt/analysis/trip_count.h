/* Finds out when loops end by running their counters, which is exact however a counter steps or wraps. */
#pragma once

#include "ir/lanes.h"

enum {
    MAX_COUNTERS = 48, /* in all the loops that run at once */
    MAX_EXIT_TESTS = 4,
};

/* Code that was translated from registers keeps a counter in one lane of a vector. */
struct counter {
    struct ir_lane phi;
    bool is_known;
    uint64_t bits;
};

/* The loops that are being run, each within the one before. Anything else is unknown. */
struct simulation {
    struct ir_module *module;
    const struct ir_body *body;
    uint32_t counter_count;
    struct counter counters[MAX_COUNTERS];
    uint32_t steps_left;
};

/* A branch that every round of a loop reaches, unless it has left before. */
struct exit_test {
    uint32_t position;
    uint32_t arm;   /* the marker that starts the arm that leaves; 0 for a repeat */
    bool leaves_on; /* the value of its condition */
};

struct loop_run {
    uint32_t first_counter;
    uint32_t test_count;
    struct exit_test tests[MAX_EXIT_TESTS];
};

/* Where a scalar, or one lane of a vector, is computed. Its value is 0 if a simulation could not run that. */
struct ir_lane simulation_origin(const struct simulation *simulation, ir_value value, uint32_t index);

/* Whether the arm that a marker starts goes on after its own scope. */
static inline bool arm_reaches_end(const struct ir_inst *insts, uint32_t marker) {
    const struct ir_inst *last = &insts[insts[marker].link - 1];
    return last->op == IR_EXIT && last->scope == insts[marker].scope;
}

/* Adds a loop's tests to a run that has none. */
void simulation_find_tests(const struct simulation *simulation, uint32_t opener, struct loop_run *run);

/* Enters the first round of a loop. It must be ended with simulation_stop. */
void simulation_start(struct simulation *simulation, uint32_t opener, struct loop_run *run);
void simulation_stop(struct simulation *simulation, const struct loop_run *run);

/* A test that surely leaves the loop in this round, or NULL. */
const struct exit_test *simulation_leaves(struct simulation *simulation, const struct loop_run *run);

/* Goes on to the next round. Returns false if nothing that is known has changed. */
bool simulation_step(struct simulation *simulation, const struct loop_run *run);

/* Whether a phi is a loop's, and gains or loses one constant in each round. */
bool phi_takes_equal_steps(const struct ir_module *module, const struct ir_body *body, uint32_t phi);

/* for (counter = 0; counter < limit; counter++), with no other branch in it. */
struct counted_loop {
    uint32_t opener, end;
    uint32_t body;       /* the marker of the arm that passes the test */
    struct ir_range gap; /* what lies after that, but runs only when the test fails */
    ir_value counter, limit;
    bool is_signed;
};

/* Whether a position in the loop is reached in just the rounds that pass the test. */
static inline bool loop_always_runs(const struct counted_loop *loop, uint32_t position) {
    return position > loop->body && (position < loop->gap.start || position > loop->gap.end);
}

bool loop_counts_from_zero(struct ir_module *module, const struct ir_body *body, uint32_t opener,
                           struct counted_loop *loop);

/* The `i` of `for (i = constant; i < n; i++)` where n is unknown and nothing else ends the loop, or 0. */
ir_value loop_open_counter(struct ir_module *module, const struct ir_body *body, uint32_t opener);

bool loop_is_finite(struct ir_module *module, const struct ir_body *body, uint32_t opener);
