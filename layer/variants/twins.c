#include "variants/twins.h"

#include "core/records.h"
#include "core/support/chain.h"
#include "core/support/pipeline_info.h"
#include "os/clock.h"
#include "rewrite/modules.h"
#include "rewrite/pipelines.h"
#include "rewrite/shader_objects.h"

/* ---- Pipelines ---- */

struct pipeline_request {
    const struct variants *variants;
    const struct created_pipeline *created;
};

static void require_twin_modules(struct job *job, const struct variants *variants, const void *info) {
    struct pipeline_stages stages = pipeline_info_stages(info);
    for (uint32_t i = 0; i < stages.count; i++)
        if (stages.items[i].module && !module_find_build(&variants->configuration, stages.items[i].module))
            job_fail(job, VKHONE_UNSUPPORTED, "one of its modules has none");
}

static void use_twin_libraries(struct job *job, const struct variants *variants, void *info) {
    if (!pipeline_info_libraries(info) || !pipeline_info_libraries(info)->libraryCount)
        return;
    VkPipelineLibraryCreateInfoKHR *libraries =
        chain_make_writable(job, info, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
    VkPipeline *twins = JOB_NEW(job, VkPipeline, libraries->libraryCount);
    for (uint32_t i = 0; i < libraries->libraryCount; i++) {
        struct object *library =
            handle_map_find(&variants->tracker->pipelines, (uint64_t)libraries->pLibraries[i]);
        if (!library || !twin_of(variants, library)->handle)
            job_fail(job, VKHONE_UNSUPPORTED, "one of its libraries has none");
        twins[i] = (VkPipeline)twin_of(variants, library)->handle;
    }
    libraries->pLibraries = twins;
}

/* It is built alone and outside the application's cache, so it derives from nothing and has to compile. */
static void create_pipeline(struct job *job, void *context) {
    const VkFlags64 dropped =
        VK_PIPELINE_CREATE_DERIVATIVE_BIT | VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
    const struct pipeline_request *request = context;
    const struct variants *variants = request->variants;
    const struct created_pipeline *created = request->created;
    void *info = job_copy(job, created->info, 1, pipeline_info_size(created->info));
    if (pipeline_info_flags(info) & dropped)
        pipeline_info_set_flags(job, info, pipeline_info_flags(info) & ~dropped);
    require_twin_modules(job, variants, info);
    use_twin_libraries(job, variants, info);

    VkPipeline twin = VK_NULL_HANDLE;
    const struct pipeline_call call = {.device = variants->device,
                                       .kind = created->call->kind,
                                       .count = 1,
                                       .infos = info,
                                       .allocator = created->call->allocator,
                                       .pipelines = &twin};
    uint64_t start = clock_nanoseconds();
    VkResult result = pipelines_create(&variants->configuration, call);
    if (result != VK_SUCCESS)
        job_fail(job, VKHONE_UNSUPPORTED, "the driver did not build it (VkResult %d)", result);
    *twin_of(variants, created->object) = (struct twin){(uint64_t)twin, clock_nanoseconds() - start};
}

/* A ray tracing pipeline's shader handles are in the application's buffers, so no twin could stand in. */
void twin_create_pipeline(void *context, const struct created_pipeline *created) {
    struct pipeline_request request = {context, created};
    if (created->call->kind == VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO ||
        created->call->kind == VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO)
        try_or_warn(request.variants->device, "a pipeline has no twin", create_pipeline, &request);
}

/* ---- Shader objects ---- */

struct shaders_request {
    const struct variants *variants;
    const struct created_shaders *created;
};

/* Linked shaders must be bound together, so either all get a twin or none does. */
static void create_shaders(struct job *job, void *context) {
    const struct shaders_request *request = context;
    const struct variants *variants = request->variants;
    const struct created_shaders *created = request->created;
    VkShaderEXT *twins = JOB_NEW(job, VkShaderEXT, created->count);
    uint64_t start = clock_nanoseconds();
    VkResult result = shader_objects_create(&variants->configuration, created->count, created->infos,
                                            created->allocator, twins);
    uint64_t nanoseconds = clock_nanoseconds() - start;
    for (uint32_t i = 0; i < created->count; i++) {
        if (result == VK_SUCCESS && created->objects[i])
            *twin_of(variants, created->objects[i]) =
                (struct twin){(uint64_t)twins[i], nanoseconds / created->count};
        else if (twins[i])
            variants->next.DestroyShaderEXT(variants->device->handle, twins[i], created->allocator);
    }
}

void twin_create_shaders(void *context, const struct created_shaders *created) {
    for (uint32_t i = 0; i < created->count; i++)
        if (created->infos[i].codeType != VK_SHADER_CODE_TYPE_SPIRV_EXT || !created->handles[i])
            return;
    struct shaders_request request = {context, created};
    try_or_warn(request.variants->device, "shader objects have no twins", create_shaders, &request);
}

/* ---- Either ---- */

void twin_destroy(void *context, struct object *object, const VkAllocationCallbacks *allocator) {
    const struct variants *variants = context;
    uint64_t twin = twin_of(variants, object)->handle;
    if (twin && object->is_pipeline)
        variants->next.DestroyPipeline(variants->device->handle, (VkPipeline)twin, allocator);
    else if (twin)
        variants->next.DestroyShaderEXT(variants->device->handle, (VkShaderEXT)twin, allocator);
}
