/* Readable names for ids: %colour, %v4float, %ptr_Input_v4float, %int_n1. */
#pragma once

#include "diff/listing.h"

/*
 * Names are unique, except that partners share one. An id without a name keeps its number in `old`, and
 * those only in `new` are numbered on from the bound of `old`. `new` may be NULL.
 */
void name_ids(struct job *job, const struct listing *old, const struct listing *new);
