#include "rewrite/plan/adjustments.h"

#include "core/support/chain.h"
#include "rules/spec_values.h"

#include <stdlib.h>

#define REQUIRED_SIZE VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO

/* Returns whether the step succeeded. */
static bool try_action(struct job *job, struct plan *plan, const char *action,
                       void (*step)(struct job *job, void *context), void *context) {
    bool succeeded = job_try(job, step, context);
    if (!succeeded)
        buffer_printf(&plan->warnings, "%s is ignored: %s\n", action, job->reason);
    return succeeded;
}

/* ---- Specialization values ---- */

struct overriding {
    struct plan *plan;
    struct shader_traits traits;
    struct spec_values values;
    const struct shader_user *user;
    const VkPhysicalDeviceLimits *limits;
};

/* A driver need not survive a workgroup that is empty or too large. */
static void check_resizing(struct job *job, const struct overriding *overriding, struct spec_values values) {
    const struct rule_use *given = &overriding->user->use;
    const struct workgroup_size before = shader_workgroup_size(&overriding->traits, given);
    const struct workgroup_size after =
        shader_workgroup_size(&overriding->traits, &(struct rule_use){given->entry_point, values});
    if (memcmp(&before, &after, sizeof after) == 0)
        return;
    bool is_compute = overriding->user->stage == VK_SHADER_STAGE_COMPUTE_BIT;
    uint64_t room = overriding->limits->maxComputeWorkGroupInvocations;
    for (uint32_t i = 0; i < WORKGROUP_DIMENSIONS; i++) {
        uint32_t size = after.sizes[i];
        if ((before.sizes[i] && !size) ||
            (is_compute && (size > room || size > overriding->limits->maxComputeWorkGroupSize[i])))
            job_fail(job, VKHONE_UNSUPPORTED, "the device allows no workgroup of %u x %u x %u",
                     after.sizes[0], after.sizes[1], after.sizes[2]);
        room /= size ? size : 1;
    }
}

/* One block holds the struct, the values, which serve as its data too, and its entries. */
static void override_values(struct job *job, void *context) {
    struct overriding *overriding = context;
    spec_value_vector values =
        spec_values_override(job, &overriding->plan->decision, &overriding->traits, overriding->values);
    check_resizing(job, overriding, (struct spec_values){values.items, values.count});
    size_t data_size = values.count * sizeof *values.items;
    VkSpecializationInfo *info =
        malloc(sizeof *info + data_size + values.count * sizeof(VkSpecializationMapEntry));
    if (!info)
        job_fail(job, VKHONE_NO_MEMORY, "out of memory");
    vkhone_spec_value *data = memcpy(info + 1, values.items, data_size);
    VkSpecializationMapEntry *entries = (void *)(data + values.count);
    for (uint32_t i = 0; i < values.count; i++)
        entries[i] = (VkSpecializationMapEntry){data[i].id, (uint32_t)((char *)&data[i].bits - (char *)data),
                                                data[i].size};
    *info = (VkSpecializationInfo){values.count, entries, data_size, data};
    overriding->plan->values = info;
    overriding->values = (struct spec_values){data, values.count};
}

struct spec_values plan_adjust_values(struct plan *plan, const struct rewriter *rewriter,
                                      const struct shader_user *user) {
    if (!plan->decision.set_spec_count)
        return user->use.values;
    struct overriding overriding = {plan,
                                    {.code = user->code, .size = user->size},
                                    user->use.values,
                                    user,
                                    &rewriter->device->physical.properties.limits};
    struct job job;
    job_init(&job, NULL);
    if (try_action(&job, plan, "set_spec", override_values, &overriding) && job.warnings)
        buffer_append(&plan->warnings, job.warnings, job.warnings_length);
    job_finish(&job);
    return overriding.values;
}

/* ---- The size of subgroups ---- */

void adjustments_prepare(struct rewriter *rewriter, struct device_request *request) {
    static const struct device_feature_group size_control = {
        .count = 1,
        .core_version = VK_API_VERSION_1_3,
        .extension = VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME,
        .own = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES,
                offsetof(VkPhysicalDeviceSubgroupSizeControlFeatures, subgroupSizeControl)},
        .core = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                 offsetof(VkPhysicalDeviceVulkan13Features, subgroupSizeControl)},
    };
    const struct device *device = rewriter->device;
    if (!device_rules_may_set_subgroup_size(device->rules) ||
        device->physical.api_version < VK_API_VERSION_1_1)
        return;
    uint32_t missing = 0;
    if (!device_request_enable(request, &size_control, &missing))
        log_warn(&device->instance->settings.log, "cannot enable the device feature for subgroup_size: %s",
                 request->job.reason);
    if (missing)
        return;
    rewriter->subgroups.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES;
    physical_device_get_properties(request->physical, &rewriter->subgroups);
}

struct sizing {
    const struct rewriter *rewriter;
    const struct shader_user *user;
    uint32_t size;
};

