/* The Vulkan set-up that headless test programs share. */
#include "gpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_DEVICES = 16,
    MAX_QUEUE_FAMILIES = 16,
    MAX_EXTENSIONS = 512,
    PUSH_BYTES = 128, /* what every device offers */
};

void gpu_check(VkResult result, const char *call) {
    if (result >= VK_SUCCESS)
        return;
    fprintf(stderr, "%.*s failed with VkResult %d\n", (int)strcspn(call, "("), call, result);
    exit(GPU_EXIT_FAILED);
}

static _Noreturn void unavailable(const char *what) {
    fprintf(stderr, "skipped: this machine lacks %s\n", what);
    exit(GPU_EXIT_UNAVAILABLE);
}

/* Pass no device to ask about the instance. */
static bool has_extension(VkPhysicalDevice physical, const char *name) {
    static VkExtensionProperties extensions[MAX_EXTENSIONS];
    uint32_t count = MAX_EXTENSIONS;
    GPU_CHECK(physical ? vkEnumerateDeviceExtensionProperties(physical, NULL, &count, extensions)
                       : vkEnumerateInstanceExtensionProperties(NULL, &count, extensions));
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(extensions[i].extensionName, name) == 0)
            return true;
    return false;
}

static void create_instance(struct gpu *gpu, const struct gpu_options *options) {
    const char *debug_utils = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
    bool has_names = has_extension(NULL, debug_utils);
    VkApplicationInfo application = {
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
        .pApplicationName = options->application,
        .apiVersion = VK_API_VERSION_1_3,
    };
    VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pNext = options->instance_next,
        .pApplicationInfo = &application,
        .enabledExtensionCount = has_names,
        .ppEnabledExtensionNames = &debug_utils,
    };
    VkResult result = vkCreateInstance(&info, NULL, &gpu->instance);
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER)
        unavailable("a Vulkan driver");
    gpu_check(result, "vkCreateInstance");
    if (has_names)
        gpu->set_name = (PFN_vkSetDebugUtilsObjectNameEXT)vkGetInstanceProcAddr(
            gpu->instance, "vkSetDebugUtilsObjectNameEXT");
}

/* 0 for a device that will not do. */
static int preference(const VkPhysicalDeviceProperties *properties, bool cpu_only) {
    if (properties->apiVersion < VK_API_VERSION_1_2)
        return 0;
    if (properties->deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU)
        return 1;
    if (cpu_only)
        return 0;
    return properties->deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ? 3 : 2;
}

static void choose_device(struct gpu *gpu, bool cpu_only) {
    VkPhysicalDevice devices[MAX_DEVICES];
    uint32_t count = MAX_DEVICES;
    if (vkEnumeratePhysicalDevices(gpu->instance, &count, devices) < VK_SUCCESS)
        count = 0;
    int best = 0;
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(devices[i], &properties);
        if (preference(&properties, cpu_only) > best) {
            best = preference(&properties, cpu_only);
            gpu->physical = devices[i];
            gpu->properties = properties;
        }
    }
    if (!best)
        unavailable(cpu_only ? "a Vulkan 1.2 CPU device" : "a Vulkan 1.2 device");
}

/* Prefers a family that also draws. Returns how many queues to use, at most two. */
static uint32_t choose_queue_family(struct gpu *gpu) {
    VkQueueFamilyProperties families[MAX_QUEUE_FAMILIES];
    uint32_t count = MAX_QUEUE_FAMILIES;
    vkGetPhysicalDeviceQueueFamilyProperties(gpu->physical, &count, families);
    const VkQueueFlags choices[] = {VK_QUEUE_COMPUTE_BIT | VK_QUEUE_GRAPHICS_BIT, VK_QUEUE_COMPUTE_BIT};
    for (size_t choice = 0; choice < sizeof choices / sizeof *choices; choice++)
        for (uint32_t i = 0; i < count; i++)
            if ((families[i].queueFlags & choices[choice]) == choices[choice]) {
                gpu->queue_family = i;
                return families[i].queueCount > 1 ? 2 : 1;
            }
    unavailable("a compute queue");
}

static uint32_t require_extensions(const struct gpu *gpu, const char *const *names) {
    uint32_t count = 0;
    for (; names && names[count]; count++)
        if (!has_extension(gpu->physical, names[count]))
            unavailable(names[count]);
    return count;
}

