/* A pipeline around one shader. Faults fail the job, and pipeline_destroy must follow in any case. */
#pragma once

#include "cli/commands/stats/worker/device.h"

enum {
    MAX_SETS = 32,
    MAX_STAGES = 4,
};

/* The caller fills in the first five members, and zeroes the rest. */
struct shader_pipeline {
    const struct compiler *compiler;
    struct spv_module module;
    struct entry_point entry;
    VkSpecializationInfo values;
    struct shader_interface interface;

    VkDescriptorSetLayout set_layouts[MAX_SETS];
    VkPipelineLayout layout;
    VkRenderPass render_pass;
    VkPipelineShaderStageCreateInfo stages[MAX_STAGES];
    uint32_t stage_count;
    struct locations colors;
    VkPipeline handle;
};

/* Makes what the shader needs around it: the layout, the render pass and the other stages' modules. */
void pipeline_prepare(struct job *job, struct shader_pipeline *pipeline);

/* Makes the shader's own module, and the pipeline. */
void pipeline_compile(struct job *job, struct shader_pipeline *pipeline);

void pipeline_destroy(struct shader_pipeline *pipeline);
