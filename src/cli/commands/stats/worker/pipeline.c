/*
 * A graphics stage is built as a pipeline library where the device has those, since then it is compiled alone
 * and all its inputs and outputs stay live. Stages that Vulkan still demands are made up: see partner.c.
 */
#include "cli/commands/stats/worker/pipeline.h"

#include "cli/commands/stats/worker/partner.h"

enum {
    UNSIZED_ARRAY_LENGTH = 1024,
    ATTRIBUTE_BYTES = 16,
    PATCH_VERTICES = 3,
    TESSELLATION = VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT | VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT,
};

static const VkFormat attribute_formats[] = {[NUMBER_FLOAT] = VK_FORMAT_R32G32B32A32_SFLOAT,
                                             [NUMBER_SIGNED] = VK_FORMAT_R32G32B32A32_SINT,
                                             [NUMBER_UNSIGNED] = VK_FORMAT_R32G32B32A32_UINT};
static const VkFormat color_formats[] = {[NUMBER_FLOAT] = VK_FORMAT_R16G16B16A16_SFLOAT,
                                         [NUMBER_SIGNED] = VK_FORMAT_R32G32B32A32_SINT,
                                         [NUMBER_UNSIGNED] = VK_FORMAT_R32G32B32A32_UINT};

/* Drivers do not check their limits, and past one they may do anything. */
static void require_within(struct job *job, uint64_t count, uint32_t limit, const char *what) {
    if (count > limit)
        job_fail(job, VKHONE_OVER_LIMIT, "it needs %llu %s, and the device has %u", (unsigned long long)count,
                 what, limit);
}

static void create_set_layout(struct job *job, struct shader_pipeline *pipeline, uint32_t set) {
    const struct compiler *compiler = pipeline->compiler;
    VECTOR(VkDescriptorSetLayoutBinding) bindings = {0};
    for (uint32_t i = 0; i < pipeline->interface.descriptors.count; i++) {
        struct descriptor descriptor = pipeline->interface.descriptors.items[i];
        if (descriptor.binding.descriptorCount == UNSIZED_ARRAY)
            descriptor.binding.descriptorCount = UNSIZED_ARRAY_LENGTH;
        if (descriptor.set == set)
            VECTOR_PUSH(job, bindings, descriptor.binding);
    }
    VkDescriptorSetLayoutCreateInfo info = {STRUCTURE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO),
                                            .bindingCount = bindings.count, .pBindings = bindings.items};
    VkResult result = VULKAN(compiler, vkCreateDescriptorSetLayout)(compiler->device, &info, NULL,
                                                                    &pipeline->set_layouts[set]);
    require_success(job, result, "the driver refused its descriptors");
}

