/* Decides what is to be done with a shader on a device, from the settings and the rules. */
#pragma once

#include "host/file.h"
#include "rules/rules.h"

struct device;

struct plan {
    const char *passes; /* NULL if memory ran out */
    struct rule_decision decision;
    struct file_contents replacement; /* stands in for the shader, if it has bytes */
    struct buffer warnings;           /* lines */
};

void plan_decide(struct plan *plan, const struct device *device, const void *code, size_t size,
                 struct hash hash);
void plan_free(struct plan *plan);

/* Whether some shader on this device may get the pass. */
bool plan_may_enable(const struct device *device, enum pass pass);
