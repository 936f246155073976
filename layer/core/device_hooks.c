/* Creates and destroys devices, and takes each feature through the same steps. */
#include "core/device.h"
#include "core/device_request.h"
#include "core/final_report.h"
#include "core/hooks.h"
#include "core/records.h"
#include "core/support/chain.h"

#include <stdlib.h>
#include <string.h>

static void state_destroy(struct device *device) {
    if (device->slot)
        registry_release(device->slot);
    for (size_t i = 0; i < device->instance->features.count; i++)
        free(device->states[i]);
    device_rules_free(device->rules);
    free(device);
}

void device_destroy(struct device *device) {
    final_report_write(device);
    const struct feature_stack *features = &device->instance->features;
    for (size_t i = features->count; i-- > 0;)
        if (features->items[i]->finish)
            features->items[i]->finish(device->states[i]);
    state_destroy(device);
}

/* All memory is taken here, so that nothing can fail once the VkDevice exists. */
static struct device *state_create(VkPhysicalDevice physical) {
    struct device *device = calloc(1, sizeof *device);
    if (!device)
        return NULL;
    struct instance *instance = device->instance = instance_of(physical);
    if (!instance->disabled) {
        physical_device_describe(&device->physical, physical);
        struct rule_facts facts = physical_device_facts(&device->physical);
        device->rules = device_rules_create(instance->rules, &facts);
    }
    device->slot = registry_reserve(device, instance);
    bool is_whole = device->slot != NULL;
    for (size_t i = 0; i < instance->features.count; i++) {
        device->states[i] = calloc(1, instance->features.items[i]->state_size);
        is_whole &= device->states[i] != NULL;
    }
    if (is_whole)
        return device;
    state_destroy(device);
    return NULL;
}

static VkResult create_below(struct device *device, VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkDevice *handle) {
    struct device_request request;
    device_request_init(&request, &device->physical, info);
    const struct feature_stack *features = &device->instance->features;
    for (size_t i = 0; i < features->count; i++)
        if (features->items[i]->prepare)
            features->items[i]->prepare(device->states[i], device, &request);
    VkResult result = device->instance->next.CreateDevice(physical, &request.info, allocator, handle);
    device_request_finish(&request);
    return result;
}

static void start_feature(struct device *device, size_t height) {
    const struct feature_stack *features = &device->instance->features;
    const struct feature *feature = features->items[height];
    for (size_t i = 0; i < feature->command_count; i++) {
        const struct command *command = &feature->commands[i];
        PFN_vkVoidFunction next = device->next.GetDeviceProcAddr(device->handle, command->name);
        if (command->hook)
            next = feature_stack_intercept(features, height, command->name, next);
        memcpy((char *)device->states[height] + command->offset, &next, sizeof next);
    }
    if (feature->start)
        feature->start(device->states[height]);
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
    struct device *device = state_create(physical);
    if (!device)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    VkResult result = create_below(device, physical, info, allocator, handle);
    if (result != VK_SUCCESS) {
        device_destroy(device);
        return result;
    }

    device->handle = *handle;
    PFN_vkGetDeviceProcAddr get_command = device->next.GetDeviceProcAddr = link->pfnNextGetDeviceProcAddr;
#define DEVICE_CALL(name) device->next.name = (PFN_vk##name)get_command(*handle, "vk" #name);
#include "core/commands.def"
    registry_bind(device->slot, *handle);
    for (size_t i = 0; i < device->instance->features.count; i++)
        start_feature(device, i);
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