static void create_device(struct gpu *gpu, const struct gpu_options *options) {
    uint32_t extension_count = require_extensions(gpu, options->extensions);
    VkPhysicalDeviceVulkan13Features features13 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, .pNext = options->device_next};
    VkPhysicalDeviceVulkan12Features features12 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
        .pNext = gpu->properties.apiVersion >= VK_API_VERSION_1_3 ? &features13 : options->device_next};
    VkPhysicalDeviceVulkan11Features features11 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, .pNext = &features12};
    VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                          .pNext = &features11};
    vkGetPhysicalDeviceFeatures2(gpu->physical, &features);
    features.features.robustBufferAccess &= options->robust;
    features13.robustImageAccess &= options->robust;
    gpu->has_addresses = features12.bufferDeviceAddress;

    uint32_t queue_count = choose_queue_family(gpu);
    VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = &features,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos =
            GPU_INFO(VkDeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO, .queueFamilyIndex = gpu->queue_family,
                     .queueCount = queue_count, .pQueuePriorities = (const float[]){1, 1}),
        .enabledExtensionCount = extension_count,
        .ppEnabledExtensionNames = options->extensions,
    };
    GPU_CHECK(vkCreateDevice(gpu->physical, &info, NULL, &gpu->device));
    vkGetDeviceQueue(gpu->device, gpu->queue_family, 0, &gpu->queue);
    vkGetDeviceQueue(gpu->device, gpu->queue_family, queue_count - 1, &gpu->second_queue);
}

void gpu_open(struct gpu *gpu, const struct gpu_options *options) {
    *gpu = (struct gpu){0};
    create_instance(gpu, options);
    choose_device(gpu, options->cpu_only);
    create_device(gpu, options);
    VkCommandPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
        .queueFamilyIndex = gpu->queue_family,
    };
    GPU_CHECK(vkCreateCommandPool(gpu->device, &pool, NULL, &gpu->command_pool));
}

void gpu_close(struct gpu *gpu) {
    vkDestroyCommandPool(gpu->device, gpu->command_pool, NULL);
    vkDestroyDevice(gpu->device, NULL);
    vkDestroyInstance(gpu->instance, NULL);
}

void gpu_name(const struct gpu *gpu, VkObjectType type, uint64_t handle, const char *name) {
    if (gpu->set_name)
        gpu->set_name(gpu->device, GPU_INFO(VkDebugUtilsObjectNameInfoEXT, DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
                                            .objectType = type, .objectHandle = handle, .pObjectName = name));
}

/* UINT32_MAX if there is none. */
static uint32_t find_memory_type(const struct gpu *gpu, uint32_t allowed, VkMemoryPropertyFlags wanted) {
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(gpu->physical, &memory);
    for (uint32_t i = 0; i < memory.memoryTypeCount; i++)
        if ((allowed >> i & 1) && (memory.memoryTypes[i].propertyFlags & wanted) == wanted)
            return i;
    return UINT32_MAX;
}

VkDeviceMemory gpu_allocate(const struct gpu *gpu, const VkMemoryRequirements *needs, bool host_visible) {
    VkMemoryPropertyFlags required =
        host_visible ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT : 0;
    VkMemoryPropertyFlags preferred =
        host_visible ? VK_MEMORY_PROPERTY_HOST_CACHED_BIT : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    const VkMemoryAllocateFlagsInfo addressable = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                                   .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .pNext = gpu->has_addresses ? &addressable : NULL,
        .allocationSize = needs->size,
        .memoryTypeIndex = find_memory_type(gpu, needs->memoryTypeBits, required | preferred),
    };
    if (info.memoryTypeIndex == UINT32_MAX)
        info.memoryTypeIndex = find_memory_type(gpu, needs->memoryTypeBits, required);
    VkDeviceMemory memory;
    GPU_CHECK(vkAllocateMemory(gpu->device, &info, NULL, &memory));
    return memory;
}

struct gpu_buffer gpu_create_buffer(const struct gpu *gpu, size_t word_count, bool host_visible) {
    struct gpu_buffer made = {0};
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = word_count * sizeof(uint32_t),
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                 VK_BUFFER_USAGE_TRANSFER_DST_BIT,
    };
    GPU_CHECK(vkCreateBuffer(gpu->device, &info, NULL, &made.buffer));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(gpu->device, made.buffer, &needs);
    made.memory = gpu_allocate(gpu, &needs, host_visible);
    GPU_CHECK(vkBindBufferMemory(gpu->device, made.buffer, made.memory, 0));
    if (host_visible)
        GPU_CHECK(vkMapMemory(gpu->device, made.memory, 0, VK_WHOLE_SIZE, 0, (void **)&made.words));
    return made;
}

void gpu_destroy_buffer(const struct gpu *gpu, const struct gpu_buffer *buffer) {
    vkDestroyBuffer(gpu->device, buffer->buffer, NULL);
    vkFreeMemory(gpu->device, buffer->memory, NULL);
}

