/*
 * Brings the argument of sin and cos into -pi..pi, the only range in which Vulkan bounds their error:
 *
 *     sin(x)    =>    sin(x - 2 * pi * roundEven(x / (2 * pi)))
 *
 * The period is subtracted in three parts (Cody and Waite's method). The first two have so few bits that
 * their products are exact for thousands of periods. An argument that is in range stays as it is.
 */
#include "workaround/rewrite.h"

static const float turns_per_radian = 0x1.45f306p-3F;
static const float period_parts[] = {0x1.92p+2F, 0x1.fb4p-10F, 0x1.4442d2p-22F};

/* A driver that regroups these would add the parts up again. */
static uint32_t emit_exactly(struct edit *edit, uint32_t opcode, uint32_t type, uint32_t a, uint32_t b) {
    uint32_t result = EDIT_EMIT(edit, opcode, type, a, b);
    forbid_contraction(edit, result);
    return result;
}

static uint32_t reduce(struct edit *edit, uint32_t type, uint32_t angle) {
    uint32_t turns = emit_exactly(edit, SpvOpFMul, type, angle, edit_float(edit, type, turns_per_radian));
    turns = EDIT_EMIT_GLSL(edit, RoundEven, type, turns);
    for (size_t i = 0; i < COUNT_OF(period_parts); i++) {
        uint32_t part = emit_exactly(edit, SpvOpFMul, type, turns, edit_float(edit, type, period_parts[i]));
        angle = emit_exactly(edit, SpvOpFSub, type, angle, part);
    }
    return angle;
}

void workaround_reduce_trig_range(struct workaround *workaround) {
    struct edit *edit = workaround->edit;
    for (struct edit_node *node = edit_first(edit, EDIT_CODE); node; node = node->next) {
        uint32_t instruction = edit_glsl_instruction(edit, node);
        if ((instruction != GLSLstd450Sin && instruction != GLSLstd450Cos) ||
            workaround_skips_vector(workaround, node->result))
            continue;
        edit_place_before(edit, node);
        uint32_t wide = edit_float_type(edit, edit_component_count(edit, edit_type_of(edit, node->result)));
        uint32_t angle = edit_word(edit, node, SPV_EXT_OPERANDS);
        if (wide != node->type)
            angle = EDIT_EMIT(edit, SpvOpFConvert, wide, angle);
        angle = reduce(edit, wide, angle);
        if (wide != node->type)
            angle = EDIT_EMIT(edit, SpvOpFConvert, node->type, angle);
        node->operands[SPV_EXT_OPERANDS] = angle;
        workaround->rewrites++;
    }
}
