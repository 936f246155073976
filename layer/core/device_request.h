/* Turns on the device features that workarounds need, in a copy of the application's create info. */
#pragma once

#include "core/device.h"

struct device_features {
    VkDeviceCreateInfo info;
    uint32_t missing; /* the VKHONE_FEATURE_ bits that are wanted and that `info` does not enable */
    struct job job;   /* owns what was copied */
};

/* Covers every pass that may run on the device. It never fails, but it can leave features missing. */
void device_features_enable(struct device_features *features, const struct device *device,
                            const VkDeviceCreateInfo *info);

/* Adds VK_KHR_pipeline_executable_properties, and returns whether that could be done. */
bool device_features_enable_statistics(struct device_features *features, const struct device *device);
void device_features_finish(struct device_features *features);
