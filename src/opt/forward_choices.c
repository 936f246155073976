/*
 * The part of `forward-copies` and `constant-tables` for an array that holds one of two things:
 *
 *     if (c) t = near; else t = far;  x = t[i];    =>    if (c) x = near[i]; else x = far[i];
 *
 * The read asks the same question again, since the other side's memory need not be there to load. Each new
 * arm first repeats how the old one made its array, because nothing from the old arm dominates it.
 */
#include "opt/forward_choices.h"

#include "opt/forward_elements.h"

enum {
    MAX_DEPTH = 12,
    MAX_SELECTED_LEAVES = 8 /* an array this small is better off as selects than behind a branch */
};

struct choice {
    struct optimizer *opt;
    ir_value aggregate;
    struct indices indices;
    ir_value type;

    ir_value condition;
    bool negated;
    uint32_t opener, end, phis_end; /* of the `if`; 0 for a select */
};

static bool only_rearranges(uint32_t op) {
    return op == SpvOpCompositeConstruct || op == SpvOpCompositeExtract || op == SpvOpCopyLogical;
}

/* The phi or the select that an aggregate's first leaf comes from. */
static bool find_choice(struct choice *choice) {
    struct optimizer *opt = choice->opt;
    const struct ir_inst *insts = opt->builder->body.insts.items;
    ir_value value = choice->aggregate;
    struct ir_inst def = def_of(opt, value);
    for (uint32_t depth = 0; depth < MAX_DEPTH && only_rearranges(def.op) && def.count; depth++) {
        value = def.operands[0];
        def = def_of(opt, value);
    }
    if (def.op == SpvOpSelect) {
        choice->condition = def.operands[SPV_SELECT_CONDITION];
        return ir_op_of(opt->module, type_of(opt, choice->condition)) == SpvOpTypeBool;
    }
    if (def.op != SpvOpPhi || def.count != 2)
        return false;
    choice->end = ir_label_of(insts, value);
    choice->phis_end = ir_phis_end(&opt->builder->body, choice->end);
    choice->opener = insts[choice->end].scope;
    if (!forward_spend(opt, (choice->phis_end - choice->end) / 8) || insts[choice->opener].op != IR_IF)
        return false;
    choice->condition = insts[choice->opener].operands[IR_CONDITION];
    choice->negated = insts[choice->opener].operands[IR_NEGATED];
    return true;
}

static bool may_repeat(const struct optimizer *opt, ir_value value, const struct ir_inst *inst) {
    bool is_arithmetic = inst->flags & SPV_NUMERIC && inst->flags & SPV_PURE;
    return (is_arithmetic || forward_may_repeat(opt->module, inst)) &&
           !has_attr(opt, inst->attrs, IR_ATTR_OTHER) &&
           (inst->op != SpvOpLoad || memory_may_reload(opt, value));
}

/* Emits what a value is on one side of the choice. Returns 0 if that cannot be had here. */
/* NOLINTNEXTLINE(misc-no-recursion): bounded by `depth` */
static ir_value on_side(const struct choice *choice, ir_value value, bool is_second, uint32_t depth) {
    struct optimizer *opt = choice->opt;
    if (ir_is_global(value) || value < choice->opener)
        return value;
    struct ir_inst inst = def_of(opt, value);
    if (depth == MAX_DEPTH || !forward_spend(opt, 1))
        return 0;
    if (inst.op == SpvOpPhi && value > choice->end && value < choice->phis_end)
        return on_side(choice, inst.operands[is_second], is_second, depth + 1);
    if (!choice->opener && inst.op == SpvOpSelect && inst.operands[SPV_SELECT_CONDITION] == choice->condition)
        return inst.operands[is_second ? SPV_SELECT_FALSE : SPV_SELECT_TRUE];

    bool is_in_arm = value < choice->end;
    if (!is_in_arm && !only_rearranges(inst.op))
        return value;
    if (!may_repeat(opt, value, &inst))
        return 0;
    inst.operands = job_copy_words(opt->job, inst.operands, inst.count);
    IR_FOR_VALUES (i, &inst) {
        inst.operands[i] = on_side(choice, inst.operands[i], is_second, depth + 1);
        if (!inst.operands[i])
            return 0;
    }
    return emit_inst(opt, &inst);
}

static ir_value read_side(void *context, bool is_second) {
    const struct choice *choice = context;
    ir_value side = on_side(choice, choice->aggregate, is_second, 0);
    return side && side != choice->aggregate
               ? promote_read_elsewhere(choice->opt, side, choice->indices, choice->type)
               : 0;
}

static ir_value read_both(struct choice *choice) {
    ir_value if_true = read_side(choice, choice->negated);
    ir_value if_false = if_true ? read_side(choice, !choice->negated) : 0;
    return if_false ? emit_select(choice->opt, choice->condition, if_true, if_false, 0) : 0;
}

/* A select has had both its sides loaded, and may have an undefined condition. Tables are always there. */
static bool needs_branch(const struct choice *choice) {
    struct ir_inst def = def_of(choice->opt, choice->aggregate);
    return choice->opener && !(def.op == SpvOpPhi && ir_is_global(def.operands[0] & def.operands[1]));
}

ir_value forward_choices_read(struct optimizer *opt, ir_value aggregate, struct indices indices,
                              ir_value type) {
    struct choice choice = {.opt = opt, .aggregate = aggregate, .indices = indices, .type = type};
    if (opt->forward_depth == FORWARD_MAX_NESTING || !opt->formula_room || !find_choice(&choice))
        return 0;
    ir_value value = 0;
    opt->forward_depth++;
    if (!needs_branch(&choice) && can_select(opt, type))
        value = read_both(&choice);
    else if (choice.opener && ir_global(opt->module, type_of(opt, aggregate))->leaves > MAX_SELECTED_LEAVES)
        value = emit_branch(opt, choice.condition, choice.negated, type, read_side, &choice);
    opt->forward_depth--;
    return value;
}
