#include "opt/analysis/shape.h"

#include "ir/write/write.h"
#include "opt/analysis/switch.h"

static bool is_far(const struct ir_inst *insts, const struct ir_inst *exit, const struct shape_scope *inner) {
    uint32_t op = insts[exit->scope].op;
    return op != IR_IF && exit->scope != (op == IR_LOOP ? inner->loop : inner->breakable);
}

/* Keeps `scopes` in step with the markers. Returns true for an exit. */
static bool track_scopes(struct shape *shape, const struct ir_inst *inst, uint32_t position) {
    if (ir_opens_scope(inst->op)) {
        struct shape_scope outer = VECTOR_LAST(shape->scopes);
        VECTOR_PUSH(shape->module->job, shape->scopes,
                    (struct shape_scope){.opener = position,
                                         .loop = inst->op == IR_LOOP ? position : outer.loop,
                                         .breakable = inst->op != IR_IF ? position : outer.breakable});
    }
    shape->scopes.count -= inst->op == IR_END;
    return inst->op == IR_EXIT;
}

static void note_obstacle(struct shape *shape, const struct ir_body *body, uint32_t opener) {
    if (body->insts.items[opener].op == IR_SWITCH && shape->folds &&
        shape_has_room_for_guards(body, shape->scopes.count) &&
        switch_may_split(shape->module, body, opener)) {
        shape->notes.items[opener] |= NOTE_SPLIT;
        shape->can_simplify = true;
    }
}

static void note_block_exit(struct shape *shape, const struct ir_body *body, uint32_t block) {
    uint32_t depth = shape->scopes.count - 1;
    if (shape->scopes.items[depth].breakable != block) {
        shape->notes.items[block] |= NOTE_STAYS;
        note_obstacle(shape, body, shape->scopes.items[depth].breakable);
        return;
    }
    for (; shape->scopes.items[depth].opener != block; depth--) {
        uint32_t guard = shape->scopes.items[depth].opener;
        if (shape->notes.items[guard] & NOTE_GUARD)
            break;
        shape->notes.items[guard] |= NOTE_GUARD;
        shape->details.items[guard].block = block;
    }
}

static const struct ir_inst *after_end(const struct ir_body *body, uint32_t end) {
    return &body->insts.items[ir_skip_nops(body->insts.items, ir_phis_end(body, end))];
}

/* What follows a guard can move into the one arm that reaches it. A mere exit can be copied into both. */
static void end_guard(struct shape *shape, const struct ir_body *body, uint32_t end) {
    const struct ir_inst *insts = body->insts.items;
    uint32_t block = shape->details.items[insts[end].scope].block;
    uint32_t edges = shape->details.items[end].edges;
    const struct ir_inst *next = after_end(body, end);
    if (edges && next->op == IR_EXIT) {
        shape->details.items[next->link].edges += edges - 1;
    } else if (edges && (++shape->details.items[block].guards > MAX_GUARDS || edges > 1)) {
        shape->notes.items[block] |= NOTE_STAYS;
        shape->has_guards_to_wrap = true;
    }
}

static bool never_repeats(const struct shape *shape, const struct ir_inst *insts, uint32_t end) {
    const struct ir_inst *last = &insts[end - 1];
    uint64_t bits;
    return last->op != IR_REPEAT || (ir_scalar_bits(shape->module, last->operands[IR_CONDITION], &bits) &&
                                     bits == last->operands[IR_NEGATED]);
}

static void end_scope(struct shape *shape, const struct ir_body *body, uint32_t end) {
    const struct ir_inst *insts = body->insts.items;
    uint32_t opener = insts[end].scope;
    if (insts[opener].op == IR_BLOCK) {
        if (!shape_has_room_for_guards(body, shape->scopes.count))
            shape->notes.items[opener] |= NOTE_STAYS;
        shape->can_simplify |= !(shape->notes.items[opener] & NOTE_STAYS);
    } else if (shape->notes.items[opener] & NOTE_GUARD) {
        end_guard(shape, body, end);
    } else if (insts[opener].op == IR_LOOP && shape->folds) {
        if (never_repeats(shape, insts, end)) {
            shape->notes.items[opener] |= NOTE_UNROLLED;
            shape->details.items[opener].rounds = 1;
            shape->can_simplify = true;
        }
        for (uint32_t phi = opener + 1, phis_end = ir_phis_end(body, opener); phi < phis_end; phi++)
            shape->can_simplify |= !ir_is_removed(&insts[phi]) && ir_is_invariant_phi(insts, phi);
    }
}

