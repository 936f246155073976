/*
 * The part of the walk that copies scopes. On the way it prunes constant branches, and dissolves a block
 * whose exits are guard clauses by moving what follows each guard into its other arm:
 *
 *     block { if (c) { A; exit; }  B; }    =>    if (c) A; else B;
 *
 * Old phis travel in slots, so no transformation needs to know which edges it has added or removed.
 */
#include "opt/analysis/trip_count.h"
#include "opt/fold/fold.h"
#include "opt/fold/fold_switch.h"
#include "opt/inline.h"
#include "opt/legalize.h"
#include "opt/locals/promote.h"
#include "opt/unroll/unroll.h"

/* ---- Phis ---- */

/* The slot that carries a phi's value along an edge. */
static ir_slot slot_of(struct optimizer *opt, uint32_t phi) {
    struct walk *walk = &opt->walk;
    uint32_t *entry = &walk->map[walk->body->insts.count + phi];
    if (!*entry)
        *entry = ir_new_slots(opt->builder, 1, walk->insts[phi].type, 0, walk->insts[phi].attrs) + 1;
    return *entry - 1;
}

void walk_send_phis(struct optimizer *opt, uint32_t label, uint32_t edge) {
    struct walk *walk = &opt->walk;
    uint32_t end = ir_phis_end(walk->body, label);
    job_spend(opt->job, end - label);
    for (uint32_t phi = label + 1; phi < end; phi++) {
        if (edge >= walk->insts[phi].count)
            continue;
        ir_value value = walk_value(opt, walk->insts[phi].operands[edge]);
        ir_send(opt->builder, slot_of(opt, phi), value);
    }
}

static void bind_phi(struct optimizer *opt, uint32_t phi, ir_value value) {
    walk_bind(opt, phi, keep_non_uniform(opt, value, opt->walk.insts[phi].attrs));
}

void walk_arrive(struct optimizer *opt, uint32_t label) {
    struct walk *walk = &opt->walk;
    walk->position = ir_phis_end(walk->body, label);
    if (!opt->builder->reachable)
        return;
    for (uint32_t phi = label + 1; phi < walk->position; phi++)
        if (!ir_is_removed(&walk->insts[phi]))
            bind_phi(opt, phi, ir_receive(opt->builder, slot_of(opt, phi)));
}

/* A loop's phis may be each other's operands, so all are read before any is bound. */
void walk_jump(struct optimizer *opt, uint32_t label, uint32_t edge) {
    struct walk *walk = &opt->walk;
    walk->position = ir_phis_end(walk->body, label);
    job_spend(opt->job, walk->position - label);
    VECTOR_RESET(opt->job, walk->scratch, walk->position - label);
    for (uint32_t phi = label + 1; phi < walk->position; phi++)
        if (edge < walk->insts[phi].count)
            walk->scratch.items[phi - label] = walk_value(opt, walk->insts[phi].operands[edge]);
    for (uint32_t phi = label + 1; phi < walk->position; phi++)
        if (edge < walk->insts[phi].count)
            bind_phi(opt, phi, walk->scratch.items[phi - label]);
}

/* ---- Openers ---- */

struct construct *walk_push(struct optimizer *opt, uint32_t kind, uint32_t opener) {
    struct walk *walk = &opt->walk;
    if (kind != CONSTRUCT_CALL)
        walk->map[opener] = walk->constructs.count;
    VECTOR_PUSH(opt->job, walk->constructs,
                (struct construct){
                    .kind = kind, .opener = opener, .marker = opener, .scope = ir_innermost(opt->builder)});
    return &VECTOR_LAST(walk->constructs);
}

static struct construct *construct_at(const struct walk *walk, uint32_t opener) {
    return &walk->constructs.items[walk->map[opener]];
}

static uint32_t notes_at(const struct optimizer *opt, uint32_t position) {
    return opt->walk.mode == WALK_SIMPLIFY ? opt->shape.notes.items[position] : 0;
}

/* Legalizing must not make new blocks. */
static bool prunes(const struct optimizer *opt) {
    return opt->walk.mode != WALK_LEGALIZE && runs(opt, PASS_FOLD);
}

ir_value walk_condition(struct optimizer *opt, const struct ir_inst *branch, bool *negated) {
    ir_value condition = walk_value(opt, branch->operands[IR_CONDITION]);
    struct ir_inst def = def_of(opt, condition);
    uint64_t bits;
    *negated = branch->operands[IR_NEGATED];
    if (!prunes(opt))
        return condition;
    if (ir_scalar_bits(opt->module, condition, &bits)) {
        *negated ^= !bits;
        return 0;
    }
    *negated ^= def.op == SpvOpLogicalNot;
    return def.op == SpvOpLogicalNot ? def.operands[0] : condition;
}

