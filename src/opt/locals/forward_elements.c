/*
 * The part of `forward-copies` for an array that is not the very image of its source: its elements were
 * picked from others, or converted from the form that they have in a buffer.
 *
 *     on[0] = lights[4].on != 0;  on[1] = lights[5].on != 0;  x = on[i];    =>    x = lights[i + 4].on != 0;
 *
 * The last two elements suggest a formula. It is then emitted for every constant index, and holds if `fold`
 * and `cse` answer with that element each time, which also shows that its memory is unwritten since. Up to
 * four formulas may take turns, as they do for `v[i / 4][i % 4]`.
 */
#include "opt/locals/forward_elements.h"

#include "opt/locals/forward_copies.h"
#include "opt/locals/forward_rules.h"

enum {
    MAX_OPERANDS = 16,
    MAX_DEPTH = 12,
    MAX_FORMULA_SIZE = 96,
    MAX_AGGREGATE_FORMULA_SIZE = 1024, /* most of which a further index makes dead */
    MIN_INTERLEAVED = 3,               /* elements for each formula; any two fit one */
};

struct formula {
    struct optimizer *opt;
    uint32_t last;  /* the index of the last element */
    ir_value index; /* of the element to emit */
    uint32_t room;
    bool is_trial; /* its index is one of the constants */
};

/* Constants that differ are taken to go on in equal steps. */
static ir_value emit_progression(const struct formula *formula, ir_value previous, ir_value last) {
    struct optimizer *opt = formula->opt;
    ir_value type = type_of(opt, last);
    uint64_t from;
    uint64_t to;
    if (!forward_is_word(opt, type) || !ir_scalar_bits(opt->module, previous, &from) ||
        !ir_scalar_bits(opt->module, last, &to))
        return 0;
    ir_value step = ir_scalar(opt->module, type, to - from);
    ir_value first = ir_scalar(opt->module, type, to - (to - from) * formula->last);
    return emit_binary(opt, SpvOpIAdd, type, emit_binary(opt, SpvOpIMul, type, formula->index, step), first);
}

/* NOLINTBEGIN(misc-no-recursion): bounded by `depth` */

/* Emits what is to the formula's element as these two values are to the last two. Returns 0 if nothing is. */
static ir_value emit_alike(struct formula *formula, ir_value previous, ir_value last, uint32_t depth) {
    struct optimizer *opt = formula->opt;
    if (previous == last)
        return last;
    struct ir_inst other = def_of(opt, previous);
    struct ir_inst inst = def_of(opt, last);
    if (!forward_spend(opt, 1) || !formula->room-- || depth == MAX_DEPTH || other.type != inst.type)
        return 0;
    if (ir_is_global(previous | last))
        return emit_progression(formula, previous, last);
    if (has_attr(opt, inst.attrs, IR_ATTR_OTHER) || !forward_may_repeat(opt->module, &inst) ||
        other.op != inst.op || other.count != inst.count || other.ids != inst.ids ||
        inst.count > MAX_OPERANDS)
        return 0;

    uint32_t *operands = job_copy_words(opt->job, inst.operands, inst.count);
    IR_FOR_VALUES (i, &inst) {
        operands[i] = emit_alike(formula, other.operands[i], inst.operands[i], depth + 1);
        if (!operands[i])
            return 0;
    }
    if (ir_is_chain(inst.op) && !forward_may_change_indices(opt, &inst, operands, &other))
        return 0;
    /* A load whose result folds away, as in `x * 0`, would otherwise pass wherever it points. */
    if (formula->is_trial && inst.op == SpvOpLoad && !cse_latest_access(opt, operands[SPV_POINTER]))
        return 0;
    inst.operands = operands;
    return emit_inst(opt, &inst);
}

/* NOLINTEND(misc-no-recursion) */

static ir_value emit_formula(struct optimizer *opt, const ir_value samples[2], uint32_t count, ir_value index,
                             bool is_trial) {
    uint32_t room = ir_has(opt->module, type_of(opt, samples[1]), IR_HAS_ARRAY) ? MAX_AGGREGATE_FORMULA_SIZE
                                                                                : MAX_FORMULA_SIZE;
    return emit_alike(&(struct formula){opt, count - 1, index, room, is_trial}, samples[0], samples[1], 0);
}

