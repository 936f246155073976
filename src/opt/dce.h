#pragma once

#include "opt/optimizer.h"

/* Removes what has no effect from a stream that the walk has made. */
void dce(struct optimizer *opt, struct ir_body *body);
