#include "core/device_request.h"

#include "core/support/chain.h"

struct enabling {
    struct device_request *request;
    const struct device_feature_group *group;
    uint32_t missing;
};

static VkBaseOutStructure *new_struct(struct job *job, VkStructureType type) {
    VkBaseOutStructure *made = job_alloc_zero(job, 1, chain_struct_size(job, type));
    made->sType = type;
    return made;
}

static VkBool32 *members(void *holder, const struct feature_holder *layout) {
    return (VkBool32 *)((char *)holder + layout->offset);
}

static uint32_t bits_set_in(void *holder, const struct feature_holder *layout,
                            const struct device_feature_group *group) {
    uint32_t bits = 0;
    for (uint32_t i = 0; holder && i < group->count; i++)
        bits |= members(holder, layout)[i] ? 1U << i : 0;
    return bits;
}

static void add_extension(struct job *job, VkDeviceCreateInfo *info, const char *name) {
    if (!name || names_contain(info->ppEnabledExtensionNames, info->enabledExtensionCount, name))
        return;
    const char **names = JOB_NEW(job, const char *, info->enabledExtensionCount + 1);
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++)
        names[i] = info->ppEnabledExtensionNames[i];
    names[info->enabledExtensionCount++] = name;
    info->ppEnabledExtensionNames = names;
}

static void enable_group(struct job *job, void *context) {
    struct enabling *enabling = context;
    struct device_request *request = enabling->request;
    const struct device_feature_group *group = enabling->group;
    VkDeviceCreateInfo info = request->info;
    uint32_t *missing = &enabling->missing;
    uint32_t version = request->physical->api_version;

    if (version < group->core_version && !physical_device_has_extension(request->physical, group->extension))
        return;
    const struct feature_holder *layout =
        chain_find(info.pNext, group->core.type) ? &group->core : &group->own;
    void *holder = chain_find(info.pNext, layout->type);
    if (version >= group->core_version ||
        names_contain(info.ppEnabledExtensionNames, info.enabledExtensionCount, group->extension))
        *missing &= ~bits_set_in(holder, layout, group);

    void *offered = new_struct(job, group->own.type);
    physical_device_get_features(request->physical, offered);
    uint32_t wanted = *missing & bits_set_in(offered, &group->own, group);
    if (!wanted)
        return;
    if (holder) {
        holder = chain_make_writable(job, &info, layout->type);
    } else {
        VkBaseOutStructure *added = new_struct(job, layout->type);
        added->pNext = (VkBaseOutStructure *)info.pNext;
        info.pNext = holder = added;
    }
    for (uint32_t i = 0; i < group->count; i++)
        members(holder, layout)[i] |= (wanted & 1U << i) != 0;
    add_extension(job, &info, version < group->core_version ? group->extension : NULL);
    add_extension(job, &info, version < VK_API_VERSION_1_1 ? group->prerequisite : NULL);
    request->info = info;
    *missing &= ~wanted;
}

bool device_request_enable(struct device_request *request, const struct device_feature_group *group,
                           uint32_t *missing) {
    struct enabling enabling = {request, group, (1U << group->count) - 1};
    bool succeeded = job_try(&request->job, enable_group, &enabling);
    *missing = enabling.missing;
    return succeeded;
}

static void enable_extension(struct job *job, void *context) {
    const struct enabling *enabling = context;
    add_extension(job, &enabling->request->info, enabling->group->extension);
}

bool device_request_enable_extension(struct device_request *request, const char *name,
                                     uint32_t core_version) {
    struct enabling enabling = {request, &(struct device_feature_group){.extension = name}, 0};
    return request->physical->api_version >= core_version ||
           (physical_device_has_extension(request->physical, name) &&
            job_try(&request->job, enable_extension, &enabling));
}

static void enable_basic(struct job *job, void *context) {
    struct enabling *enabling = context;
    struct device_request *request = enabling->request;
    const struct device_feature_group *group = enabling->group;
    VkDeviceCreateInfo info = request->info;
    VkPhysicalDeviceFeatures2 *chained = chain_find(info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
    VkPhysicalDeviceFeatures offered, *features = JOB_NEW(job, VkPhysicalDeviceFeatures, 1);
    if (chained || info.pEnabledFeatures)
        *features = chained ? chained->features : *info.pEnabledFeatures;
    enabling->missing &= ~bits_set_in(features, &group->own, group);

    request->physical->instance->next.GetPhysicalDeviceFeatures(request->physical->handle, &offered);
    uint32_t wanted = enabling->missing & bits_set_in(&offered, &group->own, group);
    if (!wanted)
        return;
    for (uint32_t i = 0; i < group->count; i++)
        members(features, &group->own)[i] |= (wanted & 1U << i) != 0;
    if (chained) {
        chained = chain_make_writable(job, &info, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
        chained->features = *features;
    } else {
        info.pEnabledFeatures = features;
    }
    request->info = info;
    enabling->missing &= ~wanted;
}

bool device_request_enable_basic(struct device_request *request, size_t offset, uint32_t count,
                                 uint32_t *missing) {
    struct enabling enabling = {request, &(struct device_feature_group){.count = count, .own.offset = offset},
                                (1U << count) - 1};
    bool succeeded = job_try(&request->job, enable_basic, &enabling);
    *missing = enabling.missing;
    return succeeded;
}

void device_request_init(struct device_request *request, const struct physical_device *physical,
                         const VkDeviceCreateInfo *info) {
    *request = (struct device_request){.info = *info, .physical = physical};
    job_init(&request->job, NULL);
}

void device_request_finish(struct device_request *request) {
    job_finish(&request->job);
}
