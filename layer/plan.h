/* Decides what is to be done with a shader on a device, from the settings and the rules. */
#pragma once

#include "host/buffer.h"
#include "host/file.h"
#include "host/hash.h"

struct device;

struct plan {
    char *passes; /* NULL without memory */
    const char **rules;
    size_t rule_count;
    struct file_contents replacement; /* stands in for the shader, if it has bytes */
    struct buffer warnings;           /* lines */
};

void plan_decide(struct plan *plan, const struct device *device, const void *code, size_t size,
                 struct hash hash);
void plan_free(struct plan *plan);

/* The bits of all passes that some shader on this device may get. */
uint64_t plan_possible_passes(const struct device *device);
