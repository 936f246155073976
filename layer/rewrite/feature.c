/* Sets rewriting up for a device. */
#include "core/salt.h"
#include "rewrite/configuration.h"
#include "rewrite/identifiers.h"
#include "rewrite/modules.h"
#include "rewrite/pipelines.h"
#include "rewrite/plan/adjustments.h"

static const struct command commands[] = {
#define CALL(name) CALL_ROW(struct rewriter, name)
#define HOOK(name) HOOK_ROW(struct rewriter, name, rewrite_##name)
#include "rewrite/commands.def"
};

static bool is_wanted(const struct instance *instance) {
    return !instance->disabled;
}

static void prepare(void *state, struct device *device, struct device_request *request) {
    struct rewriter *rewriter = state;
    rewriter->device = device;
    rewriter->salt = salt_of_binaries(device->instance, device->rules);
    identifiers_prepare(rewriter, request);
    adjustments_prepare(rewriter, request);

    char *const *settings = device->instance->settings.values;
    rewriter->configuration =
        (struct configuration){.rewriter = rewriter,
                               .passes = settings[SETTING_PASSES],
                               .replacements = replacements_open(rewriter, settings[SETTING_REPLACE_DIR])};
    configuration_enable_features(&rewriter->configuration, request);
}

static VkResult create_pipelines(void *state, struct pipeline_call call) {
    const struct rewriter *rewriter = state;
    rewriter_tidy_cache(rewriter);
    return pipelines_create(&rewriter->configuration, call);
}

static void flush(void *state) {
    replacements_warn_of_misses(state);
}

static void finish(void *state) {
    replacements_finish(state);
    modules_finish(state);
}

const struct feature rewrite_feature = {
    .is_wanted = is_wanted,
    .state_size = sizeof(struct rewriter),
    .commands = commands,
    .command_count = COUNT_OF(commands),
    .prepare = prepare,
    .create_pipelines = create_pipelines,
    .flush = flush,
    .finish = finish,
};
