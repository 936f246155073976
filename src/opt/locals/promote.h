#pragma once

#include "opt/optimizer.h"

/* What promote_plan found. */
enum promotion {
    NOTHING_TO_PROMOTE,
    MAY_FORWARD, /* only variables whose dynamic loads might be redirected */
    WILL_PROMOTE,
};

/* Chooses a treatment for each scanned local. */
enum promotion promote_plan(struct optimizer *opt, const struct ir_body *body, bool may_select);

/* Steps of the walk. Those that return a bool return true if the instruction is not to be copied. */
void promote_start(struct optimizer *opt);
bool promote_variable(struct optimizer *opt, struct local *local);
bool promote_load(struct optimizer *opt, uint32_t position, const struct local *local);
bool promote_store(struct optimizer *opt, uint32_t position, const struct local *local);

/* Right after a loop has opened: carries the slots that it stores, and notes what it writes in memory. */
void promote_enter_loop(struct optimizer *opt, uint32_t opener);

/* ---- For the passes that deal with dynamic indices ---- */

/* A part of a promoted variable: a run of slots or, if `value` is set, a value that was read from them. */
struct part {
    ir_value type;
    ir_slot slot;
    ir_value value;
};

struct indices {
    const ir_value *values;
    uint32_t count;
};

static inline struct indices indices_after_first(struct indices indices) {
    return (struct indices){indices.values + 1, indices.count - 1};
}

struct part promote_subpart(struct optimizer *opt, struct part part, uint32_t index);

/* The type that the indices lead to is `type`. Dynamic indices into aggregates become selects. */
ir_value promote_read(struct optimizer *opt, struct part part, struct indices indices, ir_value type);

/* Reads a part of a value. A dynamic index into an aggregate is left to forward_read, so this may return 0.
 */
ir_value promote_read_value(struct optimizer *opt, ir_value value, struct indices indices, ir_value type);

/* Writes only where `condition` holds, if there is one. */
void promote_write(struct optimizer *opt, struct part part, struct indices indices, ir_value value,
                   ir_value condition);
