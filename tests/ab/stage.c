/* What the scenes draw on and with. */
#include "stage.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    DATA_WORDS = 4096,
    GROUP_COUNT = 4,
    RAY_COUNT = 256,
    SHADER_HANDLE_SIZE = 32,
    SHADER_TABLE_ALIGNMENT = 64,
};

static const VkRect2D target_area = {.extent = {TARGET_SIZE, TARGET_SIZE}};
static const VkImageSubresourceRange target_range = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, TARGET_LAYERS};

/* Lavapipe 22 ends every loop after 65,535 rounds, and the much slower shaders take 20 times as many. */
static uint32_t rounds[WEIGHT_COUNT] = {1, 3200};

static void make_target(struct stage *stage) {
    VkDevice device = stage->gpu.device;
    GPU_CHECK(vkCreateImage(device,
                            GPU_INFO(VkImageCreateInfo, IMAGE_CREATE_INFO, .imageType = VK_IMAGE_TYPE_2D,
                                     .format = TARGET_FORMAT, .extent = {TARGET_SIZE, TARGET_SIZE, 1},
                                     .mipLevels = 1, .arrayLayers = TARGET_LAYERS, .samples = 1,
                                     .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT),
                            NULL, &stage->image));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(device, stage->image, &needs);
    stage->image_memory = gpu_allocate(&stage->gpu, &needs, false);
    GPU_CHECK(vkBindImageMemory(device, stage->image, stage->image_memory, 0));
    GPU_CHECK(vkCreateImageView(device,
                                GPU_INFO(VkImageViewCreateInfo, IMAGE_VIEW_CREATE_INFO, .image = stage->image,
                                         .viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY, .format = TARGET_FORMAT,
                                         .subresourceRange = target_range),
                                NULL, &stage->view));
    VkCommandBuffer commands = gpu_begin(&stage->gpu);
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0,
                         0, NULL, 0, NULL, 1,
                         GPU_INFO(VkImageMemoryBarrier, IMAGE_MEMORY_BARRIER, .image = stage->image,
                                  .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                  .newLayout = VK_IMAGE_LAYOUT_GENERAL, .subresourceRange = target_range));
    gpu_finish(&stage->gpu, commands);
}

void stage_open(struct stage *stage, const struct gpu_options *options) {
    const char *heavy_rounds = getenv("HEAVY_ROUNDS");
    if (heavy_rounds)
        rounds[HEAVY] = (uint32_t)strtoul(heavy_rounds, NULL, 10);
    gpu_open(&stage->gpu, options);
    stage->data = gpu_create_buffer(&stage->gpu, DATA_WORDS, true);
    memset(stage->data.words, 0, DATA_WORDS * sizeof *stage->data.words);
    stage->binding = gpu_create_binding(&stage->gpu, stage->data.buffer);
    make_target(stage);
}

void stage_close(struct stage *stage) {
    VkDevice device = stage->gpu.device;
    for (int i = 0; i < WEIGHT_COUNT; i++) {
        vkDestroyPipeline(device, stage->compute[i], NULL);
        vkDestroyPipeline(device, stage->graphics[i], NULL);
        vkDestroyPipeline(device, stage->rays[i], NULL);
    }
    vkDestroyBuffer(device, stage->shader_table, NULL);
    vkFreeMemory(device, stage->table_memory, NULL);
    for (int i = 0; i < 2 * WEIGHT_COUNT; i++)
        vkDestroyPipeline(device, stage->libraries[i], NULL);
    vkDestroyFramebuffer(device, stage->framebuffer, NULL);
    vkDestroyRenderPass(device, stage->pass, NULL);
    vkDestroyImageView(device, stage->view, NULL);
    vkDestroyImage(device, stage->image, NULL);
    vkFreeMemory(device, stage->image_memory, NULL);
    gpu_destroy_binding(&stage->gpu, &stage->binding);
    gpu_destroy_buffer(&stage->gpu, &stage->data);
    gpu_close(&stage->gpu);
}

const VkSpecializationInfo *weight_specialization(enum weight weight) {
    static const VkSpecializationMapEntry entry = {.size = sizeof *rounds};
    static const VkSpecializationInfo values[WEIGHT_COUNT] = {{1, &entry, sizeof *rounds, &rounds[LIGHT]},
                                                              {1, &entry, sizeof *rounds, &rounds[HEAVY]}};
    return &values[weight];
}

const char *weight_name(enum weight weight) {
    if (weight == LIGHT)
        return "light";
    return getenv("HEAVY_NAME") ? getenv("HEAVY_NAME") : "heavy";
}

