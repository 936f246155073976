/* Finds or adds the capabilities, extensions, types and constants that an edit needs. */
#include "edit/edit.h"

#include "spv/operands.h"

bool edit_has_capability(const struct edit *edit, uint32_t capability) {
    for (const struct edit_node *node = edit_first(edit, EDIT_CAPABILITIES); node; node = node->next) {
        job_spend(edit->job, 1);
        if (edit_word(edit, node, SPV_OPERAND) == capability)
            return true;
    }
    return false;
}

void edit_require_capability(struct edit *edit, uint32_t capability) {
    if (!edit_has_capability(edit, capability))
        edit_append(edit, EDIT_CAPABILITIES, EDIT_WORDS(SpvOpCapability, capability));
}

static uint32_t append_with_name(struct edit *edit, uint32_t opcode, enum edit_section section,
                                 const char *name) {
    uint32_t count = 1 + spv_string_words(name);
    uint32_t *words = JOB_NEW(edit->job, uint32_t, count);
    words[0] = opcode;
    memcpy(words + 1, name, strlen(name) + 1);
    return edit_append(edit, section, (struct edit_words){words, count});
}

void edit_require_extension(struct edit *edit, const char *name, uint32_t core_version) {
    if (edit->original.version >= core_version)
        return;
    for (const struct edit_node *node = edit_first(edit, EDIT_EXTENSIONS); node; node = node->next) {
        job_spend(edit->job, 1);
        if (strcmp(edit_string(edit, node, SPV_OPERAND), name) == 0)
            return;
    }
    append_with_name(edit, SpvOpExtension, EDIT_EXTENSIONS, name);
}

uint32_t edit_require_glsl(struct edit *edit) {
    if (!edit->glsl)
        edit->glsl = append_with_name(edit, SpvOpExtInstImport, EDIT_IMPORTS, "GLSL.std.450");
    return edit->glsl;
}

uint32_t edit_declare(struct edit *edit, struct edit_words instruction) {
    uint32_t *id = word_map_value(edit->job, &edit->declared, instruction.words, instruction.count);
    if (!*id)
        *id = edit_append(edit, EDIT_GLOBALS, instruction);
    return *id;
}

uint32_t edit_vector_type(struct edit *edit, uint32_t scalar_type, uint32_t count) {
    return count == 1 ? scalar_type : EDIT_DECLARE(edit, SpvOpTypeVector, scalar_type, count);
}

uint32_t edit_bool_type(struct edit *edit, uint32_t count) {
    return edit_vector_type(edit, EDIT_DECLARE(edit, SpvOpTypeBool), count);
}

uint32_t edit_uint_type(struct edit *edit, uint32_t count) {
    return edit_vector_type(edit, EDIT_DECLARE(edit, SpvOpTypeInt, 32, false), count);
}

uint32_t edit_float_type(struct edit *edit, uint32_t count) {
    return edit_vector_type(edit, EDIT_DECLARE(edit, SpvOpTypeFloat, 32), count);
}

uint32_t edit_splat(struct edit *edit, uint32_t type, uint64_t bits) {
    struct edit_node *type_node = edit_definition(edit, type);
    uint32_t scalar_type = edit_scalar_type(edit, type_node)->result;
    uint32_t scalar = edit_width(edit, type_node) > 32
                          ? EDIT_DECLARE(edit, SpvOpConstant, scalar_type, (uint32_t)bits, bits >> 32)
                          : EDIT_DECLARE(edit, SpvOpConstant, scalar_type, (uint32_t)bits);
    if (type == scalar_type)
        return scalar;
    uint32_t words[2 + EDIT_MAX_COMPONENTS] = {SpvOpConstantComposite, type};
    uint32_t count = 2 + edit_component_count(edit, type_node);
    for (uint32_t i = 2; i < count; i++)
        words[i] = scalar;
    return edit_declare(edit, (struct edit_words){words, count});
}

uint32_t edit_uint(struct edit *edit, uint32_t value) {
    return edit_splat(edit, edit_uint_type(edit, 1), value);
}

uint32_t edit_float(struct edit *edit, uint32_t type, float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return edit_splat(edit, type, bits);
}

uint32_t edit_as_uint(struct edit *edit, uint32_t value) {
    uint32_t uint_type = edit_uint_type(edit, 1);
    struct edit_node *type = edit_type_of(edit, value);
    uint64_t bits;
    if (type->result == uint_type)
        return value;
    if (edit_integer_constant(edit, value, &bits))
        return edit_uint(edit, bits < UINT32_MAX ? (uint32_t)bits : UINT32_MAX);
    return EDIT_EMIT(edit, edit_width(edit, type) == 32 ? SpvOpBitcast : SpvOpUConvert, uint_type, value);
}
