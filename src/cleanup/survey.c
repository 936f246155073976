#include "cleanup/survey.h"

#include "spv/operands.h"
#include "spv/requirements.h"

enum {
    NARROW = BITS_8 | BITS_16,
    NARROW_ANYWHERE = NARROW_PUSH_CONSTANT | NARROW_INTERFACE,
    SAMPLED_ONLY = 1, /* as OpTypeImage's operand Sampled */
};

uint32_t *survey_entry(struct survey *survey, uint32_t kind, uint32_t value) {
    const uint32_t key[] = {kind, value};
    return word_map_value(survey->edit->job, &survey->used, key, COUNT_OF(key));
}

static uint32_t number_traits(const struct spv_inst *type) {
    bool is_float = type->opcode == SpvOpTypeFloat;
    switch (type->operands[SPV_NUMBER_WIDTH]) {
    case 8:
        return BITS_8 | (is_float ? 0 : INT_8);
    case 16:
        return BITS_16 | (is_float ? FLOAT_16 : INT_16);
    case 64:
        return is_float ? FLOAT_64 : INT_64;
    default:
        return 0;
    }
}

static uint32_t image_traits(const uint32_t *operands) {
    uint32_t dim = operands[SPV_IMAGE_DIM];
    bool lacks_format =
        operands[SPV_IMAGE_FORMAT] == SpvImageFormatUnknown && operands[SPV_IMAGE_SAMPLED] != SAMPLED_ONLY;
    return (dim == SpvDim1D ? IMAGE_1D : 0) | (dim == SpvDimBuffer ? IMAGE_BUFFER : 0) |
           (dim == SpvDimCube && operands[SPV_IMAGE_ARRAYED] ? CUBE_ARRAY : 0) |
           (operands[SPV_IMAGE_MULTISAMPLED] ? MULTISAMPLED : 0) | (lacks_format ? UNKNOWN_FORMAT : 0);
}

static uint32_t pointer_traits(const struct edit *edit, const uint32_t *operands, uint32_t numbers) {
    uint32_t storage_class = operands[SPV_POINTER_CLASS];
    if (edit_is_descriptor_array(edit, storage_class, edit_definition(edit, operands[SPV_POINTER_POINTEE])))
        return DESCRIPTOR_ARRAY;
    if (!(numbers & NARROW))
        return 0;
    if (storage_class == SpvStorageClassInput || storage_class == SpvStorageClassOutput)
        return NARROW_INTERFACE;
    return storage_class == SpvStorageClassPushConstant ? NARROW_PUSH_CONSTANT : 0;
}

static uint32_t extended_traits(const struct edit *edit, const struct edit_node *node) {
    uint32_t glsl = edit_glsl_instruction(edit, node);
    const char *set = edit_string(edit, edit_operand(edit, node, SPV_EXT_SET), SPV_OPERAND);
    bool interpolates = glsl == GLSLstd450InterpolateAtCentroid || glsl == GLSLstd450InterpolateAtSample ||
                        glsl == GLSLstd450InterpolateAtOffset ||
                        strcmp(set, "SPV_AMD_shader_explicit_vertex_parameter") == 0;
    return interpolates ? INTERPOLATION : 0;
}

/* `numbers` are those within the instruction's type and operands. */
static uint32_t instruction_traits(const struct edit *edit, const struct spv_inst *inst, uint32_t numbers) {
    switch (inst->opcode) {
    case SpvOpTypeImage:
        return image_traits(inst->operands);
    case SpvOpTypePointer:
        return pointer_traits(edit, inst->operands, numbers);
    case SpvOpTypeUntypedPointerKHR:
        return NARROW_ANYWHERE | DESCRIPTOR_ARRAY;
    case SpvOpExtInst:
        return extended_traits(edit, edit_definition(edit, inst->result));
    case SpvOpImageRead:
    case SpvOpImageSparseRead:
        return IMAGE_READ;
    case SpvOpImageWrite:
        return IMAGE_WRITE;
    case SpvOpImageGather:
    case SpvOpImageDrefGather:
    case SpvOpImageSparseGather:
    case SpvOpImageSparseDrefGather:
        return GATHER;
    case SpvOpSDot:
    case SpvOpUDot:
    case SpvOpSUDot:
    case SpvOpSDotAccSat:
    case SpvOpUDotAccSat:
    case SpvOpSUDotAccSat:
        return DOT_PRODUCT;
    case SpvOpKill:
        return DISCARD;
    default:
        return numbers & INT_64 && strstr(inst->info->name, "OpAtomic") ? ATOMIC_64 : 0;
    }
}

