#include "core/pipeline_call.h"

#include "core/hooks.h"

static VkResult call_driver(const struct pipeline_call *call) {
    const void *infos = call->infos;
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

VkResult pipeline_call_down(struct pipeline_call call) {
    while (call.height > 0) {
        const struct feature *feature = call.device->instance->features.items[--call.height];
        if (feature->create_pipelines)
            return feature->create_pipelines(call.device->states[call.height], call);
    }
    return call_driver(&call);
}

static VkResult create(struct pipeline_call call) {
    call.height = call.device->instance->features.count;
    return pipeline_call_down(call);
}

VKAPI_ATTR VkResult VKAPI_CALL hook_CreateGraphicsPipelines(VkDevice device, VkPipelineCache cache,
                                                            uint32_t count,
                                                            const VkGraphicsPipelineCreateInfo *infos,
                                                            const VkAllocationCallbacks *allocator,
                                                            VkPipeline *pipelines) {
    return create((struct pipeline_call){device_of(device), VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                         VK_NULL_HANDLE, cache, count, infos, allocator, pipelines, 0});
}

VKAPI_ATTR VkResult VKAPI_CALL hook_CreateComputePipelines(VkDevice device, VkPipelineCache cache,
                                                           uint32_t count,
                                                           const VkComputePipelineCreateInfo *infos,
                                                           const VkAllocationCallbacks *allocator,
                                                           VkPipeline *pipelines) {
    return create((struct pipeline_call){device_of(device), VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                         VK_NULL_HANDLE, cache, count, infos, allocator, pipelines, 0});
}

VKAPI_ATTR VkResult VKAPI_CALL hook_CreateRayTracingPipelinesNV(VkDevice device, VkPipelineCache cache,
                                                                uint32_t count,
                                                                const VkRayTracingPipelineCreateInfoNV *infos,
                                                                const VkAllocationCallbacks *allocator,
                                                                VkPipeline *pipelines) {
    return create((struct pipeline_call){device_of(device),
                                         VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_NV,
                                         VK_NULL_HANDLE, cache, count, infos, allocator, pipelines, 0});
}

VKAPI_ATTR VkResult VKAPI_CALL
hook_CreateRayTracingPipelinesKHR(VkDevice device, VkDeferredOperationKHR deferred, VkPipelineCache cache,
                                  uint32_t count, const VkRayTracingPipelineCreateInfoKHR *infos,
                                  const VkAllocationCallbacks *allocator, VkPipeline *pipelines) {
    return create((struct pipeline_call){device_of(device),
                                         VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR, deferred,
                                         cache, count, infos, allocator, pipelines, 0});
}

VKAPI_ATTR VkResult VKAPI_CALL
hook_CreateExecutionGraphPipelinesAMDX(VkDevice device, VkPipelineCache cache, uint32_t count,
                                       const VkExecutionGraphPipelineCreateInfoAMDX *infos,
                                       const VkAllocationCallbacks *allocator, VkPipeline *pipelines) {
    return create((struct pipeline_call){device_of(device),
                                         VK_STRUCTURE_TYPE_EXECUTION_GRAPH_PIPELINE_CREATE_INFO_AMDX,
                                         VK_NULL_HANDLE, cache, count, infos, allocator, pipelines, 0});
}