static void check_workgroup(struct job *job, const struct sizing *sizing) {
    const struct shader_user *user = sizing->user;
    struct shader_traits traits = {.code = user->code, .size = user->size};
    const struct workgroup_size workgroup = shader_workgroup_size(&traits, &user->use);
    uint64_t invocations = (uint64_t)workgroup.sizes[0] * workgroup.sizes[1] * workgroup.sizes[2];
    uint64_t most = (uint64_t)sizing->size * sizing->rewriter->subgroups.maxComputeWorkgroupSubgroups;
    if (invocations == 0)
        job_fail(job, VKHONE_UNSUPPORTED,
                 "the size of the workgroup is not known without the pass 'specialize'");
    if (invocations > most)
        job_fail(job, VKHONE_UNSUPPORTED,
                 "the device would then allow workgroups of %llu, and this one has %llu",
                 (unsigned long long)most, (unsigned long long)invocations);
    if (workgroup.sizes[0] % sizing->size &&
        (user->requires_full_subgroups || shader_uses(&traits, SpvOpTypeCooperativeMatrixKHR)))
        job_fail(job, VKHONE_UNSUPPORTED, "the shader needs full subgroups, and its workgroup is %u wide",
                 workgroup.sizes[0]);
}

/* Fails the job where Vulkan forbids the size. */
static void check_size(struct job *job, void *context) {
    const struct sizing *sizing = context;
    const VkPhysicalDeviceSubgroupSizeControlProperties *limits = &sizing->rewriter->subgroups;
    if (sizing->rewriter->device->physical.api_version < VK_API_VERSION_1_1)
        job_fail(job, VKHONE_UNSUPPORTED, "it needs Vulkan 1.1, and the program uses 1.0");
    if (!limits->sType)
        job_fail(job, VKHONE_UNSUPPORTED, "the device lacks subgroupSizeControl");
    if (limits->minSubgroupSize == limits->maxSubgroupSize && sizing->size != limits->minSubgroupSize)
        job_fail(job, VKHONE_UNSUPPORTED, "the device has only subgroups of %u", limits->minSubgroupSize);
    if (sizing->size < limits->minSubgroupSize || sizing->size > limits->maxSubgroupSize)
        job_fail(job, VKHONE_UNSUPPORTED, "the device has subgroups of %u to %u, and not of %u",
                 limits->minSubgroupSize, limits->maxSubgroupSize, sizing->size);
    if (!(limits->requiredSubgroupSizeStages & sizing->user->stage))
        job_fail(job, VKHONE_UNSUPPORTED, "the device offers no choice in this stage");
    if (sizing->user->stage &
        (VK_SHADER_STAGE_COMPUTE_BIT | VK_SHADER_STAGE_TASK_BIT_EXT | VK_SHADER_STAGE_MESH_BIT_EXT))
        check_workgroup(job, sizing);
}

void plan_adjust_subgroup_size(struct plan *plan, const struct rewriter *rewriter,
                               const struct shader_user *user) {
    struct sizing sizing = {rewriter, user, plan->decision.subgroup_size};
    struct job job;
    job_init(&job, NULL);
    if (sizing.size && try_action(&job, plan, "subgroup_size", check_size, &sizing))
        plan->subgroup_size = sizing.size;
    job_finish(&job);
}

/* ---- Create infos ---- */

struct requirement {
    VkBaseInStructure head; /* stands for the create info, which thus stays whole if the job fails */
    uint32_t size;
};

static void add_requirement(struct job *job, void *context) {
    struct requirement *requirement = context;
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo *info;
    if (chain_find(requirement->head.pNext, REQUIRED_SIZE)) {
        info = chain_make_writable(job, &requirement->head, REQUIRED_SIZE);
    } else {
        info = JOB_NEW(job, VkPipelineShaderStageRequiredSubgroupSizeCreateInfo, 1);
        info->sType = REQUIRED_SIZE;
        info->pNext = (void *)requirement->head.pNext;
        memcpy(&requirement->head.pNext, &info, sizeof(void *));
    }
    info->requiredSubgroupSize = requirement->size;
}

/* Returns whether the chain now requires the plan's size. */
static bool require_size(struct job *job, struct plan *plan, const void **chain) {
    struct requirement requirement = {{.pNext = *chain}, plan->subgroup_size};
    if (requirement.size && try_action(job, plan, "subgroup_size", add_requirement, &requirement))
        *chain = requirement.head.pNext;
    else
        plan->subgroup_size = 0;
    return plan->subgroup_size != 0;
}

void adjust_stage(struct job *job, struct plan *plan, VkPipelineShaderStageCreateInfo *stage) {
    if (plan->values)
        stage->pSpecializationInfo = plan->values;
    if (require_size(job, plan, &stage->pNext))
        stage->flags &= ~(VkFlags)VK_PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT;
}

void adjust_object(struct job *job, struct plan *plan, VkShaderCreateInfoEXT *object) {
    if (plan->values)
        object->pSpecializationInfo = plan->values;
    if (require_size(job, plan, &object->pNext))
        object->flags &= ~(VkFlags)VK_SHADER_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT_EXT;
}
