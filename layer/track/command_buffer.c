#include "track/command_buffer.h"

#include <stdlib.h>

static void free_buffer(struct command_buffer *buffer) {
    handle_map_remove(&buffer->tracker->command_buffers, (uintptr_t)buffer->handle);
    *buffer->link_in_pool = buffer->next_in_pool;
    if (buffer->next_in_pool)
        buffer->next_in_pool->link_in_pool = buffer->link_in_pool;
    NOTIFY(buffer->tracker, command_buffer_freed, buffer);
    free(buffer);
}

static void free_pool(void *value) {
    struct command_pool *pool = value;
    while (pool && pool->buffers)
        free_buffer(pool->buffers);
    free(pool);
}

void command_buffers_finish(struct tracker *tracker) {
    handle_map_finish(&tracker->command_pools, free_pool);
    handle_map_finish(&tracker->command_buffers, free);
}

VKAPI_ATTR VkResult VKAPI_CALL track_CreateCommandPool(VkDevice device, const VkCommandPoolCreateInfo *info,
                                                       const VkAllocationCallbacks *allocator,
                                                       VkCommandPool *handle) {
    struct tracker *tracker = tracker_of(device);
    VkResult result = tracker->next.CreateCommandPool(device, info, allocator, handle);
    if (result != VK_SUCCESS)
        return result;
    struct command_pool *pool = malloc(sizeof *pool);
    if (!pool)
        return result;
    *pool = (struct command_pool){.family = info->queueFamilyIndex,
                                  .is_protected = info->flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT};
    if (!handle_map_add(&tracker->command_pools, (uint64_t)*handle, pool))
        free(pool);
    return result;
}

VKAPI_ATTR void VKAPI_CALL track_DestroyCommandPool(VkDevice device, VkCommandPool handle,
                                                    const VkAllocationCallbacks *allocator) {
    struct tracker *tracker = tracker_of(device);
    free_pool(handle_map_remove(&tracker->command_pools, (uint64_t)handle));
    tracker->next.DestroyCommandPool(device, handle, allocator);
}

static void follow(struct tracker *tracker, struct command_pool *pool, VkCommandBuffer handle,
                   VkCommandBufferLevel level) {
    struct command_buffer *buffer = calloc(1, tracker->command_buffer_size);
    if (!buffer || !handle_map_add(&tracker->command_buffers, (uintptr_t)handle, buffer)) {
        free(buffer);
        return;
    }
    *buffer = (struct command_buffer){.tracker = tracker,
                                      .handle = handle,
                                      .is_secondary = level == VK_COMMAND_BUFFER_LEVEL_SECONDARY,
                                      .pool = pool,
                                      .next_in_pool = pool->buffers,
                                      .link_in_pool = &pool->buffers};
    if (pool->buffers)
        pool->buffers->link_in_pool = &buffer->next_in_pool;
    pool->buffers = buffer;
}

VKAPI_ATTR VkResult VKAPI_CALL track_AllocateCommandBuffers(VkDevice device,
                                                            const VkCommandBufferAllocateInfo *info,
                                                            VkCommandBuffer *handles) {
    struct tracker *tracker = tracker_of(device);
    VkResult result = tracker->next.AllocateCommandBuffers(device, info, handles);
    struct command_pool *pool = handle_map_find(&tracker->command_pools, (uint64_t)info->commandPool);
    for (uint32_t i = 0; result == VK_SUCCESS && pool && i < info->commandBufferCount; i++)
        follow(tracker, pool, handles[i], info->level);
    return result;
}

VKAPI_ATTR void VKAPI_CALL track_FreeCommandBuffers(VkDevice device, VkCommandPool pool, uint32_t count,
                                                    const VkCommandBuffer *handles) {
    struct tracker *tracker = tracker_of(device);
    for (uint32_t i = 0; i < count; i++) {
        struct command_buffer *buffer = command_buffer_of(tracker, handles[i]);
        if (buffer)
            free_buffer(buffer);
    }
    tracker->next.FreeCommandBuffers(device, pool, count, handles);
}
