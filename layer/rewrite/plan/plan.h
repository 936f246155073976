/* Decides what is to be done with a shader, from a configuration and the device's rules. */
#pragma once

#include "os/file.h"
#include "rewrite/rewrite.h"
#include "rules/rules.h"

struct plan {
    const char *passes; /* NULL if memory ran out */
    struct rule_decision decision;
    struct file_contents replacement; /* stands in for the shader, if it has bytes */
    struct buffer warnings;           /* lines */

    /* What a use gets in the place of the application's own; see adjustments.h. */
    VkSpecializationInfo *values; /* or NULL */
    uint32_t subgroup_size;       /* or 0 */
};

void plan_decide(struct plan *plan, const struct configuration *configuration, const void *code, size_t size,
                 struct hash hash);

/* For one use of a shader. Returns false, with nothing to free, unless a rule that waited for it fires. */
bool plan_decide_for_use(struct plan *plan, const struct configuration *configuration, const void *code,
                         size_t size, struct hash hash, struct rule_use use);
void plan_free(struct plan *plan);
