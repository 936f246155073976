/*
 * Samples the first mip level where neighbouring fragments may not be there to give derivatives:
 *
 *     if (uv.x > 0) c = texture(t, uv);    =>    if (uv.x > 0) c = textureLod(t, uv, 0);
 *
 * The level that such a sample chooses is undefined, and garbage on some GPUs. Samples that all fragments of
 * a primitive take together are defined, and keep their levels.
 */
#include "edit/divergence.h"
#include "workaround/rewrite.h"

static const struct sample_form {
    uint16_t implicit, explicit;
    uint32_t mask_position;
} forms[] = {
    {SpvOpImageSampleImplicitLod, SpvOpImageSampleExplicitLod, SPV_SAMPLE_MASK},
    {SpvOpImageSampleProjImplicitLod, SpvOpImageSampleProjExplicitLod, SPV_SAMPLE_MASK},
    {SpvOpImageSparseSampleImplicitLod, SpvOpImageSparseSampleExplicitLod, SPV_SAMPLE_MASK},
    {SpvOpImageSampleDrefImplicitLod, SpvOpImageSampleDrefExplicitLod, SPV_SAMPLE_DREF_MASK},
    {SpvOpImageSampleProjDrefImplicitLod, SpvOpImageSampleProjDrefExplicitLod, SPV_SAMPLE_DREF_MASK},
    {SpvOpImageSparseSampleDrefImplicitLod, SpvOpImageSparseSampleDrefExplicitLod, SPV_SAMPLE_DREF_MASK},
};

static const struct sample_form *form_of(const struct edit_node *node) {
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        if (forms[i].implicit == node->opcode)
            return &forms[i];
    return NULL;
}

/* An explicit level may have neither a bias nor a minimum. The bias goes, and a minimum becomes the level. */
static void make_explicit(struct edit *edit, struct edit_node *node, const struct sample_form *form) {
    uint32_t mask = node->operand_count > form->mask_position ? node->operands[form->mask_position] : 0;
    uint32_t first = form->mask_position + 1 + ((mask & SpvImageOperandsBiasMask) != 0);
    uint32_t minimum = EDIT_NONE;
    if (mask & SpvImageOperandsMinLodMask)
        minimum = first + ((mask & (SpvImageOperandsConstOffsetMask | SpvImageOperandsOffsetMask)) != 0);
    mask &= ~(uint32_t)(SpvImageOperandsBiasMask | SpvImageOperandsMinLodMask);

    u32_vector words = {0};
    VECTOR_PUSH(edit->job, words, form->explicit);
    for (uint32_t i = 0; i < form->mask_position; i++)
        VECTOR_PUSH(edit->job, words, edit_word(edit, node, i));
    VECTOR_PUSH(edit->job, words, mask | SpvImageOperandsLodMask);
    VECTOR_PUSH(edit->job, words,
                minimum == EDIT_NONE ? edit_float(edit, edit_float_type(edit, 1), 0)
                                     : edit_word(edit, node, minimum));
    for (uint32_t i = first; i < node->operand_count; i++)
        if (i != minimum)
            VECTOR_PUSH(edit->job, words, node->operands[i]);
    edit_replace(edit, node, EDIT_VECTOR(words));
}

void workaround_explicit_lod(struct workaround *workaround) {
    struct edit *edit = workaround->edit;
    const struct edit_node *first = edit_first(edit, EDIT_CODE);
    while (first && !form_of(first))
        first = first->next;
    if (!first)
        return;
    struct divergence divergence = divergence_find(edit);
    for (struct flow flow = {.edit = edit}; flow_next_function(&flow);) {
        for (uint32_t i = 0; i < flow.blocks.count; i++) {
            const struct flow_block *block = &flow.blocks.items[i];
            if (!block_diverges(&divergence, block))
                continue;
            for (struct edit_node *node = block->label; node != block->ending; node = node->next) {
                const struct sample_form *form = form_of(node);
                if (form)
                    make_explicit(edit, node, form);
                workaround->rewrites += form != NULL;
            }
        }
    }
}
