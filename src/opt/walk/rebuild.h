#pragma once

#include "opt/optimizer.h"

/* Replaces a body by a copy made through `emit_inst`. WALK_LEGALIZE needs its shape, WALK_SIMPLIFY also its
 * scan.
 */
void rebuild(struct optimizer *opt, struct ir_body *body, enum walk_mode mode);
