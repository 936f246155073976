/*
 * A service that follows the application's pipelines, shader objects and command buffers, and what is bound
 * as it records. A feature turns it on by naming it in its needs, and hears from it as an observer.
 */
#pragma once

#include "os/lock.h"
#include "rewrite/rewrite.h"
#include "track/commands.h"
#include "track/observer.h"

extern const struct feature track_feature;

struct tracker {
    struct device *device;
    struct rewriter *rewriter; /* has the modules */
    struct track_commands next;

    struct subscription *subscriptions;
    size_t program_size, object_size, command_buffer_size; /* with what the observers keep */

    struct handle_map programs;                  /* by the low half of their keys */
    struct handle_map pipelines, shader_objects; /* to struct object */
    struct handle_map render_passes;             /* to struct render_pass */
    struct handle_map command_pools, command_buffers;
    struct mutex lock; /* guards debug names, and the adding of programs */
};

/* Takes a VkDevice, a VkQueue or a VkCommandBuffer. */
static inline struct tracker *tracker_of(const void *handle) {
    return device_state(device_of(handle), &track_feature);
}

/* For a feature's `prepare`. */
struct tracker *track_subscribe(const struct device *device, struct subscription *subscription);

/* For its `finish`. The observer is told that each remaining command buffer is freed. */
void track_unsubscribe(struct tracker *tracker, struct subscription *subscription);

#define NOTIFY(tracker, event, ...)                                                                          \
    do {                                                                                                     \
        for (const struct subscription *to_ = (tracker)->subscriptions; to_; to_ = to_->next)                \
            if (to_->observer->event)                                                                        \
                to_->observer->event(to_->context, __VA_ARGS__);                                             \
    } while (0)
