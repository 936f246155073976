#pragma once

#include "opt/locals/promote.h"

/* As promote_read_elsewhere, for an aggregate that an `if` or a select has chosen from two. */
ir_value forward_choices_read(struct optimizer *opt, ir_value aggregate, struct indices indices,
                              ir_value type);
