/* Questions to a physical device, asked in the way that the instance's Vulkan version allows. */
#pragma once

#include "core/instance.h"

struct physical_device {
    VkPhysicalDevice handle;
    const struct instance *instance;
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceDriverProperties driver; /* zero if the driver does not tell */
    uint32_t api_version;                    /* the lower of the instance's and the driver's */
};

void physical_device_describe(struct physical_device *physical, VkPhysicalDevice handle);
struct rule_facts physical_device_facts(const struct physical_device *physical);
bool physical_device_has_extension(const struct physical_device *physical, const char *name);

/* Each fills in one struct that extends VkPhysicalDeviceProperties2 or VkPhysicalDeviceFeatures2. */
void physical_device_get_properties(const struct physical_device *physical, void *properties);
void physical_device_get_features(const struct physical_device *physical, void *features);

/* A memory type among those allowed that is coherent with the host. Vulkan promises each buffer one. */
uint32_t physical_device_coherent_type(const struct physical_device *physical, uint32_t allowed);
