#include "rules/interface.h"

#include "host/job_text.h"
#include "rules/rule.h"
#include "spv/layout.h"
#include "spv/operands.h"

enum {
    IMAGE_IS_FOR_STORAGE = 2,
    DIMENSIONS = 3,
    ADDRESS_BYTES = 8,
    LONGEST_TYPE = 120,
};

/* What is known of one id. */
struct declaration {
    uint32_t opcode;
    const char *type; /* a type's description */
    uint64_t value;   /* a constant's value, or an array's length; 0 if unknown */
    uint64_t bytes;   /* how far a type reaches under an explicit layout */
    uint32_t inner;   /* an array's element, or a pointer's or variable's pointee */
    uint32_t storage; /* a variable's class */

    uint32_t location, component, index, set, binding, spec_id, stride;
    uint32_t last_member, last_offset; /* of the member that lies furthest into a struct */
    bool has_location, has_binding, has_spec_id, is_buffer_block, is_patch;
};

struct reader {
    struct job *job;
    struct spv_module module;
    struct declaration *ids;
    slot_vector slots;
    bool workgroup_size_varies;
};

static struct declaration *operand(const struct reader *reader, const struct spv_inst *inst, uint32_t index) {
    if (index >= inst->operand_count || inst->operands[index] >= reader->module.bound)
        spv_malformed(reader->job, inst->offset, "%s has a missing or undefined operand", inst->info->name);
    return &reader->ids[inst->operands[index]];
}

static const char *type_of(const struct declaration *type) {
    return type->type ? type->type : "an unknown type";
}

static void read_decoration(struct declaration *target, const struct spv_inst *inst) {
    uint32_t value = inst->operand_count > SPV_DECORATE_VALUE ? inst->operands[SPV_DECORATE_VALUE] : 0;
    switch (inst->operands[SPV_DECORATE_KIND]) {
    case SpvDecorationLocation:
        target->has_location = true;
        target->location = value;
        break;
    case SpvDecorationBinding:
        target->has_binding = true;
        target->binding = value;
        break;
    case SpvDecorationSpecId:
        target->has_spec_id = true;
        target->spec_id = value;
        break;
    case SpvDecorationComponent:
        target->component = value;
        break;
    case SpvDecorationIndex:
        target->index = value;
        break;
    case SpvDecorationDescriptorSet:
        target->set = value;
        break;
    case SpvDecorationArrayStride:
        target->stride = value;
        break;
    case SpvDecorationBufferBlock:
        target->is_buffer_block = true;
        break;
    case SpvDecorationPatch:
        target->is_patch = true;
        break;
    default:
        break;
    }
}

static void read_member_decoration(struct declaration *target, const struct spv_inst *inst) {
    uint32_t kind = inst->operands[SPV_MEMBER_DECORATE_KIND];
    uint32_t value =
        inst->operand_count > SPV_MEMBER_DECORATE_VALUE ? inst->operands[SPV_MEMBER_DECORATE_VALUE] : 0;
    if (kind == SpvDecorationOffset && value >= target->last_offset) {
        target->last_offset = value;
        target->last_member = inst->operands[SPV_TARGET_MEMBER];
    } else if (kind == SpvDecorationLocation && (!target->has_location || value < target->location)) {
        target->has_location = true;
        target->location = value;
    }
}

/* Nested types would have descriptions of exponential length, so a long one ends in its hash. */
static const char *shortened(struct job *job, const char *type) {
    size_t length = strlen(type);
    if (length <= LONGEST_TYPE)
        return type;
    return job_printf(job, "%.*s...%.16s", LONGEST_TYPE / 2, type,
                      hash_text(hash_bytes(type, length)).digits);
}

static void read_struct(const struct reader *reader, const struct spv_inst *inst, struct declaration *type) {
    const char *members = "";
    for (uint32_t i = 0; i < inst->operand_count; i++) {
        const struct declaration *member = operand(reader, inst, i);
        members = shortened(reader->job, job_printf(reader->job, "%s %s;", members, type_of(member)));
        if (i == type->last_member)
            type->bytes = type->last_offset + member->bytes;
    }
    type->type = job_printf(reader->job, "struct {%s }", members);
}

static void read_array(const struct reader *reader, const struct spv_inst *inst, struct declaration *type) {
    const struct declaration *element = operand(reader, inst, SPV_ELEMENT_TYPE);
    type->inner = inst->operands[SPV_ELEMENT_TYPE];
    type->value = inst->opcode == SpvOpTypeArray ? operand(reader, inst, SPV_ELEMENT_COUNT)->value : 0;
    type->bytes = type->value ? (type->value - 1) * type->stride + element->bytes : 0;
    const char *length = type->value ? job_printf(reader->job, "%llu", (unsigned long long)type->value) : "";
    type->type = shortened(reader->job, job_printf(reader->job, "%s[%s]", type_of(element), length));
}

