/* Builds the table of effects from effects.def, and applies the operands that change a row. */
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

/* In order, so that the stronger demand wins. */
static const struct {
    uint32_t operands;
    uint16_t lost, gained;
} image_operand_effects[] = {
    /* A gather with a bias chooses its level from derivatives, as a sample does. */
    {SpvImageOperandsBiasMask, SPV_PURE, SPV_DERIVATIVE},
    /* Others may write the texel, and a barrier may show that. */
    {SpvImageOperandsNonPrivateTexelMask, SPV_PURE | SPV_DERIVATIVE, SPV_READS},
    /* The access counts in itself. */
    {SpvImageOperandsVolatileTexelMask | SpvImageOperandsMakeTexelVisibleMask,
     SPV_REMOVABLE | SPV_PURE | SPV_DERIVATIVE, SPV_READS},
};

uint16_t spv_apply_image_operands(uint16_t effects, uint32_t mask) {
    for (size_t i = 0; i < COUNT_OF(image_operand_effects); i++)
        if (mask & image_operand_effects[i].operands)
            effects = (effects & ~image_operand_effects[i].lost) | image_operand_effects[i].gained;
    return effects;
}
