/*
 * A copy of an array of pipeline create infos, of any one kind, whose stages use rewritten shaders.
 *
 * A stage is rewritten by naming a temporary module, which takes precedence over chained code. The
 * chains themselves are shared with the application, so structs of unknown type survive.
 */
#pragma once

#include "base/job.h"
#include "rewrite/shader.h"

struct batch_stage {
    uint32_t pipeline;           /* its index in the batch */
    uint32_t position;           /* its index in the pipeline */
    const struct shader *shader; /* its module's, or `chained`; NULL if the layer has no hand in it */
    struct shader chained;
    struct rewrite rewrite; /* zero if the application's module is used as it is */
    VkShaderModule temporary;
    bool lacks_original; /* its module is rewritten, and the original is no longer kept */
    bool reverted;
    VkPipelineShaderStageCreateInfo unadjusted; /* has a type only once a rule has adjusted the stage */
    struct shader_use use;
    bool has_alias;   /* see identifiers.h */
    struct hash hash; /* of the application's code, if it has an alias */
};

struct pipeline_batch {
    const struct configuration *configuration;
    const VkAllocationCallbacks *allocator;
    const void *infos; /* for the driver: the application's own array while nothing differs from it */
    size_t info_size;
    uint32_t count;
    char *copied_infos;
    VkPipelineShaderStageCreateInfo *copied_stages; /* those of all pipelines in a row */
    struct batch_stage *stages;                     /* what is known of each */
    size_t stage_count;
    struct job job; /* owns the copies of chains */
};

enum batch_purpose {
    BATCH_TO_CREATE,
    BATCH_TO_QUERY, /* nothing is reported or dumped */
};

/* Never fails: without memory, and for an unknown kind of pipeline, the batch is the application's. */
void pipeline_batch_begin(struct pipeline_batch *batch, const struct configuration *configuration,
                          const void *infos, uint32_t count, const VkAllocationCallbacks *allocator,
                          enum batch_purpose purpose);
void pipeline_batch_end(struct pipeline_batch *batch);

/* Gives the pipelines that the driver may have rejected their original shaders. Returns whether any changed.
 */
bool pipeline_batch_revert_failures(struct pipeline_batch *batch, VkResult result,
                                    const VkPipeline *pipelines);

/* For the pipelines that now exist: reports their reverted shaders, and remembers their identifiers. */
void pipeline_batch_note_created(const struct pipeline_batch *batch, const VkPipeline *pipelines);
