#pragma once

#include "ir/ir.h"

typedef VECTOR(char) ir_text;

/* Appends a line for each instruction, in the notation of docs/ir.md. The text stays terminated. */
void ir_print(const struct ir_module *module, const struct ir_body *body, ir_text *text);

/* Appends to a text as printf would. */
void ir_print_format(struct job *job, ir_text *text, const char *format, ...) PRINTF_LIKE(3);