static void create_layout(struct job *job, struct shader_pipeline *pipeline) {
    const struct compiler *compiler = pipeline->compiler;
    const VkPhysicalDeviceLimits *limits = &compiler->properties.limits;
    uint32_t set_count = 0;
    for (uint32_t i = 0; i < pipeline->interface.descriptors.count; i++) {
        uint32_t set = pipeline->interface.descriptors.items[i].set;
        require_within(job, (uint64_t)set + 1,
                       limits->maxBoundDescriptorSets < MAX_SETS ? limits->maxBoundDescriptorSets : MAX_SETS,
                       "descriptor sets");
        while (set_count <= set)
            create_set_layout(job, pipeline, set_count++);
    }
    VkPushConstantRange range = {pipeline->entry.stage, 0, limits->maxPushConstantsSize};
    VkPipelineLayoutCreateInfo info = {STRUCTURE(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = set_count,
                                       .pSetLayouts = pipeline->set_layouts,
                                       .pushConstantRangeCount = pipeline->interface.has_push_constants,
                                       .pPushConstantRanges = &range};
    require_success(
        job, VULKAN(compiler, vkCreatePipelineLayout)(compiler->device, &info, NULL, &pipeline->layout),
        "the driver refused its layout");
}

typedef VECTOR(VkAttachmentDescription) attachment_vector;

static VkAttachmentReference attach(struct job *job, attachment_vector *attachments, VkFormat format) {
    if (format == VK_FORMAT_UNDEFINED)
        return (VkAttachmentReference){VK_ATTACHMENT_UNUSED, VK_IMAGE_LAYOUT_UNDEFINED};
    VECTOR_PUSH(job, *attachments,
                (VkAttachmentDescription){.format = format,
                                          .samples = VK_SAMPLE_COUNT_1_BIT,
                                          .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
                                          .finalLayout = VK_IMAGE_LAYOUT_GENERAL});
    return (VkAttachmentReference){attachments->count - 1, VK_IMAGE_LAYOUT_GENERAL};
}

static void create_render_pass(struct job *job, struct shader_pipeline *pipeline) {
    const struct compiler *compiler = pipeline->compiler;
    const struct locations *inputs = &pipeline->interface.input_attachments;
    pipeline->colors = pipeline->entry.stage == VK_SHADER_STAGE_FRAGMENT_BIT
                           ? pipeline->interface.outputs
                           : (struct locations){.kinds = {NUMBER_FLOAT}, .count = 1};
    require_within(job, pipeline->colors.count, compiler->properties.limits.maxColorAttachments,
                   "color attachments");
    attachment_vector attachments = {0};
    VkAttachmentReference written[MAX_LOCATIONS], read[MAX_LOCATIONS];
    for (uint32_t i = 0; i < MAX_LOCATIONS; i++) {
        written[i] = attach(job, &attachments, color_formats[pipeline->colors.kinds[i]]);
        read[i] = attach(job, &attachments, color_formats[inputs->kinds[i]]);
    }
    VkAttachmentReference depth = attach(job, &attachments, VK_FORMAT_D16_UNORM);
    VkSubpassDescription subpass = {.inputAttachmentCount = inputs->count,
                                    .pInputAttachments = read,
                                    .colorAttachmentCount = pipeline->colors.count,
                                    .pColorAttachments = written,
                                    .pDepthStencilAttachment = &depth};
    VkRenderPassCreateInfo info = {STRUCTURE(RENDER_PASS_CREATE_INFO), .attachmentCount = attachments.count,
                                   .pAttachments = attachments.items, .subpassCount = 1,
                                   .pSubpasses = &subpass};
    require_success(
        job, VULKAN(compiler, vkCreateRenderPass)(compiler->device, &info, NULL, &pipeline->render_pass),
        "the driver refused its attachments");
}

static VkPipelineShaderStageCreateInfo *add_stage(struct job *job, struct shader_pipeline *pipeline,
                                                  VkShaderStageFlagBits stage, const uint32_t *words,
                                                  uint32_t word_count) {
    const struct compiler *compiler = pipeline->compiler;
    VkShaderModuleCreateInfo info = {STRUCTURE(SHADER_MODULE_CREATE_INFO),
                                     .codeSize = word_count * sizeof *words, .pCode = words};
    VkShaderModule module;
    require_success(job, VULKAN(compiler, vkCreateShaderModule)(compiler->device, &info, NULL, &module),
                    "the driver refused the module");
    VkPipelineShaderStageCreateInfo *added = &pipeline->stages[pipeline->stage_count++];
    *added = (VkPipelineShaderStageCreateInfo){STRUCTURE(PIPELINE_SHADER_STAGE_CREATE_INFO), .stage = stage,
                                               .module = module, .pName = "main"};
    return added;
}

static void add_partner(struct job *job, struct shader_pipeline *pipeline, VkShaderStageFlagBits stage,
                        const struct locations *reads, const struct locations *writes) {
    u32_vector words = partner_module(job, &(struct partner){stage, reads, writes, &pipeline->interface});
    add_stage(job, pipeline, stage, words.items, words.count);
}

static void add_partners(struct job *job, struct shader_pipeline *pipeline) {
    const struct locations *inputs = &pipeline->interface.inputs, *outputs = &pipeline->interface.outputs;
    VkShaderStageFlagBits stage = pipeline->entry.stage;
    bool is_whole = !pipeline->compiler->has_libraries;
    if (stage == VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT) {
        add_partner(job, pipeline, VK_SHADER_STAGE_VERTEX_BIT, NULL, NULL);
        add_partner(job, pipeline, VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT, NULL, inputs);
    } else if (stage == VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT || stage == VK_SHADER_STAGE_GEOMETRY_BIT ||
               (stage == VK_SHADER_STAGE_FRAGMENT_BIT && is_whole)) {
        add_partner(job, pipeline, VK_SHADER_STAGE_VERTEX_BIT, NULL, inputs);
    }
    if (stage == VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT) {
        add_partner(job, pipeline, VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT, outputs, NULL);
        outputs = NULL;
    }
    if (stage != VK_SHADER_STAGE_FRAGMENT_BIT && is_whole)
        add_partner(job, pipeline, VK_SHADER_STAGE_FRAGMENT_BIT, outputs, NULL);
}

void pipeline_prepare(struct job *job, struct shader_pipeline *pipeline) {
    const struct compiler *compiler = pipeline->compiler;
    if (!(compiler->stages & pipeline->entry.stage))
        job_fail(job, VKHONE_UNSUPPORTED, "the device has no %s shaders", pipeline->entry.stage_name);
    create_layout(job, pipeline);
    if (pipeline->entry.stage == VK_SHADER_STAGE_VERTEX_BIT)
        require_within(job, pipeline->interface.inputs.count,
                       compiler->properties.limits.maxVertexInputAttributes, "vertex attributes");
    if (pipeline->entry.stage != VK_SHADER_STAGE_COMPUTE_BIT) {
        create_render_pass(job, pipeline);
        add_partners(job, pipeline);
    }
}

static VkPipelineVertexInputStateCreateInfo vertex_input(struct job *job,
                                                         const struct shader_pipeline *pipeline) {
    static const VkVertexInputBindingDescription buffer = {.stride = ATTRIBUTE_BYTES * MAX_LOCATIONS};
    const struct locations *inputs = &pipeline->interface.inputs;
    VECTOR(VkVertexInputAttributeDescription) attributes = {0};
    for (uint32_t i = 0; pipeline->entry.stage == VK_SHADER_STAGE_VERTEX_BIT && i < inputs->count; i++)
        if (inputs->kinds[i] != NUMBER_NONE)
            VECTOR_PUSH(job, attributes,
                        (VkVertexInputAttributeDescription){i, 0, attribute_formats[inputs->kinds[i]],
                                                            i * ATTRIBUTE_BYTES});
    return (VkPipelineVertexInputStateCreateInfo){
        STRUCTURE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO), .vertexBindingDescriptionCount = 1,
        .pVertexBindingDescriptions = &buffer, .vertexAttributeDescriptionCount = attributes.count,
        .pVertexAttributeDescriptions = attributes.items};
}

