/* What timing keeps for a device. */
#pragma once

#include "core/support/handle_map.h"
#include "timing/results.h"
#include "timing/timing.h"
#include "track/commands.h"

#include <stdatomic.h>

enum {
    MAX_QUEUE_FAMILIES = 32
};

struct queue_family {
    uint64_t timestamp_mask; /* 0 if it has no timestamps */
    uint32_t queue_count;    /* of those that the application created */
};

struct timing {
    struct device *device;
    struct timing_commands next;
    PFN_vkSetDeviceLoaderData set_loader_data;
    struct queue_family families[MAX_QUEUE_FAMILIES];
    bool has_statistics;
    bool is_device_group;

    /* In a live comparison, the same device under the `live_` settings. It builds each object's twin. */
    struct device *twin_device;
    _Atomic(enum variant) variant; /* for the frame being recorded */

    struct handle_map modules, pipelines, shader_objects; /* to struct object */
    struct handle_map render_passes;                      /* to struct render_pass */
    struct handle_map command_pools, command_buffers;

    pthread_mutex_t lock; /* guards the rest, and is never held while waiting or submitting */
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
    return device_of(handle)->timing;
}

/* Runs a step with a job of its own. If it fails, timing goes on without what the step would have added. */
void timing_try(const struct timing *timing, void (*step)(struct job *job, void *context), void *context);

/* Each frees one part, when the device is destroyed. */
void command_buffers_finish(struct timing *timing);
void submissions_finish(struct timing *timing);
void slabs_finish(struct timing *timing);