void shape_body(struct shape *shape, const struct ir_body *body) {
    const struct ir_inst *insts = body->insts.items;
    shape->can_simplify = shape->has_far_exits = shape->has_guards_to_wrap = false;
    shape->nests.count = 0;
    VECTOR_RESET_ZERO(shape->module->job, shape->notes, body->insts.count);
    if (!(body->contents & (IR_HAS_LOOPS | IR_HAS_BLOCKS)))
        return;
    VECTOR_RESET_ZERO(shape->module->job, shape->details, body->insts.count);
    VECTOR_RESET_ZERO(shape->module->job, shape->scopes, 1);
    for (uint32_t i = 0; (i = ir_next_control(body, i));) {
        const struct ir_inst *inst = &insts[i];
        if (inst->op == IR_END)
            end_scope(shape, body, i);
        if (inst->op == IR_LOOP && !VECTOR_LAST(shape->scopes).loop)
            VECTOR_PUSH(shape->module->job, shape->nests, i);
        if (inst->op == IR_REPEAT && inst->operands[IR_CONDITION])
            shape->details.items[inst->link].edges++;
        if (!track_scopes(shape, inst, i))
            continue;
        shape->details.items[inst->link].edges++;
        shape->has_far_exits |= is_far(insts, inst, &VECTOR_LAST(shape->scopes));
        if (insts[inst->scope].op == IR_BLOCK)
            note_block_exit(shape, body, inst->scope);
    }
}

void shape_mark_crossed(struct shape *shape, const struct ir_body *body) {
    const struct ir_inst *insts = body->insts.items;
    for (uint32_t i = 1; i < body->insts.count; i++) {
        if (!track_scopes(shape, &insts[i], i) || !is_far(insts, &insts[i], &VECTOR_LAST(shape->scopes)))
            continue;
        job_spend(shape->module->job, shape->scopes.count);
        for (uint32_t depth = shape->scopes.count - 1; shape->scopes.items[depth].opener != insts[i].scope;
             depth--)
            if (insts[shape->scopes.items[depth].opener].op != IR_IF)
                shape->notes.items[shape->scopes.items[depth].opener] |= NOTE_GAINS_EDGES;
    }
}

/* The end of the last guard that follows another in the same arm, while they are few. 0 if none does. */
static uint32_t end_of_run(const struct shape *shape, const struct ir_inst *insts, uint32_t first) {
    uint32_t last = 0;
    uint32_t guards = 0;
    uint32_t i = first;
    for (uint32_t depth = 0; guards <= MAX_GUARDS / 2 && (depth || !ir_is_label(insts[i].op)); i++) {
        guards += (shape->notes.items[i] & NOTE_GUARD) != 0;
        depth += ir_opens_scope(insts[i].op) - (insts[i].op == IR_END);
        if (insts[i].op == IR_END && !depth && insts[i].scope != first &&
            shape->notes.items[insts[i].scope] & NOTE_GUARD)
            last = i;
    }
    job_spend(shape->module->job, (i - first) / 4);
    return last;
}

/* A block with too many guards is cut into runs. In another, each guard whose arms join stands alone. */
static uint32_t wrap_end_of(const struct shape *shape, const struct ir_body *body, uint32_t guard) {
    if (shape->details.items[shape->details.items[guard].block].guards > MAX_GUARDS)
        return end_of_run(shape, body->insts.items, guard);
    uint32_t end = ir_scope_end(body->insts.items, guard);
    return shape->details.items[end].edges > 1 && after_end(body, end)->op != IR_EXIT ? end : 0;
}

