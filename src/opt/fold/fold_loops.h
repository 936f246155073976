#pragma once

#include "opt/optimizer.h"

/*
 * For a body that a walk has made, with its shape. Gives the exits that ranges decide a constant condition,
 * and marks the loops of one round for the next walk to replay. Returns whether it marked any.
 */
bool fold_loops(struct optimizer *opt, struct ir_body *body);
