/*
 * Hides the work of candidates. Some programs record their command buffers only once, so each draw and
 * dispatch is recorded under a condition: the candidate's word in a mapped buffer. Where Vulkan does not
 * allow that, hidden work is left out as it is recorded.
 */
#include "core/support/chain.h"
#include "find/find.h"
#include "host/find_steps.h"
#include "track/work.h"

#include <string.h>

/* What is kept with a command buffer. Conditions do not nest. */
struct conditions {
    bool has_applications, has_ours;
};

static struct conditions *conditions_of(const struct finder *finder, struct command_buffer *buffer) {
    return command_buffer_data(&finder->subscription, buffer);
}

static void note_applications(struct finder *finder, VkCommandBuffer handle, bool is_active) {
    struct command_buffer *buffer = command_buffer_of(finder->tracker, handle);
    if (buffer)
        conditions_of(finder, buffer)->has_applications = is_active;
}

VKAPI_ATTR VkResult VKAPI_CALL find_BeginCommandBuffer(VkCommandBuffer handle,
                                                       const VkCommandBufferBeginInfo *info) {
    struct finder *finder = finder_of(handle);
    const struct command_buffer *buffer = command_buffer_of(finder->tracker, handle);
    const VkCommandBufferInheritanceConditionalRenderingInfoEXT *inherited =
        chain_find(buffer && buffer->is_secondary ? info->pInheritanceInfo : NULL,
                   VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_CONDITIONAL_RENDERING_INFO_EXT);
    note_applications(finder, handle, inherited && inherited->conditionalRenderingEnable);
    return finder->next.BeginCommandBuffer(handle, info);
}

VKAPI_ATTR void VKAPI_CALL
find_CmdBeginConditionalRenderingEXT(VkCommandBuffer handle, const VkConditionalRenderingBeginInfoEXT *info) {
    struct finder *finder = finder_of(handle);
    note_applications(finder, handle, true);
    finder->next.CmdBeginConditionalRenderingEXT(handle, info);
}

VKAPI_ATTR void VKAPI_CALL find_CmdEndConditionalRenderingEXT(VkCommandBuffer handle) {
    struct finder *finder = finder_of(handle);
    note_applications(finder, handle, false);
    finder->next.CmdEndConditionalRenderingEXT(handle);
}

/* ---- Recording ---- */

static bool takes_condition(const struct finder *finder, struct command_buffer *buffer,
                            enum bind_point point) {
    return finder->words && point != POINT_RAY_TRACING && !buffer->pool->is_protected &&
           !conditions_of(finder, buffer)->has_applications;
}

static bool drops_work(void *context, struct command_buffer *buffer, enum bind_point point) {
    const struct candidate *candidate = candidate_of(context, command_buffer_binding(buffer, point).program);
    return candidate && candidate->is_hidden && !takes_condition(context, buffer, point);
}

static void begin_condition(void *context, struct command_buffer *buffer, enum bind_point point) {
    struct finder *finder = context;
    const struct candidate *candidate = candidate_of(finder, command_buffer_binding(buffer, point).program);
    if (!candidate || !takes_condition(finder, buffer, point))
        return;
    const VkConditionalRenderingBeginInfoEXT info = {
        .sType = VK_STRUCTURE_TYPE_CONDITIONAL_RENDERING_BEGIN_INFO_EXT,
        .buffer = finder->buffer,
        .offset = candidate->index * sizeof *finder->words,
        .flags = VK_CONDITIONAL_RENDERING_INVERTED_BIT_EXT,
    };
    finder->next.CmdBeginConditionalRenderingEXT(buffer->handle, &info);
    conditions_of(finder, buffer)->has_ours = true;
}

static void end_condition(void *context, struct command_buffer *buffer) {
    const struct finder *finder = context;
    if (conditions_of(finder, buffer)->has_ours)
        finder->next.CmdEndConditionalRenderingEXT(buffer->handle);
    conditions_of(finder, buffer)->has_ours = false;
}

const struct observer hiding_observer = {
    .program_size = sizeof(_Atomic(struct candidate *)),
    .command_buffer_size = sizeof(struct conditions),
    .drops_work = drops_work,
    .work_begins = begin_condition,
    .work_ends = end_condition,
};

/* ---- The words ---- */

void hiding_prepare(struct finder *finder, struct device_request *request) {
    static const struct device_feature_group conditional_rendering = {
        .count = 1,
        .core_version = UINT32_MAX,
        .extension = VK_EXT_CONDITIONAL_RENDERING_EXTENSION_NAME,
        .own = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CONDITIONAL_RENDERING_FEATURES_EXT,
                offsetof(VkPhysicalDeviceConditionalRenderingFeaturesEXT, conditionalRendering)},
        .core.type = VK_STRUCTURE_TYPE_MAX_ENUM,
    };
    uint32_t missing = 0;
    finder->has_conditional_rendering =
        device_request_enable(request, &conditional_rendering, &missing) && !missing;
}

void hiding_start(struct finder *finder) {
    VkDevice device = finder->device->handle;
    const VkBufferCreateInfo buffer = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                       .size = FIND_MAX_CANDIDATES * sizeof *finder->words,
                                       .usage = VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT};
    if (!finder->has_conditional_rendering ||
        finder->next.CreateBuffer(device, &buffer, NULL, &finder->buffer) != VK_SUCCESS)
        return;
    VkMemoryRequirements needs;
    finder->next.GetBufferMemoryRequirements(device, finder->buffer, &needs);
    const VkMemoryAllocateInfo memory = {
        VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size,
        physical_device_coherent_type(&finder->device->physical, needs.memoryTypeBits)};
    void *mapped;
    if (finder->next.AllocateMemory(device, &memory, NULL, &finder->memory) == VK_SUCCESS &&
        finder->next.BindBufferMemory(device, finder->buffer, finder->memory, 0) == VK_SUCCESS &&
        finder->next.MapMemory(device, finder->memory, 0, VK_WHOLE_SIZE, 0, &mapped) == VK_SUCCESS)
        finder->words = memset(mapped, 0, (size_t)buffer.size);
}

void hiding_finish(struct finder *finder) {
    if (!finder->buffer)
        return;
    finder->next.DestroyBuffer(finder->device->handle, finder->buffer, NULL);
    finder->next.FreeMemory(finder->device->handle, finder->memory, NULL);
}
