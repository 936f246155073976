/* The test driver's instances and devices, and its interface to the loader. */
#include "driver.h"

#include "core/support/chain.h"

#include <stdlib.h>
#include <string.h>

#define EXPORT __attribute__((visibility("default")))

enum {
    DEVICE_COUNT = 2
};

struct test_driver test_driver;

struct dispatchable {
    VK_LOADER_DATA loader_data;
    uint32_t index;
};

/* An instance is followed by its physical devices. */
static void *create_dispatchables(uint32_t count) {
    struct dispatchable *objects = calloc(count, sizeof *objects);
    for (uint32_t i = 0; i < count; i++)
        objects[i] = (struct dispatchable){{ICD_LOADER_MAGIC}, i};
    return objects;
}

static VkResult enumerate(const void *items, uint32_t available, size_t size, uint32_t *count, void *output) {
    if (!output || *count > available)
        *count = available;
    if (output)
        memcpy(output, items, *count * size);
    return *count < available ? VK_INCOMPLETE : VK_SUCCESS;
}

static VkResult get_version(uint32_t *version) {
    *version = VK_API_VERSION_1_3;
    return VK_SUCCESS;
}

static VkResult list_instance_extensions(const char *layer, uint32_t *count, VkExtensionProperties *output) {
    static const VkExtensionProperties extension = {VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME,
                                                    1};
    return enumerate(&extension, 1, sizeof extension, count, output);
}

static VkResult create_instance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                                VkInstance *instance) {
    *instance = create_dispatchables(1 + DEVICE_COUNT);
    return VK_SUCCESS;
}

static void destroy_instance(VkInstance instance, const VkAllocationCallbacks *allocator) {
    free(instance);
}

static VkResult list_devices(VkInstance instance, uint32_t *count, VkPhysicalDevice *output) {
    struct dispatchable *objects = (struct dispatchable *)instance;
    const void *devices[DEVICE_COUNT] = {&objects[1], &objects[2]};
    return enumerate(devices, DEVICE_COUNT, sizeof *devices, count, output);
}

static VkResult list_device_extensions(VkPhysicalDevice physical, const char *layer, uint32_t *count,
                                       VkExtensionProperties *output) {
    static const VkExtensionProperties extensions[] = {
        {VK_EXT_SHADER_DEMOTE_TO_HELPER_INVOCATION_EXTENSION_NAME, 1},
        {VK_EXT_DESCRIPTOR_INDEXING_EXTENSION_NAME, 1},
        {VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME, 1},
        {VK_KHR_MAINTENANCE_3_EXTENSION_NAME, 1},
        {VK_EXT_DESCRIPTOR_HEAP_EXTENSION_NAME, 1},
    };
    return enumerate(extensions, sizeof extensions / sizeof *extensions, sizeof *extensions, count, output);
}

static void get_properties(VkPhysicalDevice physical, VkPhysicalDeviceProperties *properties) {
    *properties = (VkPhysicalDeviceProperties){
        .apiVersion = VK_API_VERSION_1_3,
        .vendorID = 0x1002,
        .deviceID = DRIVER_FIRST_DEVICE_ID + ((struct dispatchable *)physical)->index - 1,
        .deviceName = "test device",
        .limits = {.maxComputeWorkGroupInvocations = 1024, .maxComputeWorkGroupSize = {1024, 1024, 64}},
    };
}

static void get_properties2(VkPhysicalDevice physical, VkPhysicalDeviceProperties2 *properties) {
    get_properties(physical, &properties->properties);
    VkPhysicalDeviceDriverProperties *driver =
        chain_find(properties, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES);
    VkPhysicalDeviceShaderModuleIdentifierPropertiesEXT *identifiers =
        chain_find(properties, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_MODULE_IDENTIFIER_PROPERTIES_EXT);
    VkPhysicalDeviceShaderObjectPropertiesEXT *objects =
        chain_find(properties, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_PROPERTIES_EXT);
    VkPhysicalDeviceSubgroupSizeControlProperties *subgroups =
        chain_find(properties, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES);
    if (subgroups)
        *subgroups = (VkPhysicalDeviceSubgroupSizeControlProperties){
            subgroups->sType, subgroups->pNext, 32, 64, 8, VK_SHADER_STAGE_COMPUTE_BIT};
    if (driver)
        driver->driverID = VK_DRIVER_ID_MESA_RADV;
    if (identifiers)
        memset(identifiers->shaderModuleIdentifierAlgorithmUUID, DRIVER_UUID_BYTE, VK_UUID_SIZE);
    if (objects)
        memset(objects->shaderBinaryUUID, DRIVER_UUID_BYTE, VK_UUID_SIZE);
}

