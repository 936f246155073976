/*
 * Traces each lane of a vector back through shuffles, inserts and constructs, and makes the vector in at
 * most one step from what it finds:
 *
 *     a.x = u.z;  a.y = u.w;  b = a.yx;    =>    b = u.wz;
 */
#include "opt/fold/fold.h"

#include "ir/lanes.h"

static uint32_t lanes_in(const struct optimizer *opt, ir_value value) {
    return ir_lanes_in(opt->module, &opt->builder->body, value);
}

static inline struct ir_lane trace(struct optimizer *opt, struct ir_lane lane) {
    return ir_trace_lane(opt->module, &opt->builder->body, lane);
}

ir_value fold_lane(struct optimizer *opt, const struct ir_inst *extract, ir_value vector, uint32_t index) {
    if (index == IR_WHOLE)
        return 0;
    struct ir_lane lane = trace(opt, (struct ir_lane){vector, index});
    if (lane.index == IR_WHOLE)
        return lane.value ? lane.value : ir_undef(opt->module, extract->type);
    if (lane.value == vector)
        return 0;
    return emit_new(opt, SpvOpCompositeExtract, extract->type, extract->attrs,
                    (uint32_t[]){lane.value, lane.index}, 2, 1);
}

/* Emits a replacement that is made of traced lanes, unless it is the instruction itself. */
static ir_value replace(struct optimizer *opt, const struct ir_inst *inst, uint32_t op, uint32_t *operands,
                        uint32_t count, uint32_t value_count) {
    struct ir_inst simplest = {.op = (uint16_t)op,
                               .count = (uint16_t)count,
                               .type = inst->type,
                               .operands = operands,
                               .attrs = inst->attrs};
    if (ir_equal(&simplest, inst))
        return 0;
    simplest = make_inst(opt, op, inst->type, inst->attrs, operands, count, value_count);
    return emit_folded(opt, &simplest);
}

/* The constants among the lanes, as a vector with zeros elsewhere. */
static ir_value constant_lanes(struct optimizer *opt, ir_value type, const struct ir_lane *lanes,
                               uint32_t count) {
    ir_value parts[MAX_LANES];
    for (uint32_t i = 0; i < count; i++)
        parts[i] = lanes[i].index == IR_WHOLE && ir_is_constant(opt->module, lanes[i].value)
                       ? lanes[i].value
                       : ir_null(opt->module, ir_lane_type(opt->module, type));
    return ir_composite(opt->module, type, parts, count);
}

/* Works if the lanes come from at most two vectors, all constants counting as one. */
static bool as_shuffle(struct optimizer *opt, const struct ir_inst *inst, const struct ir_lane *traced,
                       uint32_t count, ir_value *result) {
    uint32_t operands[SPV_SHUFFLE_COMPONENTS + MAX_LANES] = {0};
    struct ir_lane lanes[MAX_LANES];
    for (uint32_t i = 0; i < count; i++) {
        lanes[i] = ir_as_component(opt->module, &opt->builder->body, traced[i]);
        if (lanes[i].index == IR_WHOLE && lanes[i].value && !ir_is_constant(opt->module, lanes[i].value))
            return false;
    }
    bool is_identity = true;
    for (uint32_t i = 0; i < count; i++) {
        if (!lanes[i].value)
            continue;
        struct ir_lane lane = lanes[i];
        if (lane.index == IR_WHOLE)
            lane = (struct ir_lane){constant_lanes(opt, inst->type, lanes, count), i};
        bool is_second = operands[0] && operands[0] != lane.value;
        if (is_second && operands[1] && operands[1] != lane.value)
            return false;
        operands[is_second] = lane.value;
        operands[SPV_SHUFFLE_COMPONENTS + i] = lane.index + (is_second ? lanes_in(opt, operands[0]) : 0);
        is_identity &= !is_second && lane.index == i;
    }
    operands[1] = operands[1] ? operands[1] : operands[0];
    if (!operands[0])
        *result = ir_undef(opt->module, inst->type);
    else if (is_identity && type_of(opt, operands[0]) == inst->type)
        *result = operands[0];
    else
        *result = replace(opt, inst, SpvOpVectorShuffle, operands, SPV_SHUFFLE_COMPONENTS + count,
                          SPV_SHUFFLE_COMPONENTS);
    return true;
}

/* Works if every lane is a scalar or part of a vector that is taken whole. */
static ir_value as_construct(struct optimizer *opt, const struct ir_inst *inst, const struct ir_lane *lanes,
                             uint32_t count) {
    ir_value parts[MAX_LANES];
    uint32_t part_count = 0;
    for (uint32_t i = 0; i < count;) {
        struct ir_lane first = lanes[i];
        uint32_t run = first.index == IR_WHOLE ? 1 : lanes_in(opt, first.value);
        if (!run)
            return 0;
        for (uint32_t j = 0; first.index != IR_WHOLE && j < run; j++)
            if (i + j >= count || lanes[i + j].value != first.value || lanes[i + j].index != j)
                return 0;
        parts[part_count++] =
            first.value ? first.value : ir_undef(opt->module, ir_lane_type(opt->module, inst->type));
        i += run;
    }
    return replace(opt, inst, SpvOpCompositeConstruct, parts, part_count, part_count);
}

/* v.x = a; v.y = b; v.x = c;  does not need the first insert, if it lies right below. */
static ir_value skip_overwritten(struct optimizer *opt, const struct ir_inst *insert) {
    struct ir_inst below = def_of(opt, insert->operands[SPV_INSERT_COMPOSITE]);
    uint32_t index = insert->operands[SPV_INSERT_INDICES];
    if (below.op != SpvOpCompositeInsert || below.count != insert->count ||
        below.operands[SPV_INSERT_INDICES] != index)
        return 0;
    uint32_t operands[] = {insert->operands[SPV_INSERT_OBJECT], below.operands[SPV_INSERT_COMPOSITE], index};
    return emit_new(opt, SpvOpCompositeInsert, insert->type, insert->attrs, operands, COUNT_OF(operands),
                    SPV_INSERT_INDICES);
}

ir_value fold_vector(struct optimizer *opt, const struct ir_inst *inst) {
    uint32_t count = ir_lane_count(opt->module, inst->type);
    if (!count || !can_select(opt, inst->type))
        return 0;
    struct ir_lane lanes[MAX_LANES];
    for (uint32_t i = 0; i < count; i++) {
        if (!ir_lane_source(opt->module, &opt->builder->body, inst, i, &lanes[i]))
            return 0;
        lanes[i] = trace(opt, lanes[i]);
    }
    ir_value result;
    if (as_shuffle(opt, inst, lanes, count, &result))
        return result;
    result = as_construct(opt, inst, lanes, count);
    return result || inst->op != SpvOpCompositeInsert ? result : skip_overwritten(opt, inst);
}
