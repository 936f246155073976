/*
 * workaround_draw VERTEX FRAGMENT [EVALUATION CONTROL]: draws three vertices into 2 by 2 float pixels that
 * start as -1, on a CPU device, and prints the top two.
 */
#include "gpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SIDE = 2,
    CHANNELS = 4,
    BASIC_STAGES = 2,
    ALL_STAGES = 4,
};

static const VkFormat format = VK_FORMAT_R32G32B32A32_SFLOAT;
static const VkRect2D area = {.extent = {SIDE, SIDE}};
static const VkImageSubresourceRange whole_image = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};

struct target {
    VkImage image;
    VkDeviceMemory memory;
    VkImageView view;
};

static struct target create_target(const struct gpu *gpu) {
    struct target target;
    GPU_CHECK(vkCreateImage(
        gpu->device,
        GPU_INFO(VkImageCreateInfo, IMAGE_CREATE_INFO, .imageType = VK_IMAGE_TYPE_2D, .format = format,
                 .extent = {SIDE, SIDE, 1}, .mipLevels = 1, .arrayLayers = 1,
                 .samples = VK_SAMPLE_COUNT_1_BIT,
                 .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT),
        NULL, &target.image));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(gpu->device, target.image, &needs);
    target.memory = gpu_allocate(gpu, &needs, false);
    GPU_CHECK(vkBindImageMemory(gpu->device, target.image, target.memory, 0));
    GPU_CHECK(vkCreateImageView(gpu->device,
                                GPU_INFO(VkImageViewCreateInfo, IMAGE_VIEW_CREATE_INFO, .image = target.image,
                                         .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = format,
                                         .subresourceRange = whole_image),
                                NULL, &target.view));
    return target;
}

static VkPipelineShaderStageCreateInfo load_stage(const struct gpu *gpu, VkShaderStageFlagBits stage,
                                                  const char *path) {
    size_t size;
    uint32_t *code = gpu_read_spirv(path, &size);
    VkShaderModule module = gpu_create_module(gpu, code, size);
    free(code);
    return *GPU_INFO(VkPipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = stage,
                     .module = module, .pName = "main");
}

