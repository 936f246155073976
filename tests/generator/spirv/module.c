/* A whole module: its resources, specialization constants, functions and entry point. */
#include "generator/spirv/writer.h"

enum {
    MADE_BY_GLSLANG = 8 << SPV_GENERATOR_TOOL_SHIFT,
    HLSL_VERSION = 500,
};

void bind(struct writer *writer, uint32_t variable, uint32_t binding) {
    decorate(writer, WORDS(variable, SpvDecorationDescriptorSet, 0));
    decorate(writer, WORDS(variable, SpvDecorationBinding, binding));
}

static const struct type *words_type(struct writer *writer, uint32_t opcode, uint32_t length) {
    return laid_out(writer, sequence_type(writer->model, opcode, writer->model->word, length));
}

const struct type *block_type(struct writer *writer, struct type block, uint32_t decoration) {
    block.opcode = SpvOpTypeStruct;
    block.has_layout = block.is_block = true;
    const struct type *type = intern_type(writer->model, block);
    decorate(writer, WORDS(type_id(writer, type), decoration));
    return type;
}

/* A block of some words, then one member of every type in the palette. */
static struct type palette_block(struct writer *writer) {
    struct type block = {.length = 1, .members = {words_type(writer, SpvOpTypeArray, GROUP_SIZE)}};
    for (uint32_t i = 0; i < writer->model->palette_count; i++)
        block.members[block.length++] = laid_out(writer, writer->model->palette[i]);
    return block;
}

static void remember_read_only(struct model *model, struct value pointer) {
    pointer.is_writable = false;
    remember(model, pointer);
}

/* Plain words over the start of a palette block. They stop short of a float: a NaN's bits are not defined. */
static struct type word_block(struct writer *writer) {
    uint32_t scalars = writer->model->palette[1]->opcode == SpvOpTypeFloat ? 1 : 2;
    return (struct type){.length = 1,
                         .members = {words_type(writer, SpvOpTypeRuntimeArray, GROUP_SIZE + scalars)}};
}

/* A second variable may alias the first: with the same members, or as plain words. */
static void declare_buffers(struct writer *writer) {
    struct model *model = writer->model;
    bool is_old_style = model->version < SPV_VERSION_1_3;
    uint32_t storage_class = is_old_style ? SpvStorageClassUniform : SpvStorageClassStorageBuffer;
    uint32_t decoration = is_old_style ? SpvDecorationBufferBlock : SpvDecorationBlock;
    struct type block = palette_block(writer);
    block.members[block.length++] = words_type(writer, SpvOpTypeRuntimeArray, 4);
    writer->buffer = new_variable(writer, storage_class, block_type(writer, block, decoration), 0);
    bind(writer, writer->buffer.id, 0);
    if (model->stage == STAGE_WORKGROUP) /* its first member holds the results, which others must not read */
        return;
    writer->buffer.is_writable = !writer->has_quads; /* a quad's fragments take turns, and would race */
    remember(model, writer->buffer);
    if (has_feature(model, 20) && !is_old_style && !model->recipe->for_driver)
        declare_references(writer, palette_block(writer));
    if (writer->reference)
        decorate(writer, WORDS(writer->buffer.id, SpvDecorationAliased));
    if (!has_feature(model, 50))
        return;
    if (chance(model, 30))
        block = word_block(writer);
    struct value alias = new_variable(writer, storage_class, block_type(writer, block, decoration), 0);
    bind(writer, alias.id, !model->recipe->for_driver && chance(model, 60));
    alias.is_writable = chance(model, 60) && writer->buffer.is_writable;
    if (!alias.is_writable)
        for (uint32_t i = 0; i < block.length; i++)
            put(writer, &writer->annotations, SpvOpMemberDecorate,
                WORDS(type_id(writer, alias.type), i, SpvDecorationNonWritable));
    bool says_so = model->recipe->for_driver || writer->reference || chance(model, 50);
    if (says_so && !writer->reference)
        decorate(writer, WORDS(writer->buffer.id, SpvDecorationAliased));
    if (says_so)
        decorate(writer, WORDS(alias.id, SpvDecorationAliased));
    remember(model, alias);
}

