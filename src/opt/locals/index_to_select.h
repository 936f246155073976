#pragma once

#include "opt/locals/promote.h"

/* Whether a local that is accessed this often runs faster as selects than in memory. */
bool index_to_select_is_faster(const struct optimizer *opt, const struct local *local,
                               struct frequency frequency);

/* Whether it does so as it was scanned, and takes little enough code. */
bool index_to_select_pays(const struct optimizer *opt, const struct local *local);

/* Lets each array take this many selects more than usual, until the reset before the next function. */
void index_to_select_allow(struct optimizer *opt, uint32_t selects);
void index_to_select_reset(struct optimizer *opt);

/* As promote_read and promote_write, for an aggregate whose first index is dynamic. */
ir_value index_to_select_read(struct optimizer *opt, struct part array, struct indices indices,
                              ir_value type);
void index_to_select_write(struct optimizer *opt, struct part array, struct indices indices, ir_value value,
                           ir_value condition);
