/*
 * Replaces operations by the user's own functions:
 *
 *     int replace_OpSRem(int a, int b) { return a - b * (a / b); }
 *
 * The functions go in last, so that nothing folds them back, and so that they also replace what the other
 * passes make. The optimizer must not rely on the old meaning in the meantime, so the order is:
 *
 *     substitutes_read, substitutes_expose,
 *     substitutes_shield, (the optimizer), substitutes_unshield,
 *     (the workarounds), substitutes_apply
 */
#pragma once

#include "spv/module.h"

struct substitutes;

/* These fail the job with VKHONE_BAD_OPTIONS if a module or a function is at fault. */
struct substitutes *substitutes_read(struct job *job, const vkhone_options *options);
/* Finds the faults that otherwise show only once a function is used. */
void substitutes_check(struct substitutes *substitutes);

/* Each replaces *module, and returns true, if it changes anything. */
bool substitutes_expose(struct substitutes *substitutes, struct spv_module *module);
bool substitutes_shield(struct substitutes *substitutes, struct spv_module *module);
void substitutes_unshield(struct substitutes *substitutes, struct spv_module *module);

/* Returns how many instructions it replaced, and warns of those that it had to leave. */
uint32_t substitutes_apply(struct substitutes *substitutes, bool all_precise, struct spv_module *module);
