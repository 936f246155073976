/* Reads everything outside functions, and refuses a module that uses a feature nobody has reviewed. */
#include "ir/read/read.h"

#include "ir/read/reader.h"
#include "spv/operands.h"

static void read_capability(struct reader *reader, const struct spv_inst *inst) {
    spv_check_operands(reader->job, inst);
    uint32_t capability = inst->operands[0];
    if (!spv_capability_is_reviewed(capability) && !reader->unreviewed)
        reader->unreviewed = spv_enumerant(&spv_kinds[SpvKindCapability], capability)->name;
    if (capability < COUNT_OF(reader->has_arithmetic))
        reader->has_arithmetic[capability] = true;
    reader->is_library |= capability == SpvCapabilityLinkage;
    VECTOR_PUSH(reader->job, reader->module->requirements, inst->offset);
}

static void read_extension(struct reader *reader, const struct spv_inst *inst) {
    const char *name = spv_string(reader->job, inst, 0);
    if (!spv_extension_is_reviewed(name))
        job_fail(reader->job, VKHONE_UNSUPPORTED, "extension %s is not supported", name);
    VECTOR_PUSH(reader->job, reader->module->requirements, inst->offset);
}

static void lower(uint32_t *limit, uint32_t value) {
    *limit = value < *limit ? value : *limit;
}

static void read_mode(struct reader *reader, const struct spv_inst *inst) {
    spv_check_operands(reader->job, inst);
    uint32_t mode = inst->operands[SPV_MODE_KIND];
    if (!spv_execution_mode_is_reviewed(mode))
        job_fail(reader->job, VKHONE_UNSUPPORTED, "execution mode %s is not supported",
                 spv_enumerant(&spv_kinds[SpvKindExecutionMode], mode)->name);
    reader->module->has_float_controls |=
        mode == SpvExecutionModeDenormFlushToZero || mode == SpvExecutionModeDenormPreserve;
    reader->module->rounds_to_zero |= mode == SpvExecutionModeRoundingModeRTZ;
    if (mode == SpvExecutionModeOutputVertices)
        lower(&reader->module->max_vertices, inst->operands[SPV_MODE_KIND + 1]);
    if (mode == SpvExecutionModeOutputPrimitivesEXT)
        lower(&reader->module->max_primitives, inst->operands[SPV_MODE_KIND + 1]);
    VECTOR_PUSH(reader->job, reader->module->modes, inst->offset);
}

static ALWAYS_INLINE ir_value add_global(struct reader *reader, const struct spv_inst *inst,
                                         uint16_t traits) {
    struct ir_inst global = reader_decode(reader, inst);
    global.flags = traits | reader_traits(reader, inst->result);
    ir_value value = ir_adopt_global(reader->module, &global);
    reader_define(reader, inst, value);
    return value;
}

static ir_value list_global(struct reader *reader, const struct spv_inst *inst, u32_vector *list) {
    ir_value value = add_global(reader, inst, 0);
    VECTOR_PUSH(reader->job, *list, value);
    return value;
}

/* A string stays although nothing refers to it: Mesa knows the shaders of vkd3d-proton by one. */
static void read_string(struct reader *reader, const struct spv_inst *inst) {
    ir_value string = list_global(reader, inst, &reader->module->strings);
    ir_global(reader->module, string)->flags |= IR_EXTERNAL;
}

static void read_import(struct reader *reader, const struct spv_inst *inst) {
    const char *name = spv_string(reader->job, inst, 0);
    if (strcmp(name, "GLSL.std.450") == 0) {
        if (reader->module->glsl)
            reader_define(reader, inst, reader->module->glsl);
        else
            reader->module->glsl = list_global(reader, inst, &reader->module->imports);
    } else if (spv_set_kind(name) != SPV_SET_SEMANTIC || spv_instruction_set(name)) {
        list_global(reader, inst, &reader->module->imports);
    } else {
        job_fail(reader->job, VKHONE_UNSUPPORTED, "instruction set %s is not supported", name);
    }
}

/* Without its capability, a narrow type can only be loaded, stored and converted. */
static uint16_t number_traits(const struct reader *reader, const struct spv_inst *inst) {
    uint32_t width = inst->operands[SPV_NUMBER_WIDTH];
    bool is_float = inst->opcode == SpvOpTypeFloat;
    if (width > 16 || (is_float && inst->operand_count > SPV_FLOAT_ENCODING))
        return 0;
    uint32_t capability = is_float     ? SpvCapabilityFloat16
                          : width == 8 ? SpvCapabilityInt8
                                       : SpvCapabilityInt16;
    return reader->has_arithmetic[capability] ? 0 : IR_MEMORY_ONLY;
}

