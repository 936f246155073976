#pragma once

#include "opt/optimizer.h"

/* The case that a switch of the walk's stream takes with this selector, or 0 if that is not known. */
uint32_t switch_known_case(struct optimizer *opt, uint32_t opener, ir_value selector);

/* Steps of the walk for a switch with NOTE_SPLIT. The second returns false once the last case has been left.
 */
void switch_split_start(struct optimizer *opt, uint32_t opener, ir_value selector);
bool switch_split_advance(struct optimizer *opt);
