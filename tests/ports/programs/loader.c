/*
 * A stand-in for the Vulkan loader of Windows, since Wine's loads no layers. It puts at most one layer over
 * Wine's driver, for one instance and one device at a time, and finds that layer as the real loader does:
 * in the machine's registry, or by VK_ADD_LAYER_PATH.
 */
#include "os/loader.h"
#include "os/environment.h"
#include "os/file.h"
#include "os/library.h"
#include "os/path.h"

#include <cjson/cJSON.h>
#include <stdlib.h>
#include <string.h>

#define VK_NO_PROTOTYPES
#include <vulkan/vk_layer.h>

#define LAYER_NAME "VK_LAYER_HONE_optimizer"
#define EXPORT __attribute__((dllexport))

enum {
    MAX_MANIFEST_SIZE = 1 << 20,
    MAX_DEVICES = 16,
};

/* clang-format off */
#define INSTANCE_COMMANDS(X) X(vkDestroyInstance) X(vkEnumerateDeviceExtensionProperties) \
    X(vkEnumeratePhysicalDevices) X(vkGetPhysicalDeviceFeatures2) X(vkGetPhysicalDeviceMemoryProperties) \
    X(vkGetPhysicalDeviceProperties) X(vkGetPhysicalDeviceQueueFamilyProperties)
#define DEVICE_COMMANDS(X) X(vkAllocateCommandBuffers) X(vkAllocateDescriptorSets) X(vkAllocateMemory) \
    X(vkBeginCommandBuffer) X(vkBindBufferMemory) X(vkCmdBindDescriptorSets) X(vkCmdBindPipeline) \
    X(vkCmdCopyBuffer) X(vkCmdDispatch) X(vkCmdPipelineBarrier) X(vkCmdPushConstants) X(vkCmdResetQueryPool) \
    X(vkCmdWriteTimestamp) X(vkCreateBuffer) X(vkCreateCommandPool) X(vkCreateComputePipelines) \
    X(vkCreateDescriptorPool) X(vkCreateDescriptorSetLayout) X(vkCreatePipelineLayout) X(vkCreateQueryPool) \
    X(vkCreateShaderModule) X(vkDestroyBuffer) X(vkDestroyCommandPool) X(vkDestroyDescriptorPool) \
    X(vkDestroyDescriptorSetLayout) X(vkDestroyDevice) X(vkDestroyPipeline) X(vkDestroyPipelineLayout) \
    X(vkDestroyQueryPool) X(vkDestroyShaderModule) X(vkEndCommandBuffer) X(vkFreeCommandBuffers) \
    X(vkFreeMemory) X(vkGetBufferMemoryRequirements) X(vkGetDeviceProcAddr) X(vkGetDeviceQueue) \
    X(vkGetQueryPoolResults) X(vkMapMemory) X(vkQueueSubmit) X(vkQueueWaitIdle) X(vkUpdateDescriptorSets)

/* Each exported command is one jump, whatever its parameters. */
#define TRAMPOLINE(name) \
    __attribute__((used)) static PFN_vkVoidFunction next_##name; \
    EXPORT void name(void); \
    __attribute__((naked)) void name(void) { __asm__("jmp *next_" #name "(%rip)"); }
INSTANCE_COMMANDS(TRAMPOLINE)
DEVICE_COMMANDS(TRAMPOLINE)
/* clang-format on */

EXPORT PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char *name);
EXPORT VkResult vkEnumerateInstanceExtensionProperties(const char *layer, uint32_t *count,
                                                       VkExtensionProperties *properties);
EXPORT VkResult vkCreateInstance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                                 VkInstance *instance);
EXPORT VkResult vkCreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                               const VkAllocationCallbacks *allocator, VkDevice *device);

static VkInstance the_instance;
static VkNegotiateLayerInterface top;

#define CALL(find, handle, name) ((PFN_##name)(find)(handle, #name))

/* ---- Below the layer ---- */

static PFN_vkVoidFunction find_in_wine(VkInstance instance, const char *name) {
    const char *reason;
    struct library *wine = library_load("winevulkan.dll", &reason);
    return wine ? ((PFN_vkGetInstanceProcAddr)library_find(wine, "vkGetInstanceProcAddr"))(instance, name)
                : NULL;
}

/* A layer tells objects apart by their first word, which Wine makes the same in all. */
static VkResult create_wine_instance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                                     VkInstance *instance) {
    VkInstanceCreateInfo plain = *info;
    plain.pNext = NULL;
    VkResult result = CALL(find_in_wine, NULL, vkCreateInstance)(&plain, allocator, instance);
    if (result != VK_SUCCESS)
        return result;
    the_instance = *instance;
    VkPhysicalDevice devices[MAX_DEVICES];
    uint32_t count = MAX_DEVICES;
    result = CALL(find_in_wine, *instance, vkEnumeratePhysicalDevices)(*instance, &count, devices);
    *(void **)*instance = &the_instance;
    for (uint32_t i = 0; result == VK_SUCCESS && i < count; i++)
        *(void **)devices[i] = &the_instance;
    return result;
}

static PFN_vkVoidFunction find_below(VkInstance instance, const char *name) {
    if (strcmp(name, "vkCreateInstance") == 0)
        return (PFN_vkVoidFunction)create_wine_instance;
    return find_in_wine(instance || strstr(name, "EnumerateInstance") ? instance : the_instance, name);
}