static void declare_uniforms(struct writer *writer) {
    struct model *model = writer->model;
    bool is_pushed = chance(model, model->long_array ? 70 : 40);
    struct value block =
        new_variable(writer, is_pushed ? SpvStorageClassPushConstant : SpvStorageClassUniform,
                     block_type(writer, palette_block(writer), SpvDecorationBlock), 0);
    if (!is_pushed)
        bind(writer, block.id, 2);
    block.is_writable = false;
    writer->inputs = *remember(model, block);
}

uint32_t declare_handle(struct writer *writer, uint32_t type, uint32_t binding) {
    uint32_t pointer = intern(writer, SpvOpTypePointer, 0, WORDS(SpvStorageClassUniformConstant, type));
    uint32_t id = declare(writer, SpvOpVariable, pointer, WORDS(SpvStorageClassUniformConstant));
    bind(writer, id, binding);
    if (writer->model->version >= SPV_VERSION_1_4)
        VECTOR_PUSH(writer->model->job, writer->interface, id);
    return id;
}

struct value declare_located(struct writer *writer, uint32_t storage_class, const struct type *type,
                             uint32_t location) {
    struct value variable = new_variable(writer, storage_class, type, 0);
    decorate(writer, WORDS(variable.id, SpvDecorationLocation, location));
    if (storage_class == SpvStorageClassInput && writer->model->stage == STAGE_FRAGMENT)
        decorate(writer, WORDS(variable.id, SpvDecorationFlat));
    return variable;
}

static void declare_stage_variables(struct writer *writer) {
    struct model *model = writer->model;
    const struct type *vector = sequence_type(model, SpvOpTypeVector, model->single, 4);
    const struct type *array = choose_array(model);
    if (writer->lays_out_everything || !array->element->scalar || array->element->scalar->width != 32)
        array = model->word;
    writer->varying = declare_located(writer, SpvStorageClassInput, vector, 0);
    remember_read_only(model, writer->varying);
    remember_read_only(model, declare_located(writer, SpvStorageClassInput, array, 1));
    writer->output = declare_located(writer, SpvStorageClassOutput, model->word, 0);
    struct value colour =
        new_variable(writer, SpvStorageClassOutput, vector, choose_constant(writer, vector));
    if (model->stage == STAGE_VERTEX)
        decorate(writer, WORDS(colour.id, SpvDecorationBuiltIn, SpvBuiltInPosition));
    else
        decorate(writer, WORDS(colour.id, SpvDecorationLocation, 1));
    remember(model, colour);
    writer->image_type =
        declare(writer, SpvOpTypeImage, 0,
                WORDS(type_id(writer, model->single), SpvDim2D, 0, 0, 0, 1, SpvImageFormatUnknown));
    writer->sampler_type = declare(writer, SpvOpTypeSampler, 0, 0, NULL);
    writer->image = declare_handle(writer, writer->image_type, 3);
    writer->sampler = declare_handle(writer, writer->sampler_type, 4);
}

static uint32_t spec_operation(struct writer *writer, const struct type *type, uint32_t count,
                               const uint32_t *words) {
    uint32_t id = declare(writer, SpvOpSpecConstantOp, type_id(writer, type), count, words);
    return remember_result(writer, id, type)->id;
}

