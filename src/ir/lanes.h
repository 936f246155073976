/* Follows one lane of a vector back through the instructions that only move lanes. */
#pragma once

#include "ir/globals.h"

#define IR_WHOLE UINT32_MAX

/* One component of a vector or, if the index is IR_WHOLE, a scalar. A value of 0 is undefined. */
struct ir_lane {
    ir_value value;
    uint32_t index;
};

static inline bool ir_same_lane(struct ir_lane a, struct ir_lane b) {
    return a.value == b.value && a.index == b.index;
}

static inline uint32_t ir_lanes_in(const struct ir_module *module, const struct ir_body *body,
                                   ir_value value) {
    return ir_lane_count(module, ir_def(module, body, value)->type);
}

/* Where an instruction takes one lane from. Returns false unless it makes its vector out of others' lanes. */
static inline bool ir_lane_source(const struct ir_module *module, const struct ir_body *body,
                                  const struct ir_inst *inst, uint32_t index, struct ir_lane *lane) {
    const uint32_t *operands = inst->operands;
    if (inst->op == SpvOpVectorShuffle) {
        if (index >= inst->count - (uint32_t)SPV_SHUFFLE_COMPONENTS)
            return false;
        uint32_t component = operands[SPV_SHUFFLE_COMPONENTS + index];
        uint32_t first_count = ir_lanes_in(module, body, operands[0]);
        if (!first_count)
            return false;
        bool is_second = component >= first_count;
        *lane = component == SPV_NO_COMPONENT
                    ? (struct ir_lane){0, IR_WHOLE}
                    : (struct ir_lane){operands[is_second], component - (is_second ? first_count : 0)};
        return !lane->value || !is_second || lane->index < ir_lanes_in(module, body, lane->value);
    }
    if (inst->op == SpvOpCompositeInsert && inst->count == SPV_INSERT_INDICES + 1) {
        *lane = operands[SPV_INSERT_INDICES] == index
                    ? (struct ir_lane){operands[SPV_INSERT_OBJECT], IR_WHOLE}
                    : (struct ir_lane){operands[SPV_INSERT_COMPOSITE], index};
        return true;
    }
    for (uint32_t i = 0; inst->op == SpvOpCompositeConstruct && i < inst->count; i++) {
        ir_value type = ir_def(module, body, operands[i])->type;
        if (ir_op_of(module, type) == SpvOpTypeVectorIdEXT)
            return false;
        uint32_t count = ir_lane_count(module, type);
        if (index < (count ? count : 1)) {
            *lane = (struct ir_lane){operands[i], count ? index : IR_WHOLE};
            return true;
        }
        index -= count ? count : 1;
    }
    return false;
}

/* The lane that a scalar was taken from, or else the scalar itself. */
static inline struct ir_lane ir_as_component(const struct ir_module *module, const struct ir_body *body,
                                             struct ir_lane lane) {
    const struct ir_inst *def = ir_def(module, body, lane.value);
    if (lane.index == IR_WHOLE && def->op == SpvOpCompositeExtract && def->count == SPV_EXTRACT_INDICES + 1 &&
        !(ir_attr_flags(module, def->attrs) & ~IR_ATTR_RELAXED) &&
        def->operands[SPV_EXTRACT_INDICES] < ir_lanes_in(module, body, def->operands[SPV_EXTRACT_COMPOSITE]))
        return (struct ir_lane){def->operands[SPV_EXTRACT_COMPOSITE], def->operands[SPV_EXTRACT_INDICES]};
    return lane;
}

enum {
    IR_MAX_LANE_STEPS = 8
};

/* Goes back for a few steps, as long as they only move the lane. */
static inline struct ir_lane ir_follow_moves(const struct ir_module *module, const struct ir_body *body,
                                             struct ir_lane lane) {
    for (uint32_t steps = 0; steps < IR_MAX_LANE_STEPS && lane.index != IR_WHOLE && !ir_is_global(lane.value);
         steps++) {
        const struct ir_inst *def = &body->insts.items[lane.value];
        struct ir_lane source;
        if (!ir_lane_source(module, body, def, lane.index, &source) ||
            ir_attr_flags(module, def->attrs) & ~IR_ATTR_RELAXED ||
            lane.index >= ir_lane_count(module, def->type))
            break;
        lane = source;
    }
    return lane;
}

/* Whether a loop leaves one lane of its phi alone. One that is still being built may yet change it. */
static inline bool ir_is_invariant_lane(const struct ir_module *module, const struct ir_body *body,
                                        struct ir_lane lane) {
    const struct ir_inst *phi = ir_def(module, body, lane.value);
    if (phi->op != SpvOpPhi || phi->count != 2 || phi->attrs || lane.index == IR_WHOLE ||
        phi->operands[IR_EDGE_BACK] <= lane.value)
        return false;
    struct ir_lane back =
        ir_follow_moves(module, body, (struct ir_lane){phi->operands[IR_EDGE_BACK], lane.index});
    return ir_same_lane(ir_as_component(module, body, back), lane);
}

/* The earliest place that a short search finds a lane in. A part of a constant comes out as a scalar. */
static inline struct ir_lane ir_trace_lane(struct ir_module *module, const struct ir_body *body,
                                           struct ir_lane lane) {
    if (lane.index != IR_WHOLE)
        lane = ir_follow_moves(module, body, lane);
    if (lane.index != IR_WHOLE && ir_is_invariant_lane(module, body, lane)) {
        lane.value = body->insts.items[lane.value].operands[IR_EDGE_ENTRY];
        lane = ir_follow_moves(module, body, lane);
    }
    if (!ir_is_global(lane.value))
        return lane;
    ir_value part = lane.index != IR_WHOLE ? ir_constant_part(module, lane.value, lane.index) : 0;
    lane = part ? (struct ir_lane){part, IR_WHOLE} : lane;
    return ir_is_undef(module, lane.value) ? (struct ir_lane){0, IR_WHOLE} : lane;
}
