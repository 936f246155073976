/*
 * Gathers loops into a set, and measures what unrolling them would make by running their nests. A set is
 * accepted or refused as a whole, since one array may need several loops and an inner bound may need the
 * outer counter.
 */
#include "opt/unroll/planner.h"

#include "opt/locals/constant_tables.h"
#include "spv/evaluate/evaluate.h"

enum {
    MAX_LOOP_ROUNDS = 1024,
    MAX_NEST = 6,
    MAX_TEST_DEPTH = 3,
    /* An instruction has this many shares. One that will fold away costs only our own time, and has one. */
    SHARES = 4,
};

uint32_t planner_control(const struct planner *planner, uint32_t loop) {
    return planner->body->insts.items[planner->loops[loop].opener].operands[IR_LOOP_CONTROL];
}

bool planner_has(const struct planner *planner, uint32_t loop) {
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

bool planner_add_loop(struct planner *planner, uint32_t loop) {
    if (planner_has(planner, loop))
        return true;
    if (planner->set_count == MAX_SET || planner_control(planner, loop) & SpvLoopControlDontUnrollMask ||
        is_in_continuing(planner, loop))
        return false;
    planner->set[planner->set_count++] = loop;
    return true;
}

/* ---- Measuring ---- */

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
    for (uint32_t round = 1; round <= MAX_LOOP_ROUNDS; round++) {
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

/* Whether an instruction becomes a constant when its operands do. */
static bool folds_away(const struct planner *planner, const struct ir_inst *inst) {
    if (inst->op == SpvOpLoad || ir_is_chain(inst->op))
        return constant_table_is(planner->opt->module,
                                 alias_root(planner->body, inst->operands[SPV_POINTER]));
    return inst->op == SpvOpPhi || inst->op == SpvOpCompositeConstruct || inst->op == SpvOpCompositeExtract ||
           evaluate_knows(inst->op);
}

/* Returns false if the counter has been met before. */
static bool note_traced(struct planner *planner, struct ir_lane counter) {
    for (uint32_t i = 0; i < planner->traced_count; i++)
        if (ir_same_lane(planner->traced[i], counter))
            return false;
    planner->traced[planner->traced_count++] = counter;
    return true;
}

/* Adds the loops whose counters a value or a lane depends on. Returns false if anything else matters. */
static bool add_counters(struct planner *planner, ir_value value, uint32_t index, uint32_t use,
                         uint32_t *steps) {
    const struct ir_module *module = planner->opt->module;
    const struct ir_inst *insts = planner->body->insts.items;
    struct ir_lane lane = simulation_origin(&planner->simulation, value, index);
    lane = lane.value ? lane : (struct ir_lane){value, IR_WHOLE};
    if (ir_is_global(lane.value))
        return ir_is_constant(module, lane.value) || constant_table_is(module, lane.value);
    const struct ir_inst *inst = &insts[lane.value];
    if (++*steps > MAX_TRACE_STEPS || !folds_away(planner, inst))
        return false;
    if (inst->op == SpvOpPhi) {
        uint32_t label = ir_label_of(insts, lane.value);
        const struct ir_inst *opener = &insts[insts[label].scope];
        if (insts[label].op == IR_LOOP) {
            uint32_t loop = scan_loop_at(&planner->opt->scan, label);
            if (!loop_contains(&planner->loops[loop], use) || !planner_add_loop(planner, loop))
                return false;
            if (!note_traced(planner, lane))
                return true;
        } else if (opener->op != IR_IF ||
                   !add_counters(planner, opener->operands[IR_CONDITION], IR_WHOLE, use, steps)) {
            return false;
        }
    }
    IR_FOR_VALUES (i, inst)
        if (!add_counters(planner, inst->operands[i], lane.index, use, steps))
            return false;
    return true;
}

bool planner_add_counters(struct planner *planner, ir_value value, uint32_t use) {
    uint32_t set_count = planner->set_count;
    uint32_t steps = 0;
    planner->traced_count = 0;
    bool found = add_counters(planner, value, IR_WHOLE, use, &steps);
    planner->set_count = found ? planner->set_count : set_count;
    job_spend(planner->opt->job, steps);
    return found;
}

/* Whether counters alone can settle a condition, at least in some rounds. Adds their loops. */
static bool add_test_counters(struct planner *planner, ir_value condition, uint32_t use, uint32_t depth) {
    if (planner_add_counters(planner, condition, use))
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

bool planner_add_bounds(struct planner *planner) {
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
    if (!planner->sizes)
        weigh(planner);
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

void planner_refuse(struct planner *planner, const struct trial *trial) {
    for (uint32_t i = 0; i < planner->set_count; i++)
        planner->candidates[planner->set[i]].is_chosen = trial->was_chosen[i];
}

bool planner_try(struct planner *planner, uint32_t limit, struct trial *trial) {
    for (uint32_t i = 0; i < planner->set_count; i++) {
        trial->was_chosen[i] = planner->candidates[planner->set[i]].is_chosen;
        planner->candidates[planner->set[i]].is_chosen = true;
    }
    limit = limit < planner->opt->unroll_budget->room ? limit : planner->opt->unroll_budget->room;
    planner->room = (int64_t)limit * SHARES;
    bool fits = measure_set(planner);
    trial->size = limit - planner->room / SHARES;
    if (!fits)
        planner_refuse(planner, trial);
    return fits;
}

void planner_accept(struct planner *planner, const struct trial *trial) {
    for (uint32_t i = 0; i < planner->set_count; i++) {
        if (!trial->was_chosen[i]) {
            planner->opt->unroll_budget->room -= (uint32_t)trial->size;
            return;
        }
    }
}

/* ---- The planner ---- */

void planner_start(struct planner *planner, struct optimizer *opt, const struct ir_body *body) {
    *planner = (struct planner){.opt = opt,
                                .body = body,
                                .loops = opt->scan.loops.items,
                                .candidates = JOB_NEW(opt->job, struct candidate, opt->scan.loops.count),
                                .simulation = {.module = opt->module, .body = body}};
}

bool planner_finish(struct planner *planner) {
    struct optimizer *opt = planner->opt;
    if (planner->sizes)
        job_release(opt->job, planner->sizes, (planner->body->insts.count + 1) * sizeof *planner->sizes);
    bool found = false;
    for (uint32_t loop = 1; loop < opt->scan.loops.count; loop++) {
        const struct candidate *candidate = &planner->candidates[loop];
        uint32_t opener = planner->loops[loop].opener;
        if (!candidate->is_chosen || !candidate->most_rounds ||
            opt->shape.notes.items[opener] & NOTE_ONE_ROUND)
            continue;
        opt->shape.notes.items[opener] |= NOTE_UNROLLED | NOTE_GAINS_EDGES;
        opt->shape.details.items[opener].rounds = candidate->most_rounds;
        found = true;
    }
    return found;
}