static void derive_spec_constants(struct writer *writer, uint32_t id, const struct type *type) {
    static const uint32_t opcodes[] = {SpvOpIAdd, SpvOpISub, SpvOpIMul, SpvOpBitwiseXor, SpvOpBitwiseAnd};
    struct model *model = writer->model;
    const struct type *vector = sequence_type(model, SpvOpTypeVector, type, 2);
    uint32_t pair = declare(writer, SpvOpSpecConstantComposite, type_id(writer, vector),
                            WORDS(id, existing_value(writer, type)));
    remember_result(writer, pair, vector);
    pair = spec_operation(
        writer, vector,
        WORDS(SpvOpVectorShuffle, pair, choose_constant(writer, vector), below(model, 4), below(model, 4)));
    spec_operation(writer, type, WORDS(SpvOpCompositeExtract, pair, below(model, 2)));
    if (type == model->boolean)
        spec_operation(writer, model->word,
                       WORDS(SpvOpSelect, id, existing_value(writer, model->word),
                             choose_constant(writer, model->word)));
    if (type->opcode != SpvOpTypeInt)
        return;
    uint32_t derived =
        spec_operation(writer, type, WORDS(ONE_OF(model, opcodes), id, existing_value(writer, type)));
    spec_operation(writer, model->boolean,
                   WORDS(SpvOpIEqual + below(model, SpvOpSLessThanEqual - SpvOpIEqual + 1), derived,
                         choose_constant(writer, type)));
    if (type->width != 32)
        spec_operation(writer, model->word, WORDS(SpvOpSConvert, derived));
    if (type == model->word) {
        uint32_t low = spec_operation(writer, type, WORDS(SpvOpBitwiseAnd, id, word_constant(writer, 3)));
        writer->spec_length = spec_operation(writer, type, WORDS(SpvOpIAdd, low, word_constant(writer, 1)));
    }
}

static void declare_spec_constant(void *context, uint32_t spec_id) {
    struct writer *writer = context;
    struct model *model = writer->model;
    const struct type *type = chance(model, 30)
                                  ? model->boolean
                                  : choose_scalar(model, chance(model, 75) ? SpvOpTypeInt : SpvOpTypeFloat);
    uint64_t bits = choose_bits(model, type);
    uint32_t words[2];
    uint32_t id = type == model->boolean
                      ? declare(writer, bits ? SpvOpSpecConstantTrue : SpvOpSpecConstantFalse,
                                type_id(writer, type), 0, NULL)
                      : declare(writer, SpvOpSpecConstant, type_id(writer, type),
                                literal_words(type, bits, words), words);
    decorate(writer, WORDS(id, SpvDecorationSpecId, spec_id));
    choose_spec_value(model, spec_id, type);
    remember_result(writer, id, type);
    if (has_feature(model, 60))
        derive_spec_constants(writer, id, type);
}

static void declare_private(void *context, uint32_t index) {
    struct writer *writer = context;
    (void)index;
    const struct type *type = choose_type(writer->model);
    struct value variable = new_variable(writer, SpvStorageClassPrivate, type, choose_constant(writer, type));
    variable.is_writable = chance(writer->model, 85);
    remember(writer->model, variable);
}

static void begin_body(struct writer *writer) {
    writer->variables.count = writer->body.count = writer->last_instruction = 0;
    open_block(writer, new_id(writer));
}

static void end_body(struct writer *writer, const struct value *globals) {
    struct model *model = writer->model;
    for (uint32_t i = 0; i < 2 && writer->block; i++) {
        struct node parent;
        if (enter_node(model, NEXT_CHILD, &parent)) {
            const struct value *pointer = choose_value(
                model, (struct wanted){.pointer = true, .writable = true, .newer_than = i ? NULL : globals});
            if (pointer)
                observe_part(writer, pointer);
        }
        model->node = parent;
    }
    if (writer->block)
        emit_return(writer);
    const uint32_t label_words = 2;
    VECTOR_APPEND(model->job, writer->functions, writer->body.items, label_words);
    VECTOR_APPEND(model->job, writer->functions, writer->variables.items, writer->variables.count);
    VECTOR_APPEND(model->job, writer->functions, writer->body.items + label_words,
                  writer->body.count - label_words);
    put(writer, &writer->functions, SpvOpFunctionEnd, 0, NULL);
    model->scope = globals;
}

