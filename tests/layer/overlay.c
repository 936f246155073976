/* A layer that, like vkBasalt, creates a shader of its own on each device: the file OVERLAY_SHADER. */
#include "support/file.h"

#include <stdlib.h>
#include <string.h>
#include <vulkan/vk_layer.h>

static PFN_vkGetInstanceProcAddr next_in_instance;
static PFN_vkGetDeviceProcAddr next_in_device;
static VkInstance the_instance;

/* The loader's structs for instances and for devices begin alike. */
static void *find_link(const void *chain, VkStructureType type) {
    VkLayerDeviceCreateInfo *link = (void *)chain;
    while (link->sType != type || link->function != VK_LAYER_LINK_INFO)
        link = (void *)link->pNext;
    return link;
}

static VkResult create_instance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                                VkInstance *instance) {
    VkLayerInstanceCreateInfo *link = find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    next_in_instance = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    VkResult result =
        ((PFN_vkCreateInstance)next_in_instance(NULL, "vkCreateInstance"))(info, allocator, instance);
    the_instance = *instance;
    return result;
}

static void create_shader(VkDevice device, const char *path) {
    const struct test_file file = test_file_read(path);
    const VkShaderModuleCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = file.size, .pCode = file.bytes};

    VkShaderModule module = VK_NULL_HANDLE;
    ((PFN_vkCreateShaderModule)next_in_device(device, "vkCreateShaderModule"))(device, &info, NULL, &module);
    ((PFN_vkDestroyShaderModule)next_in_device(device, "vkDestroyShaderModule"))(device, module, NULL);
    free(file.bytes);
}

static VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDevice *device) {
    VkLayerDeviceCreateInfo *link = find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    PFN_vkCreateDevice create =
        (PFN_vkCreateDevice)link->u.pLayerInfo->pfnNextGetInstanceProcAddr(the_instance, "vkCreateDevice");
    next_in_device = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    VkResult result = create(physical, info, allocator, device);
    if (result == VK_SUCCESS)
        create_shader(*device, getenv("OVERLAY_SHADER"));
    return result;
}

static PFN_vkVoidFunction find_in_device(VkDevice device, const char *name) {
    return strcmp(name, "vkGetDeviceProcAddr") == 0 ? (PFN_vkVoidFunction)find_in_device
                                                    : next_in_device(device, name);
}

static PFN_vkVoidFunction find_in_instance(VkInstance instance, const char *name) {
    if (strcmp(name, "vkGetInstanceProcAddr") == 0)
        return (PFN_vkVoidFunction)find_in_instance;
    if (strcmp(name, "vkCreateInstance") == 0)
        return (PFN_vkVoidFunction)create_instance;
    if (strcmp(name, "vkCreateDevice") == 0)
        return (PFN_vkVoidFunction)create_device;
    return next_in_instance ? next_in_instance(instance, name) : NULL;
}

__attribute__((visibility("default"))) VkResult
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct) {
    pVersionStruct->pfnGetInstanceProcAddr = find_in_instance;
    pVersionStruct->pfnGetDeviceProcAddr = find_in_device;
    return VK_SUCCESS;
}
