/* What one workaround is given, and the steps that several of them share. */
#pragma once

#include "edit/edit.h"
#include "workaround/workaround.h"

/*
 * A workaround edits the module and counts its rewrites; if it counts none, its edits are dropped. One that
 * cannot go on calls job_fail with VKHONE_UNSUPPORTED, which drops its edits and becomes a warning.
 */
struct workaround {
    struct edit *edit;
    enum pass pass;
    struct pass_argument argument;
    struct workaround_input input;
    uint32_t missing_features;
    uint32_t rewrites;
};

#define WORKAROUND(identifier, function, when) void workaround_##function(struct workaround *workaround);
#include "workaround/workarounds.def"
#undef WORKAROUND

/* Says what the workaround leaves undone. A line that the job has given already is not repeated. */
void workaround_warn(const struct workaround *workaround, const char *format, ...) PRINTF_LIKE(2);

/* Whether a value is a vector whose length is an id. If so, warns that it stays as it is. */
bool workaround_skips_vector(const struct workaround *workaround, uint32_t value);

/* ---- no_contraction.c ---- */

bool is_float_arithmetic(uint32_t opcode);

/* Forbids fusing or reordering the operation. Returns false if that was forbidden already. */
bool forbid_contraction(struct edit *edit, uint32_t operation);

/* ---- outputs.c ---- */

/* A 32-bit float scalar or vector. */
struct output {
    uint32_t type, value;
    uint32_t first_component; /* within its location */
};

/* Emits code that computes the output's new value, and returns it. */
typedef uint32_t output_filter(struct workaround *workaround, struct output output);

struct output_choice {
    uint32_t execution_model;
    struct edit_words built_ins; /* EDIT_NONE stands for the outputs that are no built-ins */
};

/* Puts the final values of the chosen float outputs through the filter, once the shader has finished. */
void filter_outputs(struct workaround *workaround, struct output_choice choice, output_filter *filter);
