/* Follows command pools and command buffers through their lives. */
#include "track/command_buffer.h"

#include <stdlib.h>

static void drop_recording(struct command_buffer *buffer) {
    pthread_mutex_lock(&buffer->timing->lock);
    recording_release(buffer->timing, buffer->recording);
    pthread_mutex_unlock(&buffer->timing->lock);
    buffer->recording = NULL;
}

static void free_buffer(struct command_buffer *buffer) {
    handle_map_remove(&buffer->timing->command_buffers, (uintptr_t)buffer->handle);
    *buffer->link_in_pool = buffer->next_in_pool;
    if (buffer->next_in_pool)
        buffer->next_in_pool->link_in_pool = buffer->link_in_pool;
    drop_recording(buffer);
    free(buffer);
}

static void free_pool(void *value) {
    struct command_pool *pool = value;
    while (pool && pool->buffers)
        free_buffer(pool->buffers);
    free(pool);
}

void command_buffers_finish(struct timing *timing) {
    handle_map_finish(&timing->command_pools, free_pool);
    handle_map_finish(&timing->command_buffers, free);
}

VKAPI_ATTR VkResult VKAPI_CALL timed_CreateCommandPool(VkDevice device, const VkCommandPoolCreateInfo *info,
                                                       const VkAllocationCallbacks *allocator,
                                                       VkCommandPool *handle) {
    struct timing *timing = timing_of(device);
    VkResult result = timing->next.CreateCommandPool(device, info, allocator, handle);
    if (result != VK_SUCCESS || info->queueFamilyIndex >= MAX_QUEUE_FAMILIES)
        return result;
    struct command_pool *pool = malloc(sizeof *pool);
    if (!pool)
        return result;
    *pool = (struct command_pool){.family = info->queueFamilyIndex,
                                  .is_protected = info->flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT};
    if (!handle_map_add(&timing->command_pools, (uint64_t)*handle, pool))
        free(pool);
    return result;
}

VKAPI_ATTR void VKAPI_CALL timed_DestroyCommandPool(VkDevice device, VkCommandPool handle,
                                                    const VkAllocationCallbacks *allocator) {
    struct timing *timing = timing_of(device);
    free_pool(handle_map_remove(&timing->command_pools, (uint64_t)handle));
    timing->next.DestroyCommandPool(device, handle, allocator);
}

static void follow(struct timing *timing, struct command_pool *pool, VkCommandBuffer handle,
                   VkCommandBufferLevel level) {
    struct command_buffer *buffer = malloc(sizeof *buffer);
    if (!buffer || !handle_map_add(&timing->command_buffers, (uintptr_t)handle, buffer)) {
        free(buffer);
        return;
    }
    *buffer = (struct command_buffer){.timing = timing,
                                      .handle = handle,
                                      .is_secondary = level == VK_COMMAND_BUFFER_LEVEL_SECONDARY,
                                      .pool = pool,
                                      .next_in_pool = pool->buffers,
                                      .link_in_pool = &pool->buffers};
    if (pool->buffers)
        pool->buffers->link_in_pool = &buffer->next_in_pool;
    pool->buffers = buffer;
}

VKAPI_ATTR VkResult VKAPI_CALL timed_AllocateCommandBuffers(VkDevice device,
                                                            const VkCommandBufferAllocateInfo *info,
                                                            VkCommandBuffer *handles) {
    struct timing *timing = timing_of(device);
    VkResult result = timing->next.AllocateCommandBuffers(device, info, handles);
    struct command_pool *pool = handle_map_find(&timing->command_pools, (uint64_t)info->commandPool);
    for (uint32_t i = 0; result == VK_SUCCESS && pool && i < info->commandBufferCount; i++)
        follow(timing, pool, handles[i], info->level);
    return result;
}

VKAPI_ATTR void VKAPI_CALL timed_FreeCommandBuffers(VkDevice device, VkCommandPool pool, uint32_t count,
                                                    const VkCommandBuffer *handles) {
    struct timing *timing = timing_of(device);
    for (uint32_t i = 0; i < count; i++) {
        struct command_buffer *buffer = command_buffer_of(timing, handles[i]);
        if (buffer)
            free_buffer(buffer);
    }
    timing->next.FreeCommandBuffers(device, pool, count, handles);
}

static enum untimed_reason obstacle_to_timing(const struct command_buffer *buffer, bool simultaneous) {
    const struct queue_family *family = &buffer->timing->families[buffer->pool->family];
    if (!family->timestamp_mask)
        return UNTIMED_NO_TIMESTAMPS;
    if (buffer->pool->is_protected)
        return UNTIMED_PROTECTED;
    if (buffer->timing->is_device_group)
        return UNTIMED_DEVICE_GROUP;
    /* Its queries could be written twice without a reset between, or by two queues at once. */
    if (simultaneous && (buffer->is_secondary || family->queue_count > 1))
        return UNTIMED_SIMULTANEOUS;
    return UNTIMED_REASON_COUNT;
}

VKAPI_ATTR VkResult VKAPI_CALL timed_BeginCommandBuffer(VkCommandBuffer handle,
                                                        const VkCommandBufferBeginInfo *info) {
    struct timing *timing = timing_of(handle);
    struct command_buffer *buffer = command_buffer_of(timing, handle);
    if (buffer) {
        bool simultaneous = info->flags & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
        drop_recording(buffer);
        buffer->recording = recording_create(buffer->pool->family, simultaneous);
        buffer->state = (struct recording_state){
            .obstacle = obstacle_to_timing(buffer, simultaneous), .variant = timing->variant, .views = 1};
        if (buffer->is_secondary && info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT)
            pass_inherit(buffer, info->pInheritanceInfo);
    }
    return timing->next.BeginCommandBuffer(handle, info);
}

VKAPI_ATTR VkResult VKAPI_CALL timed_EndCommandBuffer(VkCommandBuffer handle) {
    struct timing *timing = timing_of(handle);
    struct command_buffer *buffer = command_buffer_of(timing, handle);
    if (buffer)
        span_end(buffer);
    return timing->next.EndCommandBuffer(handle);
}

VKAPI_ATTR void VKAPI_CALL timed_CmdExecuteCommands(VkCommandBuffer handle, uint32_t count,
                                                    const VkCommandBuffer *secondaries) {
    struct timing *timing = timing_of(handle);
    struct command_buffer *buffer = command_buffer_of(timing, handle);
    if (buffer)
        span_end(buffer);
    for (uint32_t i = 0; buffer && buffer->recording && i < count; i++) {
        const struct command_buffer *secondary = command_buffer_of(timing, secondaries[i]);
        if (secondary && secondary->recording &&
            !recording_add_secondary(buffer->recording, secondary->recording))
            log_warn(&timing->device->instance->settings.log, "out of memory while timing");
    }
    timing->next.CmdExecuteCommands(handle, count, secondaries);
}
