#include "cli/commands/stats/worker/interface.h"

#include "spv/layout.h"
#include "spv/operands.h"

enum {
    IMAGE_IS_FOR_STORAGE = 2,
    LOCATION_BITS = 128,
    MAX_TYPE_DEPTH = 32,
};

static const struct {
    uint32_t model;
    VkShaderStageFlagBits stage;
    const char *name;
} stages[] = {
    {SpvExecutionModelVertex, VK_SHADER_STAGE_VERTEX_BIT, "vertex"},
    {SpvExecutionModelTessellationControl, VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT, "tessellation control"},
    {SpvExecutionModelTessellationEvaluation, VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT,
     "tessellation evaluation"},
    {SpvExecutionModelGeometry, VK_SHADER_STAGE_GEOMETRY_BIT, "geometry"},
    {SpvExecutionModelFragment, VK_SHADER_STAGE_FRAGMENT_BIT, "fragment"},
    {SpvExecutionModelGLCompute, VK_SHADER_STAGE_COMPUTE_BIT, "compute"},
    {SpvExecutionModelMeshEXT, VK_SHADER_STAGE_MESH_BIT_EXT, "mesh"},
};

static struct entry_point read_entry_point(struct job *job, const struct spv_inst *inst) {
    struct entry_point entry = {.name = spv_string(job, inst, SPV_ENTRY_NAME), .inst = *inst};
    uint32_t model = inst->operands[SPV_ENTRY_MODEL];
    spv_check_enumerant(job, inst, SpvKindExecutionModel, model);
    entry.stage_name = spv_enumerant(&spv_kinds[SpvKindExecutionModel], model)->name;
    for (size_t i = 0; i < COUNT_OF(stages); i++)
        if (stages[i].model == model) {
            entry.stage = stages[i].stage;
            entry.stage_name = stages[i].name;
        }
    return entry;
}

entry_point_vector entry_points_of(struct job *job, const struct spv_module *module) {
    entry_point_vector entries = {0};
    for (struct spv_inst inst = {0}; spv_next(job, module, &inst) && inst.opcode != SpvOpFunction;)
        if (inst.opcode == SpvOpEntryPoint)
            VECTOR_PUSH(job, entries, read_entry_point(job, &inst));
    return entries;
}

/* ---- Declarations ---- */

struct declaration {
    uint32_t offset; /* of its instruction; 0 if there is none */
    uint32_t set, binding, location, attachment, spec_id;
    bool has_location, has_spec_id, is_buffer_block, is_patch, is_per_vertex;
};

struct member_location {
    uint32_t type, member, location;
};

struct reader {
    struct job *job;
    const struct spv_module *module;
    const struct entry_point *entry;
    const VkSpecializationInfo *values;
    struct declaration *ids;
    VECTOR(struct member_location) member_locations;
    struct shader_interface interface;
};

static struct declaration *declaration_of(const struct reader *reader, uint32_t id) {
    if (id >= reader->module->bound)
        job_fail(reader->job, VKHONE_MALFORMED, "the id %u is beyond the module's bound", id);
    return &reader->ids[id];
}

static struct spv_inst definition_of(const struct reader *reader, uint32_t id) {
    uint32_t offset = declaration_of(reader, id)->offset;
    if (!offset)
        job_fail(reader->job, VKHONE_MALFORMED, "the id %u is used before it is defined", id);
    return spv_inst_at(reader->job, reader->module, offset);
}

/* Only what precedes a type can be part of it, so no walk through types goes round. */
static struct spv_inst part_of(const struct reader *reader, const struct spv_inst *type, uint32_t operand) {
    struct spv_inst part = definition_of(reader, type->operands[operand]);
    if (part.offset >= type->offset)
        spv_malformed(reader->job, type->offset, "%s precedes its operand", type->info->name);
    return part;
}

