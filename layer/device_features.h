/* Turns on the device features that workarounds need, in a copy of the application's create info. */
#pragma once

#include "physical_device.h"

struct device_features {
    VkDeviceCreateInfo info;
    uint32_t missing; /* the VKHONE_FEATURE_ bits that are wanted and that `info` does not enable */
    struct job job;   /* owns what was copied */
};

/* `passes` has the bit of each pass that may run on the device. Never fails: it can leave features missing.
 */
void device_features_enable(struct device_features *features, const struct physical_device *physical,
                            const VkDeviceCreateInfo *info, uint64_t passes);
void device_features_finish(struct device_features *features);
