/*
 * Computes min, max and clamp of vectors one component at a time, which is how they are defined:
 *
 *     max(a, b)    =>    vec2(max(a.x, b.x), max(a.y, b.y))
 */
#include "workaround/rewrite.h"

enum {
    MAX_ARGUMENTS = 3
};

static bool is_min_max_or_clamp(uint32_t instruction) {
    return (instruction >= GLSLstd450FMin && instruction <= GLSLstd450SClamp) ||
           (instruction >= GLSLstd450NMin && instruction <= GLSLstd450NClamp);
}

static uint32_t scalar_type_of(const struct edit *edit, uint32_t value) {
    return edit_scalar_type(edit, edit_type_of(edit, value))->result;
}

static uint32_t compute_component(struct edit *edit, const struct edit_node *node, uint32_t component) {
    uint32_t operands[SPV_EXT_OPERANDS + MAX_ARGUMENTS];
    if (node->operand_count > COUNT_OF(operands))
        spv_malformed(edit->job, node->offset, "OpExtInst has too many operands");
    for (uint32_t i = 0; i < node->operand_count; i++) {
        operands[i] = node->operands[i];
        if (i >= SPV_EXT_OPERANDS)
            operands[i] = EDIT_EMIT(edit, SpvOpCompositeExtract, scalar_type_of(edit, operands[i]),
                                    operands[i], component);
    }
    uint32_t result = EDIT_EMIT(edit, SpvOpExtInst, scalar_type_of(edit, node->result));
    edit_add_operands(edit, edit->cursor, (struct edit_words){operands, node->operand_count});
    edit_copy_decorations(edit, node->result, result);
    return result;
}

void workaround_scalarize_min_max(struct workaround *workaround) {
    struct edit *edit = workaround->edit;
    for (struct edit_node *node = edit_first(edit, EDIT_CODE); node; node = node->next) {
        if (!is_min_max_or_clamp(edit_glsl_instruction(edit, node)) ||
            workaround_skips_vector(workaround, node->result))
            continue;
        uint32_t count = edit_component_count(edit, edit_type_of(edit, node->result));
        if (count == 1)
            continue;
        edit_place_before(edit, node);
        uint32_t construct[1 + EDIT_MAX_COMPONENTS] = {SpvOpCompositeConstruct};
        for (uint32_t i = 0; i < count; i++)
            construct[1 + i] = compute_component(edit, node, i);
        edit_replace(edit, node, (struct edit_words){construct, 1 + count});
        workaround->rewrites++;
    }
}
