/* What the parts of `forward-copies` may do again at a read, and how much they may try. */
#pragma once

#include "opt/optimizer.h"

enum {
    FORWARD_MAX_PERIOD = 4,  /* this many formulas may take turns */
    FORWARD_MAX_NESTING = 3, /* of choices and loops, one the source of another */
};

/* Takes steps from the module's allowance for trying formulas. Returns false once that has run out. */
static inline bool forward_spend(struct optimizer *opt, uint32_t steps) {
    opt->formula_room -= steps < opt->formula_room ? steps : opt->formula_room;
    return opt->formula_room;
}

/* Whether an instruction does no more than to fetch, rearrange or convert. */
bool forward_only_copies(const struct ir_module *module, const struct ir_inst *inst);

/* Arithmetic that gives the same wherever it stands. Floats might be fused otherwise elsewhere. */
static inline bool forward_is_exact(const struct ir_module *module, const struct ir_inst *inst) {
    uint32_t op = ir_op_of(module, ir_lane_type(module, inst->type));
    return inst->flags & SPV_NUMERIC && inst->flags & SPV_PURE && (op == SpvOpTypeInt || op == SpvOpTypeBool);
}

/* Whether a formula may hold an instruction: it must cost less than the read from scratch memory. */
bool forward_may_repeat(const struct ir_module *module, const struct ir_inst *inst);

/* Whether a chain may take its indices from `changed` wherever they differ from the other's. */
bool forward_may_change_indices(struct optimizer *opt, const struct ir_inst *chain, const ir_value *changed,
                                const struct ir_inst *other);

static inline bool forward_is_word(const struct optimizer *opt, ir_value type) {
    return ir_op_of(opt->module, type) == SpvOpTypeInt && ir_scalar_width(opt->module, type) == 32;
}
