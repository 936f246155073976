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
#include "opt/forward/parts.h"

enum {
    MAX_PERIOD = 4,      /* this many formulas may take turns */
    MIN_INTERLEAVED = 3, /* elements for each formula; any two fit one */
};

struct formula {
    struct remake remake;
    uint32_t last;  /* the index of the last element */
    ir_value index; /* of the element to emit */
};

/* What is to the formula's element as the term is to the last one, and its twin to the one before. */
static ir_value in_element(const struct remake *how, struct term *term) {
    const struct formula *formula = (const struct formula *)how;
    struct optimizer *opt = how->opt;
    if (term->value == term->twin)
        return term->value;
    struct ir_inst inst = def_of(opt, term->value);
    struct ir_inst twin = def_of(opt, term->twin);
    if (twin.type != inst.type)
        return 0;
    if (!ir_is_global(term->value | term->twin))
        return twin.op == inst.op && twin.count == inst.count && twin.ids == inst.ids ? REMAKE_OPERANDS : 0;

    /* Constants that differ are taken to go on in equal steps. */
    uint64_t from;
    uint64_t to;
    if (!is_word(opt, term->value) || !ir_scalar_bits(opt->module, term->twin, &from) ||
        !ir_scalar_bits(opt->module, term->value, &to))
        return 0;
    ir_value step = ir_scalar(opt->module, inst.type, to - from);
    ir_value first = ir_scalar(opt->module, inst.type, to - (to - from) * formula->last);
    return emit_binary(opt, SpvOpIAdd, inst.type,
                       emit_binary(opt, SpvOpIMul, inst.type, formula->index, step), first);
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

/* Reads from the element that `index` counts to within the series, in place of the read's first index. */
static ir_value read_series(struct optimizer *opt, struct series series, ir_value index, struct read read) {
    struct indices rest;
    struct term last = {.limit = COST_LINEAR};
    for (size_t i = series.count - 2; i < series.count; i++) {
        rest = indices_after_first(read.indices);
        last.twin = last.value;
        last.value = member_of(opt, series.elements[i * series.period], &rest);
    }
    /* A load whose result folds away, as in `x * 0`, must not pass the trial wherever it points. */
    struct formula formula = {{opt, in_element, .is_trial = true}, .last = series.count - 1};
    for (size_t i = series.count; i--;) {
        forward_spend(opt, 1);
        rest = indices_after_first(read.indices);
        ir_value member = member_of(opt, series.elements[i * series.period], &rest);
        formula.index = ir_uint(opt->module, (uint32_t)i);
        if (!opt->forwarding->room || remake(&formula.remake, last) != member)
            return 0;
    }
    formula.remake.is_trial = false;
    formula.index = forward_clamp(opt, index, series.count);
    ir_value value = remake(&formula.remake, last);
    return value ? promote_read_value(opt, value, rest, read.type) : 0;
}

/* Scalars that were packed into vectors have a formula for each component. */
static ir_value read_interleaved(struct optimizer *opt, const struct ir_inst *array, uint32_t period,
                                 struct read read) {
    struct ir_module *module = opt->module;
    ir_value word = ir_uint_type(module);
    ir_value index = emit_as(opt, word, read.indices.values[0]);
    ir_value group = emit_binary(opt, SpvOpUDiv, word, index, ir_uint(module, period));
    ir_value phase = emit_binary(opt, SpvOpUMod, word, index, ir_uint(module, period));
    ir_value result = 0;
    for (uint32_t i = 0; i < period; i++) {
        struct series series = {array->operands + i, (array->count - i + period - 1) / period, period};
        ir_value value = read_series(opt, series, group, read);
        if (!value)
            return 0;
        ir_value wanted = ir_uint(module, i);
        ir_value is_chosen = emit_binary(opt, SpvOpIEqual, ir_bool_type(module), phase, wanted);
        result = i ? emit_select(opt, is_chosen, value, result, 0) : value;
    }
    return result;
}

ir_value forward_elements(struct optimizer *opt, struct read read) {
    struct ir_inst def = def_of(opt, read.from);
    if (!opt->folds || !opt->merges_equals || !runs(opt, PASS_DCE) || def.op != SpvOpCompositeConstruct ||
        def.count < 2 || def.count != ir_part_count(opt->module, def.type) ||
        !is_word(opt, read.indices.values[0]))
        return 0;
    ir_value value =
        read_series(opt, (struct series){def.operands, def.count, 1}, read.indices.values[0], read);
    for (uint32_t period = 2; !value && period <= MAX_PERIOD; period++)
        if (def.count >= MIN_INTERLEAVED * period && can_select(opt, read.type))
            value = read_interleaved(opt, &def, period, read);
    return value;
}
