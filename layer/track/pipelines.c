#include "track/pipelines.h"

#include "base/vector.h"
#include "core/records.h"
#include "core/support/chain.h"
#include "core/support/pipeline_info.h"
#include "os/clock.h"
#include "rewrite/modules.h"
#include "rules/outline.h"

typedef VECTOR(struct program_stage) stage_vector;

struct creation {
    struct tracker *tracker;
    struct created_pipeline created;
    uint64_t nanoseconds;
};

/* Returns false if a stage comes without its SPIR-V. */
static bool gather_own_stages(struct job *job, struct tracker *tracker, const void *info,
                              stage_vector *stages) {
    struct pipeline_stages given = pipeline_info_stages(info);
    for (uint32_t i = 0; i < given.count; i++) {
        const VkPipelineShaderStageCreateInfo *stage = &given.items[i];
        const struct module *module = module_find(tracker->rewriter, stage->module);
        const VkShaderModuleCreateInfo *code = chain_find(stage, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
        if (!module && (stage->module || !code))
            return false;
        struct hash shader = module ? module->hash : hash_bytes(code->pCode, code->codeSize);
        struct program_stage described =
            stage_describe(job, stage->stage, shader, stage->pName, stage->pSpecializationInfo);
        if (!module || module->source)
            described.source =
                module ? module->source : shader_outline(job, code->pCode, code->codeSize).source;
        described.suits_any_subgroup =
            !stage_requires_subgroup_size(stage) &&
            (module ? module->ignores_subgroups : shader_ignores_subgroups(code->pCode, code->codeSize));
        const VkDebugUtilsObjectNameInfoEXT *name =
            chain_find(stage, VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT);
        if (name || module)
            described.name = name ? name->pObjectName : debug_name_copy(job, tracker, &module->name);
        VECTOR_PUSH(job, *stages, described);
    }
    return true;
}

static bool gather_stages(struct job *job, struct tracker *tracker, const void *info, stage_vector *stages) {
    const VkPipelineBinaryInfoKHR *binaries = chain_find(info, VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR);
    if (binaries && binaries->binaryCount)
        return false;
    const VkPipelineLibraryCreateInfoKHR *libraries = pipeline_info_libraries(info);
    for (uint32_t i = 0; libraries && i < libraries->libraryCount; i++) {
        const struct object *library =
            handle_map_find(&tracker->pipelines, (uint64_t)libraries->pLibraries[i]);
        if (!library)
            return false;
        VECTOR_APPEND(job, *stages, library->program->stages, library->program->stage_count);
    }
    return gather_own_stages(job, tracker, info, stages);
}

static void follow_pipeline(struct job *job, void *context) {
    struct creation *creation = context;
    struct tracker *tracker = creation->tracker;
    struct created_pipeline *created = &creation->created;
    stage_vector stages = {0};
    VECTOR_RESERVE(job, stages, 1);
    if (!gather_stages(job, tracker, created->info, &stages) ||
        (stages.count == 0 && !pipeline_info_is_library(created->info)))
        return;
    const struct object object = {.is_pipeline = true,
                                  .program = program_intern(tracker, stages.items, stages.count),
                                  .creation_nanoseconds = creation->nanoseconds};
    created->stages = stages.items;
    created->object = object.program ? object_add(tracker, (uint64_t)created->handle, object) : NULL;
    if (created->object)
        NOTIFY(tracker, pipeline_created, created);
}

VkResult track_create_pipelines(void *state, struct pipeline_call call) {
    if (!track_follows(&call))
        return pipeline_call_down(call);
    /* Vulkan lets any call finish at once, and only then are there pipelines to follow. */
    bool asked_to_defer = call.deferred != VK_NULL_HANDLE;
    call.deferred = VK_NULL_HANDLE;
    uint64_t start = clock_nanoseconds();
    VkResult result = pipeline_call_down(call);
    uint64_t nanoseconds = clock_nanoseconds() - start;

    for (uint32_t i = 0; i < call.count; i++) {
        const void *info = (const char *)call.infos + i * pipeline_info_size(call.infos);
        struct creation creation = {
            state, {.call = &call, .info = info, .handle = call.pipelines[i]}, nanoseconds / call.count};
        if (call.pipelines[i])
            try_or_warn(call.device, "cannot follow a pipeline", follow_pipeline, &creation);
    }
    return asked_to_defer && result == VK_SUCCESS ? VK_OPERATION_NOT_DEFERRED_KHR : result;
}
