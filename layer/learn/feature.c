/* Sets learning up for a device. */
#include "core/salt.h"
#include "learn/learn.h"
#include "os/clock.h"
#include "os/folder.h"
#include "os/ticker.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MEMORY_BUDGET = 128 << 20
};

static const struct command commands[] = {
#define CALL(name) CALL_ROW(struct learner, name)
#include "learn/commands.def"
};

static bool is_wanted(const struct instance *instance) {
    return instance->settings.values[SETTING_SAMPLES_DIR] != NULL;
}

static void prepare(void *state, struct device *device, struct device_request *request) {
    struct learner *learner = state;
    learner->device = device;
    learner->folder = device->instance->settings.values[SETTING_SAMPLES_DIR];
    learner->start = clock_nanoseconds();
    learner->budget = MEMORY_BUDGET;
    learner->rewriter = device_state(device, &rewrite_feature);
    learner->rewriter->filter = &observing_filter;
    learner->rewriter->filter_context = learner;
    /* A binary holds addresses of this very device, so no other may take it. */
    learner->rewriter->salt = salt_for_once(learner->rewriter->salt);
    requirements_enable(learner, request);
}

static void start(void *state) {
    struct learner *learner = state;
    int error = folder_make(learner->folder, FILE_SHARED);
    if (error)
        (void)snprintf(learner->refusal, sizeof learner->refusal, "cannot make the folder %s: %s",
                       learner->folder, error_text(error));
    if (!learner->refusal[0])
        snapshots_start(learner);
    if (learner->refusal[0])
        log_warn(&learner->device->instance->settings.log, "no shader can be observed: %s", learner->refusal);
}

static void flush(void *state) {
    snapshots_write_last(state);
}

static void keep_value(void *value) {
    (void)value;
}

static void finish(void *state) {
    struct learner *learner = state;
    ticker_stop(learner->ticker);
    handle_map_finish(&learner->by_id, keep_value);
    for (struct observed *observed; (observed = learner->observed); free(observed))
        learner->observed = observed->next;
    memory_finish(learner);
}

const struct feature learn_feature = {
    .is_wanted = is_wanted,
    .needs = {&rewrite_feature},
    .instance_extension = VK_KHR_DEVICE_GROUP_CREATION_EXTENSION_NAME,
    .needs_all_code = true,
    .state_size = sizeof(struct learner),
    .commands = commands,
    .command_count = COUNT_OF(commands),
    .prepare = prepare,
    .start = start,
    .flush = flush,
    .finish = finish,
};
