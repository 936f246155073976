#pragma once

#include "opt/freeze/fields.h"

/*
 * Marks, by field, those whose values flow into an Invariant output, and with `pins_position` into Position
 * too. The functions are those in use, by index.
 */
bool *pins_find(struct fields *fields, const u32_vector *functions, bool pins_position);
