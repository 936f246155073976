/*
 * A Vulkan driver that wraps lavapipe, whose library is PRETEND_LIBRARY, and claims what it lacks: a second
 * queue, VK_KHR_pipeline_executable_properties, and a clock with PRETEND_BITS valid bits. Each query on
 * that clock is a fixed number of ticks after the one before, and it wraps around after the first.
 *
 * With PRETEND_LOSS, a wait for a queue tells that the device is lost.
 *
 * Without PRETEND_BITS it claims none of that, and has the clock of working_clock.c instead.
 */
#include "pretending.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vk_icd.h>

#define EXPORTED __attribute__((visibility("default")))
#define STATISTICS_EXTENSION VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME

enum {
    TICKS_PER_QUERY = 1000,
    NANOSECONDS_PER_TICK = 4,
    REGISTERS = 42,
};

static VkInstance only_instance;
static VkQueue only_queue;
static VK_LOADER_DATA second_queue;

static void *lavapipe(const char *name) {
    return dlsym(dlopen(getenv("PRETEND_LIBRARY"), RTLD_NOW), name);
}

static PFN_vkVoidFunction real_command_of(VkInstance of, const char *name) {
    return ((PFN_vkGetInstanceProcAddr)lavapipe("vk_icdGetInstanceProcAddr"))(of, name);
}

PFN_vkVoidFunction real_command(const char *name) {
    return real_command_of(only_instance, name);
}

static uint32_t valid_bits(void) {
    return strtoul(getenv("PRETEND_BITS"), NULL, 10);
}

static VkBool32 *statistics_feature(const void *chain) {
    for (VkBaseOutStructure *link = (void *)chain; link; link = link->pNext)
        if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR)
            return &((VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR *)link)->pipelineExecutableInfo;
    return NULL;
}

static VkResult CreateInstance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                               VkInstance *made) {
    VkResult result =
        ((PFN_vkCreateInstance)real_command_of(NULL, "vkCreateInstance"))(info, allocator, made);
    only_instance = *made;
    return result;
}

static void GetPhysicalDeviceProperties(VkPhysicalDevice physical, VkPhysicalDeviceProperties *properties) {
    REAL(GetPhysicalDeviceProperties)(physical, properties);
    properties->limits.timestampPeriod = NANOSECONDS_PER_TICK;
}

static void GetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice physical, uint32_t *count,
                                                   VkQueueFamilyProperties *families) {
    REAL(GetPhysicalDeviceQueueFamilyProperties)(physical, count, families);
    if (families) {
        families->queueCount = 2;
        families->timestampValidBits = valid_bits();
    }
}

static void GetPhysicalDeviceFeatures2(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2 *features) {
    REAL(GetPhysicalDeviceFeatures2)(physical, features);
    if (statistics_feature(features))
        *statistics_feature(features) = VK_TRUE;
}

/* The claimed extension takes the place of one that no test uses. */
static VkResult EnumerateDeviceExtensionProperties(VkPhysicalDevice physical, const char *layer,
                                                   uint32_t *count, VkExtensionProperties *extensions) {
    VkResult result = REAL(EnumerateDeviceExtensionProperties)(physical, layer, count, extensions);
    for (uint32_t i = 0; extensions && i < *count; i++)
        if (strcmp(extensions[i].extensionName, VK_GOOGLE_DECORATE_STRING_EXTENSION_NAME) == 0)
            extensions[i] = (VkExtensionProperties){STATISTICS_EXTENSION, 1};
    return result;
}

static VkResult CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkDevice *made) {
    VkDeviceQueueCreateInfo queues = *info->pQueueCreateInfos;
    queues.queueCount = 1;
    VkDeviceCreateInfo modest = *info;
    modest.pQueueCreateInfos = &queues;
    modest.enabledExtensionCount = 0;
    VkBool32 *feature = statistics_feature(info);
    if (feature)
        *feature = VK_FALSE;
    VkResult result = REAL(CreateDevice)(physical, &modest, allocator, made);
    if (feature)
        *feature = VK_TRUE;
    REAL(GetDeviceQueue)(*made, 0, 0, &only_queue);
    set_loader_magic_value(&second_queue);
    return result;
}