struct gpu_binding gpu_create_binding(const struct gpu *gpu, VkBuffer buffer) {
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    struct gpu_binding made;
    VkDescriptorSetLayoutBinding binding = {
        .descriptorType = type, .descriptorCount = 1, .stageFlags = VK_SHADER_STAGE_ALL};
    VkDescriptorSetLayoutCreateInfo set_layout = {.sType =
                                                      VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                  .bindingCount = 1,
                                                  .pBindings = &binding};
    GPU_CHECK(vkCreateDescriptorSetLayout(gpu->device, &set_layout, NULL, &made.set_layout));
    VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                         .setLayoutCount = 1,
                                         .pSetLayouts = &made.set_layout,
                                         .pushConstantRangeCount = 1,
                                         .pPushConstantRanges =
                                             &(VkPushConstantRange){VK_SHADER_STAGE_ALL, 0, PUSH_BYTES}};
    GPU_CHECK(vkCreatePipelineLayout(gpu->device, &layout, NULL, &made.layout));
    VkDescriptorPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       .maxSets = 1,
                                       .poolSizeCount = 1,
                                       .pPoolSizes = &(VkDescriptorPoolSize){type, 1}};
    GPU_CHECK(vkCreateDescriptorPool(gpu->device, &pool, NULL, &made.pool));
    VkDescriptorSetAllocateInfo set = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                       .descriptorPool = made.pool,
                                       .descriptorSetCount = 1,
                                       .pSetLayouts = &made.set_layout};
    GPU_CHECK(vkAllocateDescriptorSets(gpu->device, &set, &made.set));
    VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  .dstSet = made.set,
                                  .descriptorCount = 1,
                                  .descriptorType = type,
                                  .pBufferInfo = &(VkDescriptorBufferInfo){buffer, 0, VK_WHOLE_SIZE}};
    vkUpdateDescriptorSets(gpu->device, 1, &write, 0, NULL);
    return made;
}

void gpu_destroy_binding(const struct gpu *gpu, const struct gpu_binding *binding) {
    vkDestroyDescriptorPool(gpu->device, binding->pool, NULL);
    vkDestroyPipelineLayout(gpu->device, binding->layout, NULL);
    vkDestroyDescriptorSetLayout(gpu->device, binding->set_layout, NULL);
}

uint32_t *gpu_read_spirv(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    if (!file) {
        perror(path);
        exit(GPU_EXIT_FAILED);
    }
    long length = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    *size = length > 0 ? (size_t)length : 0;
    uint32_t *words = *size && *size % sizeof *words == 0 ? malloc(*size) : NULL;
    if (!words || fseek(file, 0, SEEK_SET) != 0 || fread(words, 1, *size, file) != *size) {
        fprintf(stderr, "%s: cannot be read as SPIR-V\n", path);
        exit(GPU_EXIT_FAILED);
    }
    fclose(file);
    return words;
}

VkShaderModule gpu_create_module(const struct gpu *gpu, const uint32_t *code, size_t size) {
    VkShaderModuleCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = size, .pCode = code};
    VkShaderModule module;
    GPU_CHECK(vkCreateShaderModule(gpu->device, &info, NULL, &module));
    return module;
}

VkPipeline gpu_create_compute_pipeline(const struct gpu *gpu, VkPipelineLayout layout, const uint32_t *code,
                                       size_t size, const VkSpecializationInfo *specialization) {
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = gpu_create_module(gpu, code, size),
                  .pName = "main",
                  .pSpecializationInfo = specialization},
        .layout = layout,
    };
    VkPipeline pipeline;
    GPU_CHECK(vkCreateComputePipelines(gpu->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    vkDestroyShaderModule(gpu->device, info.stage.module, NULL);
    return pipeline;
}

VkCommandBuffer gpu_begin(const struct gpu *gpu) {
    VkCommandBufferAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                        .commandPool = gpu->command_pool,
                                        .commandBufferCount = 1};
    VkCommandBuffer commands;
    GPU_CHECK(vkAllocateCommandBuffers(gpu->device, &info, &commands));
    GPU_CHECK(
        vkBeginCommandBuffer(commands, GPU_INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO, )));
    return commands;
}

void gpu_barrier(VkCommandBuffer commands) {
    VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
    };
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0,
                         NULL, 0, NULL);
}

void gpu_finish(const struct gpu *gpu, VkCommandBuffer commands) {
    GPU_CHECK(vkEndCommandBuffer(commands));
    VkSubmitInfo submit = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    GPU_CHECK(vkQueueSubmit(gpu->queue, 1, &submit, VK_NULL_HANDLE));
    GPU_CHECK(vkQueueWaitIdle(gpu->queue));
    vkFreeCommandBuffers(gpu->device, gpu->command_pool, 1, &commands);
}