static void note_operand(struct survey *survey, enum spv_kind kind, uint32_t word) {
    uint64_t scope;
    if (spv_kinds[kind].category == SPV_CATEGORY_VALUE_ENUM) {
        *survey_entry(survey, kind, word) = true;
    } else if (spv_kinds[kind].category == SPV_CATEGORY_BIT_ENUM) {
        for (; word; word &= word - 1)
            *survey_entry(survey, kind, word & -word) = true;
    } else if (kind == SpvKindLiteralSpecConstantOpInteger) {
        *survey_entry(survey, SPV_KIND_OPCODE, word) = true;
    } else if (kind == SpvKindIdScope &&
               (!edit_integer_constant(survey->edit, word, &scope) || scope == SpvScopeSubgroup)) {
        survey->traits |= SUBGROUP_SCOPE;
    }
}

static void note_instruction(struct survey *survey, const struct spv_inst *inst) {
    const struct edit *edit = survey->edit;
    bool is_number = inst->opcode == SpvOpTypeInt || inst->opcode == SpvOpTypeFloat;
    uint32_t numbers = is_number ? number_traits(inst) : survey->numbers[inst->type];
    *survey_entry(survey, SPV_KIND_OPCODE, inst->opcode) = true;
    struct spv_operands operands = spv_operands_of(edit->job, inst);
    for (struct spv_operand operand; spv_next_operand(&operands, &operand);) {
        uint32_t word = inst->operands[operand.index];
        note_operand(survey, operand.kind, word);
        if (spv_kind_is_id(operand.kind) && word < edit->ids.count)
            numbers |= survey->numbers[word];
    }
    if (inst->result)
        survey->numbers[inst->result] = inst->type ? survey->numbers[inst->type] : numbers;
    survey->traits |= numbers | instruction_traits(edit, inst, numbers);
}

/* Without its capability for arithmetic, a narrow type owes its existence to any one for storage. */
static bool needs_storage_capability(struct survey *survey) {
    const struct edit *edit = survey->edit;
    return (survey->traits & INT_8 && !edit_has_capability(edit, SpvCapabilityInt8)) ||
           (survey->traits & INT_16 && !edit_has_capability(edit, SpvCapabilityInt16)) ||
           (survey->traits & FLOAT_16 && !edit_has_capability(edit, SpvCapabilityFloat16)) ||
           *survey_entry(survey, SpvKindDecoration, SpvDecorationFPRoundingMode);
}

static bool extends_rays(const struct edit *edit) {
    for (const struct edit_node *node = edit_first(edit, EDIT_EXTENSIONS); node; node = node->next) {
        const char *name = edit_string(edit, node, SPV_OPERAND);
        if (strstr(name, "_micromap") || strstr(name, "_spheres"))
            return true;
    }
    return false;
}

struct survey survey_module(struct edit *edit) {
    struct survey survey = {.edit = edit, .numbers = JOB_NEW(edit->job, uint32_t, edit->ids.count)};
    /* OpSwitch has no enumerant, and takes its selector's type to read. */
    for (struct spv_inst inst = {0}; spv_next(edit->job, &edit->original, &inst);)
        if (inst.opcode != SpvOpCapability && inst.opcode != SpvOpSwitch)
            note_instruction(&survey, &inst);
    survey.traits |= (needs_storage_capability(&survey) ? NARROW_ANYWHERE : 0) |
                     (extends_rays(edit) ? RAY_EXTENSION : 0) |
                     (edit_first(edit, EDIT_ENTRY_POINTS) ? 0 : NO_ENTRY_POINT);
    return survey;
}
