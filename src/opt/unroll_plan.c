/*
 * Picks the loops to unroll. Unrolling for its own sake makes shaders slower to compile and often to run,
 * so each loop needs a reason:
 *
 *   - Its counter indexes a local array, which `promote` can take out of memory once all such loops are gone.
 *   - It fills an array with copies or constants, for `forward-copies` or `constant-tables` to see through.
 *   - It has the Unroll hint, or it fits the size that `unroll=N` allows.
 *
 * Loops are tried in sets, since one array may need several and an inner bound may need the outer counter.
 * A set is measured by running its nests, and is accepted or refused as a whole.
 */
#include "opt/copy_loops.h"
#include "opt/evaluate.h"
#include "opt/index_to_select.h"
#include "opt/trip_count.h"
#include "opt/unroll.h"

enum {
    MAX_ROUNDS = 1024,
    MAX_NEST = 6,
    MAX_SET = 32,
    MAX_TRACE_STEPS = 64,
    MAX_TEST_DEPTH = 3,
    MAX_ARRAY_LEAVES = 64, /* more would not fit in registers anyway */
    MAX_COPIED_LEAVES = 512,
    MAX_TINY_LEAVES = 4, /* selects are as good as constant indices into such an array */
    /* In instructions, as `sizes` counts them. */
    MAX_SET_SIZE = 8192,
    FREE_SIZE = 256,
    SIZE_PER_ACCESS = 48, /* what taking one access out of memory is worth */
    /* An instruction that is expected to fold away costs only our own time, and counts for this share. */
    SHARES = 4,
};

struct candidate {
    bool is_chosen;
    uint32_t most_rounds;
    uint32_t all_rounds; /* over every run of it, in the latest measurement */
};

struct planner {
    struct optimizer *opt;
    const struct ir_body *body;
    const struct loop *loops;
    struct candidate *candidates; /* by loop */
    uint32_t *sizes;              /* by position: the shares of the instructions before it */
    struct simulation simulation;

    /* The loops on trial, and the shares that measuring them may still find. */
    uint32_t set[MAX_SET];
    uint32_t set_count;
    int64_t room;

    /* The header phis that add_counters has met for one value. */
    uint32_t traced[MAX_TRACE_STEPS];
    uint32_t traced_count;
};

static bool contains(const struct loop *loop, uint32_t position) {
    return position > loop->opener && position < loop->end;
}

static uint32_t control_of(const struct planner *planner, uint32_t loop) {
    return planner->body->insts.items[planner->loops[loop].opener].operands[IR_LOOP_CONTROL];
}

static bool is_on_trial(const struct planner *planner, uint32_t loop) {
    for (uint32_t i = 0; i < planner->set_count; i++)
        if (planner->set[i] == loop)
            return true;
    return false;
}

/* A last round may end in OpUnreachable, which no continue construct may hold. */
static bool is_in_continuing(const struct planner *planner, uint32_t loop) {
    uint32_t opener = planner->loops[loop].opener;
    for (uint32_t outer = planner->loops[loop].parent; outer; outer = planner->loops[outer].parent) {
        job_spend(planner->opt->job, 1);
        if (opener > planner->body->insts.items[planner->loops[outer].opener].link)
            return true;
    }
    return false;
}

static bool add_to_set(struct planner *planner, uint32_t loop) {
    if (is_on_trial(planner, loop))
        return true;
    if (planner->set_count == MAX_SET || control_of(planner, loop) & SpvLoopControlDontUnrollMask ||
        is_in_continuing(planner, loop))
        return false;
    planner->set[planner->set_count++] = loop;
    return true;
}

/* ---- Measuring ---- */
/* NOLINTBEGIN(misc-no-recursion): bounded by MAX_NEST and by `steps` */

static bool measure(struct planner *planner, uint32_t loop, uint32_t depth);

/* Charges for a range within a loop, with the chosen loops in it unrolled. */
static bool measure_range(struct planner *planner, uint32_t loop, uint32_t start, uint32_t end,
                          uint32_t depth) {
    const struct loop *loops = planner->loops;
    uint32_t counted = start;
    for (uint32_t inner = loop + 1; inner < planner->opt->scan.loops.count && loops[inner].opener < end;
         inner++) {
        job_spend(planner->opt->job, 1);
        if (loops[inner].opener < counted || !planner->candidates[inner].is_chosen)
            continue;
        planner->room -= planner->sizes[loops[inner].opener] - planner->sizes[counted];
        counted = loops[inner].end;
        if (!measure(planner, inner, depth + 1))
            return false;
    }
    planner->room -= planner->sizes[end] - planner->sizes[counted];
    return planner->room >= 0;
}

