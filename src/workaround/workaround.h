/*
 * Workarounds rewrite a module's words, without the optimizer's help, so that each works alone and on
 * modules that the optimizer declines.
 *
 * Call workarounds_before, optimize or not, then call workarounds_after. Each replaces *module with
 * words in the job's memory, if it changes anything. A workaround that cannot be applied warns and
 * leaves the module as it was; only a lack of memory or a malformed module fails the job.
 */
#pragma once

#include "passes/passes.h"
#include "spv/module.h"

/* The module as the caller gave it, before any pass. */
struct workaround_input {
    const void *bytes;
    size_t size;
};

struct workaround_request {
    const struct pass_set *passes;
    uint32_t missing_features;
    uint32_t *rewrites; /* PASS_COUNT counters */
    struct workaround_input input;
};

/* Whether any chosen workaround must see the module before the optimizer does. */
bool workarounds_bind_optimizer(const struct pass_set *passes);

void workarounds_before(struct job *job, const struct workaround_request *request, struct spv_module *module);
void workarounds_after(struct job *job, const struct workaround_request *request, struct spv_module *module);
