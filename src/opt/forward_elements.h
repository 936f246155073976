#pragma once

#include "opt/promote.h"

enum {
    FORWARD_MAX_PERIOD = 4 /* this many formulas may take turns */
};

/* As forward_read, for an array whose elements were each loaded and converted in the same way. */
ir_value forward_elements_read(struct optimizer *opt, ir_value array, struct indices indices, ir_value type);

/* Whether a formula may hold an instruction: it must cost less than the read from scratch that it replaces.
 */
bool forward_may_repeat(const struct ir_module *module, const struct ir_inst *inst);
