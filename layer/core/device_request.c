#include "core/device_request.h"

#include "core/support/chain.h"
#include "passes.h"
#include "rewrite/plan.h"

#include <string.h>

/* Consecutive VkBool32 members that stand for consecutive VKHONE_FEATURE_ bits. */
static const struct feature_group {
    enum pass pass;
    uint32_t first_bit, count;
    uint32_t core_version;
    const char *extension;
    const char *prerequisite; /* of the extension, before Vulkan 1.1 */
    struct feature_holder {
        VkStructureType type;
        size_t offset;
    } own, core; /* the members are in two structs, of which a chain may have only one */
} groups[] = {
    {
        PASS_DISCARD_TO_DEMOTE,
        VKHONE_FEATURE_DEMOTE_TO_HELPER,
        1,
        VK_API_VERSION_1_3,
        VK_EXT_SHADER_DEMOTE_TO_HELPER_INVOCATION_EXTENSION_NAME,
        NULL,
        {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_DEMOTE_TO_HELPER_INVOCATION_FEATURES,
         offsetof(VkPhysicalDeviceShaderDemoteToHelperInvocationFeatures, shaderDemoteToHelperInvocation)},
        {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
         offsetof(VkPhysicalDeviceVulkan13Features, shaderDemoteToHelperInvocation)},
    },
    {
        PASS_FORCE_NONUNIFORM,
        VKHONE_FEATURE_NON_UNIFORM_UNIFORM_BUFFERS,
        7,
        VK_API_VERSION_1_2,
        VK_EXT_DESCRIPTOR_INDEXING_EXTENSION_NAME,
        VK_KHR_MAINTENANCE_3_EXTENSION_NAME,
        {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_INDEXING_FEATURES,
         offsetof(VkPhysicalDeviceDescriptorIndexingFeatures, shaderUniformBufferArrayNonUniformIndexing)},
        {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
         offsetof(VkPhysicalDeviceVulkan12Features, shaderUniformBufferArrayNonUniformIndexing)},
    },
};

/* For timing. It has no core version, and its bit is none of the VKHONE_FEATURE_ ones. */
static const struct feature_group statistics_group = {
    .first_bit = 1U << 31,
    .count = 1,
    .core_version = UINT32_MAX,
    .extension = VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME,
    .own = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR,
            offsetof(VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR, pipelineExecutableInfo)},
    .core = {.type = VK_STRUCTURE_TYPE_MAX_ENUM},
};

struct request {
    struct device_features *features;
    const struct physical_device *physical;
    const struct feature_group *group;
};

static VkBaseOutStructure *new_struct(struct job *job, VkStructureType type) {
    VkBaseOutStructure *made = job_alloc_zero(job, 1, chain_struct_size(job, type));
    made->sType = type;
    return made;
}

static VkBool32 *members(void *holder, const struct feature_holder *layout) {
    return (VkBool32 *)((char *)holder + layout->offset);
}

static uint32_t bits_set_in(void *holder, const struct feature_holder *layout,
                            const struct feature_group *group) {
    uint32_t bits = 0;
    for (uint32_t i = 0; holder && i < group->count; i++)
        bits |= members(holder, layout)[i] ? group->first_bit << i : 0;
    return bits;
}

static void add_extension(struct job *job, VkDeviceCreateInfo *info, const char *name) {
    if (!name || names_contain(info->ppEnabledExtensionNames, info->enabledExtensionCount, name))
        return;
    const char **names = JOB_NEW(job, const char *, info->enabledExtensionCount + 1);
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++)
        names[i] = info->ppEnabledExtensionNames[i];
    names[info->enabledExtensionCount++] = name;
    info->ppEnabledExtensionNames = names;
}

static void enable_group(struct job *job, void *context) {
    const struct request *request = context;
    const struct feature_group *group = request->group;
    VkDeviceCreateInfo info = request->features->info;
    uint32_t *missing = &request->features->missing;
    uint32_t version = request->physical->api_version;

    if (version < group->core_version && !physical_device_has_extension(request->physical, group->extension))
        return;
    const struct feature_holder *layout =
        chain_find(info.pNext, group->core.type) ? &group->core : &group->own;
    void *holder = chain_find(info.pNext, layout->type);
    if (version >= group->core_version ||
        names_contain(info.ppEnabledExtensionNames, info.enabledExtensionCount, group->extension))
        *missing &= ~bits_set_in(holder, layout, group);

    void *offered = new_struct(job, group->own.type);
    physical_device_get_features(request->physical, offered);
    uint32_t wanted = *missing & bits_set_in(offered, &group->own, group);
    if (!wanted)
        return;
    if (holder) {
        holder = chain_make_writable(job, &info, layout->type);
    } else {
        VkBaseOutStructure *added = new_struct(job, layout->type);
        added->pNext = (VkBaseOutStructure *)info.pNext;
        info.pNext = holder = added;
    }
    for (uint32_t i = 0; i < group->count; i++)
        members(holder, layout)[i] |= (wanted & group->first_bit << i) != 0;
    add_extension(job, &info, version < group->core_version ? group->extension : NULL);
    add_extension(job, &info, version < VK_API_VERSION_1_1 ? group->prerequisite : NULL);
    request->features->info = info;
    *missing &= ~wanted;
}

void device_features_enable(struct device_features *features, const struct device *device,
                            const VkDeviceCreateInfo *info) {
    *features = (struct device_features){.info = *info};
    job_init(&features->job, NULL);
    for (const struct feature_group *group = groups; group < groups + COUNT_OF(groups); group++) {
        if (!plan_may_enable(device, group->pass))
            continue;
        features->missing |= (group->first_bit << group->count) - group->first_bit;
        if (!job_try(&features->job, enable_group, &(struct request){features, &device->physical, group}))
            log_warn(&device->instance->settings.log, "cannot enable the device features for %s: %s",
                     vkhone_pass(group->pass)->name, features->job.reason);
    }
}

bool device_features_enable_statistics(struct device_features *features, const struct device *device) {
    uint32_t missing = features->missing;
    features->missing = statistics_group.first_bit;
    (void)job_try(&features->job, enable_group,
                  &(struct request){features, &device->physical, &statistics_group});
    bool enabled = !features->missing;
    features->missing = missing;
    return enabled;
}

void device_features_finish(struct device_features *features) {
    job_finish(&features->job);
}
