/*
 * The generator that writes GLSL, to get what glslang makes of ordinary source. Every name is a variable,
 * `v` and its id, and is assigned where it is declared.
 */
#pragma once

#include "generator/model.h"

struct printer {
    struct model *model;
    VECTOR(char) text;
    uint32_t indent;
    uint32_t subscripts;                        /* that are open */
    VECTOR(const struct type *) narrow_scalars; /* the 8- and 16-bit types that expressions have had */
    uint32_t helped_types;                      /* the number of the last type that the helpers know */
    bool in_loop, in_switch, is_divergent;
};

/* ---- expression.c ---- */

void append(struct printer *printer, const char *text);

/*
 * In the format, #t takes a type and names it, #d a uint32_t, #s a string, and #e a type and a depth, for
 * which it writes an expression. A newline indents the next line.
 */
void print(struct printer *printer, const char *format, ...);
void print_integer(struct printer *printer, const struct type *type, uint64_t bits);
void print_literal(struct printer *printer, const struct type *type);
void print_place_in(struct printer *printer, const struct value *variable, const struct type *part);
void print_call(struct printer *printer, const struct function *function);

/* ---- array.c ---- */

void declare_array_helpers(struct printer *printer);

/* May give a local array other contents. `source`, if not NULL, holds an array of the same type. */
void print_refill(struct printer *printer, uint32_t id, const struct type *type, const struct value *source);

/* ---- statement.c ---- */

const struct value *remember_variable(struct model *model, uint32_t id, const struct type *type,
                                      bool is_writable);
void print_call_statement(struct printer *printer, const struct function *function);
void print_return(struct printer *printer);
void print_statements(struct printer *printer, enum child child, uint32_t budget);

/* Makes part of a variable that came into scope after `before` count towards the program's result. */
void print_observation(struct printer *printer, const struct value *before);
