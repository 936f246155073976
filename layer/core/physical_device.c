#include "core/physical_device.h"

#include <stdlib.h>
#include <string.h>

bool physical_device_has_extension(const struct physical_device *physical, const char *name) {
    PFN_vkEnumerateDeviceExtensionProperties enumerate =
        physical->instance->next.EnumerateDeviceExtensionProperties;
    uint32_t count = 0;
    if (enumerate(physical->handle, NULL, &count, NULL) != VK_SUCCESS || count == 0)
        return false;
    VkExtensionProperties *extensions = calloc(count, sizeof *extensions);
    bool found = false;
    if (extensions && enumerate(physical->handle, NULL, &count, extensions) >= VK_SUCCESS) {
        for (uint32_t i = 0; !found && i < count; i++)
            found = strcmp(extensions[i].extensionName, name) == 0;
    }
    free(extensions);
    return found;
}

void physical_device_describe(struct physical_device *physical, VkPhysicalDevice handle) {
    const struct instance *instance = instance_of(handle);
    *physical = (struct physical_device){
        .handle = handle,
        .instance = instance,
        .driver.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES,
    };
    instance->next.GetPhysicalDeviceProperties(handle, &physical->properties);
    uint32_t offered = physical->properties.apiVersion;
    physical->api_version = offered < instance->api_version ? offered : instance->api_version;

    if (offered >= VK_API_VERSION_1_2 ||
        physical_device_has_extension(physical, VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME))
        physical_device_get_properties(physical, &physical->driver);
}

struct rule_facts physical_device_facts(const struct physical_device *physical) {
    struct rule_facts facts = instance_facts(physical->instance);
    facts.driver_id = physical->driver.driverID;
    facts.driver_version = physical->properties.driverVersion;
    facts.vendor_id = physical->properties.vendorID;
    facts.device_id = physical->properties.deviceID;
    facts.driver_info = physical->driver.driverInfo;
    facts.device_name = physical->properties.deviceName;
    return facts;
}

void physical_device_get_properties(const struct physical_device *physical, void *properties) {
    const struct instance *instance = physical->instance;
    PFN_vkGetPhysicalDeviceProperties2 get = instance->api_version >= VK_API_VERSION_1_1
                                                 ? instance->next.GetPhysicalDeviceProperties2
                                                 : instance->next.GetPhysicalDeviceProperties2KHR;
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                       .pNext = properties};
    if (get)
        get(physical->handle, &all);
}

void physical_device_get_features(const struct physical_device *physical, void *features) {
    const struct instance *instance = physical->instance;
    PFN_vkGetPhysicalDeviceFeatures2 get = instance->api_version >= VK_API_VERSION_1_1
                                               ? instance->next.GetPhysicalDeviceFeatures2
                                               : instance->next.GetPhysicalDeviceFeatures2KHR;
    VkPhysicalDeviceFeatures2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                     .pNext = features};
    if (get)
        get(physical->handle, &all);
}

uint32_t physical_device_coherent_type(const struct physical_device *physical, uint32_t allowed) {
    const VkMemoryPropertyFlags wanted =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    VkPhysicalDeviceMemoryProperties memory;
    physical->instance->next.GetPhysicalDeviceMemoryProperties(physical->handle, &memory);
    uint32_t type = 0;
    while (type + 1 < memory.memoryTypeCount &&
           !(allowed & 1U << type && (memory.memoryTypes[type].propertyFlags & wanted) == wanted))
        type++;
    return type;
}
