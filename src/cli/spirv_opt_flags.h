/* The flags of spirv-opt that `vkhone opt` understands, so that it can stand in for it in build scripts. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct spirv_opt_flag {
    const char *name;
    const char *passes; /* the pass list that does its work; NULL if it chooses no passes */
    bool specializes;
    const char *refusal; /* why it cannot be honoured, or NULL */
};

extern const struct spirv_opt_flag spirv_opt_flags[]; /* ends with a NULL name */

/* Finds the flag of an argument such as "--scalar-replacement=100", or returns NULL. */
const struct spirv_opt_flag *spirv_opt_flag_named(const char *argument);

/* The newest SPIR-V version, as a header word, that a --target-env allows; 0 for an unknown name. */
uint32_t spirv_opt_target_version(const char *name);