static bool measure(struct planner *planner, uint32_t loop, uint32_t depth) {
    struct candidate *candidate = &planner->candidates[loop];
    struct loop_run run;
    bool ends = false;
    if (depth == MAX_NEST)
        return false;
    simulation_start(&planner->simulation, planner->loops[loop].opener, &run);
    for (uint32_t round = 1; round <= MAX_ROUNDS; round++) {
        /* The last round runs up to the test that ends it, and then only the arm that leaves. */
        const struct exit_test *test = simulation_leaves(&planner->simulation, &run);
        const struct loop *range = &planner->loops[loop];
        if (!measure_range(planner, loop, range->opener, test ? test->position : range->end, depth) ||
            (test && test->arm &&
             !measure_range(planner, loop, test->arm, planner->body->insts.items[test->arm].link, depth)))
            break;
        candidate->all_rounds++;
        candidate->most_rounds = round > candidate->most_rounds ? round : candidate->most_rounds;
        ends = test != NULL;
        if (ends || !simulation_step(&planner->simulation, &run))
            break;
    }
    simulation_stop(&planner->simulation, &run);
    return ends;
}

/* Adds the loops whose counters a value depends on. Returns false if it depends on anything else. */
static bool add_counters(struct planner *planner, ir_value value, uint32_t use, uint32_t *steps) {
    const struct ir_inst *insts = planner->body->insts.items;
    if (ir_is_global(value))
        return ir_is_constant(planner->opt->module, value);
    const struct ir_inst *inst = &insts[value];
    if (++*steps > MAX_TRACE_STEPS ||
        (inst->op != SpvOpPhi && inst->op != SpvOpCompositeConstruct && !evaluate_knows(inst->op)))
        return false;
    if (inst->op == SpvOpPhi) {
        uint32_t label = ir_label_of(insts, value);
        const struct ir_inst *opener = &insts[insts[label].scope];
        if (insts[label].op == IR_LOOP) {
            uint32_t loop = scan_loop_at(&planner->opt->scan, label);
            if (!contains(&planner->loops[loop], use) || !add_to_set(planner, loop))
                return false;
            for (uint32_t i = 0; i < planner->traced_count; i++)
                if (planner->traced[i] == value)
                    return true;
            planner->traced[planner->traced_count++] = value;
        } else if (opener->op != IR_IF ||
                   !add_counters(planner, opener->operands[IR_CONDITION], use, steps)) {
            return false;
        }
    }
    for (uint32_t i = 0; i < inst->count; i++)
        if (!ir_operand_is_value(inst, i) || !add_counters(planner, inst->operands[i], use, steps))
            return false;
    return true;
}

/* As add_counters, but the set is unchanged if that fails. */
static bool try_counters(struct planner *planner, ir_value value, uint32_t use) {
    uint32_t set_count = planner->set_count;
    uint32_t steps = 0;
    planner->traced_count = 0;
    bool found = add_counters(planner, value, use, &steps);
    planner->set_count = found ? planner->set_count : set_count;
    job_spend(planner->opt->job, steps);
    return found;
}

/* Whether counters alone can settle a condition, at least in some rounds. Adds their loops. */
static bool add_test_counters(struct planner *planner, ir_value condition, uint32_t use, uint32_t depth) {
    if (try_counters(planner, condition, use))
        return true;
    const struct ir_inst *insts = planner->body->insts.items;
    const struct ir_inst *inst = ir_def(planner->opt->module, planner->body, condition);
    if (depth == MAX_TEST_DEPTH)
        return false;
    if (inst->op == SpvOpPhi) {
        const struct ir_inst *opener = &insts[insts[ir_label_of(insts, condition)].scope];
        if (opener->op != IR_IF)
            return false;
        inst = opener;
    } else if (inst->op != SpvOpLogicalAnd && inst->op != SpvOpLogicalOr && inst->op != SpvOpLogicalNot &&
               inst->op != SpvOpSelect) {
        return false;
    }
    bool found = false;
    for (uint32_t i = 0; i < inst->count && ir_operand_is_value(inst, i); i++)
        found |=
            !ir_is_global(inst->operands[i]) && add_test_counters(planner, inst->operands[i], use, depth + 1);
    return found;
}

/* NOLINTEND(misc-no-recursion) */

