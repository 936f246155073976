/*
 * Shader modules. One that the driver got in rewritten form keeps its original code, to be specialized for a
 * pipeline, or to stand in if the driver cannot build one.
 */
#pragma once

#include "core/device.h"
#include "rewrite/shader.h"

/* The work of two hooks, also for a device that cannot be found from its handle: timing's twin. */
VkResult module_create(struct device *device, const VkShaderModuleCreateInfo *info,
                       const VkAllocationCallbacks *allocator, VkShaderModule *module);
void module_destroy(struct device *device, VkShaderModule module, const VkAllocationCallbacks *allocator);

/* NULL unless the module was rewritten. Vulkan forbids destroying a module during a call that uses it. */
const struct shader *module_shader(struct device *device, VkShaderModule module);

/* Frees what is kept for the modules that were never destroyed. */
void modules_finish(struct device *device);
