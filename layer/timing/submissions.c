#include "timing/submissions.h"

#include "os/clock.h"
#include "timing/reading.h"
#include "timing/spans.h"

#include <stdlib.h>
#include <string.h>

static const uint64_t final_wait_nanoseconds = 1000000000;

struct submission {
    struct submission *next;
    uint64_t number;
    bool is_queued; /* until then, its fence belongs to the submitting thread */
    VkFence fence;
    struct recording **primaries;
    uint32_t primary_count;

    VkCommandPool pool; /* made when first needed, as is the command buffer in it */
    uint32_t family;
    VkCommandBuffer resets;
};

/* One call of vkQueueSubmit, or of vkQueueSubmit2 if `submit2` is set. */
struct submit_call {
    struct timing *timing;
    VkQueue queue;
    PFN_vkQueueSubmit2 submit2;
    uint32_t count;
    const void *batches;
    VkFence fence;
};

/* The primary itself, and then its secondaries. */
#define FOR_EACH_RECORDING(recording, submission)                                                            \
    for (uint32_t primary_ = 0; primary_ < (submission)->primary_count; primary_++)                          \
        for (uint32_t part_ = 0; ((recording) = part_of((submission)->primaries[primary_], part_)); part_++)

static struct recording *part_of(struct recording *primary, uint32_t index) {
    if (index == 0)
        return primary;
    return index <= primary->secondary_count ? primary->secondaries[index - 1] : NULL;
}

static void destroy_submission(const struct timing *timing, struct submission *submission) {
    timing->next.DestroyFence(timing->device->handle, submission->fence, NULL);
    timing->next.DestroyCommandPool(timing->device->handle, submission->pool, NULL);
    free(submission->primaries);
    free(submission);
}

/* ---- Collecting, with the lock held ---- */

static void retire(struct timing *timing, struct submission **link, bool succeeded) {
    struct submission *submission = *link;
    *link = submission->next;
    struct recording *recording = NULL;
    FOR_EACH_RECORDING(recording, submission) {
        if (recording->unread_submission != submission->number)
            continue;
        if (succeeded)
            recording_read(timing, recording);
        else
            recording_abandon(timing, recording, UNTIMED_NO_RESULT);
    }
    while (submission->primary_count)
        recording_release(timing, submission->primaries[--submission->primary_count]);

    if (succeeded && timing->next.ResetFences(timing->device->handle, 1, &submission->fence) == VK_SUCCESS) {
        submission->next = timing->spare_submissions;
        timing->spare_submissions = submission;
    } else {
        destroy_submission(timing, submission);
    }
}

static void collect_locked(struct timing *timing) {
    for (struct submission **link = &timing->oldest_pending; *link;) {
        VkResult status = (*link)->is_queued
                              ? timing->next.GetFenceStatus(timing->device->handle, (*link)->fence)
                              : VK_NOT_READY;
        if (status == VK_NOT_READY)
            link = &(*link)->next;
        else
            retire(timing, link, status == VK_SUCCESS);
    }
    results_write_if_due(&timing->results);
}

/* Passes on the result of a wait. */
static VkResult collect_after(struct timing *timing, VkResult result) {
    if (result == VK_SUCCESS) {
        mutex_lock(&timing->lock);
        collect_locked(timing);
        mutex_unlock(&timing->lock);
    }
    return result;
}

/* All the application's work is done by now, but a fence of ours may lag behind its semaphores. */
void submissions_finish(struct timing *timing) {
    while (timing->oldest_pending) {
        VkResult status = timing->next.WaitForFences(
            timing->device->handle, 1, &timing->oldest_pending->fence, VK_TRUE, final_wait_nanoseconds);
        retire(timing, &timing->oldest_pending, status == VK_SUCCESS);
    }
    for (struct submission *spare; (spare = timing->spare_submissions); destroy_submission(timing, spare))
        timing->spare_submissions = spare->next;
}

/*
 * Each pair of frames has both variants, in a random order, so that no rhythm of the application's can
 * keep step with them. Until it presents, each submission counts as a frame.
 */
static void end_frame(struct timing *timing) {
    if (!timing->variants)
        return;
    uint64_t now = clock_nanoseconds();
    bool switches = ++timing->frame_count % 2 || hash_bytes(&now, sizeof now).low % 2;
    if (switches)
        timing->variants->chosen = timing->variants->chosen == VARIANT_MAIN ? VARIANT_TWIN : VARIANT_MAIN;
}

/* ---- Submitting ---- */

static uint32_t batch_size(const struct submit_call *call, uint32_t batch) {
    return call->submit2 ? ((const VkSubmitInfo2 *)call->batches)[batch].commandBufferInfoCount
                         : ((const VkSubmitInfo *)call->batches)[batch].commandBufferCount;
}