static void GetDeviceQueue(VkDevice of, uint32_t family, uint32_t index, VkQueue *queue) {
    *queue = index ? (VkQueue)&second_queue : only_queue;
}

static VkResult QueueSubmit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *batches, VkFence fence) {
    return REAL(QueueSubmit2)(only_queue, count, batches, fence);
}

static VkResult GetQueryPoolResults(VkDevice of, VkQueryPool pool, uint32_t first, uint32_t count,
                                    size_t size, void *data, VkDeviceSize stride, VkQueryResultFlags flags) {
    VkResult result = REAL(GetQueryPoolResults)(of, pool, first, count, size, data, stride, flags);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t ticks = ((uint64_t)i * TICKS_PER_QUERY - 1) & ((UINT64_C(1) << valid_bits()) - 1);
        const uint64_t available_ticks[] = {ticks, true};
        memcpy((char *)data + i * stride, available_ticks, sizeof available_ticks);
    }
    return result;
}

static VkResult GetPipelineExecutablePropertiesKHR(VkDevice of, const VkPipelineInfoKHR *info,
                                                   uint32_t *count,
                                                   VkPipelineExecutablePropertiesKHR *executables) {
    *count = 1;
    if (executables)
        snprintf(executables->name, sizeof executables->name, "Kernel");
    return VK_SUCCESS;
}

static VkResult GetPipelineExecutableStatisticsKHR(VkDevice of, const VkPipelineExecutableInfoKHR *info,
                                                   uint32_t *count,
                                                   VkPipelineExecutableStatisticKHR *statistics) {
    *count = 1;
    if (statistics) {
        snprintf(statistics->name, sizeof statistics->name, "Registers");
        statistics->format = VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR;
        statistics->value.u64 = REGISTERS;
    }
    return VK_SUCCESS;
}

static VkResult QueueWaitIdle(VkQueue queue) {
    return VK_ERROR_DEVICE_LOST;
}

static PFN_vkVoidFunction GetDeviceProcAddr(VkDevice of, const char *name);

static PFN_vkVoidFunction pretended(const char *name) {
    OFFER(CreateInstance);
    OFFER(GetDeviceProcAddr);
    if (strcmp(name, "vkCmdDrawOfTheFuture") == 0) /* a command that no layer knows */
        return working_clock_command("vkCmdDraw");
    if (getenv("PRETEND_LOSS")) {
        OFFER(QueueWaitIdle);
        return NULL;
    }
    if (!getenv("PRETEND_BITS"))
        return only_instance && real_command(name) ? working_clock_command(name) : NULL;
    OFFER(GetPhysicalDeviceProperties);
    OFFER(GetPhysicalDeviceQueueFamilyProperties);
    OFFER(GetPhysicalDeviceFeatures2);
    OFFER(EnumerateDeviceExtensionProperties);
    OFFER(CreateDevice);
    OFFER(GetDeviceQueue);
    OFFER(QueueSubmit2);
    OFFER(GetQueryPoolResults);
    OFFER(GetPipelineExecutablePropertiesKHR);
    OFFER(GetPipelineExecutableStatisticsKHR);
    return NULL;
}

static PFN_vkVoidFunction GetDeviceProcAddr(VkDevice of, const char *name) {
    return pretended(name) ? pretended(name) : REAL(GetDeviceProcAddr)(of, name);
}

EXPORTED PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char *name) {
    return pretended(name) ? pretended(name) : real_command_of(instance, name);
}

EXPORTED VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *pVersion) {
    return ((PFN_vkNegotiateLoaderICDInterfaceVersion)lavapipe(__func__))(pVersion);
}
