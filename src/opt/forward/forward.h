/* `forward-copies`, as the rest of the optimizer sees it. */
#pragma once

#include "opt/locals/promote.h"

/* A read of the part of `from` that the indices lead to. The part has the type `type`. */
struct read {
    enum {
        READ_VALUE,    /* an array or a matrix; the first index is dynamic */
        READ_EXTRACT,  /* a composite; the indices are literals */
        READ_VARIABLE, /* a local in memory, whose latest write lies in a loop that has ended */
    } kind;
    ir_value from;
    struct indices indices;
    ir_value type;
};

struct forwarding *forward_new(struct job *job, uint32_t instruction_count);

/* Makes a read from the memory or the table that its operand is a copy of. Returns 0 if there is none. */
ir_value forward_read(struct optimizer *opt, struct read read);

/* How many reads have failed so far on a phi, which the next walk may know for a loop's counter. */
uint32_t forward_postponed(const struct optimizer *opt);

/*
 * Whether forward_read is likely to see through what a store puts into its local, once the loops around the
 * store are unrolled, from the one that opens at `start` inwards. Adds the regions that it reads.
 */
bool forecast_stores_copy(const struct optimizer *opt, const struct ir_body *body, uint32_t store,
                          uint32_t start, regions *sources);

/* Whether the sources stay unwritten from `start` until the local is read for the last time. */
bool forecast_sources_last(const struct optimizer *opt, const struct ir_body *body, const struct local *local,
                           uint32_t start, regions sources);
