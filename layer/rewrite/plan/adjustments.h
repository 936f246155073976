/*
 * The rule actions `set_spec` and `subgroup_size`, which change how the driver is asked to use a shader.
 * What the shader or the device cannot take is left as the application gave it, with a warning in the plan.
 */
#pragma once

#include "core/device_request.h"
#include "rewrite/plan/plan.h"

/* Turns on what the device's rules may need. */
void adjustments_prepare(struct rewriter *rewriter, struct device_request *request);

/* A use, with its code and its values as they stand. */
struct shader_user {
    const void *code;
    size_t size;
    struct rule_use use;
    VkShaderStageFlagBits stage;
    bool requires_full_subgroups;
};

/* Sets `plan->values`. Returns the values that the use is to have, which live as long as the plan. */
struct spec_values plan_adjust_values(struct plan *plan, const struct rewriter *rewriter,
                                      const struct shader_user *user);

/* Sets `plan->subgroup_size`. */
void plan_adjust_subgroup_size(struct plan *plan, const struct rewriter *rewriter,
                               const struct shader_user *user);

/* Each changes a copy of the application's struct, which then borrows from the job and the plan. */
void adjust_stage(struct job *job, struct plan *plan, VkPipelineShaderStageCreateInfo *stage);
void adjust_object(struct job *job, struct plan *plan, VkShaderCreateInfoEXT *object);
