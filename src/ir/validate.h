/* Checks a finished stream against docs/ir.md. A fault fails the job with VKHONE_INTERNAL_ERROR. */
#pragma once

#include "ir/ir.h"

/* Markers and their links, exits, the operand counts of phis, and that definitions dominate their uses. */
void ir_validate_flow(const struct ir_module *module, const struct ir_body *body);

/* The types of conditions, phis, memory accesses and plain arithmetic. The flow must be valid. */
void ir_validate_types(const struct ir_module *module, const struct ir_body *body);