static void read_decoration(const struct reader *reader, const struct spv_inst *inst) {
    struct declaration *target = declaration_of(reader, inst->operands[SPV_TARGET]);
    uint32_t kind = inst->operands[SPV_DECORATE_KIND];
    uint32_t value = inst->operand_count > SPV_DECORATE_VALUE ? inst->operands[SPV_DECORATE_VALUE] : 0;
    target->has_location |= kind == SpvDecorationLocation;
    target->has_spec_id |= kind == SpvDecorationSpecId;
    target->is_buffer_block |= kind == SpvDecorationBufferBlock;
    target->is_patch |= kind == SpvDecorationPatch;
    target->is_per_vertex |= kind == SpvDecorationPerVertexKHR;
    if (kind == SpvDecorationDescriptorSet)
        target->set = value;
    else if (kind == SpvDecorationBinding)
        target->binding = value;
    else if (kind == SpvDecorationLocation)
        target->location = value;
    else if (kind == SpvDecorationInputAttachmentIndex)
        target->attachment = value;
    else if (kind == SpvDecorationSpecId)
        target->spec_id = value;
}

static void read_member_decoration(struct reader *reader, const struct spv_inst *inst) {
    uint32_t kind = inst->operands[SPV_MEMBER_DECORATE_KIND], type = inst->operands[SPV_TARGET];
    declaration_of(reader, type)->is_patch |= kind == SpvDecorationPatch;
    if (kind != SpvDecorationLocation || inst->operand_count <= SPV_MEMBER_DECORATE_VALUE)
        return;
    declaration_of(reader, type)->has_location = true;
    VECTOR_PUSH(reader->job, reader->member_locations,
                (struct member_location){type, inst->operands[SPV_TARGET_MEMBER],
                                         inst->operands[SPV_MEMBER_DECORATE_VALUE]});
}

static bool is_array(const struct spv_inst *type) {
    return type->opcode == SpvOpTypeArray || type->opcode == SpvOpTypeRuntimeArray;
}

/* A length that is computed from specialization constants counts as unsized. */
static uint32_t array_length(const struct reader *reader, const struct spv_inst *array) {
    if (array->opcode == SpvOpTypeRuntimeArray)
        return UNSIZED_ARRAY;
    struct spv_inst constant = part_of(reader, array, SPV_ELEMENT_COUNT);
    if ((constant.opcode != SpvOpConstant && constant.opcode != SpvOpSpecConstant) || !constant.operand_count)
        return UNSIZED_ARRAY;
    uint32_t length = constant.operands[SPV_CONSTANT_LOW];
    const struct declaration *declared = declaration_of(reader, constant.result);
    for (uint32_t i = 0; declared->has_spec_id && i < reader->values->mapEntryCount; i++) {
        const VkSpecializationMapEntry *entry = &reader->values->pMapEntries[i];
        if (entry->constantID == declared->spec_id && entry->size >= sizeof length)
            memcpy(&length, (const char *)reader->values->pData + entry->offset, sizeof length);
    }
    return length;
}

static enum number_kind number_kind_of(const struct spv_inst *scalar) {
    if (scalar->opcode != SpvOpTypeInt)
        return NUMBER_FLOAT;
    return scalar->operands[SPV_INT_SIGNED] ? NUMBER_SIGNED : NUMBER_UNSIGNED;
}

static void occupy(const struct reader *reader, struct locations *locations, uint32_t index,
                   enum number_kind kind, bool is_patch) {
    if (index >= MAX_LOCATIONS)
        job_fail(reader->job, VKHONE_OVER_LIMIT, "it uses a location or an attachment past %d",
                 MAX_LOCATIONS - 1);
    locations->kinds[index] = kind;
    locations->is_patch[index] = is_patch;
    if (locations->count <= index)
        locations->count = index + 1;
}

/* ---- Descriptors ---- */

static VkDescriptorType image_descriptor_type(const struct spv_inst *image) {
    bool is_storage = image->operands[SPV_IMAGE_SAMPLED] == IMAGE_IS_FOR_STORAGE;
    if (image->operands[SPV_IMAGE_DIM] == SpvDimSubpassData)
        return VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT;
    if (image->operands[SPV_IMAGE_DIM] == SpvDimBuffer)
        return is_storage ? VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER : VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
    return is_storage ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE : VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
}

static VkDescriptorType descriptor_type(const struct reader *reader, const struct spv_inst *type,
                                        uint32_t storage) {
    switch (type->opcode) {
    case SpvOpTypeSampler:
        return VK_DESCRIPTOR_TYPE_SAMPLER;
    case SpvOpTypeAccelerationStructureKHR:
        return VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR;
    case SpvOpTypeImage:
        return image_descriptor_type(type);
    case SpvOpTypeSampledImage: {
        struct spv_inst image = part_of(reader, type, SPV_OPERAND);
        return image.opcode == SpvOpTypeImage && image.operands[SPV_IMAGE_DIM] == SpvDimBuffer
                   ? VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER
                   : VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    }
    default:
        return storage == SpvStorageClassStorageBuffer ||
                       declaration_of(reader, type->result)->is_buffer_block
                   ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
                   : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    }
}

