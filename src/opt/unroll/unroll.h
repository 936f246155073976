#pragma once

#include "opt/optimizer.h"

/* Marks the loops that are worth unrolling in a scanned and shaped body. Returns whether there are any. */
bool unroll_plan(struct optimizer *opt, const struct ir_body *body);

/* Steps of the walk: a marked loop's opener, and its repeat with what walk_condition said of that. */
void unroll_start(struct optimizer *opt, uint32_t opener);
void unroll_repeat(struct optimizer *opt, const struct ir_inst *repeat, ir_value condition, bool negated);
