/*
 * Keeps a small array out of memory although some of its indices are dynamic:
 *
 *     a[i] = x;    =>    a0 = i == 0 ? x : a0;  a1 = i == 1 ? x : a1;  a2 = i == 2 ? x : a2;
 *
 * One dynamic index makes a driver keep the whole array in scratch memory. Each access costs a select for
 * every element that it may touch, so this is for small arrays, or for those whose busiest accesses are
 * constant.
 */
#include "opt/locals/index_to_select.h"

#include "opt/analysis/trip_count.h"

enum {
    MAX_ARRAY_LEAVES = 64,
    MAX_RANGE = 32,
    SELECTS_PER_ACCESS = 8, /* what an access to scratch memory is worth */
    MAX_SELECTS = 96,       /* for one array, besides those that `unroll` has made room for */
};

struct select_allowance {
    uint32_t extra; /* the most that `unroll` has counted on for one array of this function */
};

void index_to_select_allow(struct optimizer *opt, uint32_t selects) {
    if (!opt->select_allowance)
        opt->select_allowance = JOB_NEW(opt->job, struct select_allowance, 1);
    if (selects > opt->select_allowance->extra)
        opt->select_allowance->extra = selects;
}

void index_to_select_reset(struct optimizer *opt) {
    opt->select_allowance = NULL;
}

/* NOLINTBEGIN(misc-no-recursion): it follows a type, of at most MAX_ARRAY_LEAVES leaves and MAX_INDICES
 * levels */

static bool has_selectable_leaves(const struct optimizer *opt, ir_value type) {
    if (!ir_is_aggregate(opt->module, type))
        return can_select(opt, type);
    uint32_t distinct = ir_op_of(opt->module, type) == SpvOpTypeStruct ? ir_part_count(opt->module, type) : 1;
    for (uint32_t i = 0; i < distinct; i++)
        if (!has_selectable_leaves(opt, ir_part_type(opt->module, type, i)))
            return false;
    return true;
}

static ir_value choose(struct optimizer *opt, ir_value condition, ir_value if_true, ir_value if_false) {
    ir_value type = type_of(opt, if_true);
    if (!ir_is_aggregate(opt->module, type))
        return emit_select(opt, condition, if_true, if_false, 0);
    uint32_t count = ir_part_count(opt->module, type);
    ir_value *parts = job_alloc_words(opt->job, count);
    for (uint32_t i = 0; i < count; i++) {
        ir_value first = emit_extract(opt, if_true, i);
        parts[i] = choose(opt, condition, first, emit_extract(opt, if_false, i));
    }
    return emit_new(opt, SpvOpCompositeConstruct, type, 0, parts, count, count);
}

bool index_to_select_is_faster(const struct optimizer *opt, const struct local *local,
                               struct frequency frequency) {
    const struct ir_inst *type = ir_global(opt->module, local->type);
    return runs(opt, PASS_INDEX_TO_SELECT) && type->leaves <= MAX_ARRAY_LEAVES &&
           type->nesting <= MAX_INDICES && local->widest_dynamic <= MAX_RANGE &&
           frequency.selects <= (frequency.constant + frequency.dynamic) * SELECTS_PER_ACCESS &&
           has_selectable_leaves(opt, local->type);
}

/* Mesa unrolls `for (i = 0; i < n; i++) a[i]` as far as the array goes, and so keeps it in registers. */
bool index_bounds_loop(const struct optimizer *opt, const struct ir_body *body, const struct access *access) {
    const struct ir_inst *insts = body->insts.items;
    const struct loop *loop = &opt->scan.loops.items[access->loop];
    if (!access->loop || loop->end_loop != access->loop + 1)
        return false;
    ir_value counter = loop_open_counter(opt->module, body, loop->opener);
    for (ir_value pointer = insts[access->position].operands[SPV_POINTER];
         !ir_is_global(pointer) && ir_is_chain(insts[pointer].op);
         pointer = insts[pointer].operands[SPV_POINTER])
        for (uint32_t i = SPV_CHAIN_INDICES; i < insts[pointer].count; i++)
            if (insts[pointer].operands[i] == counter)
                return true;
    return false;
}