uint32_t *stage_read_shader(const struct stage *stage, const char *name, size_t *size) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s.spv", stage->shader_folder, name);
    return gpu_read_spirv(path, size);
}

VkPipelineShaderStageCreateInfo stage_shader(const struct stage *stage, const char *name,
                                             VkShaderStageFlagBits kind, const VkSpecializationInfo *values) {
    size_t size;
    uint32_t *code = stage_read_shader(stage, name, &size);
    VkShaderModule module = gpu_create_module(&stage->gpu, code, size);
    free(code);
    return *GPU_INFO(VkPipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = kind,
                     .module = module, .pName = "main", .pSpecializationInfo = values);
}

/* Both in one call, and the heavy one derived from the light by its place in that call. */
void stage_make_compute(struct stage *stage) {
    VkComputePipelineCreateInfo infos[WEIGHT_COUNT];
    for (enum weight weight = 0; weight < WEIGHT_COUNT; weight++)
        infos[weight] = *GPU_INFO(VkComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO,
                                  .layout = stage->binding.layout,
                                  .flags = weight == LIGHT ? VK_PIPELINE_CREATE_ALLOW_DERIVATIVES_BIT
                                                           : VK_PIPELINE_CREATE_DERIVATIVE_BIT,
                                  .stage = stage_shader(stage, "work.comp", VK_SHADER_STAGE_COMPUTE_BIT,
                                                        weight_specialization(weight)));
    const char *size = getenv("HEAVY_SUBGROUP_SIZE");
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo required = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
        .requiredSubgroupSize = size ? strtoul(size, NULL, 10) : 0};
    infos[HEAVY].stage.pNext = size ? &required : NULL;
    GPU_CHECK(vkCreateComputePipelines(stage->gpu.device, VK_NULL_HANDLE, WEIGHT_COUNT, infos, NULL,
                                       stage->compute));
    for (enum weight weight = 0; weight < WEIGHT_COUNT; weight++) {
        vkDestroyShaderModule(stage->gpu.device, infos[weight].stage.module, NULL);
        gpu_name(&stage->gpu, VK_OBJECT_TYPE_PIPELINE, (uint64_t)stage->compute[weight], weight_name(weight));
    }
}

void stage_make_pass(struct stage *stage, uint32_t view_mask) {
    VkAttachmentDescription attachment = {.format = TARGET_FORMAT,
                                          .samples = 1,
                                          .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
                                          .finalLayout = VK_IMAGE_LAYOUT_GENERAL};
    VkSubpassDescription subpass = {
        .colorAttachmentCount = 1, .pColorAttachments = &(VkAttachmentReference){0, VK_IMAGE_LAYOUT_GENERAL}};
    VkSubpassDependency dependency = {
        .dstSubpass = 1,
        .srcStageMask = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
        .dstStageMask = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
        .srcAccessMask = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_COLOR_ATTACHMENT_READ_BIT | VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
    };
    /* The first subpass has one view and the second all, so that the number of queries must follow. */
    VkRenderPassMultiviewCreateInfo multiview = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO,
                                                 .subpassCount = 2,
                                                 .pViewMasks = (uint32_t[]){1, view_mask}};
    GPU_CHECK(vkCreateRenderPass(stage->gpu.device,
                                 GPU_INFO(VkRenderPassCreateInfo, RENDER_PASS_CREATE_INFO,
                                          .pNext = view_mask ? &multiview : NULL, .attachmentCount = 1,
                                          .pAttachments = &attachment, .subpassCount = 2,
                                          .pSubpasses = (VkSubpassDescription[]){subpass, subpass},
                                          .dependencyCount = 1, .pDependencies = &dependency),
                                 NULL, &stage->pass));
    GPU_CHECK(vkCreateFramebuffer(stage->gpu.device,
                                  GPU_INFO(VkFramebufferCreateInfo, FRAMEBUFFER_CREATE_INFO,
                                           .renderPass = stage->pass, .attachmentCount = 1,
                                           .pAttachments = &stage->view, .width = TARGET_SIZE,
                                           .height = TARGET_SIZE, .layers = 1),
                                  NULL, &stage->framebuffer));
}

static VkPipeline create_graphics(const struct stage *stage, const VkGraphicsPipelineCreateInfo *info) {
    VkPipeline pipeline;
    GPU_CHECK(vkCreateGraphicsPipelines(stage->gpu.device, VK_NULL_HANDLE, 1, info, NULL, &pipeline));
    return pipeline;
}

