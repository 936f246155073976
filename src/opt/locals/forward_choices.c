/*
 * The part of `forward-copies` and `constant-tables` for an array that holds one of two things:
 *
 *     if (c) t = near; else t = far;  x = t[i];    =>    if (c) x = near[i]; else x = far[i];
 *
 * The read asks the same question again, since the other side's memory need not be there to load. Each new
 * arm first repeats how the old one made its array, because nothing from the old arm dominates it.
 */
#include "opt/locals/forward_choices.h"

#include "opt/locals/forward_rules.h"

enum {
    MAX_DEPTH = 12,
    MAX_SELECTED_LEAVES = 8 /* an array this small is better off as selects than behind a branch */
};

struct read {
    struct optimizer *opt;
    ir_value aggregate;
    struct indices indices;
    ir_value type;
};

struct choice {
    const struct read *read;
    const struct choice *outer; /* the one whose arm it lies in */
    ir_value condition;
    bool negated;
    uint32_t opener, end, phis_end; /* of the `if`; 0 for a select */
    bool is_second;                 /* the side that is being read */
};

static bool only_rearranges(uint32_t op) {
    return op == SpvOpCompositeConstruct || op == SpvOpCompositeExtract || op == SpvOpCopyLogical;
}

/* What a phi or a select gives on the sides that are being read, or 0 if it is none of theirs. */
static ir_value chosen(const struct choice *choice, ir_value value, const struct ir_inst *inst) {
    for (; choice; choice = choice->outer) {
        if (inst->op == SpvOpPhi && value > choice->end && value < choice->phis_end)
            return inst->operands[choice->is_second];
        if (inst->op == SpvOpSelect && !choice->opener &&
            inst->operands[SPV_SELECT_CONDITION] == choice->condition)
            return inst->operands[choice->is_second ? SPV_SELECT_FALSE : SPV_SELECT_TRUE];
    }
    return 0;
}

/* Finds the phi or the select that the aggregate's first leaf comes from, once the outer choices are made. */
static bool find_choice(struct choice *choice) {
    struct optimizer *opt = choice->read->opt;
    const struct ir_inst *insts = opt->builder->body.insts.items;
    ir_value value = choice->read->aggregate;
    struct ir_inst def = def_of(opt, value);
    for (uint32_t depth = 0; depth < MAX_DEPTH; depth++) {
        ir_value next =
            only_rearranges(def.op) && def.count ? def.operands[0] : chosen(choice->outer, value, &def);
        if (!next)
            break;
        value = next;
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
    return (forward_is_exact(opt->module, inst) || forward_may_repeat(opt->module, inst)) &&
           !has_attr(opt, inst->attrs, IR_ATTR_OTHER) &&
           (inst->op != SpvOpLoad || memory_may_reload(opt, value));
}

/* NOLINTBEGIN(misc-no-recursion): bounded by `depth` and by `forward_depth` */

/* Emits what a value is on the sides that are being read. Returns 0 if that cannot be had here. */
static ir_value on_side(const struct choice *choice, ir_value value, uint32_t depth) {
    struct optimizer *opt = choice->read->opt;
    const struct choice *outermost = choice;
    while (outermost->outer)
        outermost = outermost->outer;
    if (ir_is_global(value) || value < outermost->opener)
        return value;
    struct ir_inst inst = def_of(opt, value);
    if (depth == MAX_DEPTH || !forward_spend(opt, 1))
        return 0;
    ir_value operand = chosen(choice, value, &inst);
    if (operand)
        return on_side(choice, operand, depth + 1);
    if (value > outermost->end && !only_rearranges(inst.op))
        return value;
    if (!may_repeat(opt, value, &inst))
        return 0;
    inst.operands = job_copy_words(opt->job, inst.operands, inst.count);
    IR_FOR_VALUES (i, &inst) {
        inst.operands[i] = on_side(choice, inst.operands[i], depth + 1);
        if (!inst.operands[i])
            return 0;
    }
    return emit_inst(opt, &inst);
}

static ir_value read_choice(struct choice *choice);

static ir_value read_side(void *context, bool is_second) {
    struct choice *choice = context;
    const struct read *read = choice->read;
    struct choice inner = {.read = read, .outer = choice};
    choice->is_second = is_second;
    if (find_choice(&inner) && inner.opener > choice->opener && inner.end < choice->end) {
        inner.condition = on_side(choice, inner.condition, 0);
        return inner.condition ? read_choice(&inner) : 0;
    }
    ir_value side = on_side(choice, read->aggregate, 0);
    return side && side != read->aggregate
               ? promote_read_elsewhere(read->opt, side, read->indices, read->type)
               : 0;
}

static ir_value read_both(struct choice *choice) {
    ir_value if_true = read_side(choice, choice->negated);
    ir_value if_false = if_true ? read_side(choice, !choice->negated) : 0;
    return if_false ? emit_select(choice->read->opt, choice->condition, if_true, if_false, 0) : 0;
}

/* A select has had both its sides loaded, and may have an undefined condition. Tables are always there. */
static bool needs_branch(const struct choice *choice) {
    struct ir_inst def = def_of(choice->read->opt, choice->read->aggregate);
    return choice->opener && !(def.op == SpvOpPhi && ir_is_global(def.operands[0] & def.operands[1]));
}

/* Loading on both sides costs one more access each time that the read runs; the copy costs two a leaf. */
static bool branch_pays(const struct choice *choice) {
    const struct read *read = choice->read;
    const struct ir_builder *builder = read->opt->builder;
    uint32_t depth = 0;
    for (uint32_t i = builder->scopes.count; i-- && builder->scopes.items[i].opener > choice->end;)
        depth += ir_scope_op(builder, i) == IR_LOOP;
    job_spend(read->opt->job, builder->scopes.count / 8);
    uint32_t leaves = ir_global(builder->module, type_of(read->opt, read->aggregate))->leaves;
    return leaves > MAX_SELECTED_LEAVES && loop_weight(depth) <= 2 * (uint64_t)leaves;
}

static ir_value read_choice(struct choice *choice) {
    const struct read *read = choice->read;
    struct optimizer *opt = read->opt;
    if (opt->forward_depth == FORWARD_MAX_NESTING)
        return 0;
    ir_value value = 0;
    opt->forward_depth++;
    if (!needs_branch(choice) && can_select(opt, read->type))
        value = read_both(choice);
    else if (choice->opener && branch_pays(choice))
        value = emit_branch(opt, choice->condition, choice->negated, read->type, read_side, choice);
    opt->forward_depth--;
    return value;
}

/* NOLINTEND(misc-no-recursion) */

ir_value forward_choices_read(struct optimizer *opt, ir_value aggregate, struct indices indices,
                              ir_value type) {
    struct choice choice = {.read = &(struct read){opt, aggregate, indices, type}};
    return opt->formula_room && find_choice(&choice) ? read_choice(&choice) : 0;
}
