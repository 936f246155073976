/* Sets variants up for a device, and swaps twins in. */
#include "rewrite/configuration.h"
#include "rewrite/modules.h"
#include "variants/twins.h"

static VKAPI_ATTR VkResult VKAPI_CALL create_module(VkDevice device, const VkShaderModuleCreateInfo *info,
                                                    const VkAllocationCallbacks *allocator,
                                                    VkShaderModule *module) {
    const struct variants *variants = device_state(device_of(device), &variants_feature);
    VkResult result = variants->next.CreateShaderModule(device, info, allocator, module);
    if (result == VK_SUCCESS && info->pCode && variants->tracker)
        module_add_build(&variants->configuration, *module, info, allocator);
    return result;
}

/* clang-format off */
static const struct command commands[] = {
    HOOK_ROW(struct variants, CreateShaderModule, create_module)
    CALL_ROW(struct variants, DestroyPipeline)
    CALL_ROW(struct variants, DestroyShaderEXT)
};
/* clang-format on */

static enum variant *variant_of(const struct variants *variants, struct command_buffer *buffer) {
    return command_buffer_data(&variants->subscription, buffer);
}

static void choose_for_recording(void *context, struct command_buffer *buffer) {
    const struct variants *variants = context;
    *variant_of(variants, buffer) = variants->chosen;
}

static uint64_t stand_in(void *context, struct command_buffer *buffer, struct object *object) {
    return *variant_of(context, buffer) == VARIANT_TWIN ? twin_of(context, object)->handle : 0;
}

static const struct observer observer = {
    .object_size = sizeof(struct twin),
    .command_buffer_size = sizeof(enum variant),
    .pipeline_created = twin_create_pipeline,
    .shaders_created = twin_create_shaders,
    .object_destroyed = twin_destroy,
    .recording_begins = choose_for_recording,
    .stand_in = stand_in,
};

struct variants *variants_build_twins(const struct device *device, struct device_request *request,
                                      const char *passes, const char *replace_dir) {
    struct variants *variants = device_state(device, &variants_feature);
    variants->subscription = (struct subscription){.observer = &observer, .context = variants};
    variants->tracker = track_subscribe(device, &variants->subscription);
    variants->configuration =
        (struct configuration){.rewriter = variants->tracker->rewriter,
                               .passes = passes,
                               .replacements = replacements_open(variants->tracker->rewriter, replace_dir)};
    configuration_enable_features(&variants->configuration, request);
    return variants;
}

static void prepare(void *state, struct device *device, struct device_request *request) {
    (void)request;
    struct variants *variants = state;
    variants->device = device;
}

static void finish(void *state) {
    struct variants *variants = state;
    if (variants->tracker)
        track_unsubscribe(variants->tracker, &variants->subscription);
}

const struct feature variants_feature = {
    .needs = {&rewrite_feature, &track_feature},
    .state_size = sizeof(struct variants),
    .commands = commands,
    .command_count = COUNT_OF(commands),
    .prepare = prepare,
    .finish = finish,
};