/* The part of one element that the known indices lead to. Takes those off the front. */
static ir_value member_of(struct optimizer *opt, ir_value element, struct indices *indices) {
    for (uint32_t index; indices->count && ir_constant_index(opt->module, indices->values[0], &index) &&
                         index < ir_part_count(opt->module, type_of(opt, element));
         *indices = indices_after_first(*indices))
        element = emit_extract(opt, element, index);
    return element;
}

/* Every `period`th element of an array. */
struct series {
    const ir_value *elements;
    uint32_t count, period;
};

/* Reads the part that `inner` leads to, of the element that `index` counts to within the series. */
static ir_value read_series(struct optimizer *opt, struct series series, ir_value index, struct indices inner,
                            ir_value type) {
    struct indices rest;
    ir_value samples[2];
    for (size_t i = 0; i < 2; i++) {
        rest = inner;
        samples[i] = member_of(opt, series.elements[(series.count - 2 + i) * series.period], &rest);
    }
    for (size_t i = series.count; i--;) {
        rest = inner;
        if (!forward_spend(opt, 1))
            return 0;
        ir_value member = member_of(opt, series.elements[i * series.period], &rest);
        if (emit_formula(opt, samples, series.count, ir_uint(opt->module, (uint32_t)i), true) != member)
            return 0;
    }
    ir_value value = emit_formula(opt, samples, series.count, forward_clamp(opt, index, series.count), false);
    if (!value)
        return 0;
    if (rest.count && ir_is_aggregate(opt->module, type_of(opt, value)))
        return forward_read(opt, value, rest, type);
    opt->rewrites[PASS_FORWARD_COPIES]++;
    return promote_read(opt, (struct part){.type = type_of(opt, value), .value = value}, rest, type);
}

/* Scalars that were packed into vectors have a formula for each component. */
static ir_value read_interleaved(struct optimizer *opt, const struct ir_inst *array, uint32_t period,
                                 struct indices indices, ir_value type) {
    struct ir_module *module = opt->module;
    ir_value word = ir_uint_type(module);
    ir_value index = emit_as(opt, word, indices.values[0]);
    ir_value group = emit_binary(opt, SpvOpUDiv, word, index, ir_uint(module, period));
    ir_value phase = emit_binary(opt, SpvOpUMod, word, index, ir_uint(module, period));
    ir_value result = 0;
    for (uint32_t i = 0; i < period; i++) {
        struct series series = {array->operands + i, (array->count - i + period - 1) / period, period};
        ir_value value = read_series(opt, series, group, indices_after_first(indices), type);
        if (!value)
            return 0;
        ir_value is_chosen = emit_binary(opt, SpvOpIEqual, ir_bool_type(module), phase, ir_uint(module, i));
        result = i ? emit_select(opt, is_chosen, value, result, 0) : value;
    }
    return result;
}

ir_value forward_elements_read(struct optimizer *opt, ir_value array, struct indices indices, ir_value type) {
    struct ir_inst def = def_of(opt, array);
    if (!opt->folds || !opt->merges_equals || !runs(opt, PASS_DCE) || def.op != SpvOpCompositeConstruct ||
        def.count != ir_part_count(opt->module, def.type) ||
        !forward_is_word(opt, type_of(opt, indices.values[0])))
        return 0;
    /* Any value will do for the elements at the end that were never stored. */
    job_spend(opt->job, def.count / 8);
    while (def.count && ir_is_undef(opt->module, def.operands[def.count - 1]))
        def.count--;
    if (def.count < 2)
        return 0;
    ir_value value = read_series(opt, (struct series){def.operands, def.count, 1}, indices.values[0],
                                 indices_after_first(indices), type);
    for (uint32_t period = 2; !value && period <= FORWARD_MAX_PERIOD; period++)
        if (def.count >= MIN_INTERLEAVED * period && can_select(opt, type))
            value = read_interleaved(opt, &def, period, indices, type);
    return value;
}
