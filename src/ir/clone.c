#include "ir/ir.h"

#define COPY_VECTOR(job, vector)                                                                             \
    ((vector).items = job_copy(job, (vector).items, (vector).count, sizeof *(vector).items),                 \
     (vector).capacity = (vector).count)

/* Operands stay shared: no pass changes them in a stream that it did not build. */
void ir_clone(struct job *job, const struct ir_module *module, struct ir_module *clone) {
    *clone = *module;
    clone->job = job;
    clone->interned = job_copy(job, module->interned, module->interned_mask + 1, sizeof *module->interned);
    COPY_VECTOR(job, clone->globals);
    COPY_VECTOR(job, clone->uints);
    COPY_VECTOR(job, clone->variables);
    COPY_VECTOR(job, clone->entry_points);
    COPY_VECTOR(job, clone->locations);
    COPY_VECTOR(job, clone->functions);
    for (uint32_t i = 0; i < clone->functions.count; i++)
        COPY_VECTOR(job, clone->functions.items[i].body.insts);
}
