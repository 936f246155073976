/* Follows the creation of pipelines: what they are made of, how long that takes, and their twins. */
#include "base/vector.h"
#include "core/support/chain.h"
#include "core/support/pipeline_info.h"
#include "host/clock.h"
#include "track/objects.h"

typedef VECTOR(struct program_stage) stage_vector;

struct creation {
    struct timing *timing;
    struct pipeline_call call;
    uint32_t index; /* of the pipeline being followed */
    uint64_t nanoseconds[VARIANT_COUNT];
    VkPipeline twin;
};

static const void *info_at(const struct pipeline_call *call, uint32_t index) {
    return (const char *)call->infos + index * pipeline_info_size(call->infos);
}

static const VkPipelineLibraryCreateInfoKHR *libraries_of(const void *info) {
    if (((const VkBaseInStructure *)info)->sType == VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR)
        return ((const VkRayTracingPipelineCreateInfoKHR *)info)->pLibraryInfo;
    return chain_find(info, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
}

static bool is_library(const void *info) {
    return pipeline_info_flags(info) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
}

/* Returns false if a stage comes without its SPIR-V. */
static bool gather_own_stages(struct job *job, struct timing *timing, const void *info,
                              stage_vector *stages) {
    struct pipeline_stages given = pipeline_info_stages(info);
    for (uint32_t i = 0; i < given.count; i++) {
        const VkPipelineShaderStageCreateInfo *stage = &given.items[i];
        const struct object *module = handle_map_find(&timing->modules, (uint64_t)stage->module);
        const VkShaderModuleCreateInfo *code = chain_find(stage, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
        if (!module && (stage->module || !code))
            return false;
        struct hash shader = module ? module->shader : hash_bytes(code->pCode, code->codeSize);
        struct program_stage described =
            stage_describe(job, stage->stage, shader, stage->pName, stage->pSpecializationInfo);
        const VkDebugUtilsObjectNameInfoEXT *name =
            chain_find(stage, VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT);
        if (name || module)
            described.name = name ? name->pObjectName : object_name(job, timing, module);
        VECTOR_PUSH(job, *stages, described);
    }
    return true;
}

static bool gather_stages(struct job *job, struct timing *timing, const void *info, stage_vector *stages) {
    const VkPipelineBinaryInfoKHR *binaries = chain_find(info, VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR);
    if (binaries && binaries->binaryCount)
        return false;
    const VkPipelineLibraryCreateInfoKHR *libraries = libraries_of(info);
    for (uint32_t i = 0; libraries && i < libraries->libraryCount; i++) {
        const struct object *library =
            handle_map_find(&timing->pipelines, (uint64_t)libraries->pLibraries[i]);
        if (!library || !library->program)
            return false;
        VECTOR_APPEND(job, *stages, library->program->stages, library->program->stage_count);
    }
    return gather_own_stages(job, timing, info, stages);
}

/* ---- Twins ---- */

static uint64_t twin_of(struct job *job, struct handle_map *map, uint64_t handle) {
    const struct object *object = handle_map_find(map, handle);
    if (!object || !object->twin)
        job_fail(job, VKHONE_UNSUPPORTED, "a module or a library has no twin");
    return object->twin;
}

static void use_twin_parts(struct job *job, struct timing *timing, void *info) {
    struct pipeline_stages given = pipeline_info_stages(info);
    if (given.count) {
        VkPipelineShaderStageCreateInfo *stages = job_copy(job, given.items, given.count, sizeof *stages);
        for (uint32_t i = 0; i < given.count; i++)
            if (stages[i].module)
                stages[i].module = (VkShaderModule)twin_of(job, &timing->modules, (uint64_t)stages[i].module);
        pipeline_info_set_stages(info, stages);
    }
    if (!libraries_of(info) || !libraries_of(info)->libraryCount)
        return;
    VkPipelineLibraryCreateInfoKHR *libraries =
        chain_make_writable(job, info, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
    VkPipeline *twins = JOB_NEW(job, VkPipeline, libraries->libraryCount);
    for (uint32_t i = 0; i < libraries->libraryCount; i++)
        twins[i] = (VkPipeline)twin_of(job, &timing->pipelines, (uint64_t)libraries->pLibraries[i]);
    libraries->pLibraries = twins;
}

/* It is built alone and outside the application's cache, so it derives from nothing and has to compile. */
static void create_twin(struct job *job, void *context) {
    const VkFlags64 dropped =
        VK_PIPELINE_CREATE_DERIVATIVE_BIT | VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
    struct creation *creation = context;
    const struct pipeline_call *call = &creation->call;
    void *info = job_copy(job, info_at(call, creation->index), 1, pipeline_info_size(call->infos));
    if (pipeline_info_flags(info) & dropped)
        pipeline_info_set_flags(job, info, pipeline_info_flags(info) & ~dropped);
    use_twin_parts(job, creation->timing, info);

    uint64_t start = clock_nanoseconds();
    VkResult result = pipelines_create((struct pipeline_call){.device = creation->timing->twin_device,
                                                              .kind = call->kind,
                                                              .count = 1,
                                                              .infos = info,
                                                              .allocator = call->allocator,
                                                              .pipelines = &creation->twin});
    creation->nanoseconds[VARIANT_TWIN] = clock_nanoseconds() - start;
    if (result != VK_SUCCESS)
        job_fail(job, VKHONE_UNSUPPORTED, "the driver did not build a twin (VkResult %d)", result);
}

/* A ray tracing pipeline's shader handles are in the application's buffers, so no twin could stand in. */
static bool may_have_twin(const struct creation *creation) {
    VkStructureType kind = creation->call.kind;
    return creation->timing->twin_device && (kind == VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO ||
                                             kind == VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO);
}

static void destroy_twin(const struct timing *timing, uint64_t twin, const VkAllocationCallbacks *allocator) {
    if (twin)
        timing->next.DestroyPipeline(timing->device->handle, (VkPipeline)twin, allocator);
}

/* ---- Creating ---- */

static void follow_pipeline(struct job *job, void *context) {
    struct creation *creation = context;
    struct timing *timing = creation->timing;
    const void *info = info_at(&creation->call, creation->index);
    stage_vector stages = {0};
    VECTOR_RESERVE(job, stages, 1);
    if (!gather_stages(job, timing, info, &stages) || (stages.count == 0 && !is_library(info)))
        return;
    struct program *program = program_intern(timing, stages.items, stages.count);
    creation->twin = VK_NULL_HANDLE;
    if (program && may_have_twin(creation))
        timing_try(timing, create_twin, creation);

    VkPipeline variants[VARIANT_COUNT] = {creation->call.pipelines[creation->index], creation->twin};
    const struct object object = {.twin = (uint64_t)creation->twin, .program = program};
    if (!object_add(&timing->pipelines, (uint64_t)variants[VARIANT_MAIN], object)) {
        destroy_twin(timing, object.twin, creation->call.allocator);
        return;
    }
    if (!program || is_library(info))
        return;
    for (enum variant variant = 0; variant < VARIANT_COUNT && variants[variant]; variant++) {
        program_announce(timing, program, stages.items, variant, creation->nanoseconds[variant]);
        if (timing->has_statistics &&
            pipeline_info_flags(info) & VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR)
            driver_statistics_write(timing, program, variant, variants[variant]);
    }
}

static void ask_for_statistics(struct job *job, void *context) {
    struct pipeline_call *call = context;
    size_t size = pipeline_info_size(call->infos);
    char *infos = job_copy(job, call->infos, call->count, size);
    for (char *info = infos; info < infos + call->count * size; info += size)
        if (!chain_find(info, VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR)) /* its flags are settled */
            pipeline_info_set_flags(
                job, info, pipeline_info_flags(info) | VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR);
    call->infos = infos;
}

VkResult timing_create_pipelines(struct pipeline_call call) {
    struct timing *timing = call.device->timing;
    struct job job;
    job_init(&job, NULL);
    if (timing->has_statistics && call.count)
        (void)job_try(&job, ask_for_statistics, &call);

    /* Vulkan lets any call finish at once, and only then can it be timed. */
    bool asked_to_defer = call.deferred != VK_NULL_HANDLE;
    call.deferred = VK_NULL_HANDLE;
    uint64_t start = clock_nanoseconds();
    VkResult result = pipelines_create(call);
    uint64_t nanoseconds = clock_nanoseconds() - start;

    for (uint32_t i = 0; i < call.count; i++)
        if (call.pipelines[i])
            timing_try(timing, follow_pipeline,
                       &(struct creation){timing, call, i, {nanoseconds / call.count, 0}, VK_NULL_HANDLE});
    job_finish(&job);
    return asked_to_defer && result == VK_SUCCESS ? VK_OPERATION_NOT_DEFERRED_KHR : result;
}

VKAPI_ATTR void VKAPI_CALL timed_DestroyPipeline(VkDevice device, VkPipeline pipeline,
                                                 const VkAllocationCallbacks *allocator) {
    struct timing *timing = timing_of(device);
    destroy_twin(timing, object_remove(&timing->pipelines, (uint64_t)pipeline), allocator);
    timing->next.DestroyPipeline(device, pipeline, allocator);
}
