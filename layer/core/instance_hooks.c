/* Creates and destroys instances. */
#include "core/hooks.h"
#include "core/instance.h"
#include "core/layer_settings.h"
#include "core/records.h"
#include "core/salt.h"
#include "core/support/chain.h"
#include "os/environment.h"
#include "os/self.h"

#include <stdlib.h>

enum {
    NOTABLE_MEMORY = 1 << 20
};

static char *copy_string(const char *text) {
    return text && text[0] ? string_copy(text) : NULL;
}

static void configure(struct instance *instance, const struct feature_stack *features,
                      const VkInstanceCreateInfo *info) {
    const VkApplicationInfo *application = info->pApplicationInfo;
    instance->api_version = VK_API_VERSION_1_0;
    if (application) {
        instance->application = copy_string(application->pApplicationName);
        instance->engine = copy_string(application->pEngineName);
        instance->application_version = application->applicationVersion;
        instance->engine_version = application->engineVersion;
        if (application->apiVersion)
            instance->api_version = application->apiVersion;
    }
    instance->run_report = copy_string(environment_get(RUN_REPORT_VARIABLE));
    layer_settings_read(&instance->settings, info);
    instance->rules = rules_load(instance->settings.values[SETTING_RULES], &instance->settings.log);
    instance->rewrites_only_usefully = settings_want_useful_rewrites(&instance->settings);
    instance->features = feature_stack_choose(features, instance);
    instance->needs_all_code =
        instance->settings.values[SETTING_DUMP_DIR] || environment_get(ALL_CODE_VARIABLE);
    for (size_t i = 0; i < instance->features.count; i++)
        instance->needs_all_code |= instance->features.items[i]->needs_all_code;
    salts_prepare(instance);
}

static void state_destroy(struct instance *instance) {
    if (instance->slot)
        registry_release(instance->slot);
    bool held_much = instance->cache.memory.size > NOTABLE_MEMORY;
    workspace_finish(&instance->workspace);
    parse_cache_finish(&instance->parses);
    cache_finish(&instance->cache);
    rules_free(instance->rules);
    settings_free(&instance->settings);
    free(instance->run_report);
    free(instance->application);
    free(instance->engine);
    free(instance);
    if (held_much)
        self_return_freed_memory();
}

static struct instance *state_create(const struct feature_stack *features, const VkInstanceCreateInfo *info) {
    struct instance *instance = calloc(1, sizeof *instance);
    if (!instance)
        return NULL;
    /* The loader obeys this variable only for a layer that nobody has asked for by name. */
    instance->disabled = environment_has("DISABLE_VKHONE");
    if (!instance->disabled)
        configure(instance, features, info);
    const struct settings *settings = &instance->settings;
    cache_init(&instance->cache, settings->values[SETTING_CACHE_DIR], settings->cache_size, &settings->log);
    parse_cache_init(&instance->parses);
    instance->slot = registry_reserve(instance, NULL);
    if (instance->slot)
        return instance;
    state_destroy(instance);
    return NULL;
}

static PFN_vkGetInstanceProcAddr advance_link(const VkInstanceCreateInfo *info) {
    VkLayerInstanceCreateInfo *link = chain_find(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    while (link && link->function != VK_LAYER_LINK_INFO)
        link = chain_find(link->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    if (!link)
        return NULL;
    PFN_vkGetInstanceProcAddr get_command = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    return get_command;
}

static void add_extension(VkInstanceCreateInfo *info, const char **names, const char *name) {
    if (name && !names_contain(names, info->enabledExtensionCount, name))
        names[info->enabledExtensionCount++] = name;
}

/*
 * Vulkan 1.0 tells a driver's identity and features only through an extension. The loader leaves one out
 * for a driver that lacks it, so adding it cannot fail.
 */
static VkResult create_below(struct instance *instance, VkInstanceCreateInfo info,
                             const VkAllocationCallbacks *allocator, VkInstance *handle) {
    const char **names = NULL;
    if (!instance->disabled && instance->api_version < VK_API_VERSION_1_1) {
        names = calloc(info.enabledExtensionCount + 1 + instance->features.count, sizeof *names);
        if (!names)
            return VK_ERROR_OUT_OF_HOST_MEMORY;
        for (uint32_t i = 0; i < info.enabledExtensionCount; i++)
            names[i] = info.ppEnabledExtensionNames[i];
        add_extension(&info, names, VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME);
        for (size_t i = 0; i < instance->features.count; i++)
            add_extension(&info, names, instance->features.items[i]->instance_extension);
        info.ppEnabledExtensionNames = names;
    }
    PFN_vkCreateInstance create =
        (PFN_vkCreateInstance)instance->next.GetInstanceProcAddr(NULL, "vkCreateInstance");
    VkResult result = create(&info, allocator, handle);
    free(names);
    return result;
}

VkResult instance_create(const struct feature_stack *features, const VkInstanceCreateInfo *info,
                         const VkAllocationCallbacks *allocator, VkInstance *handle) {
    PFN_vkGetInstanceProcAddr get_command = advance_link(info);
    if (!get_command)
        return VK_ERROR_INITIALIZATION_FAILED;
    struct instance *instance = state_create(features, info);
    if (!instance)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    instance->next.GetInstanceProcAddr = get_command;
    VkResult result = create_below(instance, *info, allocator, handle);
    if (result != VK_SUCCESS) {
        state_destroy(instance);
        return result;
    }

    instance->handle = *handle;
#define INSTANCE_CALL(name) instance->next.name = (PFN_vk##name)get_command(*handle, "vk" #name);
#include "core/commands.def"
    registry_bind(instance->slot, *handle);
    report_instance(instance);
    return VK_SUCCESS;
}

VKAPI_ATTR void VKAPI_CALL hook_DestroyInstance(VkInstance handle, const VkAllocationCallbacks *allocator) {
    struct instance *instance = instance_of(handle);
    if (!instance)
        return;
    /* Programs that leave a device undestroyed break Vulkan's rules, but drivers let them. */
    for (struct device *device = NULL; (device = registry_find_child(instance));)
        device_destroy(device);
    /* Another thread may be given the same address as soon as the instance is gone. */
    PFN_vkDestroyInstance destroy = instance->next.DestroyInstance;
    state_destroy(instance);
    destroy(handle, allocator);
}