/* Adds the loops that the set's bounds depend on. Returns false if some loop has no bound. */
static bool add_bounds(struct planner *planner) {
    for (uint32_t i = 0; i < planner->set_count; i++) {
        struct loop_run run;
        bool is_bounded = false;
        simulation_start(&planner->simulation, planner->loops[planner->set[i]].opener, &run);
        simulation_stop(&planner->simulation, &run);
        for (uint32_t j = 0; j < run.test_count; j++) {
            uint32_t test = run.tests[j].position;
            is_bounded |=
                add_test_counters(planner, planner->body->insts.items[test].operands[IR_CONDITION], test, 0);
        }
        if (!is_bounded)
            return false;
    }
    return true;
}

static uint32_t outermost_chosen(const struct planner *planner, uint32_t loop) {
    uint32_t outermost = loop;
    for (; loop; loop = planner->loops[loop].parent) {
        outermost = planner->candidates[loop].is_chosen ? loop : outermost;
        job_spend(planner->opt->job, 1);
    }
    return outermost;
}

/* Whether all the nests that the set's loops belong to end, and fit. */
static bool measure_set(struct planner *planner) {
    uint32_t roots[MAX_SET];
    for (uint32_t i = 0; i < planner->set_count; i++)
        planner->candidates[planner->set[i]].all_rounds = 0;
    for (uint32_t i = 0; i < planner->set_count; i++) {
        roots[i] = outermost_chosen(planner, planner->set[i]);
        bool is_new = true;
        for (uint32_t j = 0; j < i; j++)
            is_new &= roots[j] != roots[i];
        if (is_new && !measure(planner, roots[i], 0))
            return false;
    }
    return true;
}

/* ---- Trials ---- */

struct trial {
    bool was_chosen[MAX_SET];
    int64_t size;
};

static void undo_trial(struct planner *planner, const struct trial *trial) {
    for (uint32_t i = 0; i < planner->set_count; i++)
        planner->candidates[planner->set[i]].is_chosen = trial->was_chosen[i];
}

/* Chooses the set if it fits `limit`. */
static bool try_set(struct planner *planner, uint32_t limit, struct trial *trial) {
    for (uint32_t i = 0; i < planner->set_count; i++) {
        trial->was_chosen[i] = planner->candidates[planner->set[i]].is_chosen;
        planner->candidates[planner->set[i]].is_chosen = true;
    }
    limit = limit < planner->opt->unroll_room ? limit : planner->opt->unroll_room;
    planner->room = (int64_t)limit * SHARES;
    bool fits = measure_set(planner);
    trial->size = limit - planner->room / SHARES;
    if (!fits)
        undo_trial(planner, trial);
    return fits;
}

static void accept(struct planner *planner, const struct trial *trial) {
    for (uint32_t i = 0; i < planner->set_count; i++) {
        if (!trial->was_chosen[i]) {
            planner->opt->unroll_room -= (uint32_t)trial->size;
            return;
        }
    }
}

/* Adds the loops that make an access's indices constant. If there are none, the set is unchanged. */
static bool add_loops_for(struct planner *planner, const struct access *access) {
    const struct ir_inst *insts = planner->body->insts.items;
    uint32_t set_count = planner->set_count;
    for (ir_value pointer = insts[access->position].operands[SPV_POINTER];
         !ir_is_global(pointer) && ir_is_chain(insts[pointer].op);
         pointer = insts[pointer].operands[SPV_POINTER]) {
        for (uint32_t i = SPV_CHAIN_INDICES; i < insts[pointer].count; i++) {
            if (!try_counters(planner, insts[pointer].operands[i], access->position)) {
                planner->set_count = set_count;
                return false;
            }
        }
    }
    return true;
}

/* How many copies of an access the set makes. */
static uint32_t copies_of(const struct planner *planner, const struct access *access) {
    for (uint32_t loop = access->loop; loop; loop = planner->loops[loop].parent)
        if (is_on_trial(planner, loop))
            return planner->candidates[loop].all_rounds;
    return 1;
}

/* The dynamic accesses to one local, and which of them the set makes constant. */
struct array_use {
    const struct access *access;
    bool is_resolved;
};

/* Whether the set turns what a store stores into constants. */
static bool stores_constant(const struct planner *planner, uint32_t store) {
    struct planner trial = *planner;
    return runs(planner->opt, PASS_CONSTANT_TABLES) &&
           try_counters(&trial, planner->body->insts.items[store].operands[SPV_STORE_OBJECT], store) &&
           trial.set_count == planner->set_count;
}

