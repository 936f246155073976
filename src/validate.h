/*
 * The checks of VKHONE_VALIDATE. They find what vkhone itself could get wrong, and are no stand-in for
 * spirv-val: operands against the grammar, one definition for each id, structured control flow, phis against
 * their predecessors, and definitions that dominate their uses.
 */
#pragma once

#include "spv/module.h"

/* Fails the job with `status` if the module has a fault. `what` names the module in the reason. */
void validate_module(struct job *job, const struct spv_module *module, vkhone_status status,
                     const char *what);
