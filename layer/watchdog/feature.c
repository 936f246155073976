/* Sets the watchdog up for a device, and sees each result that can tell of its loss. */
#include "os/ticker.h"
#include "watchdog/watchdog.h"

enum {
    LOOK_MILLISECONDS = 50
};

#define CALL(name)
#define WATCH(name, parameters, arguments)                                                                   \
    static VKAPI_ATTR VkResult VKAPI_CALL watch_##name parameters {                                          \
        struct watchdog *watchdog = device_state(device_of(handle), &watchdog_feature);                      \
        VkResult result = watchdog->next.name arguments;                                                     \
        if (result == VK_ERROR_DEVICE_LOST)                                                                  \
            flights_note_loss(watchdog);                                                                     \
        return result;                                                                                       \
    }
#include "watchdog/commands.def"

static const struct command commands[] = {
#define CALL(name) CALL_ROW(struct watchdog, name)
#define WATCH(name, ...) HOOK_ROW(struct watchdog, name, watch_##name)
#include "watchdog/commands.def"
};

static bool is_wanted(const struct instance *instance) {
    return instance->settings.watchdog_nanoseconds != 0;
}

static void prepare(void *state, struct device *device, struct device_request *request) {
    (void)request;
    struct watchdog *watchdog = state;
    watchdog->device = device;
    watchdog->listener = (struct contents_listener){watchdog, flight_begin, flight_follow, NULL};
    watchdog->contents = contents_listen(device, &watchdog->listener);
    watchdog->subscription = (struct subscription){.observer = &checkpoint_observer, .context = watchdog};
    watchdog->tracker = track_subscribe(device, &watchdog->subscription);
}

static void start(void *state) {
    struct watchdog *watchdog = state;
    watchdog->ticker = ticker_start(LOOK_MILLISECONDS, flights_inspect, watchdog);
    if (!watchdog->ticker)
        log_warn(&watchdog->device->instance->settings.log,
                 "the watchdog cannot start its thread, and will only tell of a lost device");
}

/* The driver may be the next to be unloaded, so the thread must not call it again. */
static void stop(void *state) {
    struct watchdog *watchdog = state;
    if (!mutex_lock_within(&watchdog->lock, 1))
        return;
    watchdog->has_stopped = true;
    mutex_unlock(&watchdog->lock);
}

static void finish(void *state) {
    struct watchdog *watchdog = state;
    ticker_stop(watchdog->ticker);
    flights_finish(watchdog);
    track_unsubscribe(watchdog->tracker, &watchdog->subscription);
    checkpoints_finish(watchdog);
}

const struct feature watchdog_feature = {
    .is_wanted = is_wanted,
    .needs = {&track_feature, &contents_feature},
    .state_size = sizeof(struct watchdog),
    .commands = commands,
    .command_count = COUNT_OF(commands),
    .prepare = prepare,
    .start = start,
    .flush = stop,
    .finish = finish,
};