static void open_if(struct optimizer *opt, uint32_t opener) {
    struct walk *walk = &opt->walk;
    const struct ir_inst *inst = &walk->insts[opener];
    bool negated;
    ir_value condition = walk_condition(opt, inst, &negated);
    if (notes_at(opt, opener) & NOTE_ONE_ROUND && !VECTOR_LAST(walk->constructs).rounds_left) {
        condition = 0;
        negated = opt->shape.details.items[inst->link].leaves;
    }
    if (walk->mode == WALK_LEGALIZE && opt->shape.notes.items[opener] & NOTE_WRAPPED) {
        ir_open_block(opt->builder);
        walk_push(opt, CONSTRUCT_WRAP, opener)->marker = opt->shape.details.items[inst->link].wrap_end;
    }
    if (condition)
        ir_open_if(opt->builder, condition, negated, inst->operands[IR_IF_CONTROL]);
    else
        ir_open_block(opt->builder);
    struct construct *construct = walk_push(opt, condition ? CONSTRUCT_COPIED : CONSTRUCT_FOLDED, opener);
    construct->dissolves = notes_at(opt, opener) & NOTE_GUARD &&
                           construct_at(walk, opt->shape.details.items[opener].block)->dissolves;
    construct->first_arm = memory_mark_arm(opt);
    if (!condition && negated)
        walk->position = inst->link + 1;
    opt->rewrites[PASS_FOLD] += !condition;
}

static void open_block(struct optimizer *opt, uint32_t opener) {
    uint32_t depth = ir_open_block(opt->builder);
    walk_push(opt, CONSTRUCT_COPIED, opener)->dissolves = opt->walk.mode == WALK_SIMPLIFY &&
                                                          !(notes_at(opt, opener) & NOTE_STAYS) &&
                                                          shape_has_room_for_guards(opt->walk.body, depth);
}

static void carry_phi(struct optimizer *opt, uint32_t phi) {
    struct ir_builder *builder = opt->builder;
    ir_slot slot = slot_of(opt, phi);
    ir_carry(builder, slot);
    if (opt->forwards && phi_takes_equal_steps(opt->module, opt->walk.body, phi))
        builder->body.insts.items[ir_get(builder, slot)].flags |= IR_TAKES_EQUAL_STEPS;
}

static void open_loop(struct optimizer *opt, uint32_t opener) {
    struct walk *walk = &opt->walk;
    const struct ir_inst *inst = &walk->insts[opener];
    uint32_t end = ir_phis_end(walk->body, opener);
    walk_send_phis(opt, opener, IR_EDGE_ENTRY);
    ir_open_loop(opt->builder, inst->operands, inst->count);
    for (uint32_t phi = opener + 1; phi < end; phi++)
        if (!ir_is_removed(&walk->insts[phi]) && !ir_is_invariant_phi(walk->insts, phi))
            carry_phi(opt, phi);
    if (walk->scanned)
        promote_enter_loop(opt, opener);
    walk_arrive(opt, opener);
    walk_push(opt, CONSTRUCT_COPIED, opener);
}

static void open_switch(struct optimizer *opt, uint32_t opener) {
    const struct ir_inst *insts = opt->walk.insts;
    ir_value selector = walk_value(opt, insts[opener].operands[IR_SWITCH_SELECTOR]);
    uint32_t taken = prunes(opt) ? switch_known_case(opt, opener, selector) : 0;
    if (taken) {
        ir_open_block(opt->builder);
        walk_push(opt, CONSTRUCT_FOLDED, opener);
        walk_jump(opt, taken, IR_EDGE_ENTRY);
        opt->rewrites[PASS_FOLD]++;
        return;
    }
    if (notes_at(opt, opener) & NOTE_SPLIT) {
        switch_split_start(opt, opener, selector);
        return;
    }
    for (uint32_t label = insts[opener].link; insts[label].op != IR_END; label = insts[label].link)
        walk_send_phis(opt, label, IR_EDGE_ENTRY);
    ir_open_switch(opt->builder, selector, insts[opener].operands[IR_SWITCH_CONTROL]);
    walk_push(opt, CONSTRUCT_COPIED, opener);
}

/* ---- Exits ---- */

static void copy_exit(struct optimizer *opt, const struct ir_inst *exit) {
    struct walk *walk = &opt->walk;
    const struct construct *target = construct_at(walk, exit->scope);
    uint32_t edge = exit->operands[IR_EXIT_EDGE];
    bool to_end = walk->insts[exit->link].op == IR_END;
    bool is_block = walk->insts[exit->scope].op == IR_BLOCK;
    if ((target->dissolves && !is_block) || (target->kind == CONSTRUCT_FOLDED && !to_end)) {
        walk_jump(opt, exit->link, edge);
        return;
    }
    walk_send_phis(opt, exit->link, edge);
    if (target->dissolves)
        ir_exit(opt->builder, ir_innermost(opt->builder), IR_TO_END);
    else if (target->kind == CONSTRUCT_UNROLLED)
        ir_exit(opt->builder, target->scope + !to_end, IR_TO_END);
    else if (walk->mode == WALK_LEGALIZE)
        legalize_exit(opt, walk->map[exit->scope], to_end ? IR_TO_END : IR_TO_NEXT);
    else
        ir_exit(opt->builder, target->scope, to_end ? IR_TO_END : IR_TO_NEXT);
}

