#include "track/render_passes.h"

#include "core/support/chain.h"

#include <stdlib.h>

/* Kept only for a render pass with multiview. */
struct render_pass {
    uint32_t subpass_count;
    uint32_t view_masks[];
};

/* A forgotten view mask would make an observer overrun its queries, so without memory the creation fails. */
static VkResult remember(struct tracker *tracker, VkResult result, VkRenderPass *handle,
                         struct render_pass *pass, const VkAllocationCallbacks *allocator) {
    if (result == VK_SUCCESS && pass && handle_map_add(&tracker->render_passes, (uint64_t)*handle, pass))
        return result;
    free(pass);
    if (result != VK_SUCCESS || handle_map_find(&tracker->render_passes, (uint64_t)*handle))
        return result;
    tracker->next.DestroyRenderPass(tracker->device->handle, *handle, allocator);
    return VK_ERROR_OUT_OF_HOST_MEMORY;
}

static struct render_pass *render_pass_create(uint32_t subpass_count) {
    struct render_pass *pass = malloc(sizeof *pass + subpass_count * sizeof *pass->view_masks);
    if (pass)
        pass->subpass_count = subpass_count;
    return pass;
}

VKAPI_ATTR VkResult VKAPI_CALL track_CreateRenderPass(VkDevice device, const VkRenderPassCreateInfo *info,
                                                      const VkAllocationCallbacks *allocator,
                                                      VkRenderPass *handle) {
    struct tracker *tracker = tracker_of(device);
    VkResult result = tracker->next.CreateRenderPass(device, info, allocator, handle);
    const VkRenderPassMultiviewCreateInfo *multiview =
        chain_find(info, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);
    if (!multiview)
        return result;
    struct render_pass *pass = render_pass_create(multiview->subpassCount);
    for (uint32_t i = 0; pass && i < pass->subpass_count; i++)
        pass->view_masks[i] = multiview->pViewMasks[i];
    return remember(tracker, result, handle, pass, allocator);
}

static VkResult create_render_pass2(PFN_vkCreateRenderPass2 create, VkDevice device,
                                    const VkRenderPassCreateInfo2 *info,
                                    const VkAllocationCallbacks *allocator, VkRenderPass *handle) {
    VkResult result = create(device, info, allocator, handle);
    if (!info->pSubpasses[0].viewMask) /* either every subpass has one, or none has */
        return result;
    struct render_pass *pass = render_pass_create(info->subpassCount);
    for (uint32_t i = 0; pass && i < pass->subpass_count; i++)
        pass->view_masks[i] = info->pSubpasses[i].viewMask;
    return remember(tracker_of(device), result, handle, pass, allocator);
}

VKAPI_ATTR VkResult VKAPI_CALL track_CreateRenderPass2(VkDevice device, const VkRenderPassCreateInfo2 *info,
                                                       const VkAllocationCallbacks *allocator,
                                                       VkRenderPass *handle) {
    return create_render_pass2(tracker_of(device)->next.CreateRenderPass2, device, info, allocator, handle);
}

VKAPI_ATTR VkResult VKAPI_CALL track_CreateRenderPass2KHR(VkDevice device,
                                                          const VkRenderPassCreateInfo2 *info,
                                                          const VkAllocationCallbacks *allocator,
                                                          VkRenderPass *handle) {
    return create_render_pass2(tracker_of(device)->next.CreateRenderPass2KHR, device, info, allocator,
                               handle);
}

VKAPI_ATTR void VKAPI_CALL track_DestroyRenderPass(VkDevice device, VkRenderPass handle,
                                                   const VkAllocationCallbacks *allocator) {
    struct tracker *tracker = tracker_of(device);
    free(handle_map_remove(&tracker->render_passes, (uint64_t)handle));
    tracker->next.DestroyRenderPass(device, handle, allocator);
}

static void enter(struct command_buffer *buffer, uint32_t view_mask) {
    buffer->state.in_pass = true;
    buffer->state.views = view_mask ? __builtin_popcount(view_mask) : 1;
}

static void enter_subpass(struct command_buffer *buffer, VkRenderPass handle, uint32_t subpass) {
    const struct render_pass *pass = handle_map_find(&buffer->tracker->render_passes, (uint64_t)handle);
    buffer->state.render_pass = handle;
    buffer->state.subpass = subpass;
    enter(buffer, pass && subpass < pass->subpass_count ? pass->view_masks[subpass] : 0);
}

void render_pass_begin(struct command_buffer *buffer, const VkRenderPassBeginInfo *info) {
    NOTIFY(buffer->tracker, pass_begins, buffer);
    buffer->state.suspends = false;
    enter_subpass(buffer, info->renderPass, 0);
}

void rendering_begin(struct command_buffer *buffer, const VkRenderingInfo *info) {
    /* Nothing may come between a suspended pass and the one that resumes it. */
    if (!(info->flags & VK_RENDERING_RESUMING_BIT))
        NOTIFY(buffer->tracker, pass_begins, buffer);
    buffer->state.suspends = info->flags & VK_RENDERING_SUSPENDING_BIT;
    enter(buffer, info->viewMask);
}

void pass_inherit(struct command_buffer *buffer, const VkCommandBufferInheritanceInfo *inheritance) {
    if (inheritance->renderPass) {
        enter_subpass(buffer, inheritance->renderPass, inheritance->subpass);
        return;
    }
    const VkCommandBufferInheritanceRenderingInfo *rendering =
        chain_find(inheritance, VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO);
    enter(buffer, rendering ? rendering->viewMask : 0);
}

void subpass_end(struct command_buffer *buffer) {
    NOTIFY(buffer->tracker, section_ends, buffer);
    enter_subpass(buffer, buffer->state.render_pass, buffer->state.subpass + 1);
}

void pass_end(struct command_buffer *buffer) {
    NOTIFY(buffer->tracker, section_ends, buffer);
    buffer->state.in_pass = false;
    buffer->state.views = 1;
}

void pass_ended(struct command_buffer *buffer) {
    if (!buffer->state.suspends)
        NOTIFY(buffer->tracker, pass_ended, buffer);
}