/* Where the set's outermost loop around an access opens, or else the access's own position. */
static uint32_t start_around(const struct planner *planner, const struct access *access) {
    uint32_t start = access->position;
    for (uint32_t i = 0; i < planner->set_count; i++)
        if (contains(&planner->loops[planner->set[i]], start))
            start = planner->loops[planner->set[i]].opener;
    return start;
}

/* Makes the set of the loops that fill a local. Returns false unless they only put constants or copies there.
 */
static bool add_filling_loops(struct planner *planner, const struct local *local, struct array_use *uses) {
    struct optimizer *opt = planner->opt;
    const struct ir_inst *type = ir_global(opt->module, local->type);
    if (!runs(opt, PASS_FORWARD_COPIES) || type->leaves > MAX_COPIED_LEAVES || !local->has_dynamic_store ||
        (local->is_patched && type->op == SpvOpTypeArray))
        return false;
    regions sources = 0;
    uint32_t first_start = UINT32_MAX;
    planner->set_count = 0;
    for (uint32_t i = 0; i < local->dynamic_count; i++) {
        const struct access *access = uses[i].access;
        uses[i].is_resolved = planner->body->insts.items[access->position].op == SpvOpStore;
        if (!uses[i].is_resolved)
            continue;
        if (!add_loops_for(planner, access))
            return false;
        uint32_t start = start_around(planner, access);
        if (stores_constant(planner, access->position))
            continue;
        if (!copy_loop_stores_copy(opt, planner->body, access->position, start, &sources))
            return false;
        first_start = start < first_start ? start : first_start;
    }
    return copy_loop_sources_last(opt, planner->body, local, first_start, sources);
}

/* Makes the set of all the loops whose counters index a local. */
static void add_indexing_loops(struct planner *planner, const struct local *local, struct array_use *uses) {
    planner->set_count = 0;
    for (uint32_t i = 0; i < local->dynamic_count; i++)
        uses[i].is_resolved = add_loops_for(planner, uses[i].access);
}

static void try_array(struct planner *planner, const struct local *local, struct array_use *uses) {
    struct optimizer *opt = planner->opt;
    bool may_select = runs(opt, PASS_INDEX_TO_SELECT);
    bool is_copy = add_filling_loops(planner, local, uses);
    if (!is_copy && ir_global(opt->module, local->type)->leaves > MAX_ARRAY_LEAVES)
        return;
    if (!is_copy)
        add_indexing_loops(planner, local, uses);

    struct trial trial;
    bool is_tiny = may_select && local->widest_dynamic <= MAX_TINY_LEAVES && index_to_select_pays(opt, local);
    if (!planner->set_count || !add_bounds(planner) ||
        !try_set(planner, is_tiny ? FREE_SIZE : MAX_SET_SIZE, &trial))
        return;
    uint32_t copies[2] = {0}; /* by is_resolved */
    for (uint32_t i = 0; i < local->dynamic_count; i++)
        copies[uses[i].is_resolved] += copies_of(planner, uses[i].access);
    bool leaves_memory =
        is_copy || !copies[false] || (may_select && index_to_select_fits(opt, local, copies[false]));
    if (leaves_memory && trial.size <= FREE_SIZE + (int64_t)copies[true] * SIZE_PER_ACCESS)
        accept(planner, &trial);
    else
        undo_trial(planner, &trial);
}

static void try_arrays(struct planner *planner) {
    const struct scan *scan = &planner->opt->scan;
    uint32_t *ends = JOB_NEW(planner->opt->job, uint32_t, scan->locals.count + 1);
    struct array_use *uses = JOB_NEW(planner->opt->job, struct array_use, scan->accesses.count);
    for (uint32_t i = 0; i < scan->locals.count; i++)
        ends[i + 1] = ends[i] + scan->locals.items[i].dynamic_count;
    for (uint32_t i = 0; i < scan->accesses.count; i++) {
        const struct place *place = &scan->places.items[scan->accesses.items[i].place];
        if (place->is_dynamic)
            uses[ends[place->local]++].access = &scan->accesses.items[i];
    }
    for (uint32_t i = 1; i < scan->locals.count; i++) {
        const struct local *local = &scan->locals.items[i];
        if (local->dynamic_count && local->store_count && !local->escapes)
            try_array(planner, local, uses + ends[i] - local->dynamic_count);
    }
}

