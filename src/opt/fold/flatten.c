/*
 * The part of `fold` that turns a small `if` into selects:
 *
 *     if (a) t = x < y; else t = false;    =>    t = a ? x < y : false;
 *
 * Both arms then always run, so they may hold only a few cheap operations that cannot go wrong.
 */
#include "opt/fold/fold.h"

enum {
    MAX_SPECULATED = 3,
    MAX_SELECTS = 8,
    MAX_SPAN = 64, /* removed instructions included */
};

static bool has_cheap_arms(const struct optimizer *opt, const struct ir_scope *scope) {
    const struct ir_inst *insts = opt->builder->body.insts.items;
    uint32_t end = ir_position(opt->builder);
    if (scope->edges[IR_TO_END].count != 2 || end - scope->opener > MAX_SPAN ||
        insts[scope->opener].operands[IR_IF_CONTROL] & SpvSelectionControlDontFlattenMask)
        return false;
    uint32_t speculated = 0;
    for (uint32_t i = scope->opener + 1; i < end; i++) {
        const struct ir_inst *inst = &insts[i];
        if (inst->op == SpvOpNop || (ir_is_control(inst->op) && inst->scope == scope->opener))
            continue;
        if (!(inst->flags & SPV_SPECULATABLE) || has_attr(opt, inst->attrs, ~IR_ATTR_RELAXED) ||
            ++speculated > MAX_SPECULATED)
            return false;
    }
    return true;
}

static bool is_relaxed(const struct optimizer *opt, ir_value value) {
    return has_attr(opt, def_of(opt, value).attrs, IR_ATTR_RELAXED);
}

/* Some NVIDIA drivers crash on a select whose operands differ in precision. */
static bool can_merge(const struct optimizer *opt, ir_slot slot, const ir_value values[2]) {
    const struct ir_slot_state *state = &opt->builder->slots.items[slot];
    if (values[0] == values[1] || !values[0] || !values[1])
        return true;
    bool relaxed = has_attr(opt, state->attrs, IR_ATTR_RELAXED);
    for (uint32_t i = 0; i < 2; i++)
        if (!ir_is_global(values[i]) && is_relaxed(opt, values[i]) != relaxed)
            return false;
    return can_select(opt, state->type) && !has_attr(opt, state->attrs, ~IR_ATTR_RELAXED);
}

bool flatten_if(struct optimizer *opt) {
    struct ir_builder *builder = opt->builder;
    const struct ir_scope *scope = &VECTOR_LAST(builder->scopes);
    if (!has_cheap_arms(opt, scope))
        return false;
    ir_preview_end(builder);
    if (builder->merging.count > MAX_SELECTS)
        return false;
    for (size_t i = 0; i < builder->merging.count; i++)
        if (!can_merge(opt, builder->merging.items[i], builder->incoming.items + 2 * i))
            return false;

    struct ir_inst branch = def_of(opt, scope->opener);
    bool negated = branch.operands[IR_NEGATED];
    ir_erase_if(builder);
    for (size_t i = 0; i < builder->merging.count; i++) {
        ir_slot slot = builder->merging.items[i];
        ir_value if_true = builder->incoming.items[2 * i + negated];
        ir_value if_false = builder->incoming.items[2 * i + !negated];
        ir_set(builder, slot,
               if_true && if_false ? emit_select(opt, branch.operands[IR_CONDITION], if_true, if_false,
                                                 builder->slots.items[slot].attrs)
                                   : if_true | if_false);
    }
    opt->rewrites[PASS_FOLD]++;
    return true;
}