static PFN_vkVoidFunction find_for_device_below(VkDevice device, const char *name) {
    return CALL(find_in_wine, the_instance, vkGetDeviceProcAddr)(device, name);
}

static VkResult adopt_object(VkDevice device, void *object) {
    *(void **)object = *(void **)device;
    return VK_SUCCESS;
}

/* ---- Finding the layer ---- */

static char *first_registered(bool is_implicit) {
    struct string_list paths;
    (void)layer_list_read((struct layer_list){.is_for_machine = true, .is_implicit = is_implicit}, &paths);
    char *path = paths.count ? string_copy(paths.items[0]) : NULL;
    string_list_free(&paths);
    return path;
}

static char *find_manifest(void) {
    const char *named = environment_get("VK_INSTANCE_LAYERS"), *folder = environment_get("VK_ADD_LAYER_PATH");
    if (named && strstr(named, LAYER_NAME))
        return folder ? path_join(folder, "VkLayer_hone_optimizer.json") : first_registered(false);
    return environment_has("ENABLE_VKHONE") && !environment_has("DISABLE_VKHONE") ? first_registered(true)
                                                                                  : NULL;
}

static void load_layer(const char *path) {
    struct file_contents text;
    (void)file_read(path, MAX_MANIFEST_SIZE, &text);
    cJSON *manifest = cJSON_Parse(text.bytes);
    const char *name =
        cJSON_GetStringValue(cJSON_GetObjectItem(cJSON_GetObjectItem(manifest, "layer"), "library_path"));
    char *file = name ? string_printf("%.*s%s", (int)(path_name(path) - path), path, name) : NULL;
    const char *reason;
    struct library *library = file ? library_load(file, &reason) : NULL;
    if (library)
        ((PFN_vkNegotiateLoaderLayerInterfaceVersion)library_find(
            library, "vkNegotiateLoaderLayerInterfaceVersion"))(&top);
    free(file);
    cJSON_Delete(manifest);
    free(text.bytes);
}

/* ---- Above it ---- */

VkResult vkEnumerateInstanceExtensionProperties(const char *layer, uint32_t *count,
                                                VkExtensionProperties *properties) {
    return CALL(find_in_wine, NULL, vkEnumerateInstanceExtensionProperties)(layer, count, properties);
}

static VkResult list_layers(uint32_t *count, VkLayerProperties *layers) {
    char *manifest = first_registered(true);
    *count = manifest && (!layers || *count);
    if (layers && *count)
        *layers = (VkLayerProperties){.layerName = LAYER_NAME};
    free(manifest);
    return VK_SUCCESS;
}

VkResult vkCreateInstance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                          VkInstance *instance) {
    top = (VkNegotiateLayerInterface){.sType = LAYER_NEGOTIATE_INTERFACE_STRUCT,
                                      .loaderLayerInterfaceVersion = 2,
                                      .pfnGetInstanceProcAddr = find_below,
                                      .pfnGetDeviceProcAddr = find_for_device_below};
    char *manifest = find_manifest();
    if (manifest)
        load_layer(manifest);
    free(manifest);
    VkLayerInstanceCreateInfo link = {
        VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, info->pNext, VK_LAYER_LINK_INFO,
        .u.pLayerInfo = &(VkLayerInstanceLink){.pfnNextGetInstanceProcAddr = find_below}};
    VkInstanceCreateInfo linked = *info;
    linked.pNext = &link;
    VkResult result = CALL(top.pfnGetInstanceProcAddr, NULL, vkCreateInstance)(&linked, allocator, instance);
    if (result != VK_SUCCESS)
        return result;
#define AIM(name) next_##name = top.pfnGetInstanceProcAddr(*instance, #name);
    INSTANCE_COMMANDS(AIM)
#undef AIM
    return result;
}

VkResult vkCreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                        const VkAllocationCallbacks *allocator, VkDevice *device) {
    VkLayerDeviceCreateInfo callback = {VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, info->pNext,
                                        VK_LOADER_DATA_CALLBACK, .u.pfnSetDeviceLoaderData = adopt_object};
    VkLayerDeviceCreateInfo link = {
        VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, &callback, VK_LAYER_LINK_INFO,
        .u.pLayerInfo = &(VkLayerDeviceLink){NULL, find_below, find_for_device_below}};
    VkDeviceCreateInfo linked = *info;
    linked.pNext = &link;
    VkResult result =
        CALL(top.pfnGetInstanceProcAddr, the_instance, vkCreateDevice)(physical, &linked, allocator, device);
    if (result != VK_SUCCESS)
        return result;
#define AIM(name) next_##name = top.pfnGetDeviceProcAddr(*device, #name);
    DEVICE_COMMANDS(AIM)
#undef AIM
    return result;
}

PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char *name) {
    if (strcmp(name, "vkCreateInstance") == 0)
        return (PFN_vkVoidFunction)vkCreateInstance;
    if (strcmp(name, "vkCreateDevice") == 0)
        return (PFN_vkVoidFunction)vkCreateDevice;
    if (strcmp(name, "vkEnumerateInstanceLayerProperties") == 0)
        return (PFN_vkVoidFunction)list_layers;
    if (!instance)
        return find_in_wine(NULL, name);
        /* Only the layer's table for a device has that device's commands. */
#define OFFER(command)                                                                                       \
    if (strcmp(name, #command) == 0)                                                                         \
        return command;
    DEVICE_COMMANDS(OFFER)
#undef OFFER
    return top.pfnGetInstanceProcAddr(instance, name);
}