static void copy_repeat(struct optimizer *opt, const struct ir_inst *repeat) {
    bool negated = false;
    ir_value condition = repeat->operands[IR_CONDITION] ? walk_condition(opt, repeat, &negated) : 0;
    if (VECTOR_LAST(opt->walk.constructs).kind == CONSTRUCT_UNROLLED) {
        unroll_repeat(opt, repeat, condition, negated);
        return;
    }
    /* A loop that turns out never to repeat stays one until the next walk. */
    if (!condition && negated)
        condition = ir_bool(opt->module, true);
    if (condition)
        walk_send_phis(opt, repeat->link, repeat->operands[IR_REPEAT_EDGE]);
    walk_send_phis(opt, repeat->scope, IR_EDGE_BACK);
    for (uint32_t phi = repeat->scope + 1; opt->walk.insts[phi].op == SpvOpPhi; phi++)
        ir_retire(opt->builder, slot_of(opt, phi));
    ir_repeat(opt->builder, condition, negated);
}

void walk_control(struct optimizer *opt, uint32_t position) {
    const struct ir_inst *inst = &opt->walk.insts[position];
    opt->builder->clock = position;
    switch (inst->op) {
    case IR_IF:
        open_if(opt, position);
        break;
    case IR_LOOP:
        if (notes_at(opt, position) & NOTE_UNROLLED)
            unroll_start(opt, position);
        else
            open_loop(opt, position);
        break;
    case IR_SWITCH:
        open_switch(opt, position);
        break;
    case IR_BLOCK:
        open_block(opt, position);
        break;
    case IR_REPEAT:
        copy_repeat(opt, inst);
        break;
    case IR_EXIT:
        copy_exit(opt, inst);
        break;
    default:
        job_fail(opt->job, VKHONE_INTERNAL_ERROR, "control flow runs into a marker");
    }
}

/* ---- The other markers ---- */

static void close_construct(struct optimizer *opt, uint32_t end) {
    struct walk *walk = &opt->walk;
    struct ir_builder *builder = opt->builder;
    struct construct construct = VECTOR_POP(walk->constructs);
    bool is_if = ir_scope_op(builder, construct.scope) == IR_IF;
    if (!is_if || !opt->folds || !flatten_if(opt))
        ir_end(builder);
    if (walk->constructs.count && VECTOR_LAST(walk->constructs).kind == CONSTRUCT_WRAP &&
        VECTOR_LAST(walk->constructs).marker == end) {
        construct = VECTOR_POP(walk->constructs);
        if (builder->reachable)
            ir_exit(builder, ir_innermost(builder), IR_TO_END);
        ir_end(builder);
    }
    if (construct.dissolves && walk->insts[construct.opener].op == IR_IF) {
        /* Its arms took in the rest of the block, so whatever reaches its end is leaving the block. */
        if (builder->reachable)
            ir_exit(builder, ir_innermost(builder), IR_TO_END);
        return;
    }
    walk_arrive(opt, end);
    if (construct.first_detour)
        legalize_resume(opt, &construct, end);
}

void walk_advance(struct optimizer *opt) {
    struct walk *walk = &opt->walk;
    struct construct *construct = &VECTOR_LAST(walk->constructs);
    if (construct->kind == CONSTRUCT_CALL) {
        inline_finish(opt);
        return;
    }
    if (construct->kind == CONSTRUCT_SPLIT && switch_split_advance(opt))
        return;
    uint32_t marker = construct->kind == CONSTRUCT_FOLDED ? ir_scope_end(walk->insts, construct->opener)
                                                          : walk->insts[construct->marker].link;
    const struct ir_inst *inst = &walk->insts[marker];
    opt->builder->clock = construct->marker = marker;
    if (inst->op == IR_END) {
        close_construct(opt, marker);
        return;
    }
    if (inst->op == IR_ELSE) {
        memory_leave_arm(opt, construct->first_arm);
        ir_else(opt->builder);
    } else if (inst->op == IR_CASE) {
        ir_case(opt->builder, inst->operands, inst->count);
    } else if (construct->kind == CONSTRUCT_UNROLLED) {
        ir_end(opt->builder);
    } else {
        ir_continuing(opt->builder);
    }
    walk_arrive(opt, marker);
}
