#include "rewrite/pipelines.h"

#include "core/salt.h"
#include "rewrite/pipeline_batch.h"

static VkResult call_below(struct pipeline_call call, const struct pipeline_batch *batch) {
    call.infos = batch->infos;
    return pipeline_call_down(call);
}

VkResult pipelines_create(const struct configuration *configuration, struct pipeline_call call) {
    const struct rewriter *rewriter = configuration->rewriter;
    struct pipeline_batch batch;
    pipeline_batch_begin(&batch, configuration, call.infos, call.count, call.allocator, BATCH_TO_CREATE);

    /* A deferred call would read the batch after it has ended. Vulkan lets any call finish at once. */
    bool asked_to_defer = call.deferred != VK_NULL_HANDLE;
    if (batch.infos != call.infos)
        call.deferred = VK_NULL_HANDLE;
    VkResult result = call_below(call, &batch);

    /* The whole batch is repeated, because its pipelines may refer to each other by index. */
    while (pipeline_batch_revert_failures(&batch, result, call.pipelines)) {
        for (uint32_t i = 0; i < call.count; i++)
            rewriter->next.DestroyPipeline(rewriter->device->handle, call.pipelines[i], call.allocator);
        call.deferred = VK_NULL_HANDLE;
        result = call_below(call, &batch);
    }
    if (!call.deferred)
        pipeline_batch_note_created(&batch, call.pipelines);
    pipeline_batch_end(&batch);
    return asked_to_defer && !call.deferred && result == VK_SUCCESS ? VK_OPERATION_NOT_DEFERRED_KHR : result;
}

/* The queries below must see the pipeline as the driver would be asked to create it. */

VKAPI_ATTR VkResult VKAPI_CALL rewrite_GetPipelineKeyKHR(VkDevice handle, const VkPipelineCreateInfoKHR *info,
                                                         VkPipelineBinaryKeyKHR *key) {
    const struct rewriter *rewriter = rewriter_of(handle);
    if (!info) {
        VkResult result = rewriter->next.GetPipelineKeyKHR(handle, NULL, key);
        if (result == VK_SUCCESS)
            salt_mix(rewriter->salt, key->key, key->keySize);
        return result;
    }
    struct pipeline_batch batch;
    pipeline_batch_begin(&batch, &rewriter->configuration, info->pNext, 1, NULL, BATCH_TO_QUERY);
    const VkPipelineCreateInfoKHR rewritten = {info->sType, (void *)batch.infos};
    VkResult result = rewriter->next.GetPipelineKeyKHR(handle, &rewritten, key);
    pipeline_batch_end(&batch);
    return result;
}

VKAPI_ATTR VkResult VKAPI_CALL rewrite_CreatePipelineBinariesKHR(VkDevice handle,
                                                                 const VkPipelineBinaryCreateInfoKHR *info,
                                                                 const VkAllocationCallbacks *allocator,
                                                                 VkPipelineBinaryHandlesInfoKHR *binaries) {
    const struct rewriter *rewriter = rewriter_of(handle);
    const VkPipelineCreateInfoKHR *pipeline = info->pPipelineCreateInfo;
    if (!pipeline)
        return rewriter->next.CreatePipelineBinariesKHR(handle, info, allocator, binaries);
    struct pipeline_batch batch;
    pipeline_batch_begin(&batch, &rewriter->configuration, pipeline->pNext, 1, allocator, BATCH_TO_QUERY);
    VkPipelineBinaryCreateInfoKHR rewritten = *info;
    rewritten.pPipelineCreateInfo = &(VkPipelineCreateInfoKHR){pipeline->sType, (void *)batch.infos};
    VkResult result = rewriter->next.CreatePipelineBinariesKHR(handle, &rewritten, allocator, binaries);
    pipeline_batch_end(&batch);
    return result;
}

VKAPI_ATTR void VKAPI_CALL rewrite_GetPipelineIndirectMemoryRequirementsNV(
    VkDevice handle, const VkComputePipelineCreateInfo *info, VkMemoryRequirements2 *requirements) {
    const struct rewriter *rewriter = rewriter_of(handle);
    struct pipeline_batch batch;
    pipeline_batch_begin(&batch, &rewriter->configuration, info, 1, NULL, BATCH_TO_QUERY);
    rewriter->next.GetPipelineIndirectMemoryRequirementsNV(handle, batch.infos, requirements);
    pipeline_batch_end(&batch);
}
