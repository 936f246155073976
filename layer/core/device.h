/* What the layer keeps for a VkDevice. */
#pragma once

#include "core/instance.h"
#include "core/physical_device.h"
#include "core/support/handle_map.h"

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
    uint32_t missing_features;
    /* Pipelines may be asked for by a module's identifier, so they must be built from that very module. */
    bool uses_module_identifiers;
    struct handle_map modules; /* see modules.h */

    struct timing *timing; /* NULL unless the setting asks for it */
    bool is_twin;          /* a copy that timing keeps, to build shaders under the `live_` settings */
};

/* Writes the last records and frees the state. The VkDevice, if there is one, must still exist. */
void device_destroy(struct device *device);

/* A command as it is without timing: the layer's hook, or else the next layer's. */
PFN_vkVoidFunction device_command(const struct device *device, const char *name);

/* Takes a VkDevice, a VkQueue or a VkCommandBuffer. */
static inline struct device *device_of(const void *handle) {
    return registry_find(handle);
}
