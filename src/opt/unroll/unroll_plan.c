/*
 * Picks the loops to unroll. Unrolling for its own sake makes shaders slower to compile and often to run,
 * so each loop needs a reason:
 *
 *   - Its counter indexes a local array, which `promote` can take out of memory once all such loops are gone.
 *   - It fills an array with copies or constants, for `forward-copies` or `constant-tables` to see through.
 *   - Its counter indexes an array of frozen words.
 *   - `unroll=N` asks for it: it fits that size, or has the Unroll hint. A hint alone is left to the driver.
 */
#include "opt/forward/forward.h"
#include "opt/freeze/variant.h"
#include "opt/locals/index_to_select.h"
#include "opt/unroll/planner.h"
#include "opt/unroll/unroll.h"

enum {
    MAX_ARRAY_LEAVES = 64, /* more would not fit in registers anyway */
    MAX_COPIED_LEAVES = 512,
    MAX_TINY_LEAVES = 4, /* selects are as good as constant indices into such an array */
    MAX_ROUNDS_PER_FROZEN = 4,
    /* In instructions, once unrolled. */
    MODULE_ROOM = 16384,
    ROOM_PER_INSTRUCTION = 5, /* of the input, besides */
    MAX_SET_SIZE = 8192,
    MAX_HINTED_SIZE = 4096,  /* less, since the gain is unknown and the driver must compile it all */
    MAX_FROZEN_SIZE = 32768, /* more, since most of it will be pruned */
    FREE_SIZE = 256,
    SIZE_PER_SELECT = 2,
    SIZE_PER_ACCESS = 48, /* what taking one access out of memory is worth */
    SIZE_PER_LOOKUP = 8,  /* less where the loops only read the array, since no load waits for a store */
};

struct unroll_budget *unroll_budget_new(const struct optimizer *opt, uint32_t instruction_count) {
    struct unroll_budget *budget = JOB_NEW(opt->job, struct unroll_budget, 1);
    budget->room =
        MODULE_ROOM + ROOM_PER_INSTRUCTION * instruction_count + opt->passes->arguments[PASS_UNROLL].number;
    budget->reserved_fuel = opt->job->fuel / 2;
    return budget;
}

