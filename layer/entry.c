/* The layer's entry point, and the look-up of commands by which the loader finds all the others. */
#include "core/device.h"
#include "core/hooks.h"
#include "timing/timing.h"

#include <string.h>

enum {
    INTERFACE_VERSION = 2
};

struct hook {
    const char *name;
    PFN_vkVoidFunction function;
};

#define HOOK_ROW(name) {"vk" #name, (PFN_vkVoidFunction)hook_##name},

static const struct hook instance_hooks[] = {
#define INSTANCE_HOOK HOOK_ROW
#include "core/commands.def"
};

static const struct hook device_hooks[] = {
#define DEVICE_HOOK HOOK_ROW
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

PFN_vkVoidFunction device_command(const struct device *device, const char *name) {
    PFN_vkVoidFunction next = device->next.GetDeviceProcAddr(device->handle, name);
    if (device->instance->disabled && strcmp(name, "vkDestroyDevice") != 0)
        return next;
    return intercept(device_hooks, COUNT_OF(device_hooks), name, next);
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_command(VkDevice handle, const char *name) {
    if (strcmp(name, "vkGetDeviceProcAddr") == 0)
        return (PFN_vkVoidFunction)get_device_command;
    const struct device *device = device_of(handle);
    if (!device)
        return NULL;
    return timing_intercept(device->instance, name, device_command(device, name));
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_instance_command(VkInstance handle, const char *name) {
    if (strcmp(name, "vkGetInstanceProcAddr") == 0)
        return (PFN_vkVoidFunction)get_instance_command;
    if (strcmp(name, "vkGetDeviceProcAddr") == 0)
        return (PFN_vkVoidFunction)get_device_command;
    if (strcmp(name, "vkCreateInstance") == 0)
        return (PFN_vkVoidFunction)hook_CreateInstance;
    if (strcmp(name, "vkCreateDevice") == 0) /* some layers ask for this one without an instance */
        return (PFN_vkVoidFunction)hook_CreateDevice;
    const struct instance *instance = instance_of(handle);
    if (!instance)
        return NULL;
    PFN_vkVoidFunction next = instance->next.GetInstanceProcAddr(handle, name);
    next = intercept(instance_hooks, COUNT_OF(instance_hooks), name, next);
    if (instance->disabled)
        return next;
    return timing_intercept(instance, name, intercept(device_hooks, COUNT_OF(device_hooks), name, next));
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
