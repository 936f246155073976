/* Follows submissions until they finish. A submission's time runs from when it is the oldest of its queue. */
#include "os/clock.h"
#include "watchdog/watchdog.h"

#include <inttypes.h>
#include <stdlib.h>

static const uint64_t patience_at_end = 1000000000;

static void flight_free(const struct watchdog *watchdog, struct flight *flight) {
    if (!flight)
        return;
    watchdog->next.DestroyFence(watchdog->device->handle, flight->fence, NULL);
    free(flight->programs);
    free(flight->checkpoints);
    free(flight);
}

static struct flight *first_on(struct flight *flight, VkQueue queue) {
    while (flight && flight->queue != queue)
        flight = flight->next;
    return flight;
}

static void make_oldest(struct flight *flight) {
    if (!flight || flight->is_oldest)
        return;
    flight->is_oldest = true;
    flight->oldest_since = flight->latest_progress = clock_nanoseconds();
}

static struct flight *unlink_flight(struct watchdog *watchdog, struct flight **link) {
    struct flight *flight = *link;
    *link = flight->next;
    make_oldest(first_on(watchdog->flights, flight->queue));
    return flight;
}

static void note_progress(const struct watchdog *watchdog, struct flight *flight) {
    VkDevice device = watchdog->device->handle;
    for (; flight->reached < flight->checkpoint_count &&
           watchdog->next.GetEventStatus(device, flight->checkpoints[flight->reached].event) == VK_EVENT_SET;
         flight->reached++)
        flight->latest_progress = clock_nanoseconds();
}

static void report_loss(struct watchdog *watchdog) {
    if (watchdog->has_stopped)
        return;
    watchdog->has_stopped = true;
    for (const struct flight *flight = watchdog->flights; flight; flight = flight->next)
        alarm_raise(watchdog, flight, ALARM_LOSS);
    if (!watchdog->flights)
        alarm_raise(watchdog, watchdog->latest_finished, ALARM_LOSS_AFTERWARDS);
}

static void retire_finished(struct watchdog *watchdog) {
    for (struct flight **link = &watchdog->flights; *link && !watchdog->has_stopped;) {
        const struct flight *flight = *link;
        VkResult status = flight->is_oldest && flight->fence
                              ? watchdog->next.GetFenceStatus(watchdog->device->handle, flight->fence)
                              : VK_NOT_READY;
        if (status == VK_ERROR_DEVICE_LOST)
            report_loss(watchdog);
        if (status != VK_SUCCESS) {
            link = &(*link)->next;
            continue;
        }
        if (flight->was_reported)
            log_warn(&watchdog->device->instance->settings.log,
                     "submission %" PRIu64 " has finished after all, in %" PRIu64 " ms", flight->number,
                     (clock_nanoseconds() - flight->oldest_since) / 1000000);
        flight_free(watchdog, watchdog->latest_finished);
        watchdog->latest_finished = unlink_flight(watchdog, link);
    }
}

/* It keeps lists of its own, since the application may record anew before we learn that it has finished. */
static struct flight *flight_create(const struct watchdog *watchdog, const struct submitted *submitted) {
    size_t programs = 1, checkpoints = 1;
    for (uint32_t i = 0; i < submitted->count; i++) {
        programs += contents_of(watchdog->contents, submitted->buffers[i])->count;
        checkpoints += checkpoints_of(watchdog, submitted->buffers[i])->count;
    }
    struct flight *flight = malloc(sizeof *flight);
    if (!flight)
        return NULL;
    *flight = (struct flight){.queue = submitted->queue,
                              .programs = calloc(programs, sizeof(struct program *)),
                              .checkpoints = calloc(checkpoints, sizeof *flight->checkpoints)};
    if (!flight->programs || !flight->checkpoints) {
        flight_free(watchdog, flight);
        return NULL;
    }
    for (uint32_t i = 0; i < submitted->count; i++) {
        const struct buffer_contents *list = contents_of(watchdog->contents, submitted->buffers[i]);
        const struct checkpoints *own = checkpoints_of(watchdog, submitted->buffers[i]);
        for (uint32_t j = 0; j < own->count; j++)
            flight->checkpoints[flight->checkpoint_count++] =
                (struct checkpoint){own->items[j].event, flight->program_count + own->items[j].done};
        for (uint32_t j = 0; j < list->count; j++)
            flight->programs[flight->program_count++] = list->programs[j];
    }
    return flight;
}

