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
};

void plan_decide(struct plan *plan, const struct configuration *configuration, const void *code, size_t size,
                 struct hash hash);
void plan_free(struct plan *plan);
