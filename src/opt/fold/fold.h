/* Rewrites of one instruction into something simpler. Each returns the simpler value, or 0. */
#pragma once

#include "ir/number.h"
#include "opt/optimizer.h"

enum {
    MAX_LANES = NUMBER_MAX_LANES
};

/* For a pure instruction whose operands are values of the stream being built. */
ir_value fold(struct optimizer *opt, const struct ir_inst *inst);

/* What emit_inst does with a pure instruction or a derivative. */
static inline ir_value emit_pure(struct optimizer *opt, const struct ir_inst *inst) {
    ir_value simpler = opt->folds ? fold(opt, inst) : 0;
    return simpler ? simpler : emit_folded(opt, inst);
}

/* ---- fold.c ---- */

/* The constant with `bits` in each lane. */
ir_value fold_splat(struct ir_module *module, ir_value type, uint64_t bits);

/* ---- fold_algebra.c, fold_composite.c, fold_vector.c ---- */

ir_value fold_algebra(struct optimizer *opt, const struct ir_inst *inst);
ir_value fold_extract(struct optimizer *opt, const struct ir_inst *inst);
ir_value fold_insert(struct optimizer *opt, const struct ir_inst *inst);
ir_value fold_construct(struct optimizer *opt, const struct ir_inst *inst);
ir_value fold_dynamic_lane(struct optimizer *opt, const struct ir_inst *inst);
ir_value fold_chain(struct optimizer *opt, const struct ir_inst *inst);

/* For an instruction that makes a vector out of other values' lanes, and for one lane of a vector. */
ir_value fold_vector(struct optimizer *opt, const struct ir_inst *inst);
ir_value fold_lane(struct optimizer *opt, const struct ir_inst *extract, ir_value vector, uint32_t index);

/* ---- flatten.c ---- */

/* Closes the innermost `if` by turning it into selects, if it is small enough. */
bool flatten_if(struct optimizer *opt);