static VkPrimitiveTopology topology(const struct shader_pipeline *pipeline) {
    const struct shader_interface *interface = &pipeline->interface;
    if (pipeline->entry.stage & TESSELLATION)
        return VK_PRIMITIVE_TOPOLOGY_PATCH_LIST;
    if (interface_has_mode(interface, SpvExecutionModeInputPoints))
        return VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
    if (interface_has_mode(interface, SpvExecutionModeInputLines))
        return VK_PRIMITIVE_TOPOLOGY_LINE_LIST;
    if (interface_has_mode(interface, SpvExecutionModeInputLinesAdjacency))
        return VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY;
    if (interface_has_mode(interface, SpvExecutionModeInputTrianglesAdjacency))
        return VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST_WITH_ADJACENCY;
    return VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
}

static VkGraphicsPipelineLibraryFlagsEXT library_parts(VkShaderStageFlagBits stage) {
    if (stage == VK_SHADER_STAGE_FRAGMENT_BIT)
        return VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT |
               VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT;
    return VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
           (stage == VK_SHADER_STAGE_MESH_BIT_EXT
                ? 0
                : VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT);
}

static VkResult create_graphics(struct job *job, struct shader_pipeline *pipeline,
                                VkPipelineCreateFlags flags) {
    static const VkDynamicState dynamic_states[] = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
    const struct compiler *compiler = pipeline->compiler;
    VkPipelineColorBlendAttachmentState blends[MAX_LOCATIONS];
    for (uint32_t i = 0; i < MAX_LOCATIONS; i++)
        blends[i] = (VkPipelineColorBlendAttachmentState){
            .colorWriteMask = VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT | VK_COLOR_COMPONENT_B_BIT |
                              VK_COLOR_COMPONENT_A_BIT};
    VkPipelineVertexInputStateCreateInfo input = vertex_input(job, pipeline);
    VkPipelineInputAssemblyStateCreateInfo assembly = {STRUCTURE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO),
                                                       .topology = topology(pipeline)};
    VkPipelineTessellationStateCreateInfo patches = {STRUCTURE(PIPELINE_TESSELLATION_STATE_CREATE_INFO),
                                                     .patchControlPoints = PATCH_VERTICES};
    VkPipelineViewportStateCreateInfo viewport = {STRUCTURE(PIPELINE_VIEWPORT_STATE_CREATE_INFO),
                                                  .viewportCount = 1, .scissorCount = 1};
    VkPipelineRasterizationStateCreateInfo rasterization = {
        STRUCTURE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO), .lineWidth = 1};
    VkPipelineMultisampleStateCreateInfo samples = {STRUCTURE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO),
                                                    .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    VkPipelineDepthStencilStateCreateInfo depth = {STRUCTURE(PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO),
                                                   .depthTestEnable = VK_TRUE, .depthWriteEnable = VK_TRUE,
                                                   .depthCompareOp = VK_COMPARE_OP_LESS};
    VkPipelineColorBlendStateCreateInfo blend = {STRUCTURE(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO),
                                                 .attachmentCount = pipeline->colors.count,
                                                 .pAttachments = blends};
    VkPipelineDynamicStateCreateInfo dynamic = {STRUCTURE(PIPELINE_DYNAMIC_STATE_CREATE_INFO),
                                                .dynamicStateCount = COUNT_OF(dynamic_states),
                                                .pDynamicStates = dynamic_states};
    VkGraphicsPipelineLibraryCreateInfoEXT library = {STRUCTURE(GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT),
                                                      .flags = library_parts(pipeline->entry.stage)};
    VkGraphicsPipelineCreateInfo info = {
        STRUCTURE(GRAPHICS_PIPELINE_CREATE_INFO),
        .pNext = compiler->has_libraries ? &library : NULL,
        .flags = flags | (compiler->has_libraries ? VK_PIPELINE_CREATE_LIBRARY_BIT_KHR : 0),
        .stageCount = pipeline->stage_count,
        .pStages = pipeline->stages,
        .pVertexInputState = &input,
        .pInputAssemblyState = &assembly,
        .pTessellationState = &patches,
        .pViewportState = &viewport,
        .pRasterizationState = &rasterization,
        .pMultisampleState = &samples,
        .pDepthStencilState = &depth,
        .pColorBlendState = &blend,
        .pDynamicState = &dynamic,
        .layout = pipeline->layout,
        .renderPass = pipeline->render_pass,
    };
    return VULKAN(compiler, vkCreateGraphicsPipelines)(compiler->device, VK_NULL_HANDLE, 1, &info, NULL,
                                                       &pipeline->handle);
}

