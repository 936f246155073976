/* Declares hook_<name> for each command that the layer intercepts, with the type that Vulkan gives it. */
#pragma once

#include "core/support/api.h"

struct device;

/* The work of its hook, also for a device that cannot be found from its handle: timing's twin. */
VkResult shader_objects_create(const struct device *device, uint32_t count,
                               const VkShaderCreateInfoEXT *infos, const VkAllocationCallbacks *allocator,
                               VkShaderEXT *handles);

#define DECLARE_HOOK(name) __typeof__(*(PFN_vk##name)0) hook_##name;

DECLARE_HOOK(CreateInstance)
#define INSTANCE_HOOK DECLARE_HOOK
#define DEVICE_HOOK DECLARE_HOOK
#include "core/commands.def"
