#pragma once

#include "ir/builder.h"
#include "passes/passes.h"

struct freeze_reviewer;

struct optimize_request {
    const struct pass_set *passes;
    const vkhone_options *options;
    uint32_t *rewrites;                     /* PASS_COUNT counters */
    const struct freeze_reviewer *reviewer; /* or NULL */
};

/* Runs the chosen optimizations and writes the module, which is used up. `builder` lends its memory. */
struct spv_module optimize(struct ir_module *module, struct ir_builder *builder,
                           const struct optimize_request *request);