static bool is_for_sampling(VkDescriptorType type) {
    return type == VK_DESCRIPTOR_TYPE_SAMPLER || type == VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE ||
           type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
}

/* Variables may share a binding: several views of a buffer, or an image and its sampler. */
static void add_descriptor(struct reader *reader, struct descriptor added) {
    for (uint32_t i = 0; i < reader->interface.descriptors.count; i++) {
        struct descriptor *known = &reader->interface.descriptors.items[i];
        VkDescriptorSetLayoutBinding *binding = &known->binding;
        if (known->set != added.set || binding->binding != added.binding.binding)
            continue;
        if (binding->descriptorType != added.binding.descriptorType &&
            is_for_sampling(binding->descriptorType) && is_for_sampling(added.binding.descriptorType))
            binding->descriptorType = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
        if (binding->descriptorCount != UNSIZED_ARRAY &&
            (added.binding.descriptorCount == UNSIZED_ARRAY ||
             added.binding.descriptorCount > binding->descriptorCount))
            binding->descriptorCount = added.binding.descriptorCount;
        return;
    }
    VECTOR_PUSH(reader->job, reader->interface.descriptors, added);
}

static void read_resource(struct reader *reader, const struct declaration *variable, struct spv_inst type,
                          uint32_t storage) {
    uint32_t count = 1;
    for (; is_array(&type); type = part_of(reader, &type, SPV_ELEMENT_TYPE))
        count *= array_length(reader, &type);
    VkDescriptorType kind = descriptor_type(reader, &type, storage);
    VkShaderStageFlagBits stage = reader->entry->stage;
    if (kind == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT) {
        if (stage != VK_SHADER_STAGE_FRAGMENT_BIT) /* it is another entry point's */
            return;
        struct spv_inst texel = part_of(reader, &type, SPV_IMAGE_TEXEL);
        count += count == UNSIZED_ARRAY;
        for (uint32_t i = 0; i < count; i++)
            occupy(reader, &reader->interface.input_attachments, variable->attachment + i,
                   number_kind_of(&texel), false);
    }
    add_descriptor(reader, (struct descriptor){variable->set, {variable->binding, kind, count, stage, NULL}});
}

/* ---- Inputs and outputs ---- */

struct placement {
    struct locations *locations;
    uint32_t next;
    bool is_patch;
};

static void place(const struct reader *reader, struct placement *at, const struct spv_inst *type, int depth);

static void place_members(const struct reader *reader, struct placement *at, const struct spv_inst *type,
                          int depth) {
    for (uint32_t member = 0; member < type->operand_count; member++) {
        for (uint32_t i = 0; i < reader->member_locations.count; i++) {
            struct member_location given = reader->member_locations.items[i];
            if (given.type == type->result && given.member == member)
                at->next = given.location;
        }
        struct spv_inst member_type = part_of(reader, type, member);
        place(reader, at, &member_type, depth + 1);
    }
}

static void place(const struct reader *reader, struct placement *at, const struct spv_inst *type, int depth) {
    job_spend(reader->job, 1);
    if (depth > MAX_TYPE_DEPTH)
        job_fail(reader->job, VKHONE_OVER_LIMIT, "the type of an input or an output is nested too deeply");
    if (type->opcode == SpvOpTypeStruct) {
        place_members(reader, at, type, depth);
    } else if (is_array(type) || type->opcode == SpvOpTypeMatrix) {
        struct spv_inst element = part_of(reader, type, SPV_ELEMENT_TYPE);
        uint32_t count = is_array(type) ? array_length(reader, type) : type->operands[SPV_ELEMENT_COUNT];
        for (uint32_t i = 0; i == 0 || i < count; i++)
            place(reader, at, &element, depth + 1);
    } else {
        bool is_vector = type->opcode == SpvOpTypeVector;
        struct spv_inst scalar = is_vector ? part_of(reader, type, SPV_ELEMENT_TYPE) : *type;
        occupy(reader, at->locations, at->next++, number_kind_of(&scalar), at->is_patch);
        if (is_vector && scalar.operand_count &&
            type->operands[SPV_ELEMENT_COUNT] * scalar.operands[SPV_NUMBER_WIDTH] > LOCATION_BITS)
            occupy(reader, at->locations, at->next++, number_kind_of(&scalar), at->is_patch);
    }
}