/* Adds the loops that make an access's indices constant. If there are none, the set is unchanged. */
static bool add_loops_for(struct planner *planner, const struct access *access) {
    const struct ir_inst *insts = planner->body->insts.items;
    uint32_t set_count = planner->set_count;
    for (ir_value pointer = insts[access->position].operands[SPV_POINTER];
         !ir_is_global(pointer) && ir_is_chain(insts[pointer].op);
         pointer = insts[pointer].operands[SPV_POINTER]) {
        for (uint32_t i = SPV_CHAIN_INDICES; i < insts[pointer].count; i++) {
            if (!planner_add_counters(planner, insts[pointer].operands[i], access->position)) {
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
        if (planner_has(planner, loop))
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
           planner_add_counters(&trial, planner->body->insts.items[store].operands[SPV_STORE_OBJECT],
                                store) &&
           trial.set_count == planner->set_count;
}

/* Where the set's outermost loop around an access opens, or else the access's own position. */
static uint32_t start_around(const struct planner *planner, const struct access *access) {
    uint32_t start = access->position;
    for (uint32_t i = 0; i < planner->set_count; i++)
        if (loop_contains(&planner->loops[planner->set[i]], start))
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
        if (!forecast_stores_copy(opt, planner->body, access->position, start, &sources))
            return false;
        first_start = start < first_start ? start : first_start;
    }
    return forecast_sources_last(opt, planner->body, local, first_start, sources);
}

/* Makes the set of all the loops whose counters index a local. */
static void add_indexing_loops(struct planner *planner, const struct local *local, struct array_use *uses) {
    planner->set_count = 0;
    for (uint32_t i = 0; i < local->dynamic_count; i++)
        uses[i].is_resolved = add_loops_for(planner, uses[i].access);
}

/* What becomes of a local's accesses once the set is unrolled. */
struct outcome {
    int64_t worth;    /* of the accesses that become constant */
    uint32_t selects; /* what it takes to do without the others */
    bool bounds_loop; /* one of which must stay, so the array will */
    struct frequency frequency;
};

static uint32_t loops_left_around(const struct planner *planner, const struct access *access) {
    uint32_t depth = 0;
    for (uint32_t loop = access->loop; loop; loop = planner->loops[loop].parent)
        depth += !planner->candidates[loop].is_chosen;
    job_spend(planner->opt->job, planner->loops[access->loop].depth);
    return depth;
}

/* Whether the set's outermost loop around an access stores to the local too. */
static bool is_among_stores(const struct planner *planner, const struct local *local,
                            const struct access *access) {
    const struct scan *scan = &planner->opt->scan;
    uint32_t start = start_around(planner, access);
    if (start == access->position)
        return false;
    const struct loop *loop = &planner->loops[scan_loop_at(scan, start)];
    job_spend(planner->opt->job, (loop->end_access - loop->first_access) / 4);
    for (uint32_t i = loop->first_access; i < loop->end_access; i++)
        if (scan_local(scan, scan->accesses.items[i].place) == local &&
            planner->body->insts.items[scan->accesses.items[i].position].op == SpvOpStore)
            return true;
    return false;
}

static struct outcome outcome_of(const struct planner *planner, const struct local *local,
                                 const struct array_use *uses) {
    struct outcome outcome = {.frequency.constant = local->frequency.constant};
    for (uint32_t i = 0; i < local->dynamic_count; i++) {
        uint32_t copies = copies_of(planner, uses[i].access);
        uint64_t times = copies * loop_weight(loops_left_around(planner, uses[i].access));
        if (uses[i].is_resolved) {
            outcome.worth +=
                (int64_t)copies *
                (is_among_stores(planner, local, uses[i].access) ? SIZE_PER_ACCESS : SIZE_PER_LOOKUP);
            outcome.frequency.constant += times / 2; /* `cse` takes some before they are counted again */
        } else {
            outcome.selects += copies * local->widest_dynamic;
            outcome.bounds_loop |= !planner->candidates[uses[i].access->loop].is_chosen &&
                                   index_bounds_loop(planner->opt, planner->body, uses[i].access);
            outcome.frequency.dynamic += times;
            outcome.frequency.selects += times * local->widest_dynamic;
        }
    }
    return outcome;
}

static void try_array(struct planner *planner, const struct local *local, struct array_use *uses) {
    struct optimizer *opt = planner->opt;
    bool is_copy = add_filling_loops(planner, local, uses);
    if (!is_copy && ir_global(opt->module, local->type)->leaves > MAX_ARRAY_LEAVES)
        return;
    if (!is_copy)
        add_indexing_loops(planner, local, uses);

    struct trial trial;
    bool is_tiny =
        local->widest_dynamic <= MAX_TINY_LEAVES && index_to_select_pays(opt, planner->body, local);
    if (!planner->set_count || !planner_add_bounds(planner) ||
        !planner_try(planner, is_tiny ? FREE_SIZE : MAX_SET_SIZE, &trial))
        return;
    struct outcome outcome = outcome_of(planner, local, uses);
    uint32_t selects = is_copy ? 0 : outcome.selects;
    trial.size += (int64_t)selects * SIZE_PER_SELECT;
    if ((selects && (outcome.bounds_loop || !index_to_select_is_faster(opt, local, outcome.frequency))) ||
        trial.size > MAX_SET_SIZE || trial.size > opt->unroll_budget->room ||
        trial.size > FREE_SIZE + outcome.worth) {
        planner_refuse(planner, &trial);
        return;
    }
    planner_accept(planner, &trial);
    index_to_select_allow(opt, selects);
}

static bool may_go_on(const struct optimizer *opt) {
    return opt->job->fuel > opt->unroll_budget->reserved_fuel;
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
    for (uint32_t i = 1; i < scan->locals.count && may_go_on(planner->opt); i++) {
        const struct local *local = &scan->locals.items[i];
        if (local->dynamic_count && local->store_count && !local->escapes)
            try_array(planner, local, uses + ends[i] - local->dynamic_count);
    }
}

/* A few known words in a long array are no reason to unroll all the rounds that index it. */
static void try_frozen_load(struct planner *planner, const struct access *load) {
    uint32_t known = variant_fields_in_reach(planner->opt->variant, planner->body,
                                             &planner->body->insts.items[load->position]);
    struct trial trial;
    planner->set_count = 0;
    if (!known || !add_loops_for(planner, load) || !planner->set_count || !planner_add_bounds(planner) ||
        !planner_try(planner, MAX_FROZEN_SIZE, &trial))
        return;
    if (copies_of(planner, load) > known * MAX_ROUNDS_PER_FROZEN)
        planner_refuse(planner, &trial);
    else
        planner_accept(planner, &trial);
}

static void try_frozen_loads(struct planner *planner) {
    uint32_t loop = 0;
    for (uint32_t i = 1; i < planner->body->insts.count && may_go_on(planner->opt); i++) {
        uint32_t op = planner->body->insts.items[i].op;
        if (op == IR_LOOP)
            loop = scan_loop_at(&planner->opt->scan, i);
        else if (loop && i == planner->loops[loop].end)
            loop = planner->loops[loop].parent;
        else if (loop && op == SpvOpLoad)
            try_frozen_load(planner, &(struct access){.position = i, .loop = loop});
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
    for (uint32_t loop = 1; loop < planner->opt->scan.loops.count && may_go_on(planner->opt); loop++) {
        bool is_hinted = planner_control(planner, loop) & SpvLoopControlUnrollMask;
        uint32_t limit = is_hinted && allowance < MAX_HINTED_SIZE ? MAX_HINTED_SIZE : allowance;
        struct trial trial;
        planner->set_count = 0;
        if (!planner->candidates[loop].is_chosen && planner_add_loop(planner, loop) &&
            planner_add_bounds(planner) && needs_only_chosen(planner) && planner_try(planner, limit, &trial))
            planner_accept(planner, &trial);
    }
}

bool unroll_is_requested(const struct optimizer *opt) {
    return opt->variant || opt->passes->arguments[PASS_UNROLL].number;
}

static bool has_reason(const struct optimizer *opt) {
    for (uint32_t i = 1; i < opt->scan.locals.count; i++)
        if (opt->scan.locals.items[i].dynamic_count)
            return true;
    return unroll_is_requested(opt);
}

bool unroll_plan(struct optimizer *opt, const struct ir_body *body) {
    if (opt->scan.loops.count == 1 || !has_reason(opt))
        return false;
    struct planner planner;
    planner_start(&planner, opt, body);
    if (runs(opt, PASS_PROMOTE))
        try_arrays(&planner);
    if (opt->variant)
        try_frozen_loads(&planner);
    if (opt->passes->arguments[PASS_UNROLL].number)
        try_each_loop(&planner);
    return planner_finish(&planner);
}