static void define_function(void *context, uint32_t index) {
    struct writer *writer = context;
    static const uint32_t controls[] = {
        0, 0, 0, 0, SpvFunctionControlInlineMask, SpvFunctionControlDontInlineMask};
    (void)index;
    struct model *model = writer->model;
    const struct value *globals = model->scope;
    struct function *function = begin_function(model);
    for (uint32_t i = 0; writer->reference && i < function->parameter_count; i++)
        if (chance(model, 30)) {
            function->parameters[i] = referred_block(writer, function->parameters[i].id);
            decorate(writer, WORDS(function->parameters[i].id, SpvDecorationAliased));
        }
    uint32_t types[1 + MAX_PARAMETERS] = {type_id(writer, function->result)};
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        const struct value *parameter = remember(model, function->parameters[i]);
        bool is_pointer = parameter->storage_class != NOT_A_POINTER;
        types[1 + i] = is_pointer ? pointer_type_id(writer, parameter->storage_class, parameter->type)
                                  : type_id(writer, parameter->type);
        if (is_pointer)
            model->focus[i % 2] = parameter;
    }
    put(writer, &writer->functions, SpvOpFunction,
        WORDS(types[0], function->id, ONE_OF(model, controls),
              intern(writer, SpvOpTypeFunction, 0, 1 + function->parameter_count, types)));
    for (uint32_t i = 0; i < function->parameter_count; i++)
        put(writer, &writer->functions, SpvOpFunctionParameter,
            WORDS(types[1 + i], function->parameters[i].id));
    begin_body(writer);
    writer->exits.is_divergent = true;
    statements(writer, FIRST_BODY, 1 + below(model, 5));
    end_body(writer, globals);
    end_function(model);
}

static void define_entry_point(struct writer *writer, uint32_t number) {
    struct model *model = writer->model;
    uint32_t id = writer->entry_points[number] = new_id(writer);
    const struct value *globals = model->scope;
    uint32_t void_type = type_id(writer, NULL);
    put(writer, &writer->functions, SpvOpFunction,
        WORDS(void_type, id, 0, intern(writer, SpvOpTypeFunction, 0, WORDS(void_type))));
    begin_body(writer);
    writer->exits.is_divergent = false;
    if (model->stage == STAGE_WORKGROUP)
        declare_workgroup(writer);
    statements(writer, FIRST_BODY, 2 + below(model, 8));
    for (uint32_t i = 0; i < MAX_FUNCTIONS && writer->block; i++) {
        struct node parent;
        if (enter_node(model, NEXT_CHILD, &parent) && i < model->function_count)
            call_statement(writer, &model->functions[i]);
        model->node = parent;
    }
    if (writer->block)
        statements(writer, SECOND_BODY, 1 + below(model, 3));
    end_body(writer, globals);
}

/* It is never run, but shares the functions and the variables. */
static void define_other_entry_point(void *context, uint32_t index) {
    define_entry_point(context, 1 + index);
}

/* Writes the capabilities, or else the extensions, of the features that only some programs have. */
static void put_features(struct writer *writer, u32_vector *module, uint32_t opcode) {
    const struct {
        bool is_used;
        uint32_t capability;
        const char *extension;
    } features[] = {
        {writer->reference != NULL, SpvCapabilityPhysicalStorageBufferAddresses,
         "SPV_KHR_physical_storage_buffer"},
        {writer->has_memory_model, SpvCapabilityVulkanMemoryModel, "SPV_KHR_vulkan_memory_model"},
        {writer->has_memory_model, SpvCapabilityVulkanMemoryModelDeviceScope, NULL},
        {writer->has_shared_blocks, SpvCapabilityWorkgroupMemoryExplicitLayoutKHR,
         "SPV_KHR_workgroup_memory_explicit_layout"},
        {writer->has_quads, SpvCapabilityDerivativeControl, NULL},
        {writer->demotes, SpvCapabilityDemoteToHelperInvocation, "SPV_EXT_demote_to_helper_invocation"},
    };
    for (size_t i = 0; i < COUNT_OF(features); i++)
        if (features[i].is_used && opcode == SpvOpCapability)
            put(writer, module, opcode, WORDS(features[i].capability));
        else if (features[i].is_used && features[i].extension)
            put_named(writer, module, opcode, 0, NULL, features[i].extension, NULL);
}

