/* Sets finding up for a device. */
#include "find/find.h"
#include "host/find_steps.h"
#include "os/environment.h"
#include "os/ticker.h"

#include <stdlib.h>

enum {
    LOOK_MILLISECONDS = 25
};

static const struct command commands[] = {
#define CALL(name) CALL_ROW(struct finder, name)
#define HOOK(name) HOOK_ROW(struct finder, name, find_##name)
#include "find/commands.def"
};

static bool is_wanted(const struct instance *instance) {
    return !instance->disabled && environment_get(FIND_VARIABLE);
}

static void prepare(void *state, struct device *device, struct device_request *request) {
    struct finder *finder = state;
    const char *folder = environment_get(FIND_VARIABLE);
    finder->device = device;
    finder->folder = folder ? string_copy(folder) : NULL;
    finder->listener = (struct contents_listener){.context = finder, .before = steps_note_submission};
    finder->contents = contents_listen(device, &finder->listener);
    finder->subscription = (struct subscription){.observer = &hiding_observer, .context = finder};
    finder->tracker = track_subscribe(device, &finder->subscription);
    hiding_prepare(finder, request);
}

static void start(void *state) {
    struct finder *finder = state;
    hiding_start(finder);
    finder->ticker = finder->folder ? ticker_start(LOOK_MILLISECONDS, steps_follow, finder) : NULL;
    if (!finder->ticker)
        log_error(&finder->device->instance->settings.log,
                  "cannot start the thread that 'vkhone find' needs");
}

static void finish(void *state) {
    struct finder *finder = state;
    ticker_stop(finder->ticker);
    track_unsubscribe(finder->tracker, &finder->subscription);
    hiding_finish(finder);
    handle_map_finish(&finder->candidates, free);
    free(finder->step.hidden.bytes);
    free(finder->folder);
}

const struct feature find_feature = {
    .is_wanted = is_wanted,
    .needs = {&track_feature, &contents_feature},
    .state_size = sizeof(struct finder),
    .commands = commands,
    .command_count = COUNT_OF(commands),
    .prepare = prepare,
    .start = start,
    .finish = finish,
};
