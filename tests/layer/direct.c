/*
 * Stands in for the loader, which in a setuid program would look for layers only in the system's folders:
 *
 *     direct LAYER_LIBRARY SHADER
 *
 * Creates one module on the test driver, and prints whether the driver got it "rewritten" or "unchanged".
 */
#include "driver.h"

#include "support/file.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COMMAND(name) ((PFN_vk##name)layer.pfnGetInstanceProcAddr(instance, "vk" #name))

/* The layer tells objects apart by their first word, where the loader puts a dispatch table. */
static VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDevice *device) {
    VkResult result = ((PFN_vkCreateDevice)vk_icdGetInstanceProcAddr(NULL, "vkCreateDevice"))(
        physical, info, allocator, device);
    *(void **)*device = *device;
    return result;
}

static PFN_vkVoidFunction get_command(VkInstance instance, const char *name) {
    DRIVER_COMMAND(CreateDevice, create_device);
    return vk_icdGetInstanceProcAddr(instance, name);
}

int main(int argc, char **argv) {
    void *library = argc == 3 ? dlopen(argv[1], RTLD_NOW) : NULL;
    if (!library)
        return 2;
    VkNegotiateLayerInterface layer = {.loaderLayerInterfaceVersion = CURRENT_LOADER_LAYER_INTERFACE_VERSION};
    ((PFN_vkNegotiateLoaderLayerInterfaceVersion)dlsym(library, "vkNegotiateLoaderLayerInterfaceVersion"))(
        &layer);

    VkLayerInstanceLink instance_link = {.pfnNextGetInstanceProcAddr = get_command};
    VkLayerInstanceCreateInfo instance_chain = {
        VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, NULL, VK_LAYER_LINK_INFO, {&instance_link}};
    VkInstance instance = VK_NULL_HANDLE;
    COMMAND(CreateInstance)(&(VkInstanceCreateInfo){.pNext = &instance_chain}, NULL, &instance);
    VkPhysicalDevice physical = VK_NULL_HANDLE;
    COMMAND(EnumeratePhysicalDevices)(instance, &(uint32_t){1}, &physical);

    VkLayerDeviceLink device_link = {NULL, get_command,
                                     (PFN_vkGetDeviceProcAddr)get_command(instance, "vkGetDeviceProcAddr")};
    VkLayerDeviceCreateInfo device_chain = {
        VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, NULL, VK_LAYER_LINK_INFO, {&device_link}};
    VkDevice device = VK_NULL_HANDLE;
    COMMAND(CreateDevice)(physical, &(VkDeviceCreateInfo){.pNext = &device_chain}, NULL, &device);

    struct test_file file = test_file_read(argv[2]);
    const VkShaderModuleCreateInfo info = {.codeSize = file.size, .pCode = file.bytes};
    VkShaderModule module = VK_NULL_HANDLE;
    COMMAND(CreateShaderModule)(device, &info, NULL, &module);
    uint64_t sent = code_fingerprint(DRIVER_OBJECT(module)->stages[0].code);
    puts(sent == code_fingerprint((struct code){file.bytes, file.size}) ? "unchanged" : "rewritten");
    free(file.bytes);
    return 0;
}
