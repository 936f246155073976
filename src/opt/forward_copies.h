#pragma once

#include "opt/promote.h"

/* Reads a part of `aggregate` from the memory that it is a copy of. Returns 0 if there is none. */
ir_value forward_read(struct optimizer *opt, ir_value aggregate, struct indices indices, ir_value type);

/* Likewise for an OpCompositeExtract from an array or a struct that was loaded whole. */
ir_value forward_extract(struct optimizer *opt, const struct ir_inst *extract);

/* Loads a part of a variable. */
ir_value forward_load(struct optimizer *opt, ir_value variable, struct indices indices);
