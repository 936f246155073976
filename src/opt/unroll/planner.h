/* What unroll_plan.c needs in order to try a set of loops. */
#pragma once

#include "opt/analysis/trip_count.h"
#include "opt/optimizer.h"

enum {
    MAX_SET = 32,
    MAX_TRACE_STEPS = 64,
};

struct unroll_budget {
    uint32_t room;         /* how many more instructions unrolling may add to the module */
    int64_t reserved_fuel; /* what it must leave for the other passes, however many loops it could try */
};

struct candidate {
    bool is_chosen;
    uint32_t most_rounds;
    uint32_t all_rounds; /* over every run of it, in the latest measurement */
};

struct planner {
    struct optimizer *opt;
    const struct ir_body *body;
    const struct loop *loops;
    struct candidate *candidates; /* by loop */
    uint32_t *sizes; /* by position: the shares of the instructions before it; made when first needed */
    struct simulation simulation;

    /* The loops on trial, and the shares that measuring them may still find. */
    uint32_t set[MAX_SET];
    uint32_t set_count;
    int64_t room;

    /* The header phis that add_counters has met for one value. */
    struct ir_lane traced[MAX_TRACE_STEPS];
    uint32_t traced_count;
};

struct trial {
    bool was_chosen[MAX_SET];
    int64_t size; /* in instructions, once unrolled */
};

/* For a scanned body. Finishing marks the chosen loops in the shape, and returns whether there are any. */
void planner_start(struct planner *planner, struct optimizer *opt, const struct ir_body *body);
bool planner_finish(struct planner *planner);

/* A loop's mask of hints. */
uint32_t planner_control(const struct planner *planner, uint32_t loop);

bool planner_has(const struct planner *planner, uint32_t loop);

/* Returns false if the loop may not be unrolled. */
bool planner_add_loop(struct planner *planner, uint32_t loop);

/* Adds the loops whose counters make a value constant at `use`. If none do, the set is unchanged. */
bool planner_add_counters(struct planner *planner, ir_value value, uint32_t use);

/* Adds the loops that the set's bounds depend on. Returns false if some loop has no bound. */
bool planner_add_bounds(struct planner *planner);

/* Chooses the set if it fits `limit`. It must then be accepted or refused. */
bool planner_try(struct planner *planner, uint32_t limit, struct trial *trial);
void planner_accept(struct planner *planner, const struct trial *trial);
void planner_refuse(struct planner *planner, const struct trial *trial);
