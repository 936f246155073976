/* The commands that take a pipeline's create info. */
#include "rewrite/pipelines.h"

#include "core/hooks.h"
#include "core/salt.h"
#include "rewrite/pipeline_batch.h"
#include "timing/timing.h"

static VkResult call_driver(const struct pipeline_call *call, const void *infos) {
    const struct device *device = call->device;
    for (uint32_t i = 0; i < call->count; i++)
        call->pipelines[i] = VK_NULL_HANDLE;
    switch ((int)call->kind) {
    case VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO:
        return device->next.CreateGraphicsPipelines(device->handle, call->cache, call->count, infos,
                                                    call->allocator, call->pipelines);
    case VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO:
        return device->next.CreateComputePipelines(device->handle, call->cache, call->count, infos,
                                                   call->allocator, call->pipelines);
    case VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_NV:
        return device->next.CreateRayTracingPipelinesNV(device->handle, call->cache, call->count, infos,
                                                        call->allocator, call->pipelines);
    case VK_STRUCTURE_TYPE_EXECUTION_GRAPH_PIPELINE_CREATE_INFO_AMDX:
        return device->next.CreateExecutionGraphPipelinesAMDX(device->handle, call->cache, call->count, infos,
                                                              call->allocator, call->pipelines);
    default:
        return device->next.CreateRayTracingPipelinesKHR(device->handle, call->deferred, call->cache,
                                                         call->count, infos, call->allocator,
                                                         call->pipelines);
    }
}

VkResult pipelines_create(struct pipeline_call call) {
    struct device *device = call.device;
    struct pipeline_batch batch;
    pipeline_batch_begin(&batch, device, call.infos, call.count, call.allocator, BATCH_TO_CREATE);

    /* A deferred call would read the batch after it has ended. Vulkan lets any call finish at once. */
    bool asked_to_defer = call.deferred != VK_NULL_HANDLE;
    if (batch.infos != call.infos)
        call.deferred = VK_NULL_HANDLE;
    VkResult result = call_driver(&call, batch.infos);

    /* The whole batch is repeated, because its pipelines may refer to each other by index. */
    while (pipeline_batch_revert_failures(&batch, result, call.pipelines)) {
        for (uint32_t i = 0; i < call.count; i++)
            device->next.DestroyPipeline(device->handle, call.pipelines[i], call.allocator);
        call.deferred = VK_NULL_HANDLE;
        result = call_driver(&call, batch.infos);
    }
    if (!call.deferred)
        pipeline_batch_report_reverted(&batch, call.pipelines);
    pipeline_batch_end(&batch);
    return asked_to_defer && !call.deferred && result == VK_SUCCESS ? VK_OPERATION_NOT_DEFERRED_KHR : result;
}

static VkResult create(struct pipeline_call call) {
    return call.device->timing ? timing_create_pipelines(call) : pipelines_create(call);
}

VKAPI_ATTR VkResult VKAPI_CALL hook_CreateGraphicsPipelines(VkDevice device, VkPipelineCache cache,
                                                            uint32_t count,
                                                            const VkGraphicsPipelineCreateInfo *infos,
                                                            const VkAllocationCallbacks *allocator,
                                                            VkPipeline *pipelines) {
    return create((struct pipeline_call){device_of(device), VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                         VK_NULL_HANDLE, cache, count, infos, allocator, pipelines});
}

VKAPI_ATTR VkResult VKAPI_CALL hook_CreateComputePipelines(VkDevice device, VkPipelineCache cache,
                                                           uint32_t count,
                                                           const VkComputePipelineCreateInfo *infos,
                                                           const VkAllocationCallbacks *allocator,
                                                           VkPipeline *pipelines) {
    return create((struct pipeline_call){device_of(device), VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                         VK_NULL_HANDLE, cache, count, infos, allocator, pipelines});
}

VKAPI_ATTR VkResult VKAPI_CALL hook_CreateRayTracingPipelinesNV(VkDevice device, VkPipelineCache cache,
                                                                uint32_t count,
                                                                const VkRayTracingPipelineCreateInfoNV *infos,
                                                                const VkAllocationCallbacks *allocator,
                                                                VkPipeline *pipelines) {
    return create((struct pipeline_call){device_of(device),
                                         VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_NV,
                                         VK_NULL_HANDLE, cache, count, infos, allocator, pipelines});
}