static struct recording *recording_at(const struct submit_call *call, uint32_t batch, uint32_t index) {
    VkCommandBuffer handle =
        call->submit2 ? ((const VkSubmitInfo2 *)call->batches)[batch].pCommandBufferInfos[index].commandBuffer
                      : ((const VkSubmitInfo *)call->batches)[batch].pCommandBuffers[index];
    struct command_buffer *buffer = command_buffer_of(call->timing->tracker, handle);
    return buffer ? timed_buffer_of(call->timing, buffer)->recording : NULL;
}

/* Counts the recordings that hold something to time or to report. `found` may be NULL. */
static uint32_t find_primaries(const struct submit_call *call, struct recording **found) {
    static const uint32_t nothing[UNTIMED_REASON_COUNT];
    uint32_t count = 0;
    for (uint32_t batch = 0; batch < call->count; batch++)
        for (uint32_t i = 0; i < batch_size(call, batch); i++) {
            struct recording *recording = recording_at(call, batch, i);
            if (!recording || (!recording->current && !recording->secondary_count &&
                               memcmp(recording->untimed, nothing, sizeof nothing) == 0))
                continue;
            if (found)
                found[count] = recording;
            count++;
        }
    return count;
}

static struct submission *take_submission(struct timing *timing, uint32_t primary_count) {
    struct submission *submission = timing->spare_submissions;
    if (submission)
        timing->spare_submissions = submission->next;
    else if (!(submission = calloc(1, sizeof *submission)))
        return NULL;
    const VkFenceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    if (!submission->fence &&
        timing->next.CreateFence(timing->device->handle, &info, NULL, &submission->fence) != VK_SUCCESS)
        submission->fence = VK_NULL_HANDLE;
    free(submission->primaries);
    submission->primaries = calloc(primary_count, sizeof *submission->primaries);
    if (submission->fence && submission->primaries)
        return submission;
    destroy_submission(timing, submission);
    return NULL;
}

/* The queries are about to be overwritten. Only a command buffer for simultaneous use can still be running.
 */
static void claim_queries(struct timing *timing, struct recording *recording, uint64_t submission) {
    if (recording->unread_submission && recording->simultaneous)
        recording_abandon(timing, recording, UNTIMED_OVERTAKEN);
    else if (recording->unread_submission)
        recording_read(timing, recording);
    recording->unread_submission = submission;
    for (enum untimed_reason reason = 0; reason < UNTIMED_REASON_COUNT; reason++)
        results_add_untimed(&timing->results, reason, recording->untimed[reason]);
}

static struct submission **link_to(struct timing *timing, const struct submission *submission) {
    struct submission **link = &timing->oldest_pending;
    while (*link != submission)
        link = &(*link)->next;
    return link;
}

static struct submission *begin_submission(const struct submit_call *call, uint32_t primary_count) {
    struct timing *timing = call->timing;
    mutex_lock(&timing->lock);
    collect_locked(timing);
    struct submission *submission = take_submission(timing, primary_count);
    if (submission) {
        submission->next = NULL;
        submission->is_queued = false;
        submission->number = ++timing->submission_count;
        submission->primary_count = find_primaries(call, submission->primaries);
        for (uint32_t i = 0; i < primary_count; i++)
            recording_retain(submission->primaries[i]);
        struct recording *recording = NULL;
        FOR_EACH_RECORDING(recording, submission) {
            claim_queries(timing, recording, submission->number);
        }
        *link_to(timing, NULL) = submission;
    }
    if (!timing->presents)
        end_frame(timing);
    mutex_unlock(&timing->lock);
    return submission;
}

static VkResult make_reset_buffer(const struct timing *timing, struct submission *submission,
                                  uint32_t family) {
    VkDevice device = timing->device->handle;
    timing->next.DestroyCommandPool(device, submission->pool, NULL);
    submission->pool = VK_NULL_HANDLE;
    submission->family = family;
    const VkCommandPoolCreateInfo pool_info = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                               .queueFamilyIndex = family};
    VkCommandBufferAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                        .commandBufferCount = 1};
    VkResult result = timing->next.CreateCommandPool(device, &pool_info, NULL, &info.commandPool);
    if (result != VK_SUCCESS)
        return result;
    submission->pool = info.commandPool;
    result = timing->next.AllocateCommandBuffers(device, &info, &submission->resets);
    return result == VK_SUCCESS ? timing->set_loader_data(device, submission->resets) : result;
}

static VkResult begin_resets(const struct timing *timing, struct submission *submission, uint32_t family) {
    VkResult result = submission->pool && submission->family == family
                          ? timing->next.ResetCommandPool(timing->device->handle, submission->pool, 0)
                          : make_reset_buffer(timing, submission, family);
    const VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                           .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    return result == VK_SUCCESS ? timing->next.BeginCommandBuffer(submission->resets, &info) : result;
}

