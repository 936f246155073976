/*
 * The Vulkan set-up that headless test programs share. Nothing here returns an error: a failed call
 * prints its reason and exits with GPU_EXIT_FAILED.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <vulkan/vulkan.h>

enum {
    GPU_EXIT_FAILED = 2,
    GPU_EXIT_UNAVAILABLE = 77, /* no suitable device: CTest's code for a skipped test */
};

#define GPU_CHECK(call) gpu_check(call, #call)
void gpu_check(VkResult result, const char *call);

/* A pointer to a Vulkan structure with its sType set. It lives until the end of the enclosing block. */
#define GPU_INFO(type, name, ...) (&(type){.sType = VK_STRUCTURE_TYPE_##name, __VA_ARGS__})

/* Loads a device command that the loader does not export. */
#define GPU_COMMAND(gpu, name) ((PFN_##name)vkGetDeviceProcAddr((gpu)->device, #name))

/* All zero opens the fastest kind of device, with every core feature but robust access. */
struct gpu_options {
    const char *application;
    bool cpu_only;
    bool robust;
    const void *instance_next;     /* chained to VkInstanceCreateInfo */
    void *device_next;             /* feature structures; they are filled with what the device supports */
    const char *const *extensions; /* device extensions that must exist, ending in NULL */
};

struct gpu {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkPhysicalDeviceProperties properties;
    VkDevice device;
    bool has_addresses; /* all its memory is allocated so that buffers can have device addresses */
    uint32_t queue_family;
    VkQueue queue;
    VkQueue second_queue; /* the same as `queue` where the family has only one */
    VkCommandPool command_pool;
    PFN_vkSetDebugUtilsObjectNameEXT set_name;
};

void gpu_open(struct gpu *gpu, const struct gpu_options *options);
void gpu_close(struct gpu *gpu);

/* Gives an object a debug name, where VK_EXT_debug_utils exists. */
void gpu_name(const struct gpu *gpu, VkObjectType type, uint64_t handle, const char *name);

VkDeviceMemory gpu_allocate(const struct gpu *gpu, const VkMemoryRequirements *needs, bool host_visible);

/* A buffer for storage and transfers. */
struct gpu_buffer {
    VkBuffer buffer;
    VkDeviceMemory memory;
    uint32_t *words; /* mapped, if the buffer is host-visible */
};

struct gpu_buffer gpu_create_buffer(const struct gpu *gpu, size_t word_count, bool host_visible);
void gpu_destroy_buffer(const struct gpu *gpu, const struct gpu_buffer *buffer);

/* One storage buffer at set 0, binding 0, and 128 bytes of push constants, both for all stages. */
struct gpu_binding {
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkDescriptorPool pool;
    VkDescriptorSet set;
};

struct gpu_binding gpu_create_binding(const struct gpu *gpu, VkBuffer buffer);
void gpu_destroy_binding(const struct gpu *gpu, const struct gpu_binding *binding);

/* Reads a whole file. The caller frees the words. */
uint32_t *gpu_read_spirv(const char *path, size_t *size);

VkShaderModule gpu_create_module(const struct gpu *gpu, const uint32_t *code, size_t size);

/* A pipeline for the entry point "main". `specialization` may be NULL. */
VkPipeline gpu_create_compute_pipeline(const struct gpu *gpu, VkPipelineLayout layout, const uint32_t *code,
                                       size_t size, const VkSpecializationInfo *specialization);

/* Allocates a primary command buffer, and begins it. */
VkCommandBuffer gpu_begin(const struct gpu *gpu);

/* Makes all earlier writes visible to all later commands and to the host. */
void gpu_barrier(VkCommandBuffer commands);

/* Ends the command buffer, submits it, waits for it and frees it. */
void gpu_finish(const struct gpu *gpu, VkCommandBuffer commands);
