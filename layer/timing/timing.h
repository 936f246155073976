/*
 * Measures the GPU time of each pipeline, when the `timing` setting names a file.
 *
 * Timing is a layer within the layer, above the rewriting of shaders: it sees the application's own code
 * and handles, and calls down through the hooks that rewrite. With the setting empty, none of it runs.
 */
#pragma once

#include "rewrite/pipelines.h"

static inline bool timing_is_wanted(const struct instance *instance) {
    return instance->settings.values[SETTING_TIMING] != NULL;
}

/* Returns NULL without memory. It comes before the VkDevice, so that nothing can fail after that. */
struct timing *timing_create(struct device *device, const VkDeviceCreateInfo *info);

/* Once the VkDevice exists. `has_statistics` is whether it has VK_KHR_pipeline_executable_properties. */
void timing_start(struct timing *timing, bool has_statistics);

/* Does what pipelines_create does, and follows the new pipelines. */
VkResult timing_create_pipelines(struct pipeline_call call);

/* Writes what has been read so far. It calls no driver, so it is safe while the process exits. */
void timing_flush(struct timing *timing);

/* Reads and writes what is left. Call while the VkDevice still exists. Accepts NULL. */
void timing_destroy(struct timing *timing);

/* Timing's hook for a command, or else `below`. A command that nothing below offers stays absent. */
PFN_vkVoidFunction timing_intercept(const struct instance *instance, const char *name,
                                    PFN_vkVoidFunction below);
