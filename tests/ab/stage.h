/* What the scenes draw on and with. Each kind of pipeline comes light and heavy, and is named so. */
#pragma once

#include "gpu.h"

enum weight {
    LIGHT,
    HEAVY,
    WEIGHT_COUNT
};

enum {
    TARGET_SIZE = 16,
    TARGET_LAYERS = 2,
};
#define TARGET_FORMAT VK_FORMAT_R32_UINT

struct stage {
    struct gpu gpu;
    const char *shader_folder;
    struct gpu_buffer data;
    struct gpu_binding binding;
    VkImage image;
    VkDeviceMemory image_memory;
    VkImageView view;

    /* Made by a scene as it needs them, and destroyed with the stage. */
    VkRenderPass pass;
    VkFramebuffer framebuffer;
    VkPipeline compute[WEIGHT_COUNT], graphics[WEIGHT_COUNT], rays[WEIGHT_COUNT], libraries[2 * WEIGHT_COUNT];
    VkBuffer shader_table;
    VkDeviceMemory table_memory;
    VkStridedDeviceAddressRegionKHR table_regions[WEIGHT_COUNT];
};

void stage_open(struct stage *stage, const struct gpu_options *options);
void stage_close(struct stage *stage);

const VkSpecializationInfo *weight_specialization(enum weight weight);
const char *weight_name(enum weight weight);

/* The caller frees the words. */
uint32_t *stage_read_shader(const struct stage *stage, const char *name, size_t *size);

/* The caller destroys the module. */
VkPipelineShaderStageCreateInfo stage_shader(const struct stage *stage, const char *name,
                                             VkShaderStageFlagBits kind, const VkSpecializationInfo *values);

void stage_make_compute(struct stage *stage);

/* A render pass with two subpasses, and its framebuffer. */
void stage_make_pass(struct stage *stage, uint32_t view_mask);

struct graphics_options {
    uint32_t view_mask;     /* for dynamic rendering, which is used if the stage has no render pass */
    uint32_t heavy_subpass; /* the light pipeline is for subpass 0 */
    bool from_libraries;
};

void stage_make_graphics(struct stage *stage, struct graphics_options options);

void stage_make_ray_tracing(struct stage *stage);

void stage_trace(const struct stage *stage, VkCommandBuffer commands, enum weight weight);
void stage_bind_data(const struct stage *stage, VkCommandBuffer commands, VkPipelineBindPoint point);
void stage_dispatch(const struct stage *stage, VkCommandBuffer commands, enum weight weight);
void stage_draw(const struct stage *stage, VkCommandBuffer commands, enum weight weight, int count);

/* All that a pipeline would hold, for drawing with shader objects. */
void stage_set_draw_state(const struct stage *stage, VkCommandBuffer commands);

void stage_begin_pass(const struct stage *stage, VkCommandBuffer commands, VkSubpassContents contents);
void stage_begin_rendering(const struct stage *stage, VkCommandBuffer commands, VkRenderingFlags flags,
                           uint32_t view_mask);

/* Allocates and begins a command buffer, which is a secondary one if it inherits. The pool frees it. */
VkCommandBuffer stage_begin(const struct stage *stage, VkCommandBufferUsageFlags usage,
                            const VkCommandBufferInheritanceInfo *inheritance);