VKAPI_ATTR VkResult VKAPI_CALL
hook_CreateRayTracingPipelinesKHR(VkDevice device, VkDeferredOperationKHR deferred, VkPipelineCache cache,
                                  uint32_t count, const VkRayTracingPipelineCreateInfoKHR *infos,
                                  const VkAllocationCallbacks *allocator, VkPipeline *pipelines) {
    return create((struct pipeline_call){device_of(device),
                                         VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR, deferred,
                                         cache, count, infos, allocator, pipelines});
}

VKAPI_ATTR VkResult VKAPI_CALL
hook_CreateExecutionGraphPipelinesAMDX(VkDevice device, VkPipelineCache cache, uint32_t count,
                                       const VkExecutionGraphPipelineCreateInfoAMDX *infos,
                                       const VkAllocationCallbacks *allocator, VkPipeline *pipelines) {
    /* Timing does not follow the commands that run a graph. */
    return pipelines_create(
        (struct pipeline_call){device_of(device), VK_STRUCTURE_TYPE_EXECUTION_GRAPH_PIPELINE_CREATE_INFO_AMDX,
                               VK_NULL_HANDLE, cache, count, infos, allocator, pipelines});
}

/* The queries below must see the pipeline as the driver would be asked to create it. */

VKAPI_ATTR VkResult VKAPI_CALL hook_GetPipelineKeyKHR(VkDevice handle, const VkPipelineCreateInfoKHR *info,
                                                      VkPipelineBinaryKeyKHR *key) {
    struct device *device = device_of(handle);
    if (!info) {
        VkResult result = device->next.GetPipelineKeyKHR(handle, NULL, key);
        if (result == VK_SUCCESS)
            salt_mix(device->instance->salt, key->key, key->keySize);
        return result;
    }
    struct pipeline_batch batch;
    pipeline_batch_begin(&batch, device, info->pNext, 1, NULL, BATCH_TO_QUERY);
    const VkPipelineCreateInfoKHR rewritten = {info->sType, (void *)batch.infos};
    VkResult result = device->next.GetPipelineKeyKHR(handle, &rewritten, key);
    pipeline_batch_end(&batch);
    return result;
}

VKAPI_ATTR VkResult VKAPI_CALL hook_CreatePipelineBinariesKHR(VkDevice handle,
                                                              const VkPipelineBinaryCreateInfoKHR *info,
                                                              const VkAllocationCallbacks *allocator,
                                                              VkPipelineBinaryHandlesInfoKHR *binaries) {
    struct device *device = device_of(handle);
    const VkPipelineCreateInfoKHR *pipeline = info->pPipelineCreateInfo;
    if (!pipeline)
        return device->next.CreatePipelineBinariesKHR(handle, info, allocator, binaries);
    struct pipeline_batch batch;
    pipeline_batch_begin(&batch, device, pipeline->pNext, 1, allocator, BATCH_TO_QUERY);
    VkPipelineBinaryCreateInfoKHR rewritten = *info;
    rewritten.pPipelineCreateInfo = &(VkPipelineCreateInfoKHR){pipeline->sType, (void *)batch.infos};
    VkResult result = device->next.CreatePipelineBinariesKHR(handle, &rewritten, allocator, binaries);
    pipeline_batch_end(&batch);
    return result;
}

VKAPI_ATTR void VKAPI_CALL hook_GetPipelineIndirectMemoryRequirementsNV(
    VkDevice handle, const VkComputePipelineCreateInfo *info, VkMemoryRequirements2 *requirements) {
    struct device *device = device_of(handle);
    struct pipeline_batch batch;
    pipeline_batch_begin(&batch, device, info, 1, NULL, BATCH_TO_QUERY);
    device->next.GetPipelineIndirectMemoryRequirementsNV(handle, batch.infos, requirements);
    pipeline_batch_end(&batch);
}
