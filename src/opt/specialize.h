#pragma once

#include "opt/optimizer.h"

/*
 * Makes the specialization constants ordinary ones, and drops the entry points that were not asked for.
 * Returns, by global's index, what stands in for each global in functions; NULL if no constant changed.
 */
const ir_value *specialize(struct optimizer *opt, const vkhone_options *options);