/* One loop's reason is none for the loops that its bound depends on. */
static bool needs_only_chosen(const struct planner *planner) {
    for (uint32_t i = 1; i < planner->set_count; i++)
        if (!planner->candidates[planner->set[i]].is_chosen)
            return false;
    return true;
}

/* Outer loops come first, since an inner one may end only once its parent is unrolled. */
static void try_each_loop(struct planner *planner) {
    uint32_t allowance = planner->opt->passes->arguments[PASS_UNROLL].number;
    for (uint32_t loop = 1; loop < planner->opt->scan.loops.count; loop++) {
        bool is_hinted = control_of(planner, loop) & SpvLoopControlUnrollMask;
        uint32_t limit = is_hinted && allowance < MAX_SET_SIZE ? MAX_SET_SIZE : allowance;
        struct trial trial;
        planner->set_count = 0;
        if (limit && !planner->candidates[loop].is_chosen && add_to_set(planner, loop) &&
            add_bounds(planner) && needs_only_chosen(planner) && try_set(planner, limit, &trial))
            accept(planner, &trial);
    }
}

static bool has_reason(const struct planner *planner) {
    const struct scan *scan = &planner->opt->scan;
    for (uint32_t i = 1; i < scan->locals.count; i++)
        if (scan->locals.items[i].dynamic_count)
            return true;
    return planner->opt->shape.has_unroll_hints || planner->opt->passes->arguments[PASS_UNROLL].number;
}

/* Whether constants and counters alone give an instruction's result, or decide its branch. */
static bool is_counted(const struct planner *planner, uint32_t position, const bool *counted) {
    const struct ir_inst *insts = planner->body->insts.items;
    const struct ir_inst *inst = &insts[position];
    bool is_counter = inst->op == SpvOpPhi && insts[ir_label_of(insts, position)].op == IR_LOOP;
    if (!is_counter && !(inst->flags & SPV_PURE) && inst->op != IR_IF)
        return false;
    IR_FOR_VALUES (i, inst) {
        ir_value operand = inst->operands[i];
        if (!(is_counter && i == IR_EDGE_BACK) &&
            !(ir_is_global(operand) ? ir_is_constant(planner->opt->module, operand) : counted[operand]))
            return false;
    }
    return true;
}

/* What counters decide will fold, accesses to locals will become values, and a scope is one branch. */
static void weigh(struct planner *planner) {
    struct job *job = planner->opt->job;
    uint32_t count = planner->body->insts.count;
    bool *counted = JOB_NEW(job, bool, count);
    planner->sizes = JOB_NEW(job, uint32_t, count + 1);
    for (uint32_t i = 1; i < count; i++) {
        const struct ir_inst *inst = &planner->body->insts.items[i];
        planner->sizes[i + 1] = planner->sizes[i];
        if (ir_is_removed(inst))
            continue;
        bool is_access = inst->op == SpvOpLoad || inst->op == SpvOpStore;
        counted[i] = is_counted(planner, i, counted);
        bool goes = counted[i] || (ir_is_control(inst->op) && inst->op != IR_IF && inst->op != IR_CASE) ||
                    scan_place(&planner->opt->scan, is_access ? inst->operands[SPV_POINTER] : i);
        planner->sizes[i + 1] += goes ? 1 : SHARES;
    }
    job_release(job, counted, count * sizeof *counted);
}

bool unroll_plan(struct optimizer *opt, const struct ir_body *body) {
    struct planner planner = {.opt = opt, .body = body, .loops = opt->scan.loops.items};
    if (opt->scan.loops.count == 1 || !has_reason(&planner))
        return false;
    planner.simulation = (struct simulation){.module = opt->module, .body = body};
    planner.candidates = JOB_NEW(opt->job, struct candidate, opt->scan.loops.count);
    weigh(&planner);

    if (runs(opt, PASS_PROMOTE))
        try_arrays(&planner);
    try_each_loop(&planner);
    job_release(opt->job, planner.sizes, (body->insts.count + 1) * sizeof *planner.sizes);

    bool found = false;
    for (uint32_t loop = 1; loop < opt->scan.loops.count; loop++) {
        const struct candidate *candidate = &planner.candidates[loop];
        uint32_t opener = planner.loops[loop].opener;
        if (!candidate->is_chosen || !candidate->most_rounds)
            continue;
        opt->shape.notes.items[opener] |= NOTE_UNROLLED | NOTE_GAINS_EDGES;
        opt->shape.details.items[opener] = candidate->most_rounds;
        found = true;
    }
    return found;
}