/* The pointer type gets its value here, and its pointee later. */
static void read_forward_pointer(struct reader *reader, const struct spv_inst *inst) {
    spv_check_operands(reader->job, inst);
    struct spv_inst pointer = *inst;
    pointer.result = inst->operands[SPV_FORWARD_POINTER];
    if (pointer.result == 0 || pointer.result >= reader->module->input.bound)
        reader_bad_id(reader, inst->offset, pointer.result);
    if (reader->module->value_of_id[pointer.result])
        return;
    struct ir_inst type = {.op = SpvOpTypePointer,
                           .count = 2,
                           .operands = (uint32_t[]){inst->operands[SPV_FORWARD_CLASS], 0},
                           .ids = 1 << SPV_POINTER_POINTEE,
                           .flags =
                               IR_TYPE | IR_FORWARD | (reader_traits(reader, pointer.result) & IR_DECORATED),
                           .origin = pointer.result};
    reader_define(reader, &pointer, ir_add_global(reader->module, &type));
}

static bool complete_forward_pointer(struct reader *reader, const struct spv_inst *inst) {
    struct ir_module *module = reader->module;
    ir_value pointer = module->value_of_id[inst->result];
    if (inst->opcode != SpvOpTypePointer || !ir_has(module, pointer, IR_FORWARD) ||
        ir_pointee(module, pointer))
        return false;
    spv_check_operands(reader->job, inst);
    ir_global(module, pointer)->operands[SPV_POINTER_POINTEE] =
        reader_type(reader, inst, inst->operands[SPV_POINTER_POINTEE]);
    ir_add_global(module, &(struct ir_inst){.op = IR_POINTER_DEFINITION, .count = 1, .operands = &pointer});
    return true;
}

static void check_part_types(const struct reader *reader, const struct spv_inst *inst) {
    switch (inst->opcode) {
    case SpvOpTypeStruct:
    case SpvOpTypeFunction:
        for (uint32_t i = 0; i < inst->operand_count; i++)
            reader_type(reader, inst, inst->operands[i]);
        break;
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray:
        reader_type(reader, inst, inst->operands[SPV_ELEMENT_TYPE]);
        break;
    case SpvOpTypePointer:
        reader_type(reader, inst, inst->operands[SPV_POINTER_POINTEE]);
        break;
    default:
        break;
    }
}

static bool may_be_declared_twice(uint32_t opcode) {
    return opcode == SpvOpTypeArray || opcode == SpvOpTypeRuntimeArray || opcode == SpvOpTypePointer ||
           opcode == SpvOpTypeUntypedPointerKHR;
}

/*
 * Equal types stay apart: which one an operand has must go on matching the one that its user names. Those
 * that must be unique are merged, since they become equal when their constants do.
 */
static void read_type(struct reader *reader, const struct spv_inst *inst) {
    if (inst->opcode == SpvOpTypePointer || inst->opcode == SpvOpTypeUntypedPointerKHR)
        spv_check_enumerant(reader->job, inst, SpvKindStorageClass, inst->operands[SPV_POINTER_CLASS]);
    if (complete_forward_pointer(reader, inst))
        return;
    bool is_number = inst->opcode == SpvOpTypeInt || inst->opcode == SpvOpTypeFloat;
    ir_value type = add_global(reader, inst, IR_TYPE | (is_number ? number_traits(reader, inst) : 0));
    check_part_types(reader, inst);
    ir_global(reader->module, type)->flags &= ~IR_EXTERNAL;
    if (inst->opcode == SpvOpTypeStruct || ir_has(reader->module, type, IR_DECORATED))
        return;
    ir_value twin = ir_register(reader->module, type);
    if (twin != type && !may_be_declared_twice(inst->opcode)) {
        reader->module->globals.count--;
        reader->module->value_of_id[inst->result] = twin;
    }
}

static void read_constant(struct reader *reader, const struct spv_inst *inst) {
    struct ir_module *module = reader->module;
    if (reader->first_decoration[inst->result]) {
        add_global(reader, inst, 0);
        return;
    }
    struct ir_inst constant = reader_decode(reader, inst);
    reader_define(reader, inst, ir_intern(module, &constant));
}

