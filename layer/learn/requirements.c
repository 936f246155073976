/* The device features that instrumented shaders need: buffer addresses, and stores in every stage. */
#include "core/device_request.h"
#include "core/support/chain.h"
#include "learn/learn.h"

#include <stdio.h>

#define VERTEX_PIPELINE_STAGES (VK_SHADER_STAGE_ALL_GRAPHICS & ~VK_SHADER_STAGE_FRAGMENT_BIT)

static const struct device_feature_group buffer_addresses = {
    .count = 1,
    .core_version = VK_API_VERSION_1_2,
    .extension = VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME,
    .prerequisite = VK_KHR_DEVICE_GROUP_EXTENSION_NAME,
    .own = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES,
            offsetof(VkPhysicalDeviceBufferDeviceAddressFeatures, bufferDeviceAddress)},
    .core = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
             offsetof(VkPhysicalDeviceVulkan12Features, bufferDeviceAddress)},
};

/* Once a program enables vulkanMemoryModel, atomics of the device's scope need this in all of its modules. */
static const struct device_feature_group device_scope = {
    .count = 1,
    .core_version = VK_API_VERSION_1_2,
    .extension = VK_KHR_VULKAN_MEMORY_MODEL_EXTENSION_NAME,
    .own = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_MEMORY_MODEL_FEATURES,
            offsetof(VkPhysicalDeviceVulkanMemoryModelFeatures, vulkanMemoryModelDeviceScope)},
    .core = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
             offsetof(VkPhysicalDeviceVulkan12Features, vulkanMemoryModelDeviceScope)},
};

struct enabling {
    struct learner *learner;
    struct device_request *request;
};

static void check_request(struct job *job, const VkDeviceCreateInfo *info) {
    const VkDeviceGroupDeviceCreateInfo *group =
        chain_find(info, VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO);
    if (group && group->physicalDeviceCount > 1)
        job_fail(job, VKHONE_UNSUPPORTED, "the device is a group of several GPUs");
    if (names_contain(info->ppEnabledExtensionNames, info->enabledExtensionCount,
                      VK_EXT_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME))
        job_fail(job, VKHONE_UNSUPPORTED, "the program uses %s, which excludes %s",
                 VK_EXT_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME, buffer_addresses.extension);
    for (uint32_t i = 0; i < info->queueCreateInfoCount; i++)
        if (info->pQueueCreateInfos[i].flags & VK_DEVICE_QUEUE_CREATE_PROTECTED_BIT)
            job_fail(job, VKHONE_UNSUPPORTED, "the program has a protected queue");
}

static VkPhysicalDeviceFeatures *writable_features(struct job *job, VkDeviceCreateInfo *info) {
    if (chain_find(info, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2)) {
        VkPhysicalDeviceFeatures2 *all =
            chain_make_writable(job, info, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
        return &all->features;
    }
    VkPhysicalDeviceFeatures *features = JOB_NEW(job, VkPhysicalDeviceFeatures, 1);
    if (info->pEnabledFeatures)
        *features = *info->pEnabledFeatures;
    info->pEnabledFeatures = features;
    return features;
}

static bool has_memory_model(const VkDeviceCreateInfo *info) {
    const VkPhysicalDeviceVulkanMemoryModelFeatures *own = chain_find(info, device_scope.own.type);
    const VkPhysicalDeviceVulkan12Features *core = chain_find(info, device_scope.core.type);
    return (own && own->vulkanMemoryModel) || (core && core->vulkanMemoryModel);
}

static void require(struct job *job, struct device_request *request, const struct device_feature_group *group,
                    const char *name) {
    uint32_t missing = 0;
    if (!device_request_enable(request, group, &missing))
        job_fail(job, job->status, "%s", job->reason);
    if (missing)
        job_fail(job, VKHONE_UNSUPPORTED, "the driver lacks the feature %s", name);
}

static void enable(struct job *job, void *context) {
    const struct enabling *enabling = context;
    struct device_request *request = enabling->request;
    check_request(job, &request->info);
    require(job, request, &buffer_addresses, "bufferDeviceAddress");
    if (has_memory_model(&request->info))
        require(job, request, &device_scope, "vulkanMemoryModelDeviceScope");

    VkPhysicalDeviceFeatures offered;
    request->physical->instance->next.GetPhysicalDeviceFeatures(request->physical->handle, &offered);
    VkPhysicalDeviceFeatures *features = writable_features(job, &request->info);
    features->vertexPipelineStoresAndAtomics |= offered.vertexPipelineStoresAndAtomics;
    features->fragmentStoresAndAtomics |= offered.fragmentStoresAndAtomics;
    enabling->learner->stages_without_stores =
        (offered.vertexPipelineStoresAndAtomics ? 0 : VERTEX_PIPELINE_STAGES) |
        (offered.fragmentStoresAndAtomics ? 0 : VK_SHADER_STAGE_FRAGMENT_BIT);
}

void requirements_enable(struct learner *learner, struct device_request *request) {
    if (!job_try(&request->job, enable, &(struct enabling){learner, request}))
        (void)snprintf(learner->refusal, sizeof learner->refusal, "%s", request->job.reason);
}
