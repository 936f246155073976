/*
 * Replaces the four instructions that pack and unpack normalized bytes by the formulas that define them:
 *
 *     packUnorm4x8(v)    =>    b = uvec4(roundEven(clamp(v, 0, 1) * 255)) << uvec4(0, 8, 16, 24);
 *                              b.x | b.y | b.z | b.w
 */
#include "workaround/rewrite.h"

enum {
    BYTES = 4,
    BYTE_BITS = 8,
    TOP_BYTE_SHIFT = 24,
};

static float scale_of(bool is_signed) {
    return is_signed ? INT8_MAX : UINT8_MAX;
}

/* The vector (first, first + step, ...). */
static uint32_t shifts(struct edit *edit, int first, int step) {
    uint32_t by[BYTES];
    for (int i = 0; i < BYTES; i++)
        by[i] = edit_uint(edit, (uint32_t)(first + i * step));
    return EDIT_DECLARE(edit, SpvOpConstantComposite, edit_uint_type(edit, BYTES), by[0], by[1], by[2],
                        by[3]);
}

static void pack(struct edit *edit, struct edit_node *node, bool is_signed) {
    uint32_t vec4 = edit_float_type(edit, BYTES);
    uint32_t uvec4 = edit_uint_type(edit, BYTES);
    uint32_t uint_type = edit_uint_type(edit, 1);
    uint32_t low = edit_float(edit, vec4, is_signed ? -1 : 0);
    uint32_t high = edit_float(edit, vec4, 1);
    uint32_t value = EDIT_EMIT_GLSL(edit, FClamp, vec4, edit_word(edit, node, SPV_EXT_OPERANDS), low, high);
    value = EDIT_EMIT(edit, SpvOpFMul, vec4, value, edit_float(edit, vec4, scale_of(is_signed)));
    forbid_contraction(edit, value);
    value = EDIT_EMIT_GLSL(edit, RoundEven, vec4, value);
    value = EDIT_EMIT(edit, is_signed ? SpvOpConvertFToS : SpvOpConvertFToU, uvec4, value);
    value = EDIT_EMIT(edit, SpvOpBitwiseAnd, uvec4, value, edit_splat(edit, uvec4, UINT8_MAX));
    value = EDIT_EMIT(edit, SpvOpShiftLeftLogical, uvec4, value, shifts(edit, 0, BYTE_BITS));

    uint32_t bytes[BYTES];
    for (uint32_t i = 0; i < BYTES; i++)
        bytes[i] = EDIT_EMIT(edit, SpvOpCompositeExtract, uint_type, value, i);
    uint32_t low_half = EDIT_EMIT(edit, SpvOpBitwiseOr, uint_type, bytes[0], bytes[1]);
    uint32_t high_half = EDIT_EMIT(edit, SpvOpBitwiseOr, uint_type, bytes[2], bytes[3]);
    EDIT_REPLACE(edit, node, SpvOpBitwiseOr, low_half, high_half);
}

static void unpack(struct edit *edit, struct edit_node *node, bool is_signed) {
    uint32_t uvec4 = edit_uint_type(edit, BYTES);
    uint32_t word = edit_word(edit, node, SPV_EXT_OPERANDS);
    if (edit_type_of(edit, word)->result != edit_uint_type(edit, 1))
        word = EDIT_EMIT(edit, SpvOpBitcast, edit_uint_type(edit, 1), word);
    uint32_t value = EDIT_EMIT(edit, SpvOpCompositeConstruct, uvec4, word, word, word, word);
    value = EDIT_EMIT(edit, SpvOpShiftLeftLogical, uvec4, value, shifts(edit, TOP_BYTE_SHIFT, -BYTE_BITS));
    value = EDIT_EMIT(edit, is_signed ? SpvOpShiftRightArithmetic : SpvOpShiftRightLogical, uvec4, value,
                      edit_splat(edit, uvec4, TOP_BYTE_SHIFT));
    value = EDIT_EMIT(edit, is_signed ? SpvOpConvertSToF : SpvOpConvertUToF, node->type, value);
    value = EDIT_EMIT(edit, SpvOpFDiv, node->type, value, edit_float(edit, node->type, scale_of(is_signed)));
    forbid_contraction(edit, value);
    uint32_t low = edit_float(edit, node->type, is_signed ? -1 : 0);
    uint32_t high = edit_float(edit, node->type, 1);
    EDIT_REPLACE(edit, node, SpvOpExtInst, edit_require_glsl(edit), GLSLstd450FClamp, value, low, high);
}

void workaround_expand_pack_4x8(struct workaround *workaround) {
    struct edit *edit = workaround->edit;
    for (struct edit_node *node = edit_first(edit, EDIT_CODE); node; node = node->next) {
        uint32_t instruction = edit_glsl_instruction(edit, node);
        edit_place_before(edit, node);
        if (instruction == GLSLstd450PackSnorm4x8 || instruction == GLSLstd450PackUnorm4x8)
            pack(edit, node, instruction == GLSLstd450PackSnorm4x8);
        else if (instruction == GLSLstd450UnpackSnorm4x8 || instruction == GLSLstd450UnpackUnorm4x8)
            unpack(edit, node, instruction == GLSLstd450UnpackSnorm4x8);
        else
            continue;
        workaround->rewrites++;
    }
}
