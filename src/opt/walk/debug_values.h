#pragma once

#include "ir/ir.h"

struct optimizer;

/* Steps of a walk over a module that has source-level debug information; no other walk takes them. */
void debug_values_start(struct optimizer *opt);

/* Before the old instruction at a position is visited: carries over the bindings that stand before it. */
void debug_values_copy(struct optimizer *opt, uint32_t position);

/* After an old store has been visited, and after a label: tells what promoted variables hold now. */
void debug_values_stored(struct optimizer *opt, const struct ir_inst *store);
void debug_values_merged(struct optimizer *opt);

/* Where an instruction of the innermost frame stands, once the calls that lead to it are inlined. */
uint32_t debug_values_line(struct optimizer *opt, uint32_t line);
