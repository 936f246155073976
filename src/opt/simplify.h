#pragma once

#include "opt/optimizer.h"

/*
 * Runs the passes that work within one function, and leaves `opt->shape` describing the result. The body may
 * be any whose stream the job owns, such as a copy of a function's. It may keep exits that SPIR-V forbids.
 */
void simplify(struct optimizer *opt, struct ir_body *body);

/* The same, for a body that is to be written. */
void simplify_and_legalize(struct optimizer *opt, struct ir_body *body);

/* One walk, and then `dce` if that runs. */
void walk_and_sweep(struct optimizer *opt, struct ir_body *body, enum walk_mode mode);
