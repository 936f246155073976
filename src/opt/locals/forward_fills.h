#pragma once

#include "opt/optimizer.h"

/*
 * What a load from a local gives, if a loop has filled the local with copies; otherwise 0. `store` is the
 * latest write that may have touched it, and lies in a loop that has ended.
 */
ir_value forward_fills_read(struct optimizer *opt, const struct ir_inst *load, uint32_t store);