static VkBool32 *demote_feature(const void *chain) {
    VkPhysicalDeviceVulkan13Features *core =
        chain_find(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES);
    VkPhysicalDeviceShaderDemoteToHelperInvocationFeatures *own =
        chain_find(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_DEMOTE_TO_HELPER_INVOCATION_FEATURES);
    if (core && own)
        abort();
    return core ? &core->shaderDemoteToHelperInvocation : own ? &own->shaderDemoteToHelperInvocation : NULL;
}

static VkBool32 *non_uniform_feature(const void *chain) {
    VkPhysicalDeviceVulkan12Features *core =
        chain_find(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    VkPhysicalDeviceDescriptorIndexingFeatures *own =
        chain_find(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_INDEXING_FEATURES);
    if (core && own)
        abort();
    return core  ? &core->shaderSampledImageArrayNonUniformIndexing
           : own ? &own->shaderSampledImageArrayNonUniformIndexing
                 : NULL;
}

static VkBool32 *size_control_feature(const void *chain) {
    VkPhysicalDeviceSubgroupSizeControlFeatures *own =
        chain_find(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES);
    return own ? &own->subgroupSizeControl : NULL;
}

static void get_features(VkPhysicalDevice physical, VkPhysicalDeviceFeatures *features) {
    *features = (VkPhysicalDeviceFeatures){.shaderFloat64 = VK_TRUE, .shaderInt64 = VK_TRUE};
}

static void get_features2(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2 *features) {
    if (size_control_feature(features))
        *size_control_feature(features) = !test_driver.lacks_features;
    if (demote_feature(features))
        *demote_feature(features) = !test_driver.lacks_features;
    if (non_uniform_feature(features))
        *non_uniform_feature(features) = !test_driver.lacks_features;
}

static VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDevice *device) {
    test_driver.demote_enabled = demote_feature(info) && *demote_feature(info);
    test_driver.non_uniform_enabled = non_uniform_feature(info) && *non_uniform_feature(info);
    test_driver.size_control_enabled = size_control_feature(info) && *size_control_feature(info);
    test_driver.float64_enabled = info->pEnabledFeatures && info->pEnabledFeatures->shaderFloat64;
    test_driver.int64_enabled = info->pEnabledFeatures && info->pEnabledFeatures->shaderInt64;
    test_driver.device_saw_unknown_struct = chain_find(info, UNKNOWN_STRUCTURE_TYPE) != NULL;
    *device = create_dispatchables(1);
    return VK_SUCCESS;
}

static void destroy_device(VkDevice device, const VkAllocationCallbacks *allocator) {
    free(device);
}

static void never_called(void) {
    abort();
}

static PFN_vkVoidFunction get_device_command(VkDevice device, const char *name) {
    DRIVER_COMMAND(GetDeviceProcAddr, get_device_command);
    DRIVER_COMMAND(DestroyDevice, destroy_device);
    if (strncmp(name, "vkCmd", strlen("vkCmd")) == 0 || strncmp(name, "vkQueue", strlen("vkQueue")) == 0)
        return never_called;
    return driver_shader_command(name);
}

EXPORT PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char *name) {
    DRIVER_COMMAND(EnumerateInstanceVersion, get_version);
    DRIVER_COMMAND(EnumerateInstanceExtensionProperties, list_instance_extensions);
    DRIVER_COMMAND(CreateInstance, create_instance);
    DRIVER_COMMAND(DestroyInstance, destroy_instance);
    DRIVER_COMMAND(EnumeratePhysicalDevices, list_devices);
    DRIVER_COMMAND(EnumerateDeviceExtensionProperties, list_device_extensions);
    DRIVER_COMMAND(GetPhysicalDeviceProperties, get_properties);
    DRIVER_COMMAND(GetPhysicalDeviceProperties2, get_properties2);
    DRIVER_COMMAND(GetPhysicalDeviceProperties2KHR, get_properties2);
    DRIVER_COMMAND(GetPhysicalDeviceFeatures, get_features);
    DRIVER_COMMAND(GetPhysicalDeviceFeatures2, get_features2);
    DRIVER_COMMAND(GetPhysicalDeviceFeatures2KHR, get_features2);
    DRIVER_COMMAND(CreateDevice, create_device);
    /* The loader refuses a driver without the other queries. */
    if (strncmp(name, "vkGetPhysicalDevice", strlen("vkGetPhysicalDevice")) == 0)
        return never_called;
    return get_device_command(NULL, name);
}

EXPORT VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version) {
    *version = *version < 5 ? *version : 5;
    return VK_SUCCESS;
}
