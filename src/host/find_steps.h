/*
 * How `vkhone find` and the layer talk: through files in the folder that FIND_VARIABLE names.
 *
 * The command writes a file for each step, counted from 1. It has a line with the hash of each shader to
 * hide, in strcmp's order. Each device that has since drawn a few frames appends a "step" record to the
 * replies. If nothing is hidden, the record lists the `candidates`, in the order in which a frame draws them.
 */
#pragma once

#include "host/hash.h"

#define FIND_VARIABLE "VKHONE_FIND"
#define FIND_STEP_FORMAT "%s/step-%u"
#define FIND_REPLIES_FORMAT "%s/replies"

enum {
    FIND_LINE_SIZE = HASH_DIGITS + 1,
    FIND_MAX_CANDIDATES = 1 << 16,
};
