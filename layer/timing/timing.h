/* The feature that measures the GPU time of each pipeline, when the `timing` setting names a file. */
#pragma once

#include "timing/results.h"
#include "variants/variants.h"

#include <stdatomic.h>

extern const struct feature timing_feature;

enum {
    MAX_QUEUE_FAMILIES = 32
};

struct queue_family {
    uint64_t timestamp_mask; /* 0 if it has no timestamps */
    uint32_t queue_count;    /* of those that the application created */
};

struct timing {
    struct device *device;
    struct {
#define CALL(name) PFN_vk##name name;
#define HOOK CALL
#include "timing/commands.def"
    } next;
    PFN_vkSetDeviceLoaderData set_loader_data;
    struct queue_family families[MAX_QUEUE_FAMILIES];
    bool has_statistics;
    bool is_device_group;
    bool is_software;

    struct tracker *tracker;
    struct subscription subscription;
    struct variants *variants; /* NULL unless this is a live comparison */

    struct mutex lock; /* guards the rest, and is never held while waiting or submitting */
    struct results results;
    struct slab *slabs;
    uint32_t slab_count;
    struct chunk *spare_chunks;
    struct submission *oldest_pending, *spare_submissions;
    uint64_t submission_count, frame_count;
    bool presents;
};

/* Takes a VkDevice, a VkQueue or a VkCommandBuffer. */
static inline struct timing *timing_of(const void *handle) {
    return device_state(device_of(handle), &timing_feature);
}

#define CALL(name)
#define HOOK(name) DECLARE_HOOK(name, timed_##name)
#include "timing/commands.def"
