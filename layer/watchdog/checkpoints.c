/* Records the checkpoints. Vulkan allows no event in a render pass, so a pass is as far as they narrow. */
#include "watchdog/watchdog.h"

#include <stdlib.h>

enum {
    MAX_CHECKPOINTS = 4096 /* in one command buffer */
};

/* A flight may still look at the event of a freed command buffer, so events live as long as the device. */
struct spare_event {
    struct spare_event *next;
    VkEvent event;
};

static struct checkpoints *kept_with(const struct watchdog *watchdog, struct command_buffer *buffer) {
    return command_buffer_data(&watchdog->subscription, buffer);
}

const struct checkpoints *checkpoints_of(const struct watchdog *watchdog, struct command_buffer *buffer) {
    return kept_with(watchdog, buffer);
}

static VkEvent take_event(struct watchdog *watchdog) {
    mutex_lock(&watchdog->lock);
    struct spare_event *spare = watchdog->spare_events;
    watchdog->spare_events = spare ? spare->next : NULL;
    mutex_unlock(&watchdog->lock);
    VkEvent event = spare ? spare->event : VK_NULL_HANDLE;
    free(spare);
    const VkEventCreateInfo info = {.sType = VK_STRUCTURE_TYPE_EVENT_CREATE_INFO};
    return event || watchdog->next.CreateEvent(watchdog->device->handle, &info, NULL, &event) == VK_SUCCESS
               ? event
               : VK_NULL_HANDLE;
}

static void give_events_back(void *context, struct command_buffer *buffer) {
    struct watchdog *watchdog = context;
    struct checkpoints *checkpoints = kept_with(watchdog, buffer);
    mutex_lock(&watchdog->lock);
    for (uint32_t i = 0; i < checkpoints->capacity && checkpoints->items[i].event; i++) {
        struct spare_event *spare = malloc(sizeof *spare);
        if (!spare)
            break;
        *spare = (struct spare_event){watchdog->spare_events, checkpoints->items[i].event};
        watchdog->spare_events = spare;
    }
    mutex_unlock(&watchdog->lock);
    free(checkpoints->items);
}

void checkpoints_finish(struct watchdog *watchdog) {
    for (struct spare_event *spare; (spare = watchdog->spare_events); free(spare)) {
        watchdog->spare_events = spare->next;
        watchdog->next.DestroyEvent(watchdog->device->handle, spare->event, NULL);
    }
}

/* A further checkpoint with its event, or NULL. */
static struct checkpoint *extend(struct watchdog *watchdog, struct checkpoints *checkpoints) {
    if (checkpoints->count == checkpoints->capacity) {
        uint32_t capacity = checkpoints->capacity ? 2 * checkpoints->capacity : 8;
        struct checkpoint *grown =
            capacity <= MAX_CHECKPOINTS ? realloc(checkpoints->items, capacity * sizeof *grown) : NULL;
        if (!grown)
            return NULL;
        checkpoints->items = grown;
        while (checkpoints->capacity < capacity)
            grown[checkpoints->capacity++] = (struct checkpoint){0};
    }
    struct checkpoint *checkpoint = &checkpoints->items[checkpoints->count];
    if (!checkpoint->event)
        checkpoint->event = take_event(watchdog);
    checkpoints->count += checkpoint->event != VK_NULL_HANDLE;
    return checkpoint->event ? checkpoint : NULL;
}

static void add_checkpoint(struct watchdog *watchdog, struct command_buffer *buffer, uint32_t done) {
    const VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    struct checkpoints *checkpoints = kept_with(watchdog, buffer);
    /* One event cannot speak for a command buffer that runs several times at once. */
    if (buffer->is_secondary || buffer->state.simultaneous || buffer->pool->is_protected ||
        (checkpoints->count && checkpoints->items[checkpoints->count - 1].done == done))
        return;
    struct checkpoint *checkpoint = extend(watchdog, checkpoints);
    if (!checkpoint)
        return;
    checkpoint->done = done;
    /* Lavapipe sets an event without waiting for its rasterizer. On a GPU, a barrier could hide the fault. */
    if (watchdog->device->physical.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU)
        watchdog->next.CmdPipelineBarrier(buffer->handle, all, all, 0, 0, NULL, 0, NULL, 0, NULL);
    watchdog->next.CmdSetEvent(buffer->handle, checkpoint->event, all);
}

static void before_pass(void *context, struct command_buffer *buffer) {
    struct watchdog *watchdog = context;
    add_checkpoint(watchdog, buffer, contents_of(watchdog->contents, buffer)->count);
}

static void before_work(void *context, struct command_buffer *buffer, enum bind_point point) {
    struct watchdog *watchdog = context;
    uint32_t listed = contents_of(watchdog->contents, buffer)->count;
    if (point != POINT_GRAPHICS && !buffer->state.in_pass && listed)
        add_checkpoint(watchdog, buffer, listed - 1);
}

static void forget_checkpoints(void *context, struct command_buffer *buffer) {
    kept_with(context, buffer)->count = 0;
}

const struct observer checkpoint_observer = {
    .command_buffer_size = sizeof(struct checkpoints),
    .recording_begins = forget_checkpoints,
    .command_buffer_freed = give_events_back,
    .pass_begins = before_pass,
    .work_begins = before_work,
};
