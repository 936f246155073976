/* Checked access to the operands and types of a module that is being edited. */
#include "edit/edit.h"

#include "spv/effects.h"
#include "spv/nonsemantic.h"
#include "spv/operands.h"

struct edit_node *edit_definition(const struct edit *edit, uint32_t id) {
    if (id >= edit->ids.count || !edit->ids.items[id].definition)
        job_fail(edit->job, VKHONE_MALFORMED, "id %u is used but not defined", id);
    return edit->ids.items[id].definition;
}

uint32_t edit_word(const struct edit *edit, const struct edit_node *node, uint32_t position) {
    if (position >= node->operand_count)
        spv_malformed(edit->job, node->offset, "%s has too few operands for its use",
                      spv_opcode(node->opcode)->name);
    return node->operands[position];
}

static struct spv_inst as_inst(const struct edit_node *node) {
    return (struct spv_inst){.info = spv_opcode(node->opcode),
                             .operands = node->operands,
                             .operand_count = node->operand_count,
                             .opcode = node->opcode,
                             .offset = node->offset};
}

const char *edit_string(const struct edit *edit, const struct edit_node *node, uint32_t position) {
    struct spv_inst inst = as_inst(node);
    return spv_string(edit->job, &inst, position);
}

struct edit_node *edit_operand(const struct edit *edit, const struct edit_node *node, uint32_t position) {
    return edit_definition(edit, edit_word(edit, node, position));
}

void edit_id_positions(const struct edit *edit, const struct edit_node *node, u32_vector *positions) {
    job_spend(edit->job, 1U + node->operand_count);
    struct spv_inst inst = as_inst(node);
    struct spv_operands operands = spv_operands_of(edit->job, &inst);
    if (node->opcode == SpvOpSwitch &&
        edit_width(edit, edit_type_of(edit, edit_word(edit, node, SPV_SWITCH_SELECTOR))) > 32)
        operands.case_words = 2;
    positions->count = 0;
    for (struct spv_operand operand; spv_next_operand(&operands, &operand);)
        if (spv_kind_is_id(operand.kind))
            VECTOR_PUSH(edit->job, *positions, operand.index);
}

struct edit_node *edit_next_parameter(const struct edit *edit, const struct edit_node *node) {
    struct edit_node *next = node->next;
    for (; next && (next->opcode == SpvOpLine || next->opcode == SpvOpNoLine || next->opcode == SpvOpExtInst);
         job_spend(edit->job, 1))
        next = next->next;
    if (!next || next->opcode != SpvOpFunctionParameter)
        spv_malformed(edit->job, node->offset, "a function is called with too many arguments");
    return next;
}

uint32_t edit_glsl_instruction(const struct edit *edit, const struct edit_node *node) {
    if (node->opcode != SpvOpExtInst)
        return 0;
    const char *set = edit_string(edit, edit_operand(edit, node, SPV_EXT_SET), SPV_OPERAND);
    return strcmp(set, "GLSL.std.450") == 0 ? edit_word(edit, node, SPV_EXT_NUMBER) : 0;
}

bool edit_is_nonsemantic(const struct edit *edit, const struct edit_node *node) {
    return spv_is_ext_inst(node->opcode) &&
           spv_set_kind(edit_string(edit, edit_operand(edit, node, SPV_EXT_SET), SPV_OPERAND)) !=
               SPV_SET_SEMANTIC;
}

uint16_t edit_effects(const struct edit *edit, const struct edit_node *node) {
    uint32_t glsl = edit_glsl_instruction(edit, node);
    struct spv_inst inst = as_inst(node);
    return glsl && glsl < GLSLstd450Count ? spv_effects(SPV_GLSL_BASE + glsl) : spv_effects_of(&inst);
}

bool edit_integer_constant(const struct edit *edit, uint32_t id, uint64_t *bits) {
    const struct edit_node *node = edit_definition(edit, id);
    *bits = 0;
    if (node->opcode != SpvOpConstant && node->opcode != SpvOpConstantNull)
        return false;
    struct edit_node *type = edit_type_of(edit, id);
    if (type->opcode != SpvOpTypeInt)
        return false;
    if (node->opcode == SpvOpConstantNull)
        return true;
    uint32_t width = edit_width(edit, type);
    *bits = edit_word(edit, node, SPV_CONSTANT_LOW);
    if (width > 32)
        *bits |= (uint64_t)edit_word(edit, node, SPV_CONSTANT_HIGH) << 32;
    else
        *bits &= (UINT64_C(1) << width) - 1;
    return true;
}

