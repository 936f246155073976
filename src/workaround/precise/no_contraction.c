/*
 * Forbids fast math on one operation. That is the NoContraction decoration, except where the module uses
 * SPV_KHR_float_controls2, which bans NoContraction beside its own flags and takes over its job.
 */
#include "workaround/rewrite.h"

/* The flags that make promises about operands. Dropping them would need further device features. */
enum {
    PROMISES = SpvFPFastMathModeNotNaNMask | SpvFPFastMathModeNotInfMask | SpvFPFastMathModeNSZMask
};

bool is_float_arithmetic(uint32_t opcode) {
    switch (opcode) {
    case SpvOpFNegate:
    case SpvOpFAdd:
    case SpvOpFSub:
    case SpvOpFMul:
    case SpvOpFDiv:
    case SpvOpFRem:
    case SpvOpFMod:
    case SpvOpVectorTimesScalar:
    case SpvOpMatrixTimesScalar:
    case SpvOpVectorTimesMatrix:
    case SpvOpMatrixTimesVector:
    case SpvOpMatrixTimesMatrix:
    case SpvOpOuterProduct:
    case SpvOpDot:
        return true;
    default:
        return false;
    }
}

/* The promises that every FPFastMathDefault for the type makes, or EDIT_NONE if the module has none. */
static uint32_t default_promises(const struct edit *edit, struct edit_node *type) {
    uint32_t promises = EDIT_NONE;
    bool has_defaults = false;
    for (const struct edit_node *mode = edit_first(edit, EDIT_MODES); mode; mode = mode->next) {
        job_spend(edit->job, 1);
        if (edit_word(edit, mode, SPV_MODE_KIND) != SpvExecutionModeFPFastMathDefault)
            continue;
        has_defaults = true;
        uint64_t flags;
        if (edit_operand(edit, mode, SPV_FAST_MATH_TYPE) == edit_scalar_type(edit, type) &&
            edit_integer_constant(edit, edit_word(edit, mode, SPV_FAST_MATH_FLAGS), &flags))
            promises &= flags & PROMISES;
    }
    return has_defaults && promises == EDIT_NONE ? SpvFPFastMathModeNoneMask : promises;
}

bool forbid_contraction(struct edit *edit, uint32_t operation) {
    struct edit_node *own = edit_decoration(edit, operation, EDIT_NONE, SpvDecorationFPFastMathMode);
    if (own) {
        uint32_t flags = edit_word(edit, own, SPV_DECORATE_VALUE);
        own->operands[SPV_DECORATE_VALUE] = flags & SpvFPFastMathModeFastMask ? PROMISES : flags & PROMISES;
        return own->operands[SPV_DECORATE_VALUE] != flags;
    }
    uint32_t promises = default_promises(edit, edit_type_of(edit, operation));
    if (promises == EDIT_NONE)
        return edit_decorate(edit, operation, EDIT_NONE, SpvDecorationNoContraction);
    edit_append(edit, EDIT_DECORATIONS,
                EDIT_WORDS(SpvOpDecorate, operation, SpvDecorationFPFastMathMode, promises));
    return true;
}
