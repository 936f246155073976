#include "core/support/chain.h"
#include "rewrite/modules.h"
#include "timing/state.h"
#include "track/objects.h"

#include <stdlib.h>
#include <string.h>

static const struct timed_command {
    const char *name;
    PFN_vkVoidFunction hook; /* NULL if it is only called */
    size_t offset;           /* in struct timing_commands */
} timed_commands[] = {
#define CALL(name) {"vk" #name, NULL, offsetof(struct timing_commands, name)},
#define HOOK(name) {"vk" #name, (PFN_vkVoidFunction)timed_##name, offsetof(struct timing_commands, name)},
#define AROUND(name, before, after, types) HOOK(name)
#include "track/commands.def"
};

PFN_vkVoidFunction timing_intercept(const struct instance *instance, const char *name,
                                    PFN_vkVoidFunction below) {
    if (!below || !timing_is_wanted(instance))
        return below;
    for (size_t i = 0; i < COUNT_OF(timed_commands); i++)
        if (timed_commands[i].hook && strcmp(name, timed_commands[i].name) == 0)
            return timed_commands[i].hook;
    return below;
}

void timing_try(const struct timing *timing, void (*step)(struct job *job, void *context), void *context) {
    struct job job;
    job_init(&job, NULL);
    if (!job_try(&job, step, context))
        log_warn(&timing->device->instance->settings.log, "timing is incomplete: %s", job.reason);
    job_finish(&job);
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

/* Generated commands name the pipeline that has to be bound, so no twin could take its place. */
static bool wants_twins(const struct device *device, const VkDeviceCreateInfo *info) {
    static const char *const obstacles[] = {"VK_NV_device_generated_commands",
                                            "VK_EXT_device_generated_commands"};
    const struct settings *settings = &device->instance->settings;
    if (!settings->values[SETTING_LIVE_PASSES])
        return false;
    for (size_t i = 0; i < COUNT_OF(obstacles); i++)
        if (names_contain(info->ppEnabledExtensionNames, info->enabledExtensionCount, obstacles[i])) {
            log_warn(&settings->log, "there can be no live comparison on a device with %s", obstacles[i]);
            return false;
        }
    return true;
}

struct timing *timing_create(struct device *device, const VkDeviceCreateInfo *info) {
    struct timing *timing = calloc(1, sizeof *timing);
    if (!timing)
        return NULL;
    timing->device = device;
    const VkLayerDeviceCreateInfo *callback = chain_find_loader_info(info, VK_LOADER_DATA_CALLBACK);
    timing->set_loader_data = callback ? callback->u.pfnSetDeviceLoaderData : NULL;
    describe_queues(timing, info);
    pthread_mutex_init(&timing->lock, NULL);
    results_init(&timing->results);
    struct handle_map *maps[] = {&timing->modules,       &timing->pipelines,     &timing->shader_objects,
                                 &timing->render_passes, &timing->command_pools, &timing->command_buffers};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        handle_map_init(maps[i]);
    if (wants_twins(device, info) && (timing->twin_device = calloc(1, sizeof *device)))
        handle_map_init(&timing->twin_device->modules);
    return timing;
}

static void start_twin(struct device *twin, const struct device *device) {
    twin->is_twin = true;
    twin->handle = device->handle;
    twin->instance = device->instance;
    twin->next = device->next;
    twin->physical = device->physical;
    twin->rules = device->rules;
    twin->missing_features = device->missing_features;
    twin->uses_module_identifiers = device->uses_module_identifiers;
}

void timing_start(struct timing *timing, bool has_statistics) {
    const struct device *device = timing->device;
    timing->has_statistics = has_statistics;
    for (size_t i = 0; i < COUNT_OF(timed_commands); i++) {
        PFN_vkVoidFunction command = device_command(device, timed_commands[i].name);
        memcpy((char *)&timing->next + timed_commands[i].offset, &command, sizeof command);
    }
    /* It belongs to an instance extension, so some layers and loaders offer it only through the instance. */
    if (!timing->next.SetDebugUtilsObjectNameEXT)
        timing->next.SetDebugUtilsObjectNameEXT =
            (PFN_vkSetDebugUtilsObjectNameEXT)device->instance->next.GetInstanceProcAddr(
                device->instance->handle, "vkSetDebugUtilsObjectNameEXT");
    if (timing->twin_device)
        start_twin(timing->twin_device, device);

    struct rule_facts facts = physical_device_facts(&device->physical);
    struct buffer record = record_begin("device");
    rule_facts_record(&record, &facts);
    results_write_record(timing, &record);
}

void timing_flush(struct timing *timing) {
    /* The exit may come from a signal handler that interrupted the lock's holder. */
    struct timespec limit;
    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec++;
    if (pthread_mutex_timedlock(&timing->lock, &limit) != 0)
        return;
    results_write(timing);
    pthread_mutex_unlock(&timing->lock);
}

void timing_destroy(struct timing *timing) {
    if (!timing)
        return;
    submissions_finish(timing);
    results_write(timing);
    command_buffers_finish(timing);
    slabs_finish(timing);
    handle_map_finish(&timing->modules, object_free);
    handle_map_finish(&timing->pipelines, object_free);
    handle_map_finish(&timing->shader_objects, object_free);
    handle_map_finish(&timing->render_passes, free);
    results_finish(&timing->results);
    if (timing->twin_device)
        modules_finish(timing->twin_device);
    free(timing->twin_device);
    pthread_mutex_destroy(&timing->lock);
    free(timing);
}
