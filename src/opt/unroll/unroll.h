#pragma once

#include "opt/optimizer.h"

/* What unrolling may spend on a module of this size. unroll_plan draws on the one in `opt`. */
struct unroll_budget *unroll_budget_new(const struct optimizer *opt, uint32_t instruction_count);

/* Whether the pass list or `freeze` asks for unrolling that no local array calls for. */
bool unroll_is_requested(const struct optimizer *opt);

/* Marks the loops that are worth unrolling in a scanned and shaped body. Returns whether there are any. */
bool unroll_plan(struct optimizer *opt, const struct ir_body *body);

/* Steps of the walk: a marked loop's opener, and its repeat with what walk_condition said of that. */
void unroll_start(struct optimizer *opt, uint32_t opener);
void unroll_repeat(struct optimizer *opt, const struct ir_inst *repeat, ir_value condition, bool negated);
