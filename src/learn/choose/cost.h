/* Guesses what a function costs, well enough to tell whether a copy of it has become cheaper. */
#pragma once

#include "ir/ir.h"

/* In simple instructions, as often as they are expected to run. */
struct cost {
    double expected;
    double straight; /* if no loop repeats */
};

struct cost cost_of_body(struct ir_module *module, const struct ir_body *body);
