/*
 * Starts every Function and Private variable that has no initializer at zero, and makes OpUndef zero:
 *
 *     float sum;    =>    float sum = 0;
 *
 * Zero is one of the values that they could have had. Handles and pointers have no zero, and are left.
 */
#include "workaround/rewrite.h"

enum contents {
    HOLDS_HANDLES,
    HOLDS_NUMBERS,
    HOLDS_POINTERS,
};

static enum contents contents_of(const struct edit *edit, const uint8_t *known,
                                 const struct edit_node *type) {
    switch (type->opcode) {
    case SpvOpTypeBool:
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
    case SpvOpTypeVectorIdEXT:
    case SpvOpTypeCooperativeMatrixKHR:
    case SpvOpTypeCooperativeMatrixNV:
        return HOLDS_NUMBERS;
    case SpvOpTypePointer:
    case SpvOpTypeUntypedPointerKHR:
        return HOLDS_POINTERS;
    case SpvOpTypeArray:
        return known[edit_operand(edit, type, SPV_ELEMENT_TYPE)->result];
    case SpvOpTypeStruct:
        for (uint32_t i = 0; i < type->operand_count; i++) {
            const struct edit_node *member = edit_operand(edit, type, i);
            if (known[member->result] != HOLDS_NUMBERS)
                return member->opcode == SpvOpTypePointer ? HOLDS_POINTERS : known[member->result];
        }
        return HOLDS_NUMBERS;
    default:
        return HOLDS_HANDLES;
    }
}

/* The type of the undefined value that the instruction makes, or NULL. */
static const struct edit_node *undefined_type(const struct edit *edit, const struct edit_node *node) {
    if (node->opcode == SpvOpUndef)
        return edit_type_of(edit, node->result);
    if (node->opcode != SpvOpVariable || node->operand_count > SPV_VARIABLE_INITIALIZER)
        return NULL;
    uint32_t storage_class = edit_storage_class(edit, node);
    bool is_own = storage_class == SpvStorageClassFunction || storage_class == SpvStorageClassPrivate;
    return is_own ? edit_pointee(edit, node->result) : NULL;
}

static void define(struct workaround *workaround, const uint8_t *known, struct edit_node *node) {
    struct edit *edit = workaround->edit;
    const struct edit_node *type = undefined_type(edit, node);
    if (type && type->result >= edit->original.bound)
        spv_malformed(edit->job, node->offset, "id %u is outside the bound", type->result);
    if (type && known[type->result] == HOLDS_POINTERS)
        workaround_warn(workaround, "variables that hold pointers have no zero, and were left as they are");
    if (!type || known[type->result] != HOLDS_NUMBERS)
        return;
    workaround->rewrites++;
    if (node->opcode == SpvOpUndef && node->section == EDIT_GLOBALS) {
        EDIT_REPLACE(edit, node, SpvOpConstantNull);
        return;
    }
    /* A global's initializer must come before it, which one that is shared might not. */
    edit_place_before(edit, node);
    uint32_t zero = node->section == EDIT_GLOBALS ? EDIT_EMIT(edit, SpvOpConstantNull, type->result)
                                                  : EDIT_DECLARE(edit, SpvOpConstantNull, type->result);
    if (node->opcode == SpvOpUndef)
        EDIT_REPLACE(edit, node, SpvOpCopyObject, zero);
    else
        edit_add_operands(edit, node, EDIT_WORDS(zero));
}

void workaround_zero_variables(struct workaround *workaround) {
    struct edit *edit = workaround->edit;
    uint8_t *known = JOB_NEW(edit->job, uint8_t, edit->ids.count);
    for (const struct edit_node *node = edit_first(edit, EDIT_GLOBALS); node; node = node->next)
        known[node->result] = (uint8_t)contents_of(edit, known, node);
    for (enum edit_section section = EDIT_GLOBALS; section <= EDIT_CODE; section++)
        for (struct edit_node *node = edit_first(edit, section); node; node = node->next)
            define(workaround, known, node);
}
