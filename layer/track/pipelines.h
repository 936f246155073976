/* Follows the creation of pipelines: what they are made of, and how long that takes. */
#pragma once

#include "core/pipeline_call.h"
#include "track/objects.h"

struct created_pipeline {
    const struct pipeline_call *call;
    const void *info; /* its own, among the call's */
    VkPipeline handle;
    struct object *object;
    const struct program_stage *stages; /* its program's, with their names */
};

/* The commands that run an execution graph are not followed, so neither is the graph. */
static inline bool track_follows(const struct pipeline_call *call) {
    return call->kind != VK_STRUCTURE_TYPE_EXECUTION_GRAPH_PIPELINE_CREATE_INFO_AMDX;
}

VkResult track_create_pipelines(void *state, struct pipeline_call call);
