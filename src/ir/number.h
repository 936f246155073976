/* Where the types of the IR meet the numbers of `evaluate`. */
#pragma once

#include "ir/globals.h"
#include "spv/evaluate/evaluate.h"

/* Sets the width and the lane count of a number of this type. Returns false if it is no such type. */
static inline bool ir_number_shape(const struct ir_module *module, ir_value type, struct number *number) {
    uint32_t lanes = ir_lane_count(module, type);
    number->width = (uint8_t)ir_scalar_width(module, ir_lane_type(module, type));
    number->lane_count = (uint8_t)(lanes ? lanes : 1);
    return number->width && lanes <= NUMBER_MAX_LANES && !ir_has(module, type, IR_MEMORY_ONLY);
}

static inline ir_value ir_number_constant(struct ir_module *module, ir_value type,
                                          const struct number *number) {
    if (ir_op_of(module, type) != SpvOpTypeVector)
        return ir_scalar(module, type, number->lanes[0]);
    ir_value lanes[NUMBER_MAX_LANES];
    for (uint32_t i = 0; i < number->lane_count; i++)
        lanes[i] = ir_scalar(module, ir_lane_type(module, type), number->lanes[i]);
    return ir_composite(module, type, lanes, number->lane_count);
}