/* It is listed before the driver has it, since that call may itself hang or lose the device. */
void flight_begin(void *context, const struct submitted *submitted) {
    struct watchdog *watchdog = context;
    struct flight *flight = flight_create(watchdog, submitted);
    if (!flight)
        return;
    mutex_lock(&watchdog->lock);
    retire_finished(watchdog);
    for (uint32_t i = 0; i < flight->checkpoint_count; i++)
        (void)watchdog->next.ResetEvent(watchdog->device->handle, flight->checkpoints[i].event);
    flight->number = ++watchdog->submission_count;
    struct flight **link = &watchdog->flights;
    while (*link)
        link = &(*link)->next;
    *link = flight;
    make_oldest(first_on(watchdog->flights, flight->queue));
    mutex_unlock(&watchdog->lock);
}

/* A fence that is submitted alone waits for all that came before it on the queue. */
static VkResult submit_fence(const struct watchdog *watchdog, VkQueue queue, VkFence *fence) {
    const VkFenceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkFence made;
    VkResult result = watchdog->next.CreateFence(watchdog->device->handle, &info, NULL, &made);
    if (result != VK_SUCCESS)
        return result;
    *fence = made;
    return watchdog->next.QueueSubmit(queue, 0, NULL, made);
}

void flight_follow(void *context, VkQueue queue, VkResult result) {
    struct watchdog *watchdog = context;
    VkFence fence = VK_NULL_HANDLE;
    if (result == VK_SUCCESS)
        result = submit_fence(watchdog, queue, &fence);
    mutex_lock(&watchdog->lock);
    if (result == VK_ERROR_DEVICE_LOST)
        report_loss(watchdog);
    struct flight **link = &watchdog->flights;
    while (*link && ((*link)->queue != queue || (*link)->fence))
        link = &(*link)->next;
    if (!*link) /* there was no memory for a flight, so one stands in that runs nothing */
        *link = calloc(1, sizeof **link);
    if (*link) {
        (*link)->queue = queue;
        (*link)->fence = fence;
        make_oldest(first_on(watchdog->flights, queue));
        if (result != VK_SUCCESS)
            flight_free(watchdog, unlink_flight(watchdog, link));
    }
    mutex_unlock(&watchdog->lock);
}

void flights_inspect(void *context) {
    struct watchdog *watchdog = context;
    uint64_t limit = watchdog->device->instance->settings.watchdog_nanoseconds;
    mutex_lock(&watchdog->lock);
    /* The time comes first: if this process is paused after it has asked the driver, nothing looks late. */
    uint64_t now = clock_nanoseconds();
    retire_finished(watchdog);
    for (struct flight *flight = watchdog->flights; flight && !watchdog->has_stopped; flight = flight->next) {
        if (!flight->is_oldest)
            continue;
        note_progress(watchdog, flight);
        if (!flight->was_reported && now > flight->oldest_since + limit) {
            flight->was_reported = true;
            alarm_raise(watchdog, flight, ALARM_TIMEOUT);
        }
    }
    mutex_unlock(&watchdog->lock);
}

void flights_note_loss(struct watchdog *watchdog) {
    mutex_lock(&watchdog->lock);
    report_loss(watchdog);
    mutex_unlock(&watchdog->lock);
}

/* The application has waited for its own work, but not for the fences that follow it. */
void flights_finish(struct watchdog *watchdog) {
    while (watchdog->flights) {
        struct flight *flight = unlink_flight(watchdog, &watchdog->flights);
        if (flight->fence)
            (void)watchdog->next.WaitForFences(watchdog->device->handle, 1, &flight->fence, VK_TRUE,
                                               patience_at_end);
        flight_free(watchdog, flight);
    }
    flight_free(watchdog, watchdog->latest_finished);
}
