/*
 * Source-level debug information, which lies beside the streams and never in them, so that no pass can decide
 * otherwise because of it.
 *
 * An instruction's `line` names its location. What debuggers are told about variables is a list of bindings
 * for each body. A binding does not keep its value alive: if that goes, the variable reads as undefined.
 */
#pragma once

#include "ir/globals.h"
#include "spv/nonsemantic.h"

static inline struct ir_location ir_location(const struct ir_module *module, uint32_t line) {
    return line ? module->locations.items[line - 1] : (struct ir_location){0};
}

/* Returns what `line` takes. */
static inline uint32_t ir_add_location(struct ir_module *module, struct ir_location location) {
    VECTOR_PUSH(module->job, module->locations, location);
    return module->locations.count;
}

/* The location of an instruction of a callee, once that is inlined at a call. */
uint32_t ir_inlined_location(struct ir_module *module, uint32_t line, uint32_t call_line);

/* The DebugExpression that leaves a value as it is. */
ir_value ir_empty_expression(struct ir_module *module);

/* Adds a binding at the end of a body. */
void ir_bind(struct job *job, struct ir_body *body, struct ir_binding binding);

/* The index of the first binding at or after a position. */
uint32_t ir_first_binding(const struct ir_body *body, uint32_t position);

/* For code between these markers that has lost its condition: its variables may or may not have changed. */
void ir_doubt_bindings(struct ir_body *body, uint32_t opener, uint32_t end);

/* After instructions have been dropped from the end of a body. */
void ir_clamp_bindings(struct ir_body *body);
