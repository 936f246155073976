#pragma once

#include "opt/optimizer.h"

/* Replaces a body by a copy made through `emit_inst`. All modes but WALK_INLINE need its scan and its shape.
 */
void rebuild(struct optimizer *opt, struct ir_body *body, enum walk_mode mode);
