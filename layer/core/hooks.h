/* Declares hook_<name> for each command that the core intercepts. */
#pragma once

#include "core/feature.h"

#define INSTANCE_HOOK(name) DECLARE_HOOK(name, hook_##name)
#define DEVICE_HOOK INSTANCE_HOOK
#include "core/commands.def"

/* The work of vkCreateInstance. The instance turns on those of the features that its settings ask for. */
VkResult instance_create(const struct feature_stack *features, const VkInstanceCreateInfo *info,
                         const VkAllocationCallbacks *allocator, VkInstance *handle);

/* Writes the last records and frees the state. The VkDevice, if there is one, must still exist. */
void device_destroy(struct device *device);
