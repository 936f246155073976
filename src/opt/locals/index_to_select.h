#pragma once

#include "opt/locals/promote.h"

/* Whether a local that is accessed this often runs faster as selects than in memory. */
bool index_to_select_is_faster(const struct optimizer *opt, const struct local *local,
                               struct frequency frequency);

/* Whether an access to memory tells a driver how many rounds a loop can have, which selects would not. */
bool index_bounds_loop(const struct optimizer *opt, const struct ir_body *body, const struct access *access);

/* Whether a local runs faster as it was scanned, takes little enough code, and bounds no loop. */
bool index_to_select_pays(const struct optimizer *opt, const struct ir_body *body, const struct local *local);

/* Lets each array take this many selects more than usual, until the reset before the next function. */
void index_to_select_allow(struct optimizer *opt, uint32_t selects);
void index_to_select_reset(struct optimizer *opt);

/* As promote_read and promote_write, for an aggregate whose first index is dynamic. */
ir_value index_to_select_read(struct optimizer *opt, struct part array, struct indices indices,
                              ir_value type);
void index_to_select_write(struct optimizer *opt, struct part array, struct indices indices, ir_value value,
                           ir_value condition);