bool shape_mark_wrapped(struct shape *shape, const struct ir_body *body) {
    const struct ir_inst *insts = body->insts.items;
    bool found = false;
    /* Wrapping may double the depth, and the new blocks must have room to dissolve too. */
    if (!shape->has_guards_to_wrap || !shape_has_room_for_guards(body, 3 * body->depth))
        return false;
    for (uint32_t i = 1; i < body->insts.count; i++) {
        uint32_t end = shape->notes.items[i] & NOTE_GUARD ? wrap_end_of(shape, body, i) : 0;
        if (!end)
            continue;
        shape->notes.items[i] |= NOTE_WRAPPED | NOTE_GAINS_EDGES;
        shape->details.items[insts[i].link].wrap_end = end;
        found = true;
        /* Runs must not overlap. */
        i = insts[end].scope == i ? i : end;
    }
    return found;
}

bool shape_mark_discarding(struct shape *shape, const struct ir_body *body) {
    const struct ir_inst *insts = body->insts.items;
    bool found = false;
    if (!(body->contents & (IR_HAS_LOOPS | IR_HAS_BLOCKS)))
        VECTOR_RESET_ZERO(shape->module->job, shape->details, body->insts.count);
    for (uint32_t i = 1; i < body->insts.count; i++) {
        if (insts[i].op == IR_EXIT && ir_is_hlsl_discard(&insts[i - 1])) {
            shape->notes.items[insts[i].scope] |= NOTE_GAINS_EDGES;
            found = true;
        }
    }
    return found;
}

/* A physical pointer may pass through a phi, but would lose its member's matrix layout and decorations there.
 */
bool shape_is_remade(const struct ir_module *module, const struct ir_body *body, const struct ir_inst *inst) {
    uint32_t first_index = ir_first_index(inst->op);
    if (first_index && inst->count > first_index)
        return true;
    return ir_has(module, inst->type, IR_HANDLE) &&
           (inst->flags & SPV_PURE || ir_is_block_local(module, body, inst));
}

static void note_uses(uint32_t *last_uses, const struct ir_inst *inst, uint32_t position) {
    IR_FOR_VALUES (i, inst)
        if (!ir_is_global(inst->operands[i]) && last_uses[inst->operands[i]] < position)
            last_uses[inst->operands[i]] = position;
}

static void find_last_uses(struct shape *shape, const struct ir_body *body) {
    const struct ir_inst *insts = body->insts.items;
    VECTOR_RESET_ZERO(shape->module->job, shape->last_uses, body->insts.count);
    uint32_t *last_uses = shape->last_uses.items;
    for (uint32_t i = body->insts.count - 1; i; i--) {
        note_uses(last_uses, &insts[i], i);
        /* These are made again where they are used, so their operands must last as long. */
        if (last_uses[i] && shape_is_remade(shape->module, body, &insts[i]))
            note_uses(last_uses, &insts[i], last_uses[i]);
        if (insts[i].op != IR_REPEAT)
            continue;
        for (uint32_t phi = insts[i].scope + 1, end = ir_phis_end(body, insts[i].scope); phi < end; phi++) {
            ir_value back = ir_is_removed(&insts[phi]) ? IR_GLOBAL : insts[phi].operands[IR_EDGE_BACK];
            if (!ir_is_global(back) && last_uses[back] < i)
                last_uses[back] = i;
        }
    }
}

void shape_find_escapes(struct shape *shape, const struct ir_body *body) {
    const struct ir_inst *insts = body->insts.items;
    find_last_uses(shape, body);

    shape->ends.count = 0;
    VECTOR_PUSH(shape->module->job, shape->ends, UINT32_MAX);
    for (uint32_t i = 1; i < body->insts.count; i++) {
        if (shape->notes.items[i] & NOTE_GAINS_EDGES)
            VECTOR_PUSH(shape->module->job, shape->ends,
                        shape->notes.items[i] & NOTE_WRAPPED ? shape->details.items[insts[i].link].wrap_end
                                                             : ir_scope_end(insts, i));
        uint32_t end = VECTOR_LAST(shape->ends);
        shape->ends.count -= i == end;
        if (shape->last_uses.items[i] <= end)
            continue;
        if (insts[i].op != SpvOpVariable) {
            shape->has_escapes = true;
            shape->notes.items[i] |= NOTE_ESCAPES;
            shape->details.items[i].last_use = shape->last_uses.items[i];
        } else if (insts[insts[end].scope].op == IR_LOOP) {
            job_fail(shape->module->job, VKHONE_UNSUPPORTED, "variable %u is used after its lifetime",
                     insts[i].origin);
        }
    }
}
