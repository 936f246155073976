/* Sets tracking up for a device, and takes subscriptions. */
#include "track/command_buffer.h"
#include "track/objects.h"
#include "track/pipelines.h"

#include <stdalign.h>
#include <stdlib.h>

static const struct command commands[] = {
#define HOOK(name) HOOK_ROW(struct tracker, name, track_##name)
#define AROUND(name, before, after, types) HOOK(name)
#include "track/commands.def"
};

static void prepare(void *state, struct device *device, struct device_request *request) {
    (void)request;
    struct tracker *tracker = state;
    *tracker = (struct tracker){.device = device,
                                .rewriter = device_state(device, &rewrite_feature),
                                .program_size = sizeof(struct program),
                                .object_size = sizeof(struct object),
                                .command_buffer_size = sizeof(struct command_buffer)};
    tracker->rewriter->keeps_all_modules = true;
}

static void start(void *state) {
    struct tracker *tracker = state;
    const struct instance *instance = tracker->device->instance;
    /* It belongs to an instance extension, so some layers and loaders offer it only through the instance. */
    if (!tracker->next.SetDebugUtilsObjectNameEXT)
        tracker->next.SetDebugUtilsObjectNameEXT =
            (PFN_vkSetDebugUtilsObjectNameEXT)instance->next.GetInstanceProcAddr(
                instance->handle, "vkSetDebugUtilsObjectNameEXT");
}

static void finish(void *state) {
    struct tracker *tracker = state;
    command_buffers_finish(tracker);
    handle_map_finish(&tracker->pipelines, object_free);
    handle_map_finish(&tracker->shader_objects, object_free);
    handle_map_finish(&tracker->render_passes, free);
    handle_map_finish(&tracker->programs, free);
}

const struct feature track_feature = {
    .needs = {&rewrite_feature},
    .needs_all_code = true,
    .state_size = sizeof(struct tracker),
    .commands = commands,
    .command_count = COUNT_OF(commands),
    .prepare = prepare,
    .start = start,
    .create_pipelines = track_create_pipelines,
    .finish = finish,
};

/* Returns where the new part starts. */
static size_t add_part(size_t *whole_size, size_t size) {
    size_t offset = (*whole_size + alignof(max_align_t) - 1) / alignof(max_align_t) * alignof(max_align_t);
    *whole_size = offset + size;
    return offset;
}

static struct subscription **link_to(struct tracker *tracker, const struct subscription *subscription) {
    struct subscription **link = &tracker->subscriptions;
    while (*link != subscription)
        link = &(*link)->next;
    return link;
}

struct tracker *track_subscribe(const struct device *device, struct subscription *subscription) {
    struct tracker *tracker = device_state(device, &track_feature);
    const struct observer *observer = subscription->observer;
    subscription->program_offset = add_part(&tracker->program_size, observer->program_size);
    subscription->object_offset = add_part(&tracker->object_size, observer->object_size);
    subscription->command_buffer_offset =
        add_part(&tracker->command_buffer_size, observer->command_buffer_size);
    *link_to(tracker, NULL) = subscription;
    return tracker;
}

static void tell_freed(void *context, void *buffer) {
    const struct subscription *subscription = context;
    subscription->observer->command_buffer_freed(subscription->context, buffer);
}

void track_unsubscribe(struct tracker *tracker, struct subscription *subscription) {
    if (subscription->observer->command_buffer_freed)
        handle_map_visit(&tracker->command_buffers, tell_freed, subscription);
    *link_to(tracker, subscription) = subscription->next;
}