/* All Workgroup blocks share one storage, so the initializer of one shows through the others. */
static bool initializes_shared_block(const struct reader *reader, const struct ir_inst *variable) {
    bool is_untyped = variable->op == SpvOpUntypedVariableKHR;
    if (variable->operands[SPV_VARIABLE_CLASS] != SpvStorageClassWorkgroup ||
        variable->count <= (is_untyped ? SPV_UNTYPED_VARIABLE_INITIALIZER : SPV_VARIABLE_INITIALIZER))
        return false;
    return is_untyped || reader_is_block(reader, ir_pointee(reader->module, variable->type));
}

static void read_variable(struct reader *reader, const struct spv_inst *inst) {
    struct ir_module *module = reader->module;
    ir_value value = list_global(reader, inst, &module->variables);
    struct ir_inst *variable = ir_global(module, value);
    module->rank_of_id[inst->result] = reader->variable_count++;
    uint32_t storage_class = variable->operands[SPV_VARIABLE_CLASS];
    if (storage_class == SpvStorageClassFunction || storage_class != ir_storage_class(module, variable->type))
        spv_malformed(reader->job, inst->offset, "a global variable has the wrong storage class");
    const struct ir_inst *pointee = ir_global(module, ir_pointee(module, variable->type));
    variable->flags |= pointee->flags & (IR_VOLATILE | IR_BUFFER_BLOCK);
    if (inst->opcode == SpvOpUntypedVariableKHR)
        variable->flags |= IR_BUFFER_BLOCK | (module->has_volatile ? IR_VOLATILE : 0);
    if ((storage_class == SpvStorageClassStorageBuffer ||
         (storage_class == SpvStorageClassUniform && variable->flags & IR_BUFFER_BLOCK)) &&
        reader_buffer_has(reader, value, SpvDecorationRestrict) &&
        reader_buffer_has(reader, value, SpvDecorationNonWritable))
        variable->flags |= IR_UNCHANGING;
    if ((storage_class != SpvStorageClassPrivate && storage_class != SpvStorageClassWorkgroup) ||
        initializes_shared_block(reader, variable))
        variable->flags |= IR_EXTERNAL;
}

static bool has_prefix(const struct spv_inst *inst, const char *prefix) {
    return strncmp(inst->info->name, prefix, strlen(prefix)) == 0;
}

/* Types, and the constants that are never merged. Those that extensions add are known by their names. */
static void read_other(struct reader *reader, const struct spv_inst *inst) {
    bool is_core_type = inst->opcode >= SpvOpTypeVoid && inst->opcode <= SpvOpTypeFunction;
    if (is_core_type || (inst->result && !inst->type && has_prefix(inst, "OpType")))
        read_type(reader, inst);
    else if (inst->type && (has_prefix(inst, "OpConstant") || has_prefix(inst, "OpSpecConstant")))
        add_global(reader, inst, 0);
    else
        job_fail(reader->job, VKHONE_UNSUPPORTED, "word %u: %s is not supported outside a function",
                 inst->offset, inst->info->name);
}

static void read_name(struct reader *reader, const struct spv_inst *inst) {
    spv_string(reader->job, inst, inst->info->outline.fixed);
    if (inst->opcode != SpvOpModuleProcessed && inst->operands[SPV_TARGET] >= reader->module->input.bound)
        reader_bad_id(reader, inst->offset, inst->operands[SPV_TARGET]);
    VECTOR_PUSH(reader->job, reader->module->names, inst->offset);
}

/* The writer checks the interface's ids. */
static void read_entry_point(struct reader *reader, const struct spv_inst *inst) {
    spv_string(reader->job, inst, SPV_ENTRY_NAME);
    spv_check_enumerant(reader->job, inst, SpvKindExecutionModel, inst->operands[SPV_ENTRY_MODEL]);
    ir_value function = reader_function(reader, inst, inst->operands[SPV_ENTRY_FUNCTION]);
    VECTOR_PUSH(reader->job, reader->module->entry_points, (struct ir_entry_point){inst->offset, function});
}

