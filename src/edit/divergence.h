/*
 * Finds where invocations that started together may have gone separate ways. Those are the invocations of a
 * workgroup, or the fragments of a primitive. The answer errs toward divergence.
 */
#pragma once

#include "edit/flow.h"

struct divergence {
    uint8_t *facts; /* for each id that the module had */
    uint32_t count;
};

struct divergence divergence_find(struct edit *edit);

/* Whether some invocations may run the block without the others. A discard does not count as leaving them. */
bool block_diverges(const struct divergence *divergence, const struct flow_block *block);
