#pragma once

#include "opt/optimizer.h"

/*
 * Whether `forward-copies` is likely to see through what a store puts into its local, once the loops around
 * the store are unrolled, from the one that opens at `start` inwards. Adds the regions that it reads.
 */
bool copy_loop_stores_copy(const struct optimizer *opt, const struct ir_body *body, uint32_t store,
                           uint32_t start, regions *sources);

/* Whether the sources stay unwritten from `start` until the local is read for the last time. */
bool copy_loop_sources_last(const struct optimizer *opt, const struct ir_body *body,
                            const struct local *local, uint32_t start, regions sources);
