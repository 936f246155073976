#pragma once

#include "ir/builder.h"

/*
 * Reads a module whose bound spv_limit_bound has seen. The result borrows the input's words.
 * `builder` only lends its memory.
 */
void ir_read(struct job *job, const struct spv_module *input, struct ir_builder *builder,
             struct ir_module *module);