/* One library for each of the two stages. */
static VkPipeline link_graphics(const struct stage *stage, const VkGraphicsPipelineCreateInfo *whole,
                                VkPipeline libraries[2]) {
    const VkGraphicsPipelineLibraryFlagsEXT parts[2] = {
        VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT |
            VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT,
        VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT |
            VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT};
    for (int i = 0; i < 2; i++) {
        VkGraphicsPipelineCreateInfo part = *whole;
        part.pNext =
            GPU_INFO(VkGraphicsPipelineLibraryCreateInfoEXT, GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT,
                     .pNext = (void *)whole->pNext, .flags = parts[i]);
        part.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
        part.stageCount = 1;
        part.pStages += i;
        libraries[i] = create_graphics(stage, &part);
    }
    return create_graphics(
        stage, GPU_INFO(VkGraphicsPipelineCreateInfo, GRAPHICS_PIPELINE_CREATE_INFO, .layout = whole->layout,
                        .renderPass = whole->renderPass, .subpass = whole->subpass,
                        .pNext = GPU_INFO(VkPipelineLibraryCreateInfoKHR, PIPELINE_LIBRARY_CREATE_INFO_KHR,
                                          .libraryCount = 2, .pLibraries = libraries)));
}

static void make_graphics(struct stage *stage, struct graphics_options options, enum weight weight) {
    VkPipelineShaderStageCreateInfo shaders[] = {
        stage_shader(stage, "cover.vert", VK_SHADER_STAGE_VERTEX_BIT, NULL),
        stage_shader(stage, "work.frag", VK_SHADER_STAGE_FRAGMENT_BIT, weight_specialization(weight))};
    VkPipelineRenderingCreateInfo rendering = {.sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                               .viewMask = options.view_mask,
                                               .colorAttachmentCount = 1,
                                               .pColorAttachmentFormats = &(VkFormat){TARGET_FORMAT}};
    VkGraphicsPipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .pNext = stage->pass ? NULL : &rendering,
        .stageCount = 2,
        .pStages = shaders,
        .pVertexInputState =
            GPU_INFO(VkPipelineVertexInputStateCreateInfo, PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO, ),
        .pInputAssemblyState =
            GPU_INFO(VkPipelineInputAssemblyStateCreateInfo, PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                     .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST),
        .pViewportState =
            GPU_INFO(VkPipelineViewportStateCreateInfo, PIPELINE_VIEWPORT_STATE_CREATE_INFO,
                     .viewportCount = 1, .pViewports = &(VkViewport){0, 0, TARGET_SIZE, TARGET_SIZE, 0, 1},
                     .scissorCount = 1, .pScissors = &target_area),
        .pRasterizationState = GPU_INFO(VkPipelineRasterizationStateCreateInfo,
                                        PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1),
        .pMultisampleState = GPU_INFO(VkPipelineMultisampleStateCreateInfo,
                                      PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, .rasterizationSamples = 1),
        .pDepthStencilState =
            GPU_INFO(VkPipelineDepthStencilStateCreateInfo, PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO, ),
        .pColorBlendState = GPU_INFO(
            VkPipelineColorBlendStateCreateInfo, PIPELINE_COLOR_BLEND_STATE_CREATE_INFO, .attachmentCount = 1,
            .pAttachments =
                &(VkPipelineColorBlendAttachmentState){.colorWriteMask = VK_COLOR_COMPONENT_R_BIT}),
        .layout = stage->binding.layout,
        .renderPass = stage->pass,
        .subpass = weight == HEAVY ? options.heavy_subpass : 0,
    };
    stage->graphics[weight] = options.from_libraries
                                  ? link_graphics(stage, &info, &stage->libraries[2 * weight])
                                  : create_graphics(stage, &info);
    gpu_name(&stage->gpu, VK_OBJECT_TYPE_PIPELINE, (uint64_t)stage->graphics[weight], weight_name(weight));
    for (int i = 0; i < 2; i++)
        vkDestroyShaderModule(stage->gpu.device, shaders[i].module, NULL);
}

void stage_make_graphics(struct stage *stage, struct graphics_options options) {
    for (enum weight weight = 0; weight < WEIGHT_COUNT; weight++)
        make_graphics(stage, options, weight);
}

