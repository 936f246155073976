/*
 * Removes whatever no effect depends on: results, phis, whole scopes, and variables that are only written.
 *
 *     if (c) t = a + b;  local[i] = t;    =>    (nothing, if `local` is never read)
 *
 * Everything starts dead. An effect is live, and so is all that a live instruction needs: its operands, the
 * scope that it stands in, for a scope the exits to it, and for a variable the stores to it. A loop also
 * stays unless it is known to end.
 */
#include "opt/dce.h"

#include "ir/debug.h"
#include "opt/analysis/trip_count.h"

struct node {
    uint32_t parent;     /* the opener of its scope */
    uint32_t dependents; /* the first instruction that lives when this one does */
    uint32_t sibling;    /* the next of those in the same list */
};

struct liveness {
    struct job *job;
    VECTOR(struct node) nodes;
    VECTOR(bool) live;
    u32_vector private_stores; /* `dependents` for owned variables, by index; all 0 between uses */
    u32_vector stored_privates;
    u32_vector revisit;  /* what came alive behind the sweep */
    u32_vector contents; /* the instructions that enum ir_content speaks of */
    uint32_t cursor;
};

static void depend(struct liveness *liveness, uint32_t *list, uint32_t position) {
    liveness->nodes.items[position].sibling = *list;
    *list = position;
}

/* Returns false if the store counts even when this function never reads its target. */
static bool defer_store(const struct optimizer *opt, const struct ir_body *body, uint32_t position) {
    struct liveness *liveness = opt->liveness;
    ir_value root = alias_root(body, body->insts.items[position].operands[SPV_POINTER]);
    if (!ir_is_global(root) && body->insts.items[root].op == SpvOpVariable) {
        depend(liveness, &liveness->nodes.items[root].dependents, position);
        return true;
    }
    if (!ir_is_global(root) || !ir_has(opt->module, root, IR_OWNED))
        return false;
    uint32_t *list = vector_entry(opt->job, &liveness->private_stores, ir_global_index(root));
    if (!*list)
        VECTOR_PUSH(opt->job, liveness->stored_privates, ir_global_index(root));
    depend(liveness, list, position);
    return true;
}

static void find_effects(const struct optimizer *opt, const struct ir_body *body) {
    struct liveness *liveness = opt->liveness;
    struct node *nodes = liveness->nodes.items;
    bool *live = liveness->live.items;
    const struct ir_inst *insts = body->insts.items;
    uint32_t scope = 0;
    uint32_t phi_scope = 0;
    for (uint32_t i = 1, count = body->insts.count; i < count; i++) {
        const struct ir_inst *inst = &insts[i];
        nodes[i].parent = scope;
        nodes[i].dependents = 0;
        live[i] = false;
        if (inst->flags & SPV_PURE)
            continue;
        if (ir_content_of(inst->op))
            VECTOR_PUSH(opt->job, liveness->contents, i);
        if (ir_is_control(inst->op)) {
            phi_scope = inst->scope;
            if (ir_opens_scope(inst->op))
                scope = i;
            else if (inst->op == IR_END)
                scope = nodes[scope].parent;
            else if (inst->op == IR_EXIT || inst->op == IR_REPEAT)
                depend(liveness, &nodes[inst->scope].dependents, i);
        } else if (inst->op == SpvOpPhi) {
            nodes[i].parent = phi_scope;
        } else if (!(inst->flags & SPV_REMOVABLE)) {
            live[i] = inst->op != SpvOpStore || inst->flags || !defer_store(opt, body, i);
        }
    }
}

static inline void mark(struct liveness *liveness, uint32_t position) {
    if (UNLIKELY(position >= liveness->cursor) && !liveness->live.items[position])
        VECTOR_PUSH(liveness->job, liveness->revisit, position);
    liveness->live.items[position] = true;
}

static void mark_list(struct liveness *liveness, uint32_t first) {
    for (uint32_t next = first; next; next = liveness->nodes.items[next].sibling)
        mark(liveness, next);
}

static void mark_private_stores(struct liveness *liveness, ir_value global) {
    if (ir_global_index(global) >= liveness->private_stores.count)
        return;
    uint32_t *stores = &liveness->private_stores.items[ir_global_index(global)];
    mark_list(liveness, *stores);
    *stores = 0;
}

