#pragma once

#include "opt/promote.h"

/* Reads a part of `aggregate` from a table, if it is a constant. Returns 0 otherwise. */
ir_value constant_table_read(struct optimizer *opt, ir_value aggregate, struct indices indices,
                             ir_value type);