static VkPipeline create_pipeline(const struct gpu *gpu, VkPipelineLayout layout, char *const *paths,
                                  uint32_t count) {
    static const VkShaderStageFlagBits order[] = {VK_SHADER_STAGE_VERTEX_BIT, VK_SHADER_STAGE_FRAGMENT_BIT,
                                                  VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT,
                                                  VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT};
    VkPipelineShaderStageCreateInfo stages[ALL_STAGES];
    for (uint32_t i = 0; i < count; i++)
        stages[i] = load_stage(gpu, order[i], paths[i]);
    VkViewport viewport = {.width = SIDE, .height = SIDE, .maxDepth = 1};
    VkPipelineColorBlendAttachmentState blend = {.colorWriteMask = (1 << CHANNELS) - 1};
    VkGraphicsPipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .pNext = GPU_INFO(VkPipelineRenderingCreateInfo, PIPELINE_RENDERING_CREATE_INFO,
                          .colorAttachmentCount = 1, .pColorAttachmentFormats = &format),
        .stageCount = count,
        .pStages = stages,
        .pVertexInputState = GPU_INFO(VkPipelineVertexInputStateCreateInfo,
                                      PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO, .flags = 0),
        .pInputAssemblyState =
            GPU_INFO(VkPipelineInputAssemblyStateCreateInfo, PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                     .topology = count == ALL_STAGES ? VK_PRIMITIVE_TOPOLOGY_PATCH_LIST
                                                     : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST),
        .pTessellationState = GPU_INFO(VkPipelineTessellationStateCreateInfo,
                                       PIPELINE_TESSELLATION_STATE_CREATE_INFO, .patchControlPoints = 3),
        .pViewportState =
            GPU_INFO(VkPipelineViewportStateCreateInfo, PIPELINE_VIEWPORT_STATE_CREATE_INFO,
                     .viewportCount = 1, .pViewports = &viewport, .scissorCount = 1, .pScissors = &area),
        .pRasterizationState = GPU_INFO(VkPipelineRasterizationStateCreateInfo,
                                        PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1),
        .pMultisampleState =
            GPU_INFO(VkPipelineMultisampleStateCreateInfo, PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                     .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT),
        .pColorBlendState =
            GPU_INFO(VkPipelineColorBlendStateCreateInfo, PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                     .attachmentCount = 1, .pAttachments = &blend),
        .layout = layout,
    };
    VkPipeline pipeline;
    GPU_CHECK(vkCreateGraphicsPipelines(gpu->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    for (uint32_t i = 0; i < count; i++)
        vkDestroyShaderModule(gpu->device, stages[i].module, NULL);
    return pipeline;
}

static void draw(const struct gpu *gpu, const struct target *target, VkPipeline pipeline, VkBuffer pixels) {
    VkCommandBuffer commands = gpu_begin(gpu);
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0,
                         0, NULL, 0, NULL, 1,
                         GPU_INFO(VkImageMemoryBarrier, IMAGE_MEMORY_BARRIER,
                                  .dstAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                  .newLayout = VK_IMAGE_LAYOUT_GENERAL, .image = target->image,
                                  .subresourceRange = whole_image));
    VkRenderingAttachmentInfo *attachment =
        GPU_INFO(VkRenderingAttachmentInfo, RENDERING_ATTACHMENT_INFO, .imageView = target->view,
                 .imageLayout = VK_IMAGE_LAYOUT_GENERAL, .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                 .clearValue.color.float32 = {-1, -1, -1, -1});
    vkCmdBeginRendering(commands,
                        GPU_INFO(VkRenderingInfo, RENDERING_INFO, .renderArea = area, .layerCount = 1,
                                 .colorAttachmentCount = 1, .pColorAttachments = attachment));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    vkCmdDraw(commands, 3, 1, 0, 0);
    vkCmdEndRendering(commands);
    gpu_barrier(commands);
    VkBufferImageCopy copy = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                              .imageExtent = {SIDE, 1, 1}};
    vkCmdCopyImageToBuffer(commands, target->image, VK_IMAGE_LAYOUT_GENERAL, pixels, 1, &copy);
    gpu_barrier(commands);
    gpu_finish(gpu, commands);
}

int main(int argc, char **argv) {
    if (argc != 1 + BASIC_STAGES && argc != 1 + ALL_STAGES) {
        (void)fputs("usage: workaround_draw VERTEX FRAGMENT [EVALUATION CONTROL]\n", stderr);
        return GPU_EXIT_FAILED;
    }
    struct gpu gpu;
    gpu_open(&gpu, &(struct gpu_options){.cpu_only = true});
    float pixels[SIDE * CHANNELS];
    struct gpu_buffer buffer = gpu_create_buffer(&gpu, (size_t)SIDE * CHANNELS, true);
    struct gpu_binding binding = gpu_create_binding(&gpu, buffer.buffer);
    struct target target = create_target(&gpu);
    VkPipeline pipeline = create_pipeline(&gpu, binding.layout, argv + 1, (uint32_t)argc - 1);
    draw(&gpu, &target, pipeline, buffer.buffer);

    memcpy(pixels, buffer.words, sizeof pixels);
    for (int i = 0; i < SIDE * CHANNELS; i++)
        printf("%s%g", i == 0 ? "" : i == CHANNELS ? " / " : " ", pixels[i]);
    printf("\n");

    vkDestroyPipeline(gpu.device, pipeline, NULL);
    vkDestroyImageView(gpu.device, target.view, NULL);
    vkDestroyImage(gpu.device, target.image, NULL);
    vkFreeMemory(gpu.device, target.memory, NULL);
    gpu_destroy_binding(&gpu, &binding);
    gpu_destroy_buffer(&gpu, &buffer);
    gpu_close(&gpu);
    return 0;
}