static inline void mark_needs(struct liveness *liveness, const struct ir_inst *inst, uint32_t position) {
    mark(liveness, liveness->nodes.items[position].parent);
    mark_list(liveness, liveness->nodes.items[position].dependents);
    IR_FOR_VALUES (i, inst) {
        if (ir_is_global(inst->operands[i]))
            mark_private_stores(liveness, inst->operands[i]);
        else
            mark(liveness, inst->operands[i]);
    }
}

/* For an instruction whose needs all precede it, so that the sweep has yet to get there. */
static inline void mark_earlier(bool *live, const struct ir_inst *inst, uint32_t parent) {
    live[parent] = true;
    IR_FOR_VALUES (i, inst)
        live[ir_is_global(inst->operands[i]) ? 0 : inst->operands[i]] = true;
}

static void catch_up(struct liveness *liveness, const struct ir_body *body) {
    while (liveness->revisit.count) {
        uint32_t position = VECTOR_POP(liveness->revisit);
        mark_needs(liveness, &body->insts.items[position], position);
    }
}

/* Operands precede their users, so one backward sweep finds nearly everything. */
static void mark_all(struct optimizer *opt, const struct ir_body *body) {
    struct liveness *liveness = opt->liveness;
    const struct ir_inst *insts = body->insts.items;
    const struct node *nodes = liveness->nodes.items;
    bool *live = liveness->live.items;
    bool has_private_stores = liveness->stored_privates.count;
    live[0] = true;
    for (uint32_t i = body->insts.count - 1; i; i--) {
        if (!live[i])
            continue;
        if (insts[i].flags & SPV_NUMERIC ||
            (!has_private_stores && !nodes[i].dependents && insts[i].op != SpvOpPhi)) {
            mark_earlier(live, &insts[i], nodes[i].parent);
            continue;
        }
        liveness->cursor = i;
        mark_needs(liveness, &insts[i], i);
        catch_up(liveness, body);
    }
    liveness->cursor = 0;
    for (uint32_t i = liveness->contents.count; i--;) {
        uint32_t position = liveness->contents.items[i];
        if (insts[position].op == IR_LOOP && !live[position] && !loop_is_finite(opt->module, body, position))
            mark(liveness, position);
        catch_up(liveness, body);
    }
    while (liveness->stored_privates.count)
        liveness->private_stores.items[VECTOR_POP(liveness->stored_privates)] = 0;
}

static void doubt_dead_scopes(const struct liveness *liveness, struct ir_body *body) {
    for (uint32_t i = 1; i < body->insts.count; i++) {
        if (!ir_opens_scope(body->insts.items[i].op) || liveness->live.items[i])
            continue;
        uint32_t end = ir_scope_end(body->insts.items, i);
        ir_doubt_bindings(body, i, end);
        i = end;
    }
}

static void sweep(struct optimizer *opt, struct ir_body *body) {
    const bool *live = opt->liveness->live.items;
    uint32_t removed = 0;
    for (uint32_t i = 1, count = body->insts.count; i < count; i++) {
        if (live[i])
            continue;
        struct ir_inst *inst = &body->insts.items[i];
        if (ir_is_label(inst->op) && live[inst->scope])
            continue;
        removed += !ir_is_removed(inst);
        /* A phi whose label is gone must not pass for one of an earlier label's. */
        bool keeps_place = inst->op == SpvOpPhi && body->insts.items[i - 1].op != SpvOpNop;
        inst->op = keeps_place ? SpvOpPhi : SpvOpNop;
        ir_remove(inst);
    }
    body->contents = 0;
    while (opt->liveness->contents.count)
        body->contents |= ir_content_of(body->insts.items[VECTOR_POP(opt->liveness->contents)].op);
    opt->rewrites[PASS_DCE] += removed;
}

void dce(struct optimizer *opt, struct ir_body *body) {
    if (!opt->liveness)
        opt->liveness = JOB_NEW(opt->job, struct liveness, 1);
    opt->liveness->job = opt->job;
    job_spend(opt->job, body->insts.count);
    VECTOR_RESET(opt->job, opt->liveness->nodes, body->insts.count);
    VECTOR_RESET(opt->job, opt->liveness->live, body->insts.count);
    opt->liveness->nodes.items[0] = (struct node){0};
    find_effects(opt, body);
    mark_all(opt, body);
    if (UNLIKELY(body->bindings.count))
        doubt_dead_scopes(opt->liveness, body);
    sweep(opt, body);
}
