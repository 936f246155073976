/*
 * The part of `forward-copies` and `constant-tables` for an array that holds one of two things:
 *
 *     if (c) t = near; else t = far;  x = t[i];    =>    if (c) x = near[i]; else x = far[i];
 *
 * The read asks the same question again, since the other side's memory need not be there to load. Each new
 * arm first repeats how the old one made its array, because nothing from the old arm dominates it.
 */
#include "opt/forward/parts.h"

enum {
    MAX_SELECTED_LEAVES = 8 /* an array this small is better off as selects than behind a branch */
};

struct choice {
    struct remake remake;
    struct read read;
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
    struct optimizer *opt = choice->remake.opt;
    const struct ir_inst *insts = opt->builder->body.insts.items;
    ir_value value = choice->read.from;
    struct ir_inst def = def_of(opt, value);
    for (uint32_t depth = 0; depth < FORWARD_MAX_DEPTH; depth++) {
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
    forward_spend(opt, (choice->phis_end - choice->end) / 8);
    if (insts[choice->opener].op != IR_IF)
        return false;
    choice->condition = insts[choice->opener].operands[IR_CONDITION];
    choice->negated = insts[choice->opener].operands[IR_NEGATED];
    return true;
}

/* What a value is on the sides that are being read. */
static ir_value on_side(const struct remake *how, struct term *term) {
    const struct choice *choice = (const struct choice *)how;
    const struct choice *outermost = choice;
    while (outermost->outer)
        outermost = outermost->outer;
    while (!ir_is_global(term->value) && term->value >= outermost->opener) {
        struct ir_inst inst = def_of(how->opt, term->value);
        ir_value side = chosen(choice, term->value, &inst);
        if (!side && term->value > outermost->end && !only_rearranges(inst.op))
            break;
        if (!side)
            return inst.op != SpvOpLoad || memory_may_reload(how->opt, term->value) ? REMAKE_OPERANDS : 0;
        if (term->depth++ == FORWARD_MAX_DEPTH)
            return 0;
        term->value = side;
    }
    return term->value;
}

static ir_value remake_on_side(const struct choice *choice, ir_value value) {
    return remake(&choice->remake, (struct term){.value = value, .limit = COST_EXACT});
}

/* Loading on both sides costs one more access each time that the read runs; the copy costs two a leaf. */
static bool branch_pays(const struct optimizer *opt, const struct choice *choice) {
    const struct ir_builder *builder = opt->builder;
    uint32_t depth = 0;
    for (uint32_t i = builder->scopes.count; i-- && builder->scopes.items[i].opener > choice->end;)
        depth += ir_scope_op(builder, i) == IR_LOOP;
    job_spend(opt->job, builder->scopes.count / 8);
    uint32_t leaves = ir_global(opt->module, type_of(opt, choice->read.from))->leaves;
    return leaves > MAX_SELECTED_LEAVES && loop_weight(depth) <= 2 * (uint64_t)leaves;
}

/* NOLINTBEGIN(misc-no-recursion): bounded by FORWARD_MAX_NESTING */

static ir_value read_choice(struct choice *choice);

static ir_value read_side(void *context, bool is_second) {
    struct choice *choice = context;
    struct choice inner = {.remake = choice->remake, .read = choice->read, .outer = choice};
    choice->is_second = is_second;
    if (find_choice(&inner) && inner.opener > choice->opener && inner.end < choice->end) {
        inner.condition = remake_on_side(choice, inner.condition);
        return inner.condition ? read_choice(&inner) : 0;
    }
    struct read side = choice->read;
    side.from = remake_on_side(choice, side.from);
    return side.from && side.from != choice->read.from ? forward_read(choice->remake.opt, side) : 0;
}

static ir_value read_choice(struct choice *choice) {
    struct optimizer *opt = choice->remake.opt;
    if (opt->forwarding->nesting == FORWARD_MAX_NESTING || !opt->forwarding->room)
        return 0;
    struct ir_inst def = def_of(opt, choice->read.from);
    bool has_tables = def.op == SpvOpPhi && ir_is_global(def.operands[0] & def.operands[1]);
    ir_value value = 0;
    opt->forwarding->nesting++;
    /* A select has had both its sides loaded, and may have an undefined condition. Tables are always there.
     */
    if ((!choice->opener || has_tables) && can_select(opt, choice->read.type)) {
        ir_value if_true = read_side(choice, choice->negated);
        ir_value if_false = if_true ? read_side(choice, !choice->negated) : 0;
        value = if_false ? emit_select(opt, choice->condition, if_true, if_false, 0) : 0;
    } else if (choice->opener && branch_pays(opt, choice)) {
        value = emit_branch(opt, choice->condition, choice->negated, choice->read.type, read_side, choice);
    }
    opt->forwarding->nesting--;
    return value;
}

/* NOLINTEND(misc-no-recursion) */

ir_value forward_choice(struct optimizer *opt, struct read read) {
    struct choice choice = {.remake = {opt, on_side, .is_guarded = true}, .read = read};
    return opt->forwarding->room && find_choice(&choice) ? read_choice(&choice) : 0;
}
