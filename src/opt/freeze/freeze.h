#pragma once

#include "opt/optimizer.h"

static inline bool freeze_is_requested(const vkhone_options *options) {
    return (options->freeze && *options->freeze) || (options->assume && *options->assume);
}

struct copies;

/* Is shown the copies of each entry point that gets a variant, before they are put together. */
struct freeze_reviewer {
    void (*review)(void *user, const struct copies *copies);
    void *user;
};

/* For the functions in use, once calls are inlined. An entry point that gets variants is then finished. */
void freeze(struct optimizer *opt, const u32_vector *functions, const struct freeze_reviewer *reviewer);
