/* The layer's entry point, its features, and the look-up of commands by which the loader finds the rest. */
#include "core/device.h"
#include "core/hooks.h"
#include "find/find.h"
#include "hide/hide.h"
#include "learn/learn.h"
#include "rewrite/rewrite.h"
#include "timing/timing.h"
#include "track/track.h"
#include "variants/variants.h"
#include "watchdog/watchdog.h"

#include <assert.h>
#include <string.h>

/* From the driver up: the last is the first to see a call of the application's. */
static const struct feature *const features[] = {
    &rewrite_feature, &learn_feature,    &track_feature, &variants_feature, &timing_feature,
    &hide_feature,    &contents_feature, &find_feature,  &watchdog_feature,
};
static_assert(COUNT_OF(features) <= MAX_FEATURES, "an instance has room for every feature");

enum {
    INTERFACE_VERSION = 2
};

struct hook {
    const char *name;
    PFN_vkVoidFunction function;
};

#define CORE_ROW(name) {"vk" #name, (PFN_vkVoidFunction)hook_##name},

static const struct hook instance_hooks[] = {
#define INSTANCE_HOOK CORE_ROW
#include "core/commands.def"
};

static const struct hook device_hooks[] = {
#define DEVICE_HOOK CORE_ROW
#include "core/commands.def"
};

/* A command that nothing below offers stays absent. */
static PFN_vkVoidFunction intercept(const struct hook *hooks, size_t count, const char *name,
                                    PFN_vkVoidFunction next) {
    for (size_t i = 0; next && i < count; i++) {
        if (strcmp(name, hooks[i].name) == 0)
            return hooks[i].function;
    }
    return next;
}

static PFN_vkVoidFunction intercept_on_device(const struct instance *instance, const char *name,
                                              PFN_vkVoidFunction next) {
    if (instance->disabled && strcmp(name, "vkDestroyDevice") != 0)
        return next;
    next = intercept(device_hooks, COUNT_OF(device_hooks), name, next);
    return feature_stack_intercept(&instance->features, instance->features.count, name, next);
}

static VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo *info,
                                                      const VkAllocationCallbacks *allocator,
                                                      VkInstance *handle) {
    struct feature_stack all = {.count = COUNT_OF(features)};
    memcpy(all.items, features, sizeof features);
    return instance_create(&all, info, allocator, handle);
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_command(VkDevice handle, const char *name) {
    if (strcmp(name, "vkGetDeviceProcAddr") == 0)
        return (PFN_vkVoidFunction)get_device_command;
    const struct device *device = device_of(handle);
    if (!device)
        return NULL;
    return intercept_on_device(device->instance, name, device->next.GetDeviceProcAddr(handle, name));
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_instance_command(VkInstance handle, const char *name) {
    if (strcmp(name, "vkGetInstanceProcAddr") == 0)
        return (PFN_vkVoidFunction)get_instance_command;
    if (strcmp(name, "vkGetDeviceProcAddr") == 0)
        return (PFN_vkVoidFunction)get_device_command;
    if (strcmp(name, "vkCreateInstance") == 0)
        return (PFN_vkVoidFunction)create_instance;
    if (strcmp(name, "vkCreateDevice") == 0) /* some layers ask for this one without an instance */
        return (PFN_vkVoidFunction)hook_CreateDevice;
    const struct instance *instance = instance_of(handle);
    if (!instance)
        return NULL;
    PFN_vkVoidFunction next = instance->next.GetInstanceProcAddr(handle, name);
    next = intercept(instance_hooks, COUNT_OF(instance_hooks), name, next);
    return intercept_on_device(instance, name, next);
}

VKHONE_API VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct) {
    if (pVersionStruct->loaderLayerInterfaceVersion < INTERFACE_VERSION)
        return VK_ERROR_INITIALIZATION_FAILED;
    pVersionStruct->loaderLayerInterfaceVersion = INTERFACE_VERSION;
    pVersionStruct->pfnGetInstanceProcAddr = get_instance_command;
    pVersionStruct->pfnGetDeviceProcAddr = get_device_command;
    pVersionStruct->pfnGetPhysicalDeviceProcAddr = NULL;
    return VK_SUCCESS;
}
