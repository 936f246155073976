#pragma once

#include "opt/optimizer.h"

/* The case that a switch of the walk's stream takes with this selector, or 0 if that is not known. */
uint32_t switch_known_case(struct optimizer *opt, uint32_t opener, ir_value selector);

/* Whether a switch is small and plain enough to become guard clauses. */
bool switch_may_split(const struct ir_module *module, const struct ir_body *body, uint32_t opener);

/* Steps of the walk for such a switch. The second returns false once the last case has been left. */
void switch_split_start(struct optimizer *opt, uint32_t opener, ir_value selector);
bool switch_split_advance(struct optimizer *opt);
