/* Reads the cases of a switch. */
#pragma once

#include "ir/globals.h"

/* Those of a case, which take one word or two each. */
struct literals {
    const uint32_t *words;
    uint32_t count, width;
};

static inline struct literals case_literals(const struct ir_module *module, const struct ir_inst *label,
                                            ir_value type) {
    uint32_t width = ir_scalar_width(module, type);
    uint32_t word_count = label->count - (uint32_t)IR_CASE_LITERALS;
    return (struct literals){label->operands + IR_CASE_LITERALS, word_count / (width > 32 ? 2 : 1), width};
}

static inline uint64_t case_literal(struct literals literals, size_t index) {
    if (literals.width > 32)
        return literals.words[2 * index] | (uint64_t)literals.words[2 * index + 1] << 32;
    return literals.words[index] & UINT32_MAX >> (32 - literals.width);
}

static inline ir_value switch_selector_type(const struct ir_module *module, const struct ir_body *body,
                                            uint32_t opener) {
    return ir_def(module, body, body->insts.items[opener].operands[IR_SWITCH_SELECTOR])->type;
}

/* Whether a switch is small and plain enough to become guard clauses. */
bool switch_may_split(const struct ir_module *module, const struct ir_body *body, uint32_t opener);
