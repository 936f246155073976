/* One call that creates pipelines, of whichever kind, on its way down through the features. */
#pragma once

#include "core/device.h"

struct pipeline_call {
    struct device *device;
    VkStructureType kind; /* that of the create infos */
    VkDeferredOperationKHR deferred;
    VkPipelineCache cache;
    uint32_t count;
    const void *infos;
    const VkAllocationCallbacks *allocator;
    VkPipeline *pipelines;
    size_t height; /* how many features lie between it and the driver */
};

/* Hands the call to the next feature that takes such calls, or else to the driver. */
VkResult pipeline_call_down(struct pipeline_call call);
