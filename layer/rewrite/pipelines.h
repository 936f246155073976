/* One call that creates pipelines, of whichever kind. */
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
};

/* Creates the pipelines with rewritten shaders; those that the driver rejects get the originals. */
VkResult pipelines_create(struct pipeline_call call);
