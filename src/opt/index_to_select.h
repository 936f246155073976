#pragma once

#include "opt/promote.h"

/* Whether a local, with this many of its dynamic accesses left, is better off as selects than in memory. */
bool index_to_select_fits(const struct optimizer *opt, const struct local *local, uint32_t dynamic_count);

static inline bool index_to_select_pays(const struct optimizer *opt, const struct local *local) {
    return index_to_select_fits(opt, local, local->dynamic_count);
}

/* As promote_read and promote_write, for an aggregate whose first index is dynamic. */
ir_value index_to_select_read(struct optimizer *opt, struct part array, struct indices indices,
                              ir_value type);
void index_to_select_write(struct optimizer *opt, struct part array, struct indices indices, ir_value value,
                           ir_value condition);