static const char *describe_image(const struct reader *reader, const struct spv_inst *inst) {
    const struct spv_enumerant *dim = spv_enumerant(&spv_kinds[SpvKindDim], inst->operands[SPV_IMAGE_DIM]);
    return job_printf(reader->job, "%s %s%s%s image of %.20s",
                      inst->operands[SPV_IMAGE_SAMPLED] == IMAGE_IS_FOR_STORAGE ? "storage" : "sampled",
                      dim ? dim->name : "?", inst->operands[SPV_IMAGE_ARRAYED] ? " array" : "",
                      inst->operands[SPV_IMAGE_MULTISAMPLED] ? " multisample" : "",
                      type_of(operand(reader, inst, SPV_IMAGE_TEXEL)));
}

static void read_declaration(const struct reader *reader, const struct spv_inst *inst) {
    struct declaration *declared = &reader->ids[inst->result];
    struct job *job = reader->job;
    declared->opcode = inst->opcode;
    switch (inst->opcode) {
    case SpvOpTypeBool:
        declared->type = "bool";
        break;
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        declared->bytes = inst->operands[SPV_NUMBER_WIDTH] / 8;
        declared->type = job_printf(
            job, "%s%s%u", inst->opcode == SpvOpTypeInt && !inst->operands[SPV_INT_SIGNED] ? "u" : "",
            inst->opcode == SpvOpTypeInt ? "int" : "float", inst->operands[SPV_NUMBER_WIDTH]);
        break;
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
        declared->bytes = inst->operands[SPV_ELEMENT_COUNT] * operand(reader, inst, SPV_ELEMENT_TYPE)->bytes;
        declared->type = job_printf(job, "%.20sx%u", type_of(operand(reader, inst, SPV_ELEMENT_TYPE)),
                                    inst->operands[SPV_ELEMENT_COUNT]);
        break;
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray:
        read_array(reader, inst, declared);
        break;
    case SpvOpTypeStruct:
        read_struct(reader, inst, declared);
        break;
    case SpvOpTypeImage:
        declared->type = describe_image(reader, inst);
        break;
    case SpvOpTypeSampledImage:
        declared->type =
            job_printf(job, "%.80s with sampler", type_of(operand(reader, inst, SPV_ELEMENT_TYPE)));
        break;
    case SpvOpTypeSampler:
        declared->type = "sampler";
        break;
    case SpvOpTypeAccelerationStructureKHR:
        declared->type = "acceleration structure";
        break;
    case SpvOpTypePointer:
        declared->type = "pointer";
        declared->bytes = ADDRESS_BYTES;
        declared->inner = (uint32_t)(operand(reader, inst, SPV_POINTER_POINTEE) - reader->ids);
        break;
    case SpvOpConstant:
        declared->value = inst->operand_count ? inst->operands[0] : 0;
        break;
    case SpvOpVariable:
        declared->inner = reader->ids[inst->type].inner;
        declared->storage = inst->operands[SPV_VARIABLE_CLASS];
        break;
    default:
        break;
    }
}

static void add_slot(struct reader *reader, enum slot_kind kind, const char *place, const char *type) {
    struct slot slot = {.kind = kind, .place = place, .type = type};
    VECTOR_PUSH(reader->job, reader->slots, slot);
}

static const struct declaration *without_array(const struct reader *reader, const struct declaration *type) {
    return type->opcode == SpvOpTypeArray || type->opcode == SpvOpTypeRuntimeArray ? &reader->ids[type->inner]
                                                                                   : type;
}

static void add_resource(struct reader *reader, const struct declaration *variable) {
    const struct declaration *pointee = &reader->ids[variable->inner];
    if (variable->storage == SpvStorageClassPushConstant) {
        add_slot(reader, SLOT_PUSH_CONSTANTS, "the push constant block", "push constants");
        VECTOR_LAST(reader->slots).bytes = pointee->bytes;
    }
    if (!variable->has_binding)
        return;
    const struct declaration *element = without_array(reader, pointee);
    bool is_uniform = variable->storage == SpvStorageClassUniform && !element->is_buffer_block;
    const char *buffer = is_uniform ? "uniform buffer" : "storage buffer";
    add_slot(
        reader, SLOT_DESCRIPTOR,
        job_printf(reader->job, "the descriptor at set %u, binding %u", variable->set, variable->binding),
        variable->storage == SpvStorageClassUniformConstant ? type_of(element) : buffer);
    uint64_t length = pointee->value ? pointee->value : UINT64_MAX;
    VECTOR_LAST(reader->slots).count = element == pointee ? 1 : length;
    VECTOR_LAST(reader->slots).bytes = is_uniform ? element->bytes : 0;
}