static void put_capabilities(struct writer *writer, u32_vector *module) {
    static const struct {
        uint32_t opcode, width, capability;
    } needs[] = {
        {SpvOpTypeInt, 32, SpvCapabilityShader},    {SpvOpTypeInt, 8, SpvCapabilityInt8},
        {SpvOpTypeInt, 16, SpvCapabilityInt16},     {SpvOpTypeInt, 64, SpvCapabilityInt64},
        {SpvOpTypeFloat, 16, SpvCapabilityFloat16}, {SpvOpTypeFloat, 64, SpvCapabilityFloat64},
    };
    const struct model *model = writer->model;
    for (size_t i = 0; i < COUNT_OF(needs); i++) {
        const struct type *type = model->types;
        while (type && (type->opcode != needs[i].opcode || type->width != needs[i].width))
            type = type->next;
        if (type)
            put(writer, module, SpvOpCapability, WORDS(needs[i].capability));
    }
    if (model->stage == STAGE_WORKGROUP) {
        put(writer, module, SpvOpCapability, WORDS(SpvCapabilityGroupNonUniformArithmetic));
        put(writer, module, SpvOpCapability, WORDS(SpvCapabilityGroupNonUniformBallot));
    }
    if (writer->has_variable_pointers)
        put(writer, module, SpvOpCapability, WORDS(SpvCapabilityVariablePointersStorageBuffer));
    if (model->recipe->for_driver)
        return;
    put(writer, module, SpvOpCapability, WORDS(SpvCapabilityUniformAndStorageBuffer8BitAccess));
    put(writer, module, SpvOpCapability, WORDS(SpvCapabilityUniformAndStorageBuffer16BitAccess));
    put(writer, module, SpvOpCapability, WORDS(SpvCapabilityStoragePushConstant8));
    put(writer, module, SpvOpCapability, WORDS(SpvCapabilityStoragePushConstant16));
    put_named(writer, module, SpvOpExtension, 0, NULL, "SPV_KHR_8bit_storage", NULL);
    put_named(writer, module, SpvOpExtension, 0, NULL, "SPV_KHR_16bit_storage", NULL);
}

static void put_entry_points(struct writer *writer, u32_vector *module) {
    static const uint32_t models[] = {[STAGE_SINGLE] = SpvExecutionModelGLCompute,
                                      [STAGE_WORKGROUP] = SpvExecutionModelGLCompute,
                                      [STAGE_FRAGMENT] = SpvExecutionModelFragment,
                                      [STAGE_VERTEX] = SpvExecutionModelVertex};
    const struct model *model = writer->model;
    const uint32_t *ids = writer->entry_points;
    for (uint32_t i = 0; i < COUNT_OF(writer->entry_points) && ids[i]; i++)
        put_named(writer, module, SpvOpEntryPoint, WORDS(models[model->stage], ids[i]), i ? "other" : "main",
                  &writer->interface);
    for (uint32_t i = 0; i < COUNT_OF(writer->entry_points) && ids[i]; i++)
        if (model->stage == STAGE_FRAGMENT)
            put(writer, module, SpvOpExecutionMode, WORDS(ids[i], SpvExecutionModeOriginUpperLeft));
        else if (model->stage != STAGE_VERTEX)
            put(writer, module, SpvOpExecutionMode,
                WORDS(ids[i], SpvExecutionModeLocalSize, model->stage == STAGE_WORKGROUP ? GROUP_SIZE : 1, 1,
                      1));
}

