/*
 * Tells the driver that any computed index of a descriptor array may differ between invocations:
 *
 *     texture(images[i], uv)    =>    texture(images[nonuniformEXT(i)], uv)
 *
 * Vulkan wants the decoration on the operand that finally names the resource, so it is put on the index and
 * on every pointer and handle that comes from it, also across calls. It only takes a promise away.
 */
#include "workaround/rewrite.h"

struct descriptor_kind {
    uint32_t capability, feature;
    const char *name; /* within the name of the device feature */
};

#define KIND(name, feature)                                                                                  \
    ((struct descriptor_kind){SpvCapability##name##ArrayNonUniformIndexing,                                  \
                              VKHONE_FEATURE_NON_UNIFORM_##feature, #name})

enum {
    IMAGE_IS_FOR_STORAGE = 2
};

static struct descriptor_kind image_kind(const struct edit *edit, const struct edit_node *image) {
    bool is_storage = edit_word(edit, image, SPV_IMAGE_SAMPLED) == IMAGE_IS_FOR_STORAGE;
    switch (edit_word(edit, image, SPV_IMAGE_DIM)) {
    case SpvDimSubpassData:
        return KIND(InputAttachment, INPUT_ATTACHMENTS);
    case SpvDimBuffer:
        return is_storage ? KIND(StorageTexelBuffer, STORAGE_TEXEL_BUFFERS)
                          : KIND(UniformTexelBuffer, UNIFORM_TEXEL_BUFFERS);
    default:
        return is_storage ? KIND(StorageImage, STORAGE_IMAGES) : KIND(SampledImage, SAMPLED_IMAGES);
    }
}

/* The capability is 0 for descriptors that may always be indexed freely, such as acceleration structures. */
static struct descriptor_kind kind_of(const struct edit *edit, uint32_t storage_class,
                                      const struct edit_node *type) {
    switch (type->opcode) {
    case SpvOpTypeStruct:
        if (storage_class == SpvStorageClassUniform &&
            edit_decoration(edit, type->result, EDIT_NONE, SpvDecorationBlock))
            return KIND(UniformBuffer, UNIFORM_BUFFERS);
        return KIND(StorageBuffer, STORAGE_BUFFERS);
    case SpvOpTypeSampler:
        return KIND(SampledImage, SAMPLED_IMAGES);
    case SpvOpTypeSampledImage:
        return image_kind(edit, edit_operand(edit, type, SPV_OPERAND));
    case SpvOpTypeImage:
        return image_kind(edit, type);
    default:
        return (struct descriptor_kind){0};
    }
}

struct marking {
    struct workaround *workaround;
    bool *varies; /* for each pointer or handle, whether it comes from a computed descriptor index */
    bool again;
};

static void mark(struct marking *marking, uint32_t id) {
    struct workaround *workaround = marking->workaround;
    workaround->rewrites += edit_decorate(workaround->edit, id, EDIT_NONE, SpvDecorationNonUniform);
    marking->again |= !marking->varies[id];
    marking->varies[id] = true;
}

static void require(struct workaround *workaround, struct descriptor_kind kind) {
    struct edit *edit = workaround->edit;
    if (edit_has_capability(edit, kind.capability) &&
        edit_has_capability(edit, SpvCapabilityShaderNonUniform))
        return;
    if (workaround->missing_features & kind.feature)
        job_fail(edit->job, VKHONE_UNSUPPORTED,
                 "the device feature shader%sArrayNonUniformIndexing is missing", kind.name);
    edit_require_capability(edit, SpvCapabilityShaderNonUniform);
    edit_require_capability(edit, kind.capability);
    edit_require_extension(edit, "SPV_EXT_descriptor_indexing", SPV_VERSION_1_5);
    workaround->rewrites++;
}

static void mark_computed_indices(struct marking *marking, const struct edit_node *chain) {
    struct edit *edit = marking->workaround->edit;
    struct edit_node *type = edit_pointee(edit, edit_word(edit, chain, SPV_POINTER));
    uint32_t storage_class = edit_storage_class(edit, edit_type_of(edit, chain->result));
    if (!type || !edit_is_descriptor_array(edit, storage_class, type))
        return;
    struct descriptor_kind kind = kind_of(edit, storage_class, edit_without_arrays(edit, type));
    for (uint32_t i = SPV_CHAIN_INDICES; kind.capability && i < chain->operand_count && edit_is_array(type);
         i++) {
        if (!edit_is_constant(edit, chain->operands[i])) {
            require(marking->workaround, kind);
            mark(marking, chain->operands[i]);
            mark(marking, chain->result);
        }
        type = edit_operand(edit, type, SPV_ELEMENT_TYPE);
    }
}

static bool names_resource(const struct edit *edit, const struct edit_node *node) {
    const struct edit_node *type = edit_without_arrays(edit, edit_type_of(edit, node->result));
    if (type->opcode != SpvOpTypePointer)
        return type->opcode == SpvOpTypeImage || type->opcode == SpvOpTypeSampler ||
               type->opcode == SpvOpTypeSampledImage;
    uint32_t storage_class = edit_storage_class(edit, type);
    return storage_class == SpvStorageClassUniformConstant || storage_class == SpvStorageClassUniform ||
           storage_class == SpvStorageClassStorageBuffer || storage_class == SpvStorageClassImage;
}

static bool is_varying_resource(const struct marking *marking, const struct edit_node *node) {
    return marking->varies[node->result] && names_resource(marking->workaround->edit, node);
}

static void mark_parameters(struct marking *marking, const struct edit_node *call) {
    struct edit *edit = marking->workaround->edit;
    const struct edit_node *parameter = edit_operand(edit, call, SPV_CALL_FUNCTION);
    for (uint32_t i = SPV_CALL_ARGUMENTS; i < call->operand_count; i++) {
        parameter = edit_next_parameter(edit, parameter);
        if (is_varying_resource(marking, edit_operand(edit, call, i)))
            mark(marking, parameter->result);
    }
}

static void mark_derived(struct marking *marking, const struct edit_node *node, u32_vector *positions) {
    struct edit *edit = marking->workaround->edit;
    if (!node->type || node->opcode == SpvOpFunction || marking->varies[node->result] ||
        !names_resource(edit, node))
        return;
    edit_id_positions(edit, node, positions);
    for (uint32_t i = 0; i < positions->count; i++)
        if (is_varying_resource(marking, edit_operand(edit, node, positions->items[i])))
            mark(marking, node->result);
}

void workaround_force_nonuniform(struct workaround *workaround) {
    struct edit *edit = workaround->edit;
    struct marking marking = {workaround, JOB_NEW(edit->job, bool, edit->ids.count), false};
    for (const struct edit_node *node = edit_first(edit, EDIT_CODE); node; node = node->next)
        if (edit_is_access_chain(node))
            mark_computed_indices(&marking, node);
    for (u32_vector positions = {0}; marking.again;) {
        marking.again = false;
        for (const struct edit_node *node = edit_first(edit, EDIT_CODE); node; node = node->next) {
            job_spend(edit->job, 1U + node->operand_count);
            if (node->opcode == SpvOpFunctionCall)
                mark_parameters(&marking, node);
            mark_derived(&marking, node, &positions);
        }
    }
}
