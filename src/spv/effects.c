/* Builds the table of effects from effects.def. */
#include "spv/effects.h"

enum {
    VALUE = SPV_REMOVABLE | SPV_PURE,
    CHEAP = VALUE | SPV_SPECULATABLE,
    MATH = VALUE | SPV_NUMERIC,
    CHEAP_MATH = CHEAP | SPV_NUMERIC,
    DERIVED = SPV_REMOVABLE | SPV_DERIVATIVE,
    READ = SPV_REMOVABLE | SPV_READS,
    SHARED = SPV_READS | SPV_WRITES_SHARED,
    TERMINATOR = SPV_OPAQUE | SPV_TERMINATES,
};

const uint16_t spv_effect_table[SPV_OPERATION_LIMIT] = {
#define EFFECTS(operation, effects) [operation] = (effects) ^ SPV_OPAQUE,
#include "spv/effects.def"
#undef EFFECTS
};
