/* The flags of spirv-opt that `vkhone opt` understands, so that it can stand in for it in build scripts. */
#pragma once

#include "cli/support/command.h"

struct spirv_opt_flag {
    const char *name;
    const char *passes; /* the pass list that does its work; NULL if it chooses no passes */
    bool specializes;
    bool keeps_resources;
    bool needs_number;   /* after '=', or as the next argument */
    const char *refusal; /* why it cannot be honoured, or NULL */
};

extern const struct spirv_opt_flag spirv_opt_flags[]; /* ends with a NULL name */

/* Finds the flag of an argument such as "--scalar-replacement=100", or returns NULL. */
const struct spirv_opt_flag *spirv_opt_flag_named(const char *argument);

/* Puts each -Oconfig file's arguments in its place, and joins numbers to their flags. See command.expand. */
char **spirv_opt_expand(const struct invocation *invocation, char **arguments);

/* The newest SPIR-V version, as a header word, that a --target-env allows; 0 for an unknown name. */
uint32_t spirv_opt_target_version(const char *name);
