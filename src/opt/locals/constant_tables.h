#pragma once

#include "opt/locals/promote.h"

/* The table to read `aggregate` from, if it is a constant. Returns 0 otherwise. */
ir_value constant_table_for(struct optimizer *opt, ir_value aggregate);

/* Marks the scanned variables that are tables already: Private, initialized, and never stored to. */
void constant_tables_find(struct optimizer *opt);

static inline bool constant_table_is(const struct ir_module *module, ir_value variable) {
    return ir_is_global(variable) && ir_has(module, variable, IR_UNCHANGING) &&
           ir_storage_class(module, ir_global(module, variable)->type) == SpvStorageClassPrivate;
}

/* What a load gives, if it reads a table with known indices; otherwise 0. */
ir_value constant_table_entry(struct optimizer *opt, const struct ir_inst *load);
