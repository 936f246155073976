/* What the layer keeps for a VkDevice. */
#pragma once

#include "core/instance.h"
#include "core/physical_device.h"

struct device {
    VkDevice handle;
    struct registry_slot *slot;
    struct instance *instance;
    struct {
        PFN_vkGetDeviceProcAddr GetDeviceProcAddr;
#define DEVICE_CALL(name) PFN_vk##name name;
#include "core/commands.def"
    } next;

    struct physical_device physical;
    struct device_rules *rules;
    struct device *next_unreported; /* see final_report.h */
    void *states[MAX_FEATURES];     /* of the instance's features */
};

/* Takes a VkDevice, a VkQueue or a VkCommandBuffer. */
static inline struct device *device_of(const void *handle) {
    return registry_find(handle);
}

/* What the feature keeps for the device, or NULL if it is off. */
static inline void *device_state(const struct device *device, const struct feature *feature) {
    const struct feature_stack *features = &device->instance->features;
    for (size_t i = 0; i < features->count; i++)
        if (features->items[i] == feature)
            return device->states[i];
    return NULL;
}
