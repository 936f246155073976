#include "core/device.h"

#include "core/device_request.h"
#include "core/final_report.h"
#include "core/hooks.h"
#include "core/records.h"
#include "core/support/chain.h"
#include "rewrite/modules.h"
#include "timing/timing.h"

#include <stdlib.h>

void device_destroy(struct device *device) {
    final_report_write(device);
    timing_destroy(device->timing);
    if (device->slot)
        registry_release(device->slot);
    modules_finish(device);
    device_rules_free(device->rules);
    free(device);
}

static struct device *device_create(VkPhysicalDevice physical, const VkDeviceCreateInfo *info) {
    struct device *device = calloc(1, sizeof *device);
    if (!device)
        return NULL;
    device->instance = instance_of(physical);
    handle_map_init(&device->modules);
    if (!device->instance->disabled) {
        physical_device_describe(&device->physical, physical);
        struct rule_facts facts = physical_device_facts(&device->physical);
        device->rules = device_rules_create(device->instance->rules, &facts);
    }
    const VkPhysicalDeviceShaderModuleIdentifierFeaturesEXT *identifiers =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_MODULE_IDENTIFIER_FEATURES_EXT);
    device->uses_module_identifiers = identifiers && identifiers->shaderModuleIdentifier;

    device->slot = registry_reserve(device, device->instance);
    if (timing_is_wanted(device->instance))
        device->timing = timing_create(device, info);
    if (device->slot && (device->timing || !timing_is_wanted(device->instance)))
        return device;
    device_destroy(device);
    return NULL;
}

static const VkLayerDeviceLink *advance_link(const VkDeviceCreateInfo *info) {
    VkLayerDeviceCreateInfo *link = chain_find_loader_info(info, VK_LAYER_LINK_INFO);
    if (!link)
        return NULL;
    const VkLayerDeviceLink *next = link->u.pLayerInfo;
    link->u.pLayerInfo = next->pNext;
    return next;
}

VKAPI_ATTR VkResult VKAPI_CALL hook_CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                                                 const VkAllocationCallbacks *allocator, VkDevice *handle) {
    const VkLayerDeviceLink *link = advance_link(info);
    if (!link)
        return VK_ERROR_INITIALIZATION_FAILED;
    struct device *device = device_create(physical, info);
    if (!device)
        return VK_ERROR_OUT_OF_HOST_MEMORY;

    struct device_features features;
    device_features_enable(&features, device, info);
    device->missing_features = features.missing;
    bool has_statistics = device->timing && device_features_enable_statistics(&features, device);
    VkResult result = device->instance->next.CreateDevice(physical, &features.info, allocator, handle);
    device_features_finish(&features);
    if (result != VK_SUCCESS) {
        device_destroy(device);
        return result;
    }

    device->handle = *handle;
    PFN_vkGetDeviceProcAddr get_command = device->next.GetDeviceProcAddr = link->pfnNextGetDeviceProcAddr;
#define DEVICE_CALL(name) device->next.name = (PFN_vk##name)get_command(*handle, "vk" #name);
#include "core/commands.def"
    registry_bind(device->slot, *handle);
    if (device->timing)
        timing_start(device->timing, has_statistics);
    report_device(device);
    final_report_expect(device);
    return VK_SUCCESS;
}

VKAPI_ATTR void VKAPI_CALL hook_DestroyDevice(VkDevice handle, const VkAllocationCallbacks *allocator) {
    struct device *device = device_of(handle);
    if (!device)
        return;
    /* Another thread may be given the same address as soon as the device is gone. */
    PFN_vkDestroyDevice destroy = device->next.DestroyDevice;
    device_destroy(device);
    destroy(handle, allocator);
}
