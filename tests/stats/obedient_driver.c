/*
 * A Vulkan driver that wraps lavapipe, whose library is OBEY_LIBRARY. It lacks pipeline libraries, and has
 * statistics. A word 0x0be7OOVV in the latest module is an order: OO says which, and VV is its value.
 */
#include "ab/pretending.h"
#include "core/support/chain.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <vulkan/vk_icd.h>

#define EXPORTED __attribute__((visibility("default")))

enum order {
    INSTRUCTIONS,
    SCRATCH,
    OCCUPANCY,
    STRANGE,
    SPECIALIZATION, /* no order: the pipeline's first value */
    HASH,
    STATISTIC_COUNT,
    CRASH = 0x10,
    HANG,
    REFUSE,
    EXIT,
    ORDER_COUNT = 0x100,
    ORDER_MARK = 0x0be7,
};

static const char *const names[] = {"Instructions", "Scratch size",   "Subgroups per SIMD",
                                    "Strangeness",  "Specialization", "Driver pipeline hash"};

static VkInstance only_instance;
static uint64_t orders[ORDER_COUNT];

static void *lavapipe(const char *name) {
    return dlsym(dlopen(getenv("OBEY_LIBRARY"), RTLD_NOW), name);
}

PFN_vkVoidFunction real_command(const char *name) {
    return ((PFN_vkGetInstanceProcAddr)lavapipe("vk_icdGetInstanceProcAddr"))(only_instance, name);
}

static VkResult CreateInstance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                               VkInstance *made) {
    VkResult result = REAL(CreateInstance)(info, allocator, made);
    only_instance = *made;
    return result;
}

static VkResult EnumerateDeviceExtensionProperties(VkPhysicalDevice physical, const char *layer,
                                                   uint32_t *count, VkExtensionProperties *extensions) {
    *count = 1;
    if (extensions)
        *extensions = (VkExtensionProperties){VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME, 1};
    return VK_SUCCESS;
}

static VkBool32 *statistics_feature(const void *chain) {
    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR *features =
        chain_find(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR);
    static VkBool32 unasked;
    return features ? &features->pipelineExecutableInfo : &unasked;
}

static void GetPhysicalDeviceFeatures2(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2 *features) {
    REAL(GetPhysicalDeviceFeatures2)(physical, features);
    *statistics_feature(features) = VK_TRUE;
}

static VkResult CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkDevice *made) {
    VkDeviceCreateInfo modest = *info;
    modest.enabledExtensionCount = 0;
    *statistics_feature(info) = VK_FALSE;
    VkResult result = REAL(CreateDevice)(physical, &modest, allocator, made);
    *statistics_feature(info) = VK_TRUE;
    return result;
}

static VkResult CreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo *info,
                                   const VkAllocationCallbacks *allocator, VkShaderModule *made) {
    memset(orders, 0, sizeof orders);
    orders[HASH] = UINT64_MAX - info->codeSize;
    for (const uint32_t *word = info->pCode; word < info->pCode + info->codeSize / sizeof *word; word++)
        if (*word >> 16 == ORDER_MARK)
            orders[*word >> 8 & UINT8_MAX] = *word & UINT8_MAX;
    return REAL(CreateShaderModule)(device, info, allocator, made);
}

static VkResult CreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                       const VkComputePipelineCreateInfo *info,
                                       const VkAllocationCallbacks *allocator, VkPipeline *made) {
    if (orders[CRASH]) {
        fputs("last words\n", stderr);
        raise(SIGKILL); /* unlike a fault, this leaves no core and wakes no sanitizer */
    }
    if (orders[EXIT])
        _exit(0);
    while (orders[HANG])
        pause();
    const VkSpecializationInfo *values = info->stage.pSpecializationInfo;
    if (values && values->mapEntryCount)
        memcpy(&orders[SPECIALIZATION], (const char *)values->pData + values->pMapEntries->offset,
               values->pMapEntries->size);
    *made = VK_NULL_HANDLE;
    return orders[REFUSE] ? VK_ERROR_UNKNOWN
                          : REAL(CreateComputePipelines)(device, cache, count, info, allocator, made);
}

static VkResult GetPipelineExecutablePropertiesKHR(VkDevice device, const VkPipelineInfoKHR *info,
                                                   uint32_t *count,
                                                   VkPipelineExecutablePropertiesKHR *executables) {
    *count = 1;
    if (executables)
        executables->stages = VK_SHADER_STAGE_ALL;
    return VK_SUCCESS;
}

static VkResult GetPipelineExecutableStatisticsKHR(VkDevice device, const VkPipelineExecutableInfoKHR *info,
                                                   uint32_t *count,
                                                   VkPipelineExecutableStatisticKHR *statistics) {
    *count = STATISTIC_COUNT;
    for (uint32_t i = 0; statistics && i < STATISTIC_COUNT; i++) {
        snprintf(statistics[i].name, sizeof statistics[i].name, "%s", names[i]);
        statistics[i].format = VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR;
        statistics[i].value.u64 = orders[i];
    }
    return VK_SUCCESS;
}

static PFN_vkVoidFunction GetDeviceProcAddr(VkDevice device, const char *name);

static PFN_vkVoidFunction own_command(const char *name) {
    OFFER(CreateInstance);
    OFFER(GetDeviceProcAddr);
    OFFER(EnumerateDeviceExtensionProperties);
    OFFER(GetPhysicalDeviceFeatures2);
    OFFER(CreateDevice);
    OFFER(CreateShaderModule);
    OFFER(CreateComputePipelines);
    OFFER(GetPipelineExecutablePropertiesKHR);
    OFFER(GetPipelineExecutableStatisticsKHR);
    return NULL;
}

static PFN_vkVoidFunction GetDeviceProcAddr(VkDevice device, const char *name) {
    return own_command(name) ? own_command(name) : REAL(GetDeviceProcAddr)(device, name);
}

EXPORTED PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char *name) {
    return own_command(name) ? own_command(name) : real_command(name);
}

EXPORTED VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *pVersion) {
    return ((PFN_vkNegotiateLoaderICDInterfaceVersion)lavapipe(__func__))(pVersion);
}
