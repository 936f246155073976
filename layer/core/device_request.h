/* A copy of the application's create info for a device, in which more device features can be turned on. */
#pragma once

#include "base/job.h"
#include "core/physical_device.h"

struct device_request {
    VkDeviceCreateInfo info;
    const struct physical_device *physical;
    struct job job; /* owns what was copied */
};

/* Consecutive VkBool32 members of one of Vulkan's feature structs. */
struct device_feature_group {
    uint32_t count;        /* less than 32 */
    uint32_t core_version; /* UINT32_MAX if there is none */
    const char *extension;
    const char *prerequisite; /* of the extension, before Vulkan 1.1 */
    struct feature_holder {
        VkStructureType type; /* VK_STRUCTURE_TYPE_MAX_ENUM if there is none */
        size_t offset;
    } own, core; /* the members are in two structs, of which a chain may have only one */
};

void device_request_init(struct device_request *request, const struct physical_device *physical,
                         const VkDeviceCreateInfo *info);
void device_request_finish(struct device_request *request);

/* Makes an extension that has no features usable, unless the device lacks it or memory runs out. */
bool device_request_enable_extension(struct device_request *request, const char *name, uint32_t core_version);

/*
 * Turns on the members that the device offers, and sets a bit of `missing`, from the lowest up, for each that
 * stays off. Returns false, with the reason in the job, if the create info could not be changed.
 */
bool device_request_enable(struct device_request *request, const struct device_feature_group *group,
                           uint32_t *missing);

/* The same for `count` consecutive members of VkPhysicalDeviceFeatures. */
bool device_request_enable_basic(struct device_request *request, size_t offset, uint32_t count,
                                 uint32_t *missing);