static bool bounds_a_loop(const struct optimizer *opt, const struct ir_body *body,
                          const struct local *local) {
    const struct scan *scan = &opt->scan;
    for (uint32_t i = 0; i < scan->accesses.count; i++) {
        const struct access *access = &scan->accesses.items[i];
        if (scan_local(scan, access->place) == local && index_bounds_loop(opt, body, access))
            return true;
    }
    job_spend(opt->job, scan->accesses.count / 16);
    return false;
}

bool index_to_select_pays(const struct optimizer *opt, const struct ir_body *body,
                          const struct local *local) {
    uint32_t extra = opt->select_allowance ? opt->select_allowance->extra : 0;
    return (uint64_t)local->dynamic_count * local->widest_dynamic <= MAX_SELECTS + extra &&
           index_to_select_is_faster(opt, local, local->frequency) && !bounds_a_loop(opt, body, local);
}

/* Older Adreno compilers are reported to crash on a test of the vertex index for equality. */
static bool avoids_equality(const struct optimizer *opt) {
    const struct ir_module *module = opt->module;
    job_spend(opt->job, module->entry_points.count);
    for (uint32_t i = 0; i < module->entry_points.count; i++) {
        struct spv_inst entry_point =
            spv_inst_at(opt->job, &module->input, module->entry_points.items[i].offset);
        if (entry_point.operands[SPV_ENTRY_MODEL] == SpvExecutionModelVertex)
            return true;
    }
    return false;
}

static ir_value compare_index(struct optimizer *opt, uint32_t op, ir_value index, uint32_t number) {
    ir_value type = type_of(opt, index);
    if (ir_op_of(opt->module, type) != SpvOpTypeInt)
        job_fail(opt->job, VKHONE_MALFORMED, "an index is not an integer");
    ir_value constant = ir_scalar(opt->module, type, number);
    return emit_binary(opt, op, ir_bool_type(opt->module), index, constant);
}

static ir_value index_is(struct optimizer *opt, ir_value index, uint32_t number) {
    if (!avoids_equality(opt))
        return compare_index(opt, SpvOpIEqual, index, number);
    ir_value is_reached = compare_index(opt, SpvOpUGreaterThanEqual, index, number);
    ir_value is_not_past = compare_index(opt, SpvOpULessThan, index, number + 1);
    return emit_binary(opt, SpvOpLogicalAnd, ir_bool_type(opt->module), is_reached, is_not_past);
}

/* An index that is out of range reads the first element or the last, and writes nothing. */
ir_value index_to_select_read(struct optimizer *opt, struct part array, struct indices indices,
                              ir_value type) {
    uint32_t op = avoids_equality(opt) ? SpvOpUGreaterThanEqual : SpvOpIEqual;
    ir_value result = 0;
    for (uint32_t i = 0, count = ir_part_count(opt->module, array.type); i < count; i++) {
        ir_value element =
            promote_read(opt, promote_subpart(opt, array, i), indices_after_first(indices), type);
        result = i ? choose(opt, compare_index(opt, op, indices.values[0], i), element, result) : element;
    }
    opt->rewrites[PASS_INDEX_TO_SELECT]++;
    return result;
}

void index_to_select_write(struct optimizer *opt, struct part array, struct indices indices, ir_value value,
                           ir_value condition) {
    for (uint32_t i = 0, count = ir_part_count(opt->module, array.type); i < count; i++) {
        ir_value is_chosen = index_is(opt, indices.values[0], i);
        if (condition)
            is_chosen = emit_binary(opt, SpvOpLogicalAnd, type_of(opt, condition), condition, is_chosen);
        promote_write(opt, promote_subpart(opt, array, i), indices_after_first(indices), value, is_chosen);
    }
    opt->rewrites[PASS_INDEX_TO_SELECT]++;
}

/* NOLINTEND(misc-no-recursion) */
