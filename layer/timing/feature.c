/* Sets timing up for a device. */
#include "core/support/chain.h"
#include "os/clock.h"
#include "timing/creations.h"
#include "timing/driver_statistics.h"
#include "timing/spans.h"
#include "timing/submissions.h"

static const struct command commands[] = {
#define CALL(name) CALL_ROW(struct timing, name)
#define HOOK(name) HOOK_ROW(struct timing, name, timed_##name)
#include "timing/commands.def"
};

static const struct observer observer = {
    .program_size = sizeof(struct tally),
    .command_buffer_size = sizeof(struct timed_buffer),
    .pipeline_created = announce_pipeline,
    .pipeline_named = announce_name,
    .shaders_combined = announce_shader_set,
    .recording_begins = spans_begin_recording,
    .recording_ends = spans_end_recording,
    .command_buffer_freed = spans_drop_recording,
    .pass_begins = spans_begin_pass,
    .pass_ended = spans_end_pass,
    .section_ends = span_end,
    .binding_changes = span_end,
    .secondary_runs = spans_add_secondary,
    .generated_work_runs = spans_skip_generated,
    .work_begins = spans_begin_work,
    .work_ends = spans_end_work,
};

static bool is_wanted(const struct instance *instance) {
    return instance->settings.values[SETTING_TIMING] != NULL;
}

static void describe_queues(struct timing *timing, const VkDeviceCreateInfo *info) {
    const struct device *device = timing->device;
    VkQueueFamilyProperties families[MAX_QUEUE_FAMILIES];
    uint32_t count = MAX_QUEUE_FAMILIES;
    device->instance->next.GetPhysicalDeviceQueueFamilyProperties(device->physical.handle, &count, families);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t bits = families[i].timestampValidBits;
        timing->families[i].timestamp_mask = bits < 64 ? (UINT64_C(1) << bits) - 1 : UINT64_MAX;
    }
    for (uint32_t i = 0; i < info->queueCreateInfoCount; i++) {
        const VkDeviceQueueCreateInfo *queues = &info->pQueueCreateInfos[i];
        if (queues->queueFamilyIndex < count)
            timing->families[queues->queueFamilyIndex].queue_count += queues->queueCount;
    }
    const VkDeviceGroupDeviceCreateInfo *group =
        chain_find(info, VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO);
    timing->is_device_group = group && group->physicalDeviceCount > 1;
}

static VkPhysicalDeviceSubgroupSizeControlProperties
subgroups_on_offer(const struct physical_device *physical) {
    VkPhysicalDeviceSubgroupSizeControlProperties offer = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES};
    if (physical->api_version >= VK_API_VERSION_1_3 ||
        (physical->api_version >= VK_API_VERSION_1_1 &&
         physical_device_has_extension(physical, VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME)))
        physical_device_get_properties(physical, &offer);
    return offer;
}

static void prepare(void *state, struct device *device, struct device_request *request) {
    struct timing *timing = state;
    const struct settings *settings = &device->instance->settings;
    timing->device = device;
    const VkLayerDeviceCreateInfo *callback = chain_find_loader_info(&request->info, VK_LOADER_DATA_CALLBACK);
    timing->set_loader_data = callback ? callback->u.pfnSetDeviceLoaderData : NULL;
    timing->is_software = device->physical.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    describe_queues(timing, &request->info);
    if (settings->values[SETTING_LIVE_PASSES])
        timing->variants = variants_build_twins(device, request, settings->values[SETTING_LIVE_PASSES],
                                                settings->values[SETTING_LIVE_REPLACE_DIR]);
    timing->has_statistics = driver_statistics_enable(request);
    timing->subscription = (struct subscription){.observer = &observer, .context = timing};
    timing->tracker = track_subscribe(device, &timing->subscription);
    timing->results = (struct results){.subgroups = subgroups_on_offer(&device->physical),
                                       .settings = settings,
                                       .subscription = &timing->subscription,
                                       .start = clock_nanoseconds()};
}

static void start(void *state) {
    struct timing *timing = state;
    struct rule_facts facts = physical_device_facts(&timing->device->physical);
    struct buffer record = record_begin("device");
    rule_facts_record(&record, &facts);
    results_write_record(&timing->results, &record);
}

static void flush(void *state) {
    struct timing *timing = state;
    /* The exit may come from a signal handler that interrupted the lock's holder. */
    if (!mutex_lock_within(&timing->lock, 1))
        return;
    results_write(&timing->results);
    mutex_unlock(&timing->lock);
}

static void finish(void *state) {
    struct timing *timing = state;
    submissions_finish(timing);
    results_finish(&timing->results);
    track_unsubscribe(timing->tracker, &timing->subscription);
    slabs_finish(timing);
}

const struct feature timing_feature = {
    .is_wanted = is_wanted,
    .needs = {&track_feature, &variants_feature},
    .state_size = sizeof(struct timing),
    .commands = commands,
    .command_count = COUNT_OF(commands),
    .prepare = prepare,
    .start = start,
    .create_pipelines = driver_statistics_create_pipelines,
    .flush = flush,
    .finish = finish,
};