bool edit_is_constant(const struct edit *edit, uint32_t id) {
    const struct edit_node *node = edit_definition(edit, id);
    return node->section == EDIT_GLOBALS && node->opcode != SpvOpVariable;
}

uint32_t edit_storage_class(const struct edit *edit, const struct edit_node *node) {
    return edit_word(edit, node, SPV_POINTER_CLASS);
}

struct edit_node *edit_type_of(const struct edit *edit, uint32_t value) {
    const struct edit_node *node = edit_definition(edit, value);
    if (!node->type)
        spv_malformed(edit->job, node->offset, "id %u is used as a value but has no type", value);
    return edit_definition(edit, node->type);
}

struct edit_node *edit_pointee(const struct edit *edit, uint32_t value) {
    if (!edit_definition(edit, value)->type)
        return NULL;
    const struct edit_node *type = edit_type_of(edit, value);
    return type->opcode == SpvOpTypePointer ? edit_operand(edit, type, SPV_POINTER_POINTEE) : NULL;
}

uint32_t edit_pointer_class(const struct edit *edit, uint32_t value) {
    if (!edit_definition(edit, value)->type)
        return EDIT_NONE;
    const struct edit_node *type = edit_type_of(edit, value);
    bool is_pointer = type->opcode == SpvOpTypePointer || type->opcode == SpvOpTypeUntypedPointerKHR;
    return is_pointer ? edit_storage_class(edit, type) : EDIT_NONE;
}

uint32_t edit_member_index(const struct edit *edit, const struct edit_node *type, uint32_t index) {
    uint64_t member;
    if (!edit_integer_constant(edit, index, &member) || member >= type->operand_count)
        spv_malformed(edit->job, type->offset, "id %u selects no member of this struct", index);
    return (uint32_t)member;
}

uint32_t edit_component_count(const struct edit *edit, const struct edit_node *type) {
    if (type->opcode == SpvOpTypeVectorIdEXT)
        job_fail(edit->job, VKHONE_UNSUPPORTED, "the length of vector type %u is an id", type->result);
    if (type->opcode != SpvOpTypeVector)
        return 1;
    uint32_t count = edit_word(edit, type, SPV_ELEMENT_COUNT);
    if (count < 2 || count > EDIT_MAX_COMPONENTS)
        job_fail(edit->job, VKHONE_UNSUPPORTED, "a vector has %u components", count);
    return count;
}

struct edit_node *edit_without_arrays(const struct edit *edit, struct edit_node *type) {
    for (; edit_is_array(type); job_spend(edit->job, 1))
        type = edit_operand(edit, type, SPV_ELEMENT_TYPE);
    return type;
}

struct edit_node *edit_scalar_type(const struct edit *edit, struct edit_node *type) {
    if (type->opcode == SpvOpTypeMatrix)
        type = edit_operand(edit, type, SPV_ELEMENT_TYPE);
    return type->opcode == SpvOpTypeVector ? edit_operand(edit, type, SPV_ELEMENT_TYPE) : type;
}

uint32_t edit_width(const struct edit *edit, struct edit_node *type) {
    type = edit_scalar_type(edit, type);
    bool is_number = type->opcode == SpvOpTypeInt || type->opcode == SpvOpTypeFloat;
    if (!is_number || edit_word(edit, type, SPV_NUMBER_WIDTH) - 1 >= 64)
        job_fail(edit->job, VKHONE_UNSUPPORTED, "word %u: %s is no number that vkhone can compute with",
                 type->offset, spv_opcode(type->opcode)->name);
    return edit_word(edit, type, SPV_NUMBER_WIDTH);
}

bool edit_is_descriptor_array(const struct edit *edit, uint32_t storage_class, struct edit_node *type) {
    if (!edit_is_array(type) || storage_class == SpvStorageClassUniformConstant)
        return edit_is_array(type);
    uint32_t element = edit_without_arrays(edit, type)->result;
    return (storage_class == SpvStorageClassUniform || storage_class == SpvStorageClassStorageBuffer) &&
           (edit_decoration(edit, element, EDIT_NONE, SpvDecorationBlock) ||
            edit_decoration(edit, element, EDIT_NONE, SpvDecorationBufferBlock));
}
