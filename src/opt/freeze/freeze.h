#pragma once

#include "opt/optimizer.h"

static inline bool freeze_is_requested(const vkhone_options *options) {
    return (options->freeze && *options->freeze) || (options->assume && *options->assume);
}

/* For the functions in use, once calls are inlined. An entry point that gets variants is then finished. */
void freeze(struct optimizer *opt, const u32_vector *functions);
