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

bool index_to_select_pays(const struct optimizer *opt, const struct local *local) {
    uint32_t extra = opt->select_allowance ? opt->select_allowance->extra : 0;
    return (uint64_t)local->dynamic_count * local->widest_dynamic <= MAX_SELECTS + extra &&
           index_to_select_is_faster(opt, local, local->frequency);
}

static ir_value index_is(struct optimizer *opt, ir_value index, uint32_t number) {
    ir_value type = type_of(opt, index);
    if (ir_op_of(opt->module, type) != SpvOpTypeInt)
        job_fail(opt->job, VKHONE_MALFORMED, "an index is not an integer");
    ir_value constant = ir_scalar(opt->module, type, number);
    return emit_binary(opt, SpvOpIEqual, ir_bool_type(opt->module), index, constant);
}

/* An index that is out of range reads the first element, and writes nothing. */
ir_value index_to_select_read(struct optimizer *opt, struct part array, struct indices indices,
                              ir_value type) {
    ir_value result = 0;
    for (uint32_t i = 0, count = ir_part_count(opt->module, array.type); i < count; i++) {
        ir_value element =
            promote_read(opt, promote_subpart(opt, array, i), indices_after_first(indices), type);
        result = i ? choose(opt, index_is(opt, indices.values[0], i), element, result) : element;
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