/* Returns its mapped memory. */
static char *make_shader_table(struct stage *stage) {
    VkDevice device = stage->gpu.device;
    GPU_CHECK(vkCreateBuffer(device,
                             GPU_INFO(VkBufferCreateInfo, BUFFER_CREATE_INFO,
                                      .size = WEIGHT_COUNT * SHADER_TABLE_ALIGNMENT,
                                      .usage = VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR |
                                               VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT),
                             NULL, &stage->shader_table));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device, stage->shader_table, &needs);
    stage->table_memory = gpu_allocate(&stage->gpu, &needs, true);
    GPU_CHECK(vkBindBufferMemory(device, stage->shader_table, stage->table_memory, 0));
    void *table;
    GPU_CHECK(vkMapMemory(device, stage->table_memory, 0, VK_WHOLE_SIZE, 0, &table));
    VkDeviceAddress address =
        vkGetBufferDeviceAddress(device, GPU_INFO(VkBufferDeviceAddressInfo, BUFFER_DEVICE_ADDRESS_INFO,
                                                  .buffer = stage->shader_table));
    for (enum weight weight = 0; weight < WEIGHT_COUNT; weight++)
        stage->table_regions[weight] = (VkStridedDeviceAddressRegionKHR){
            address + weight * SHADER_TABLE_ALIGNMENT, SHADER_HANDLE_SIZE, SHADER_HANDLE_SIZE};
    return table;
}

void stage_make_ray_tracing(struct stage *stage) {
    const struct gpu *gpu = &stage->gpu;
    char *table = make_shader_table(stage);
    VkRayTracingShaderGroupCreateInfoKHR group = {
        .sType = VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR,
        .closestHitShader = VK_SHADER_UNUSED_KHR,
        .anyHitShader = VK_SHADER_UNUSED_KHR,
        .intersectionShader = VK_SHADER_UNUSED_KHR};
    for (enum weight weight = 0; weight < WEIGHT_COUNT; weight++) {
        VkPipelineShaderStageCreateInfo shader =
            stage_shader(stage, "work.rgen", VK_SHADER_STAGE_RAYGEN_BIT_KHR, weight_specialization(weight));
        gpu_name(gpu, VK_OBJECT_TYPE_SHADER_MODULE, (uint64_t)shader.module, weight_name(weight));
        GPU_CHECK(GPU_COMMAND(gpu, vkCreateRayTracingPipelinesKHR)(
            gpu->device, VK_NULL_HANDLE, VK_NULL_HANDLE, 1,
            GPU_INFO(VkRayTracingPipelineCreateInfoKHR, RAY_TRACING_PIPELINE_CREATE_INFO_KHR, .stageCount = 1,
                     .pStages = &shader, .groupCount = 1, .pGroups = &group, .layout = stage->binding.layout),
            NULL, &stage->rays[weight]));
        vkDestroyShaderModule(gpu->device, shader.module, NULL);
        GPU_CHECK(GPU_COMMAND(gpu, vkGetRayTracingShaderGroupHandlesKHR)(
            gpu->device, stage->rays[weight], 0, 1, SHADER_HANDLE_SIZE,
            table + weight * SHADER_TABLE_ALIGNMENT));
    }
}

void stage_trace(const struct stage *stage, VkCommandBuffer commands, enum weight weight) {
    const VkStridedDeviceAddressRegionKHR none = {0};
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, stage->rays[weight]);
    stage_bind_data(stage, commands, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR);
    GPU_COMMAND(&stage->gpu, vkCmdTraceRaysKHR)
    (commands, &stage->table_regions[weight], &none, &none, &none, RAY_COUNT, 1, 1);
    gpu_barrier(commands);
}

void stage_bind_data(const struct stage *stage, VkCommandBuffer commands, VkPipelineBindPoint point) {
    vkCmdBindDescriptorSets(commands, point, stage->binding.layout, 0, 1, &stage->binding.set, 0, NULL);
}

void stage_dispatch(const struct stage *stage, VkCommandBuffer commands, enum weight weight) {
    if (stage->compute[weight])
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, stage->compute[weight]);
    stage_bind_data(stage, commands, VK_PIPELINE_BIND_POINT_COMPUTE);
    gpu_barrier(commands);
    vkCmdDispatch(commands, GROUP_COUNT, 1, 1);
    gpu_barrier(commands);
}

void stage_draw(const struct stage *stage, VkCommandBuffer commands, enum weight weight, int count) {
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, stage->graphics[weight]);
    stage_bind_data(stage, commands, VK_PIPELINE_BIND_POINT_GRAPHICS);
    for (int i = 0; i < count; i++)
        vkCmdDraw(commands, 3, 1, 0, 0);
}

