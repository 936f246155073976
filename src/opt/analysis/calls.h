/* The call graph. */
#pragma once

#include "ir/ir.h"

/*
 * Lists the functions that the entry points and exports reach, each after those that it calls, and sets
 * their `is_called`. With `all`, unreachable functions are listed too. Fails the job on recursion.
 */
void list_functions(struct ir_module *module, bool all, u32_vector *order);

/* Steps `position`, from 0, through a body's calls. Returns the callee, or NULL after the last. */
struct ir_function *next_callee(const struct ir_module *module, const struct ir_body *body,
                                uint32_t *position);
