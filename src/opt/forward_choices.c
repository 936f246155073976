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
    MAX_CHOICES = 3,        /* one within another */
    MAX_SELECTED_LEAVES = 8 /* an array this small is better off as selects than behind a branch */
};

struct choice {
    struct optimizer *opt;
    ir_value condition;
    bool negated;
    uint32_t opener, end, phis_end; /* of the `if`; 0 for a select */
};

static bool only_rearranges(uint32_t op) {
    return op == SpvOpCompositeConstruct || op == SpvOpCompositeExtract || op == SpvOpCopyLogical;
}

/* The phi or the select that an aggregate's first leaf comes from. */
static bool find_choice(struct optimizer *opt, ir_value value, struct choice *choice) {
    const struct ir_inst *insts = opt->builder->body.insts.items;
    struct ir_inst def = def_of(opt, value);
    for (uint32_t depth = 0; depth < MAX_DEPTH && only_rearranges(def.op) && def.count; depth++)
        def = def_of(opt, value = def.operands[0]);
    if (def.op == SpvOpSelect) {
        *choice = (struct choice){.opt = opt, .condition = def.operands[SPV_SELECT_CONDITION]};
        return ir_op_of(opt->module, type_of(opt, choice->condition)) == SpvOpTypeBool;
    }
    if (def.op != SpvOpPhi || def.count != 2)
        return false;
    uint32_t end = ir_label_of(insts, value);
    const struct ir_inst *branch = &insts[insts[end].scope];
    if (branch->op != IR_IF)
        return false;
    *choice = (struct choice){
        opt, branch->operands[IR_CONDITION],       branch->operands[IR_NEGATED], insts[end].scope,
        end, ir_phis_end(&opt->builder->body, end)};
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
    if (depth == MAX_DEPTH || opt->formula_room <= inst.count)
        return 0;
    opt->formula_room -= inst.count;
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

static ir_value read_side(const struct choice *choice, bool is_second, ir_value aggregate,
                          struct indices indices, ir_value type) {
    ir_value side = on_side(choice, aggregate, is_second, 0);
    return side && side != aggregate ? promote_read_elsewhere(choice->opt, side, indices, type) : 0;
}

/* If a side fails, `dce` removes the branch. */
static ir_value read_in_branch(const struct choice *choice, ir_value aggregate, struct indices indices,
                               ir_value type) {
    struct ir_builder *builder = choice->opt->builder;
    ir_slot result = ir_new_slots(builder, 1, type, 0, 0);
    uint32_t scope = ir_open_if(builder, choice->condition, choice->negated, SpvSelectionControlNoneMask);
    ir_value first = read_side(choice, false, aggregate, indices, type);
    ir_send(builder, result, first);
    ir_exit(builder, scope, IR_TO_END);
    ir_else(builder);
    ir_value second = first ? read_side(choice, true, aggregate, indices, type) : 0;
    ir_send(builder, result, second);
    ir_exit(builder, scope, IR_TO_END);
    ir_end(builder);
    ir_value value = ir_receive(builder, result);
    return second ? value : 0;
}

static ir_value read_both(const struct choice *choice, ir_value aggregate, struct indices indices,
                          ir_value type) {
    ir_value if_true = read_side(choice, choice->negated, aggregate, indices, type);
    ir_value if_false = if_true ? read_side(choice, !choice->negated, aggregate, indices, type) : 0;
    return if_false ? emit_select(choice->opt, choice->condition, if_true, if_false, 0) : 0;
}

/* Tables are always there to read. */
static bool chooses_a_table(const struct optimizer *opt, ir_value aggregate) {
    struct ir_inst def = def_of(opt, aggregate);
    return (def.op == SpvOpPhi || def.op == SpvOpSelect) &&
           ir_is_constant(opt->module, def.operands[def.count - 2]) &&
           ir_is_constant(opt->module, def.operands[def.count - 1]);
}

static bool may_branch(const struct optimizer *opt, ir_value aggregate) {
    return runs(opt, PASS_DCE) &&
           ir_global(opt->module, type_of(opt, aggregate))->leaves > MAX_SELECTED_LEAVES &&
           shape_has_room_for_guards(opt->walk.body, opt->builder->scopes.count);
}

ir_value forward_choices_read(struct optimizer *opt, ir_value aggregate, struct indices indices,
                              ir_value type) {
    struct choice choice;
    if (opt->choice_depth == MAX_CHOICES || !find_choice(opt, aggregate, &choice))
        return 0;
    ir_value value = 0;
    opt->choice_depth++;
    if (chooses_a_table(opt, aggregate) && can_select(opt, type))
        value = read_both(&choice, aggregate, indices, type);
    else if (may_branch(opt, aggregate))
        value = read_in_branch(&choice, aggregate, indices, type);
    opt->choice_depth--;
    return value;
}
