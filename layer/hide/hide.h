/* The rule action `hide`. The feature is on only in a program for which some rule has it. */
#pragma once

#include "core/feature.h"

extern const struct feature hide_feature;