void pipeline_compile(struct job *job, struct shader_pipeline *pipeline) {
    const struct compiler *compiler = pipeline->compiler;
    VkPipelineShaderStageCreateInfo *stage =
        add_stage(job, pipeline, pipeline->entry.stage, pipeline->module.words, pipeline->module.word_count);
    stage->pName = pipeline->entry.name;
    stage->pSpecializationInfo = pipeline->values.mapEntryCount ? &pipeline->values : NULL;
    VkPipelineCreateFlags flags =
        compiler->has_statistics ? VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR : 0;
    VkComputePipelineCreateInfo compute = {STRUCTURE(COMPUTE_PIPELINE_CREATE_INFO), .flags = flags,
                                           .stage = *stage, .layout = pipeline->layout};
    VkResult result = stage->stage == VK_SHADER_STAGE_COMPUTE_BIT
                          ? VULKAN(compiler, vkCreateComputePipelines)(compiler->device, VK_NULL_HANDLE, 1,
                                                                       &compute, NULL, &pipeline->handle)
                          : create_graphics(job, pipeline, flags);
    require_success(job, result, "the driver refused the pipeline");
}

void pipeline_destroy(struct shader_pipeline *pipeline) {
    const struct compiler *compiler = pipeline->compiler;
    VULKAN(compiler, vkDestroyPipeline)(compiler->device, pipeline->handle, NULL);
    for (uint32_t i = 0; i < pipeline->stage_count; i++)
        VULKAN(compiler, vkDestroyShaderModule)(compiler->device, pipeline->stages[i].module, NULL);
    VULKAN(compiler, vkDestroyRenderPass)(compiler->device, pipeline->render_pass, NULL);
    VULKAN(compiler, vkDestroyPipelineLayout)(compiler->device, pipeline->layout, NULL);
    for (uint32_t i = 0; i < MAX_SETS && pipeline->set_layouts[i]; i++)
        VULKAN(compiler, vkDestroyDescriptorSetLayout)(compiler->device, pipeline->set_layouts[i], NULL);
}
