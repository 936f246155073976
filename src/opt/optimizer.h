/* The state that the passes share, and the one way in which they all add instructions. */
#pragma once

#include "ir/builder.h"
#include "opt/analysis/scan.h"
#include "opt/analysis/shape.h"
#include "opt/walk/cse.h"
#include "opt/walk/memory.h"
#include "opt/walk/walk.h"
#include "passes/passes.h"

struct optimizer {
    struct job *job;
    struct ir_module *module;
    struct ir_builder *builder;
    const struct pass_set *passes;
    const vkhone_options *options;
    uint32_t *rewrites;
    const struct ir_function *function; /* the one being worked on */
    const struct variant *variant;      /* if the body is a copy of it in which words are being frozen */

    /* What `emit_inst` does in the walk that is in progress. */
    bool folds;
    bool merges_equals;
    bool forwards;
    bool drops_stores;
    uint32_t line;
    uint32_t fold_depth;

    struct walk walk;
    struct scan scan;
    struct shape shape;
    struct cse cse;
    struct memory memory;

    /* What a pass keeps from one call to the next. Only that pass knows the type. */
    struct liveness *liveness;
    struct inline_plan *inline_plan;
    struct debug_values *debug_values;
    struct forwarding *forwarding;
    struct constant_tables *constant_tables;
    struct select_allowance *select_allowance;
    struct unroll_budget *unroll_budget;
};

static inline bool runs(const struct optimizer *opt, enum pass pass) {
    return pass_set_has(opt->passes, pass);
}

/* A value's instruction in the stream being built. A copy, since emitting may move the original. */
static inline struct ir_inst def_of(const struct optimizer *opt, ir_value value) {
    return *ir_def(opt->module, &opt->builder->body, value);
}

static inline ir_value type_of(const struct optimizer *opt, ir_value value) {
    return ir_def(opt->module, &opt->builder->body, value)->type;
}

static inline bool has_attr(const struct optimizer *opt, uint32_t attrs, uint32_t wanted) {
    return attrs && ir_attr_flags(opt->module, attrs) & wanted;
}

/* Says which new value an old one has. */
static inline void walk_bind(struct optimizer *opt, uint32_t position, ir_value value) {
    if (UNLIKELY(opt->shape.has_escapes) && opt->shape.notes.items[position] & NOTE_ESCAPES)
        walk_bind_escaping(opt, position, value);
    else
        opt->walk.map[position] = value;
}

/* Simplifies an instruction, looks for an equal one, or else appends it. Returns its value. The operands must
 * live as long as the job. */
ir_value emit_inst(struct optimizer *opt, struct ir_inst *inst);

/* The same for a pure instruction that `fold` has nothing to add to. */
static inline ir_value emit_folded(struct optimizer *opt, const struct ir_inst *inst) {
    return opt->merges_equals ? cse_emit(opt, inst) : ir_adopt(opt->builder, inst);
}

/* A new instruction whose first `value_count` operands are values, and the others literals. */
struct ir_inst make_inst(struct optimizer *opt, uint32_t op, ir_value type, uint16_t attrs,
                         const uint32_t *operands, uint32_t count, uint32_t value_count);

/* Makes one and emits it. */
ir_value emit_new(struct optimizer *opt, uint32_t op, ir_value type, uint16_t attrs, const uint32_t *operands,
                  uint32_t count, uint32_t value_count);

static inline ir_value emit_unary(struct optimizer *opt, uint32_t op, ir_value type, ir_value a) {
    return emit_new(opt, op, type, 0, &a, 1, 1);
}

static inline ir_value emit_binary(struct optimizer *opt, uint32_t op, ir_value type, ir_value a,
                                   ir_value b) {
    return emit_new(opt, op, type, 0, (uint32_t[]){a, b}, 2, 2);
}

/* The same bits in another type. SPIR-V forbids a cast to a value's own. */
static inline ir_value emit_as(struct optimizer *opt, ir_value type, ir_value value) {
    return type_of(opt, value) == type ? value : emit_unary(opt, SpvOpBitcast, type, value);
}

ir_value emit_extract(struct optimizer *opt, ir_value composite, uint32_t index);

/* Whether emit_select can choose between values of a type. */
bool can_select(const struct optimizer *opt, ir_value type);

/* Chooses between two scalars or vectors on a scalar condition, in any version of SPIR-V. */
ir_value emit_select(struct optimizer *opt, ir_value condition, ir_value if_true, ir_value if_false,
                     uint16_t attrs);

/*
 * Chooses between two values by a new `if`. `arm` emits the code of each, and returns its value or else 0, as
 * this does then; `dce` removes what is left of the attempt.
 */
ir_value emit_branch(struct optimizer *opt, ir_value condition, bool negated, ir_value type,
                     ir_value (*arm)(void *context, bool is_second), void *context);

/* `value` stands in for an instruction with these attrs. NonUniform must not be lost with it. */
ir_value keep_non_uniform(struct optimizer *opt, ir_value value, uint16_t attrs);