static void assemble(struct writer *writer) {
    struct model *model = writer->model;
    u32_vector *module = &model->program->words;
    const uint32_t header[SPV_HEADER_WORDS] = {SPV_MAGIC, model->version,
                                               writer->is_from_hlsl ? MADE_BY_GLSLANG : 0, model->next_id};
    VECTOR_APPEND(model->job, *module, header, SPV_HEADER_WORDS);
    put_features(writer, module, SpvOpCapability);
    put_capabilities(writer, module);
    put_features(writer, module, SpvOpExtension);
    put_named(writer, module, SpvOpExtInstImport, WORDS(writer->glsl_set), "GLSL.std.450", NULL);
    put(writer, module, SpvOpMemoryModel,
        WORDS(writer->reference ? SpvAddressingModelPhysicalStorageBuffer64 : SpvAddressingModelLogical,
              writer->has_memory_model ? SpvMemoryModelVulkan : SpvMemoryModelGLSL450));
    put_entry_points(writer, module);
    if (writer->has_lines)
        put_named(writer, module, SpvOpString, WORDS(writer->file_name), "generated", NULL);
    if (writer->is_from_hlsl)
        put(writer, module, SpvOpSource, WORDS(SpvSourceLanguageHLSL, HLSL_VERSION));
    const u32_vector *sections[] = {&writer->names, &writer->annotations, &writer->globals,
                                    &writer->functions};
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        VECTOR_APPEND(model->job, *module, sections[i]->items, sections[i]->count);
}

/* A variable pointer must not point into a matrix. */
static bool has_matrices(const struct model *model) {
    for (uint32_t i = 0; i < model->palette_count; i++)
        if (model->palette[i]->opcode == SpvOpTypeMatrix)
            return true;
    return false;
}

static void choose_features(struct writer *writer) {
    struct model *model = writer->model;
    bool may_extend = model->version >= SPV_VERSION_1_3 && !model->recipe->for_driver;
    writer->lays_out_everything = chance(model, 30);
    writer->has_lines = has_feature(model, 10);
    writer->has_variable_pointers =
        has_feature(model, 10) && may_extend && model->stage == STAGE_SINGLE && !has_matrices(model);
    writer->has_memory_model = has_feature(model, model->stage == STAGE_WORKGROUP ? 40 : 12) && may_extend &&
                               model->stage < STAGE_FRAGMENT;
    writer->has_shared_blocks =
        has_feature(model, 70) && model->version >= SPV_VERSION_1_4 && model->stage == STAGE_WORKGROUP;
    writer->has_quads = has_feature(model, 60) && model->stage == STAGE_FRAGMENT;
    writer->is_from_hlsl = has_feature(model, 55) && writer->has_quads;
    writer->demotes = has_feature(model, 75) && writer->has_quads && !writer->is_from_hlsl;
}

void generate_spirv(struct model *model) {
    struct writer writer = {.model = model, .glsl_set = model->next_id++};
    writer.file_name = new_id(&writer);
    choose_features(&writer);
    make_some(model, PROGRAM_SPEC_CONSTANTS, chance(model, 40) ? 60 : 0, declare_spec_constant, &writer);
    declare_buffers(&writer);
    writer.inputs = writer.buffer;
    if ((!model->recipe->for_driver && has_feature(model, model->long_array ? 80 : 40)) ||
        model->stage == STAGE_WORKGROUP)
        declare_uniforms(&writer);
    if (model->stage >= STAGE_FRAGMENT)
        declare_stage_variables(&writer);
    if (writer.has_quads)
        declare_slopes(&writer);
    if (writer.has_memory_model)
        declare_images(&writer);
    writer.checksum = new_variable(&writer, SpvStorageClassPrivate, model->word, word_constant(&writer, 1));
    make_some(model, 3, 40, declare_private, &writer);
    make_some(model, MAX_FUNCTIONS, 45, define_function, &writer);
    define_entry_point(&writer, 0);
    make_some(model, 1, model->stage == STAGE_SINGLE ? 10 : 0, define_other_entry_point, &writer);
    assemble(&writer);
}
