#pragma once

#include "opt/optimizer.h"

/* Inlines calls throughout the module. `order` is what list_functions gave. */
void inline_calls(struct optimizer *opt, const u32_vector *order);

/* Steps of the walk. The first two return false if the instruction is to be copied as it is. */
bool inline_call(struct optimizer *opt, uint32_t position);
bool inline_return(struct optimizer *opt, uint32_t position);
void inline_finish(struct optimizer *opt);