/* Query commands run in the order of their submission to a queue, so no barrier is needed. */
static VkResult submit_resets(const struct submit_call *call, struct submission *submission) {
    const struct timing *timing = call->timing;
    bool has_begun = false;
    const struct recording *recording = NULL;
    FOR_EACH_RECORDING(recording, submission) {
        for (const struct chunk *chunk = recording->chunks; chunk; chunk = chunk->next) {
            if (!chunk->reset_by_submission)
                continue;
            VkResult result = has_begun ? VK_SUCCESS : begin_resets(timing, submission, recording->family);
            if (result != VK_SUCCESS)
                return result;
            has_begun = true;
            timing->next.CmdResetQueryPool(submission->resets, chunk->pool, chunk->first_query,
                                           CHUNK_QUERIES);
        }
    }
    if (!has_begun)
        return VK_SUCCESS;
    const VkSubmitInfo batch = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                .commandBufferCount = 1,
                                .pCommandBuffers = &submission->resets};
    VkResult result = timing->next.EndCommandBuffer(submission->resets);
    return result == VK_SUCCESS ? timing->next.QueueSubmit(call->queue, 1, &batch, VK_NULL_HANDLE) : result;
}

static VkResult submit_below(const struct submit_call *call, uint32_t count, VkFence fence) {
    return call->submit2 ? call->submit2(call->queue, count, call->batches, fence)
                         : call->timing->next.QueueSubmit(call->queue, count, call->batches, fence);
}

static VkResult submit(struct submit_call call) {
    struct timing *timing = call.timing;
    uint32_t primary_count = find_primaries(&call, NULL);
    if (primary_count == 0)
        return submit_below(&call, call.count, call.fence);
    struct submission *submission = begin_submission(&call, primary_count);
    if (!submission)
        return VK_ERROR_OUT_OF_HOST_MEMORY; /* the work must not run without its resets */

    VkResult result = submit_resets(&call, submission);
    if (result == VK_SUCCESS)
        result = submit_below(&call, call.count, submission->fence);
    mutex_lock(&timing->lock);
    submission->is_queued = true;
    if (result != VK_SUCCESS)
        retire(timing, link_to(timing, submission), false);
    mutex_unlock(&timing->lock);

    /* Any other error would promise that nothing was submitted. */
    if (result == VK_SUCCESS && call.fence && submit_below(&call, 0, call.fence) != VK_SUCCESS)
        return VK_ERROR_DEVICE_LOST;
    return result;
}

VKAPI_ATTR VkResult VKAPI_CALL timed_QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *batches,
                                                 VkFence fence) {
    return submit((struct submit_call){timing_of(queue), queue, NULL, count, batches, fence});
}

VKAPI_ATTR VkResult VKAPI_CALL timed_QueueSubmit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *batches,
                                                  VkFence fence) {
    struct timing *timing = timing_of(queue);
    return submit((struct submit_call){timing, queue, timing->next.QueueSubmit2, count, batches, fence});
}

VKAPI_ATTR VkResult VKAPI_CALL timed_QueueSubmit2KHR(VkQueue queue, uint32_t count,
                                                     const VkSubmitInfo2 *batches, VkFence fence) {
    struct timing *timing = timing_of(queue);
    return submit((struct submit_call){timing, queue, timing->next.QueueSubmit2KHR, count, batches, fence});
}

VKAPI_ATTR VkResult VKAPI_CALL timed_QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR *info) {
    struct timing *timing = timing_of(queue);
    mutex_lock(&timing->lock);
    timing->presents = true;
    end_frame(timing);
    mutex_unlock(&timing->lock);
    return timing->next.QueuePresentKHR(queue, info);
}

VKAPI_ATTR VkResult VKAPI_CALL timed_QueueWaitIdle(VkQueue queue) {
    struct timing *timing = timing_of(queue);
    return collect_after(timing, timing->next.QueueWaitIdle(queue));
}

VKAPI_ATTR VkResult VKAPI_CALL timed_DeviceWaitIdle(VkDevice device) {
    struct timing *timing = timing_of(device);
    return collect_after(timing, timing->next.DeviceWaitIdle(device));
}

VKAPI_ATTR VkResult VKAPI_CALL timed_WaitForFences(VkDevice device, uint32_t count, const VkFence *fences,
                                                   VkBool32 all, uint64_t timeout) {
    struct timing *timing = timing_of(device);
    return collect_after(timing, timing->next.WaitForFences(device, count, fences, all, timeout));
}

VKAPI_ATTR VkResult VKAPI_CALL timed_GetFenceStatus(VkDevice device, VkFence fence) {
    struct timing *timing = timing_of(device);
    return collect_after(timing, timing->next.GetFenceStatus(device, fence));
}

VKAPI_ATTR VkResult VKAPI_CALL timed_WaitSemaphores(VkDevice device, const VkSemaphoreWaitInfo *info,
                                                    uint64_t timeout) {
    struct timing *timing = timing_of(device);
    return collect_after(timing, timing->next.WaitSemaphores(device, info, timeout));
}

VKAPI_ATTR VkResult VKAPI_CALL timed_WaitSemaphoresKHR(VkDevice device, const VkSemaphoreWaitInfo *info,
                                                       uint64_t timeout) {
    struct timing *timing = timing_of(device);
    return collect_after(timing, timing->next.WaitSemaphoresKHR(device, info, timeout));
}