static void read_global(struct reader *reader, struct spv_inst *inst) {
    switch (inst->opcode) {
    case SpvOpCapability:
        read_capability(reader, inst);
        break;
    case SpvOpExtension:
        read_extension(reader, inst);
        break;
    case SpvOpExtInstImport:
        read_import(reader, inst);
        break;
    case SpvOpMemoryModel:
        spv_check_operands(reader->job, inst);
        reader->module->memory_model = inst->offset;
        break;
    case SpvOpEntryPoint:
        read_entry_point(reader, inst);
        break;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
        read_mode(reader, inst);
        break;
    case SpvOpSource:
    case SpvOpSourceContinued:
    case SpvOpSourceExtension:
        reader->is_from_hlsl |=
            inst->opcode == SpvOpSource && inst->operands[SPV_SOURCE_LANGUAGE] == SpvSourceLanguageHLSL;
        VECTOR_PUSH(reader->job, reader->module->sources, inst->offset);
        break;
    case SpvOpName:
    case SpvOpMemberName:
    case SpvOpModuleProcessed:
        read_name(reader, inst);
        break;
    case SpvOpDecorate:
    case SpvOpDecorateId:
    case SpvOpDecorateString:
    case SpvOpMemberDecorate:
    case SpvOpMemberDecorateIdEXT:
    case SpvOpMemberDecorateString:
    case SpvOpGroupDecorate:
    case SpvOpGroupMemberDecorate:
        read_decoration(reader, inst);
        break;
    case SpvOpTypeForwardPointer:
        read_forward_pointer(reader, inst);
        break;
    case SpvOpSpecConstantDataKHR:
        /* A pipeline may give it any number of bytes, and a vkhone_spec_value holds one scalar. */
        job_fail(reader->job, VKHONE_UNSUPPORTED, "%s is not supported", inst->info->name);
    case SpvOpConstantTrue:
    case SpvOpConstantFalse:
    case SpvOpConstant:
    case SpvOpConstantComposite:
    case SpvOpConstantNull:
    case SpvOpUndef:
        read_constant(reader, inst);
        break;
    case SpvOpString:
        read_string(reader, inst);
        break;
    case SpvOpVariable:
    case SpvOpUntypedVariableKHR:
        read_variable(reader, inst);
        break;
    case SpvOpFunction:
        if (reader->unreviewed)
            job_fail(reader->job, VKHONE_UNSUPPORTED, "capability %s is not supported", reader->unreviewed);
        read_function(reader, inst);
        break;
    case SpvOpExtInst:
    case SpvOpExtInstWithForwardRefsKHR:
        read_nonsemantic_global(reader, inst);
        break;
    case SpvOpDecorationGroup:
    case SpvOpLine:
    case SpvOpNoLine:
    case SpvOpNop:
        break;
    default:
        read_other(reader, inst);
    }
}

/* Catches, among other things, a module that was cut short between two instructions. */
static void check_complete(const struct reader *reader) {
    const struct ir_module *module = reader->module;
    uint32_t end = module->input.word_count;
    if (!module->memory_model)
        spv_malformed(reader->job, end, "the module has no OpMemoryModel");
    if (!module->entry_points.count && !reader->is_library)
        spv_malformed(reader->job, end, "the module has no entry point");
    for (uint32_t i = 1; i < module->globals.count; i++) {
        const struct ir_inst *global = &module->globals.items[i];
        if ((global->op == SpvOpFunction && !global->type) ||
            (global->flags & IR_FORWARD && !global->operands[SPV_POINTER_POINTEE]))
            spv_malformed(reader->job, end, "id %u is used but never defined", global->origin);
    }
}

void ir_read(struct job *job, const struct spv_module *input, struct ir_builder *builder,
             struct ir_module *module) {
    *module = (struct ir_module){
        .job = job, .input = *input, .max_vertices = UINT32_MAX, .max_primitives = UINT32_MAX};
    module->value_of_id = JOB_NEW(job, ir_value, input->bound);
    module->rank_of_id = job_alloc(job, input->bound + 1, sizeof *module->rank_of_id);
    module->rank_of_id[0] = 0;
    ir_init_globals(module);
    VECTOR_PUSH(job, module->attrs, (struct ir_attrs){0});

    struct reader reader = {.job = job, .module = module, .builder = builder};
    reader.is_from_hlsl = input->words[SPV_HEADER_GENERATOR] >> SPV_GENERATOR_TOOL_SHIFT == SPV_TOOL_DXC;
    reader.first_decoration = JOB_NEW(job, uint32_t, input->bound);
    for (struct spv_inst inst = {0}; spv_next(job, input, &inst);)
        read_global(&reader, &inst);
    check_complete(&reader);
    if (module->nonsemantic.count)
        resolve_nonsemantic_globals(&reader);
    VECTOR_RELEASE(job, reader.local_ids);
    job_release(job, reader.first_decoration, input->bound * sizeof *reader.first_decoration);
}