/* Built-ins have no location, and need nothing from the pipeline. */
static void add_varying(struct reader *reader, const struct declaration *variable, const char *entry_point) {
    const struct declaration *type = &reader->ids[variable->inner];
    const struct declaration *placed = variable->has_location ? variable : without_array(reader, type);
    bool is_input = variable->storage == SpvStorageClassInput;
    if (!placed->has_location || (!is_input && variable->storage != SpvStorageClassOutput))
        return;
    const char *component =
        variable->component ? job_printf(reader->job, ", component %u", variable->component) : "";
    const char *place =
        job_printf(reader->job, "the %s%s at location %u%s%s of %s", variable->is_patch ? "patch " : "",
                   is_input ? "input" : "output", placed->location, component,
                   variable->index ? ", index 1" : "", entry_point);
    add_slot(reader, is_input ? SLOT_INPUT : SLOT_OUTPUT, place, type_of(type));
}

static void add_entry_point(struct reader *reader, const struct spv_inst *inst) {
    const char *name = spv_string(reader->job, inst, SPV_ENTRY_NAME);
    const char *place = job_printf(reader->job, "the %s entry point '%.200s'",
                                   stage_name(inst->operands[SPV_ENTRY_MODEL]), name);
    add_slot(reader, SLOT_ENTRY_POINT, place, "an entry point");
    operand(reader, inst, SPV_ENTRY_FUNCTION)->type = place;
    for (uint32_t i = SPV_ENTRY_NAME + spv_string_words(name); i < inst->operand_count; i++)
        if (operand(reader, inst, i)->opcode == SpvOpVariable)
            add_varying(reader, operand(reader, inst, i), place);
}

static void add_workgroup_size(struct reader *reader, const struct spv_inst *inst) {
    uint32_t mode = inst->operands[SPV_MODE_KIND];
    if ((mode != SpvExecutionModeLocalSize && mode != SpvExecutionModeLocalSizeId) ||
        inst->operand_count != SPV_MODE_ARGUMENTS + DIMENSIONS || reader->workgroup_size_varies)
        return;
    uint32_t size[DIMENSIONS];
    for (uint32_t i = 0; i < DIMENSIONS; i++) {
        size[i] = mode == SpvExecutionModeLocalSize
                      ? inst->operands[SPV_MODE_ARGUMENTS + i]
                      : (uint32_t)operand(reader, inst, SPV_MODE_ARGUMENTS + i)->value;
        if (size[i] == 0)
            return; /* a specialization constant */
    }
    add_slot(reader, SLOT_WORKGROUP_SIZE,
             job_printf(reader->job, "the workgroup size of %s",
                        type_of(operand(reader, inst, SPV_MODE_FUNCTION))),
             job_printf(reader->job, "%ux%ux%u", size[0], size[1], size[2]));
}

static void read_globals(struct reader *reader) {
    uint32_t workgroup_size = 0;
    for (struct spv_inst inst = {0}; spv_next(reader->job, &reader->module, &inst);) {
        if (inst.opcode == SpvOpDecorate) {
            read_decoration(operand(reader, &inst, SPV_TARGET), &inst);
            if (inst.operands[SPV_DECORATE_KIND] == SpvDecorationBuiltIn &&
                inst.operand_count > SPV_DECORATE_VALUE &&
                inst.operands[SPV_DECORATE_VALUE] == SpvBuiltInWorkgroupSize)
                workgroup_size = inst.operands[SPV_TARGET];
        } else if (inst.opcode == SpvOpMemberDecorate) {
            read_member_decoration(operand(reader, &inst, SPV_TARGET), &inst);
        } else if (inst.result) {
            read_declaration(reader, &inst);
        }
    }
    reader->workgroup_size_varies = reader->ids[workgroup_size].opcode == SpvOpSpecConstantComposite;
}

slot_vector interface_of(struct job *job, const void *code, size_t size) {
    struct reader reader = {.job = job, .module = spv_open(job, code, size)};
    spv_limit_bound(job, &reader.module);
    reader.ids = JOB_NEW(job, struct declaration, reader.module.bound);
    read_globals(&reader);
    for (struct spv_inst inst = {0}; spv_next(job, &reader.module, &inst) && inst.opcode != SpvOpFunction;) {
        const struct declaration *declared = &reader.ids[inst.result];
        if (inst.opcode == SpvOpEntryPoint)
            add_entry_point(&reader, &inst);
        else if (inst.opcode == SpvOpExecutionMode || inst.opcode == SpvOpExecutionModeId)
            add_workgroup_size(&reader, &inst);
        else if (inst.opcode == SpvOpVariable)
            add_resource(&reader, declared);
        else if (inst.result && declared->has_spec_id)
            add_slot(&reader, SLOT_SPEC_CONSTANT,
                     job_printf(job, "specialization constant %u", declared->spec_id),
                     type_of(&reader.ids[inst.type]));
    }
    return reader.slots;
}
