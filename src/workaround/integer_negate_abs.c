/*
 * Negates floats, and takes their magnitude, by changing the sign bit:
 *
 *     -x    =>    uintBitsToFloat(floatBitsToUint(x) ^ 0x80000000)
 *
 * Floats of other widths are also cast to 32-bit integers, so that no further capability is needed.
 */
#include "workaround/rewrite.h"

static uint32_t opcode_of(bool negate) {
    return negate ? SpvOpBitwiseXor : SpvOpBitwiseAnd;
}

/* For the word whose top bit is the sign. */
static uint32_t mask_of(bool negate) {
    return negate ? ~(uint32_t)INT32_MAX : INT32_MAX;
}

/* The half fills both sides of a word, and the upper one is taken back. */
static uint32_t change_half(struct edit *edit, bool negate, uint32_t type, uint32_t value) {
    uint32_t pair_type = edit_vector_type(edit, type, 2);
    uint32_t uint_type = edit_uint_type(edit, 1);
    uint32_t pair = EDIT_EMIT(edit, SpvOpCompositeConstruct, pair_type, value, value);
    uint32_t bits = EDIT_EMIT(edit, SpvOpBitcast, uint_type, pair);
    bits = EDIT_EMIT(edit, opcode_of(negate), uint_type, bits, edit_uint(edit, mask_of(negate)));
    pair = EDIT_EMIT(edit, SpvOpBitcast, pair_type, bits);
    return EDIT_EMIT(edit, SpvOpCompositeExtract, type, pair, 1);
}

static uint32_t change_double(struct edit *edit, bool negate, uint32_t type, uint32_t value) {
    uint32_t pair_type = edit_uint_type(edit, 2);
    uint32_t low = edit_uint(edit, negate ? 0 : UINT32_MAX);
    uint32_t high = edit_uint(edit, mask_of(negate));
    uint32_t mask = EDIT_DECLARE(edit, SpvOpConstantComposite, pair_type, low, high);
    uint32_t bits = EDIT_EMIT(edit, SpvOpBitcast, pair_type, value);
    return EDIT_EMIT(edit, SpvOpBitcast, type, EDIT_EMIT(edit, opcode_of(negate), pair_type, bits, mask));
}

static void rewrite(struct edit *edit, struct edit_node *node, bool negate, uint32_t value) {
    struct edit_node *type = edit_type_of(edit, node->result);
    uint32_t count = edit_component_count(edit, type);
    uint32_t width = edit_width(edit, type);
    edit_place_before(edit, node);
    if (width == 32) {
        uint32_t uint_type = edit_uint_type(edit, count);
        uint32_t bits = EDIT_EMIT(edit, SpvOpBitcast, uint_type, value);
        bits =
            EDIT_EMIT(edit, opcode_of(negate), uint_type, bits, edit_splat(edit, uint_type, mask_of(negate)));
        EDIT_REPLACE(edit, node, SpvOpBitcast, bits);
        return;
    }
    uint32_t scalar_type = edit_scalar_type(edit, type)->result;
    uint32_t result[1 + EDIT_MAX_COMPONENTS] = {count > 1 ? SpvOpCompositeConstruct : SpvOpCopyObject};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t component =
            count > 1 ? EDIT_EMIT(edit, SpvOpCompositeExtract, scalar_type, value, i) : value;
        result[1 + i] = (width == 16 ? change_half : change_double)(edit, negate, scalar_type, component);
    }
    edit_replace(edit, node, (struct edit_words){result, 1 + count});
}

void workaround_integer_negate_abs(struct workaround *workaround) {
    struct edit *edit = workaround->edit;
    for (struct edit_node *node = edit_first(edit, EDIT_CODE); node; node = node->next) {
        bool negate = node->opcode == SpvOpFNegate;
        if (!negate && edit_glsl_instruction(edit, node) != GLSLstd450FAbs)
            continue;
        if (edit_scalar_type(edit, edit_type_of(edit, node->result))->opcode != SpvOpTypeFloat) {
            workaround_warn(workaround, "cooperative matrices and vectors were left as they are");
            continue;
        }
        rewrite(edit, node, negate, edit_word(edit, node, negate ? SPV_OPERAND : SPV_EXT_OPERANDS));
        workaround->rewrites++;
    }
}