void stage_set_draw_state(const struct stage *stage, VkCommandBuffer commands) {
    const struct gpu *gpu = &stage->gpu;
    stage_bind_data(stage, commands, VK_PIPELINE_BIND_POINT_GRAPHICS);
    vkCmdSetViewportWithCount(commands, 1, &(VkViewport){0, 0, TARGET_SIZE, TARGET_SIZE, 0, 1});
    vkCmdSetScissorWithCount(commands, 1, &target_area);
    vkCmdSetPrimitiveTopology(commands, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST);
    vkCmdSetPrimitiveRestartEnable(commands, VK_FALSE);
    vkCmdSetRasterizerDiscardEnable(commands, VK_FALSE);
    vkCmdSetCullMode(commands, VK_CULL_MODE_NONE);
    vkCmdSetFrontFace(commands, VK_FRONT_FACE_CLOCKWISE);
    vkCmdSetDepthTestEnable(commands, VK_FALSE);
    vkCmdSetDepthWriteEnable(commands, VK_FALSE);
    vkCmdSetDepthBiasEnable(commands, VK_FALSE);
    vkCmdSetDepthBoundsTestEnable(commands, VK_FALSE);
    vkCmdSetStencilTestEnable(commands, VK_FALSE);
    GPU_COMMAND(gpu, vkCmdSetVertexInputEXT)(commands, 0, NULL, 0, NULL);
    GPU_COMMAND(gpu, vkCmdSetPolygonModeEXT)(commands, VK_POLYGON_MODE_FILL);
    GPU_COMMAND(gpu, vkCmdSetRasterizationSamplesEXT)(commands, VK_SAMPLE_COUNT_1_BIT);
    GPU_COMMAND(gpu, vkCmdSetSampleMaskEXT)(commands, VK_SAMPLE_COUNT_1_BIT, &(VkSampleMask){1});
    GPU_COMMAND(gpu, vkCmdSetAlphaToCoverageEnableEXT)(commands, VK_FALSE);
    GPU_COMMAND(gpu, vkCmdSetAlphaToOneEnableEXT)(commands, VK_FALSE);
    GPU_COMMAND(gpu, vkCmdSetDepthClampEnableEXT)(commands, VK_FALSE);
    GPU_COMMAND(gpu, vkCmdSetLogicOpEnableEXT)(commands, VK_FALSE);
    GPU_COMMAND(gpu, vkCmdSetColorBlendEnableEXT)(commands, 0, 1, &(VkBool32){VK_FALSE});
    GPU_COMMAND(gpu, vkCmdSetColorWriteMaskEXT)
    (commands, 0, 1, &(VkColorComponentFlags){VK_COLOR_COMPONENT_R_BIT});
}

void stage_begin_pass(const struct stage *stage, VkCommandBuffer commands, VkSubpassContents contents) {
    gpu_barrier(commands);
    vkCmdBeginRenderPass(commands,
                         GPU_INFO(VkRenderPassBeginInfo, RENDER_PASS_BEGIN_INFO, .renderPass = stage->pass,
                                  .framebuffer = stage->framebuffer, .renderArea = target_area),
                         contents);
}

void stage_begin_rendering(const struct stage *stage, VkCommandBuffer commands, VkRenderingFlags flags,
                           uint32_t view_mask) {
    if (!(flags & VK_RENDERING_RESUMING_BIT))
        gpu_barrier(commands);
    vkCmdBeginRendering(
        commands, GPU_INFO(VkRenderingInfo, RENDERING_INFO, .flags = flags, .renderArea = target_area,
                           .layerCount = 1, .viewMask = view_mask, .colorAttachmentCount = 1,
                           .pColorAttachments =
                               GPU_INFO(VkRenderingAttachmentInfo, RENDERING_ATTACHMENT_INFO,
                                        .imageView = stage->view, .imageLayout = VK_IMAGE_LAYOUT_GENERAL)));
}

VkCommandBuffer stage_begin(const struct stage *stage, VkCommandBufferUsageFlags usage,
                            const VkCommandBufferInheritanceInfo *inheritance) {
    VkCommandBufferAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = stage->gpu.command_pool,
        .level = inheritance ? VK_COMMAND_BUFFER_LEVEL_SECONDARY : VK_COMMAND_BUFFER_LEVEL_PRIMARY,
        .commandBufferCount = 1,
    };
    VkCommandBuffer commands;
    GPU_CHECK(vkAllocateCommandBuffers(stage->gpu.device, &info, &commands));
    GPU_CHECK(vkBeginCommandBuffer(commands, GPU_INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO,
                                                      .flags = usage, .pInheritanceInfo = inheritance)));
    return commands;
}
