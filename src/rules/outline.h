/* What a module offers for telling it from others, where the application gives it no debug name. */
#pragma once

#include "base/vector.h"

struct outlined_entry_point {
    uint32_t execution_model;
    const char *name;
};

struct shader_outline {
    const char *source; /* its source file's name, or else its first string that could be a name; or "" */
    VECTOR(struct outlined_entry_point) entry_points;
};

/* The strings may point into the code. A module that cannot be read shows less, and fails nothing. */
struct shader_outline shader_outline(struct job *job, const void *code, size_t size);

/* The outline's `source`, for the caller to free. NULL without memory. */
char *shader_source_name(const void *code, size_t size);

/* Whether the module surely computes the same with subgroups of any size. */
bool shader_ignores_subgroups(const void *code, size_t size);
