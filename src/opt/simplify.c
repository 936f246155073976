/*
 * Walks a function in rounds. One round's result can be the next one's chance: promoting a counter lets its
 * loop be unrolled, and that makes the indices into an array constant. Nothing runs to a fixed point, though.
 * After the first, a round is walked only for a reason that an analysis or a plan can name.
 */
#include "opt/simplify.h"

#include "opt/dce.h"
#include "opt/fold/fold_loops.h"
#include "opt/forward/forward.h"
#include "opt/locals/constant_tables.h"
#include "opt/locals/index_to_select.h"
#include "opt/locals/promote.h"
#include "opt/unroll/unroll.h"
#include "opt/walk/inspect.h"

enum {
    MAX_ROUNDS = 6, /* promote counters, unroll, promote arrays, and once more for what those arrays held */
    MAX_LEGALIZATIONS = 4, /* the test of a flag may be a guard that needs another */
};

struct round {
    bool is_first;
    bool has_new_indices; /* the round before may have given `forward-copies` indices that it can use */
    bool unrolls;
    bool undoes_loops; /* of one round */
    enum promotion promotion;
};

void walk_and_sweep(struct optimizer *opt, struct ir_body *body, enum walk_mode mode) {
    walk_body(opt, body, mode);
    if (runs(opt, PASS_DCE)) {
        dce(opt, body);
        inspect(opt, body, "dce");
    }
}

/* Whether a walk has left anything in memory that the next might take out. */
static bool has_locals_left(const struct optimizer *opt, const struct ir_body *body) {
    for (uint32_t i = 1; i < opt->scan.locals.count; i++)
        if (ir_is_global(opt->scan.locals.items[i].variable) &&
            opt->scan.locals.items[i].treatment <= SHADOWED)
            return true;
    return body->contents & IR_HAS_VARIABLES;
}

/* Most functions are done after one round, and this spares them a second scan. */
static bool is_worth_planning(const struct optimizer *opt, const struct ir_body *body,
                              const struct round *round) {
    return round->is_first || opt->shape.can_simplify || unroll_is_requested(opt) ||
           has_locals_left(opt, body);
}

static void plan(struct optimizer *opt, const struct ir_body *body, struct round *round) {
    scan_body(&opt->scan, body);

    /* The unroller reads through tables, so they come first. A pruned copy does not show every store. */
    if (body == &opt->function->body)
        constant_tables_find(opt);
    round->unrolls = runs(opt, PASS_UNROLL) && unroll_plan(opt, body);

    /* Selects are the last resort: promoting or unrolling may yet make an index constant. */
    bool may_select = !round->is_first && !round->unrolls && !round->undoes_loops;
    round->promotion = promote_plan(opt, body, may_select);
}

static bool is_worth_walking(const struct optimizer *opt, const struct round *round) {
    /* Nothing has been folded yet. */
    if (round->is_first)
        return true;
    /* There is a block to dissolve, a switch to split, a loop to undo or a phi that never changes. */
    if (opt->shape.can_simplify)
        return true;
    if (round->unrolls || round->promotion == WILL_PROMOTE)
        return true;
    /* With the same indices, forwarding would fail as it did in the round before. */
    return round->promotion == MAY_FORWARD && round->has_new_indices;
}

void simplify(struct optimizer *opt, struct ir_body *body) {
    struct round round = {.is_first = true};
    shape_body(&opt->shape, body);
    for (uint32_t i = 0; i < MAX_ROUNDS && is_worth_planning(opt, body, &round); i++) {
        plan(opt, body, &round);
        if (!is_worth_walking(opt, &round))
            return;

        /* An unrolled loop is left from each of its rounds, so what is used after it needs a slot. */
        if (round.unrolls || round.undoes_loops)
            shape_find_escapes(&opt->shape, body);
        uint32_t postponed = forward_postponed(opt);
        walk_and_sweep(opt, body, WALK_SIMPLIFY);

        /* The next round, or the legalizer, starts from the new stream's shape. */
        shape_body(&opt->shape, body);
        bool awaits_counters = round.is_first && forward_postponed(opt) > postponed;
        round = (struct round){.has_new_indices = round.unrolls || round.undoes_loops || awaits_counters};
        round.undoes_loops = opt->shape.folds && i + 1 < MAX_ROUNDS && fold_loops(opt, body);
    }
}

/* Needs the body's shape. Returns whether there was anything to do. */
static bool legalize(struct optimizer *opt, struct ir_body *body, bool may_wrap) {
    bool wraps = may_wrap && shape_mark_wrapped(&opt->shape, body);
    if (!wraps && !opt->shape.has_far_exits)
        return false;
    shape_mark_crossed(&opt->shape, body);
    shape_find_escapes(&opt->shape, body);
    walk_and_sweep(opt, body, WALK_LEGALIZE);
    return true;
}

/* The legalizer's tests are guard clauses. Dissolving their block spares the driver a switch with breaks. */
void simplify_and_legalize(struct optimizer *opt, struct ir_body *body) {
    index_to_select_reset(opt);
    simplify(opt, body);
    for (uint32_t i = 0; i < MAX_LEGALIZATIONS; i++) {
        if (!legalize(opt, body, true))
            return;
        shape_body(&opt->shape, body);
        if (opt->shape.can_simplify)
            simplify(opt, body);
    }
    legalize(opt, body, false);
}