/* Whether the outermost array has an element for each vertex, which takes no further locations. */
static bool is_arrayed(VkShaderStageFlagBits stage, uint32_t storage) {
    VkShaderStageFlags of_inputs = VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT | VK_SHADER_STAGE_GEOMETRY_BIT;
    return stage & (VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT |
                    (storage == SpvStorageClassInput ? of_inputs : VK_SHADER_STAGE_MESH_BIT_EXT));
}

static void read_varying(struct reader *reader, const struct declaration *variable, struct spv_inst type,
                         uint32_t storage) {
    struct spv_inst innermost = type;
    while (is_array(&innermost))
        innermost = part_of(reader, &innermost, SPV_ELEMENT_TYPE);
    const struct declaration *block = declaration_of(reader, innermost.result);
    if (!variable->has_location && !block->has_location) /* it is built in */
        return;
    struct placement at = {storage == SpvStorageClassInput ? &reader->interface.inputs
                                                           : &reader->interface.outputs,
                           variable->location, variable->is_patch || block->is_patch};
    if (is_array(&type) && !at.is_patch &&
        (variable->is_per_vertex || is_arrayed(reader->entry->stage, storage)))
        type = part_of(reader, &type, SPV_ELEMENT_TYPE);
    place(reader, &at, &type, 0);
}

static bool entry_lists(const struct entry_point *entry, uint32_t variable) {
    for (uint32_t i = SPV_ENTRY_NAME + spv_string_words(entry->name); i < entry->inst.operand_count; i++)
        if (entry->inst.operands[i] == variable)
            return true;
    return false;
}

static void read_variable(struct reader *reader, const struct spv_inst *inst) {
    uint32_t storage = inst->operands[SPV_VARIABLE_CLASS];
    bool is_varying = storage == SpvStorageClassInput || storage == SpvStorageClassOutput;
    bool is_resource = storage == SpvStorageClassUniformConstant || storage == SpvStorageClassUniform ||
                       storage == SpvStorageClassStorageBuffer;
    reader->interface.has_push_constants |= storage == SpvStorageClassPushConstant;
    /* Before SPIR-V 1.4, an entry point lists only its inputs and outputs. */
    bool may_be_used = entry_lists(reader->entry, inst->result) ||
                       (is_resource && reader->module->version < SPV_VERSION_1_4);
    if (!may_be_used || (!is_varying && !is_resource))
        return;
    struct spv_inst pointer = definition_of(reader, inst->type), type = pointer;
    if (pointer.opcode == SpvOpTypePointer)
        type = part_of(reader, &pointer, SPV_POINTER_POINTEE);
    else if (inst->operand_count > SPV_UNTYPED_VARIABLE_DATA_TYPE)
        type = part_of(reader, inst, SPV_UNTYPED_VARIABLE_DATA_TYPE);
    (is_varying ? read_varying : read_resource)(reader, declaration_of(reader, inst->result), type, storage);
}

struct shader_interface shader_interface_of(struct job *job, const struct spv_module *module,
                                            const struct entry_point *entry,
                                            const VkSpecializationInfo *values) {
    struct reader reader = {job, module, entry, values,
                            .ids = JOB_NEW(job, struct declaration, module->bound)};
    for (struct spv_inst inst = {0}; spv_next(job, module, &inst) && inst.opcode != SpvOpFunction;) {
        if (inst.result)
            reader.ids[inst.result].offset = inst.offset;
        if (inst.opcode == SpvOpDecorate)
            read_decoration(&reader, &inst);
        else if (inst.opcode == SpvOpMemberDecorate)
            read_member_decoration(&reader, &inst);
        else if (inst.opcode == SpvOpVariable || inst.opcode == SpvOpUntypedVariableKHR)
            read_variable(&reader, &inst);
        else if (inst.opcode == SpvOpExecutionMode && inst.operands[SPV_MODE_KIND] < 64 &&
                 inst.operands[SPV_MODE_FUNCTION] == entry->inst.operands[SPV_ENTRY_FUNCTION])
            reader.interface.modes |= UINT64_C(1) << inst.operands[SPV_MODE_KIND];
    }
    return reader.interface;
}
