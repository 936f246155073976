/* The test driver's modules, pipelines, pipeline caches and shader objects. */
#include "driver.h"

#include "core/support/chain.h"

#include <stdlib.h>
#include <string.h>

#define HANDLE(type, object) ((type)(uintptr_t)(object))

/* A shader binary is this, then the code. */
static const char binary_mark[16] = "test driver";

struct pipeline_request {
    const void *chain;
    VkFlags64 flags;
    uint32_t stage_count;
    const VkPipelineShaderStageCreateInfo *stages;
};

struct batch {
    VkPipelineCache cache;
    uint32_t count;
    const void *infos;
    const VkAllocationCallbacks *allocator;
    VkPipeline *pipelines;
    VkResult result;
};

static struct driver_object *create_object(const VkAllocationCallbacks *allocator) {
    struct driver_object *object = calloc(1, sizeof *object);
    object->allocator = allocator;
    test_driver.live_objects++;
    test_driver.objects_with_allocator += allocator != NULL;
    return object;
}

static void add_stage(struct driver_object *object, struct code code, const void *chain,
                      const VkSpecializationInfo *specialization) {
    if (test_driver.forgets_code)
        code.size = 0;
    code.words = memcpy(malloc(code.size + 1), code.words, code.size);
    struct driver_stage *stage = &object->stages[object->stage_count++];
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo *required =
        chain_find(chain, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO);
    *stage = (struct driver_stage){.code = code,
                                   .specialization = specialization,
                                   .saw_unknown_struct = chain_find(chain, UNKNOWN_STRUCTURE_TYPE) != NULL,
                                   .subgroup_size = required ? required->requiredSubgroupSize : 0};
    for (uint32_t i = 0; specialization && i < specialization->mapEntryCount; i++) {
        const VkSpecializationMapEntry *entry = &specialization->pMapEntries[i];
        if (entry->constantID < DRIVER_CONSTANTS && entry->size <= sizeof *stage->constants &&
            entry->offset + entry->size <= specialization->dataSize)
            memcpy(&stage->constants[entry->constantID], (const char *)specialization->pData + entry->offset,
                   entry->size);
    }
}

static void destroy_object(struct driver_object *object, const VkAllocationCallbacks *allocator) {
    if (!object)
        return;
    test_driver.wrong_allocators += object->allocator != allocator;
    test_driver.live_objects--;
    for (uint32_t i = 0; i < object->stage_count; i++)
        free((void *)object->stages[i].code.words);
    free(object);
}

static VkResult create_module(VkDevice device, const VkShaderModuleCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkShaderModule *module) {
    struct code code = {info->pCode, info->codeSize};
    if (test_driver.module_is_accepted && !test_driver.module_is_accepted(code))
        return test_driver.rejection ? *test_driver.rejection : VK_ERROR_INVALID_SHADER_NV;
    *module = HANDLE(VkShaderModule, create_object(allocator));
    add_stage(DRIVER_OBJECT(*module), code, info, NULL);
    return VK_SUCCESS;
}

static void destroy_module(VkDevice device, VkShaderModule module, const VkAllocationCallbacks *allocator) {
    destroy_object(DRIVER_OBJECT(module), allocator);
}

static void identify_code(VkDevice device, const VkShaderModuleCreateInfo *info,
                          VkShaderModuleIdentifierEXT *identifier) {
    uint64_t fingerprint = code_fingerprint((struct code){info->pCode, info->codeSize});
    identifier->identifierSize = sizeof fingerprint;
    memcpy(identifier->identifier, &fingerprint, sizeof fingerprint);
}

static void identify_module(VkDevice device, VkShaderModule module, VkShaderModuleIdentifierEXT *identifier) {
    struct code code = DRIVER_OBJECT(module)->stages[0].code;
    identify_code(device, &(VkShaderModuleCreateInfo){.codeSize = code.size, .pCode = code.words},
                  identifier);
}

static struct code stage_code(const VkPipelineShaderStageCreateInfo *stage) {
    if (stage->module)
        return DRIVER_OBJECT(stage->module)->stages[0].code;
    const VkShaderModuleCreateInfo *chained = chain_find(stage, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    return chained ? (struct code){chained->pCode, chained->codeSize} : (struct code){"", 0};
}

static uint64_t stage_fingerprint(const VkPipelineShaderStageCreateInfo *stage) {
    const VkPipelineShaderStageModuleIdentifierCreateInfoEXT *named =
        chain_find(stage, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT);
    uint64_t fingerprint = code_fingerprint(stage_code(stage));
    if (named && named->identifierSize == sizeof fingerprint)
        memcpy(&fingerprint, named->pIdentifier, sizeof fingerprint);
    return fingerprint;
}

static struct pipeline_request request_at(const void *infos, uint32_t i) {
    switch ((int)((const VkBaseInStructure *)infos)->sType) {
    case VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO: {
        const VkComputePipelineCreateInfo *info = (const VkComputePipelineCreateInfo *)infos + i;
        return (struct pipeline_request){info, info->flags, 1, &info->stage};
    }
    case VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO: {
        const VkGraphicsPipelineCreateInfo *info = (const VkGraphicsPipelineCreateInfo *)infos + i;
        const VkGraphicsPipelineLibraryCreateInfoEXT *parts =
            chain_find(info, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
        bool ignored = parts && parts->flags == VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT;
        return (struct pipeline_request){info, info->flags, ignored ? 0 : info->stageCount, info->pStages};
    }
    case VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_NV: {
        const VkRayTracingPipelineCreateInfoNV *info = (const VkRayTracingPipelineCreateInfoNV *)infos + i;
        return (struct pipeline_request){info, info->flags, info->stageCount, info->pStages};
    }
    case VK_STRUCTURE_TYPE_EXECUTION_GRAPH_PIPELINE_CREATE_INFO_AMDX: {
        const VkExecutionGraphPipelineCreateInfoAMDX *info =
            (const VkExecutionGraphPipelineCreateInfoAMDX *)infos + i;
        return (struct pipeline_request){info, info->flags, info->stageCount, info->pStages};
    }
    default: {
        const VkRayTracingPipelineCreateInfoKHR *info = (const VkRayTracingPipelineCreateInfoKHR *)infos + i;
        return (struct pipeline_request){info, info->flags, info->stageCount, info->pStages};
    }
    }
}

static VkResult create_cache(VkDevice device, const VkPipelineCacheCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkPipelineCache *handle) {
    struct pipeline_cache *cache = calloc(1, sizeof *cache);
    if (info->initialDataSize == sizeof *cache)
        memcpy(cache, info->pInitialData, sizeof *cache);
    *handle = HANDLE(VkPipelineCache, cache);
    return VK_SUCCESS;
}

static VkResult get_cache_data(VkDevice device, VkPipelineCache cache, size_t *size, void *data) {
    *size = sizeof(struct pipeline_cache);
    if (data)
        memcpy(data, HANDLE(struct pipeline_cache *, cache), *size);
    return VK_SUCCESS;
}

static void destroy_cache(VkDevice device, VkPipelineCache cache, const VkAllocationCallbacks *allocator) {
    free(HANDLE(struct pipeline_cache *, cache));
}

/* Returns whether the cache had the pipeline. If not, and it may be compiled, the cache now has it. */
static bool use_cache(struct pipeline_cache *cache, struct pipeline_request request, bool may_compile) {
    uint64_t parts[DRIVER_MAX_STAGES][2] = {0};
    for (uint32_t i = 0; i < request.stage_count; i++) {
        const VkSpecializationInfo *values = request.stages[i].pSpecializationInfo;
        parts[i][0] = stage_fingerprint(&request.stages[i]);
        parts[i][1] = values ? code_fingerprint((struct code){values->pData, values->dataSize}) : 0;
    }
    uint64_t key = code_fingerprint((struct code){parts, sizeof parts});
    for (size_t i = 0; i < cache->count; i++) {
        if (cache->keys[i] == key)
            return true;
    }
    if (may_compile && cache->count < DRIVER_CACHED_PIPELINES)
        cache->keys[cache->count++] = key;
    return false;
}

static VkResult create_pipeline(struct pipeline_request request, VkPipelineCache cache,
                                const VkAllocationCallbacks *allocator, VkPipeline *pipeline) {
    bool may_compile = !(request.flags & VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT);
    if (!cache && test_driver.has_disk_cache)
        cache = HANDLE(VkPipelineCache, &test_driver.disk_cache);
    bool cached = cache && use_cache(HANDLE(struct pipeline_cache *, cache), request, may_compile);
    if (!cached && !may_compile)
        return VK_PIPELINE_COMPILE_REQUIRED;
    for (uint32_t i = 0; test_driver.stage_is_accepted && i < request.stage_count; i++) {
        if (!test_driver.stage_is_accepted(stage_code(&request.stages[i])))
            return test_driver.rejection ? *test_driver.rejection : VK_ERROR_UNKNOWN;
    }
    *pipeline = HANDLE(VkPipeline, create_object(allocator));
    for (const VkPipelineShaderStageCreateInfo *stage = request.stages;
         DRIVER_OBJECT(*pipeline)->stage_count < request.stage_count; stage++)
        add_stage(DRIVER_OBJECT(*pipeline), stage_code(stage), stage, stage->pSpecializationInfo);
    for (uint32_t i = 0; i < request.stage_count; i++) {
        DRIVER_OBJECT(*pipeline)->stages[i].fingerprint = stage_fingerprint(&request.stages[i]);
        DRIVER_OBJECT(*pipeline)->stages[i].flags = request.stages[i].flags;
    }
    return VK_SUCCESS;
}

static VkResult create_batch(struct batch batch) {
    test_driver.pipeline_calls++;
    memset(batch.pipelines, 0, batch.count * sizeof *batch.pipelines);
    for (uint32_t i = 0; i < batch.count; i++) {
        struct pipeline_request request = request_at(batch.infos, i);
        const VkPipelineCreateFlags2CreateInfoKHR *wide =
            chain_find(request.chain, VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR);
        request.flags = wide ? wide->flags : request.flags;
        VkResult result = create_pipeline(request, batch.cache, batch.allocator, &batch.pipelines[i]);
        batch.result = batch.result ? batch.result : result; /* Vulkan allows that of any failure */
        if (result != VK_SUCCESS && request.flags & VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT)
            break;
    }
    return batch.result;
}

#define DEFINE_CREATE(function, type)                                                                        \
    static VkResult function(VkDevice device, VkPipelineCache cache, uint32_t count, const type *infos,      \
                             const VkAllocationCallbacks *allocator, VkPipeline *pipelines) {                \
        return create_batch((struct batch){cache, count, infos, allocator, pipelines, VK_SUCCESS});          \
    }
DEFINE_CREATE(create_compute, VkComputePipelineCreateInfo)
DEFINE_CREATE(create_graphics, VkGraphicsPipelineCreateInfo)
DEFINE_CREATE(create_execution_graph, VkExecutionGraphPipelineCreateInfoAMDX)
DEFINE_CREATE(create_ray_tracing_nv, VkRayTracingPipelineCreateInfoNV)

/* A deferred call reads nothing until it is joined. */
static VkResult create_ray_tracing(VkDevice device, VkDeferredOperationKHR deferred, VkPipelineCache cache,
                                   uint32_t count, const VkRayTracingPipelineCreateInfoKHR *infos,
                                   const VkAllocationCallbacks *allocator, VkPipeline *pipelines) {
    struct batch batch = {cache, count, infos, allocator, pipelines, VK_SUCCESS};
    if (!deferred)
        return create_batch(batch);
    *HANDLE(struct batch *, deferred) = batch;
    return VK_OPERATION_DEFERRED_KHR;
}

static VkResult create_deferred(VkDevice device, const VkAllocationCallbacks *allocator,
                                VkDeferredOperationKHR *deferred) {
    *deferred = HANDLE(VkDeferredOperationKHR, calloc(1, sizeof(struct batch)));
    return VK_SUCCESS;
}

static VkResult join_deferred(VkDevice device, VkDeferredOperationKHR deferred) {
    return create_batch(*HANDLE(struct batch *, deferred));
}

static void destroy_deferred(VkDevice device, VkDeferredOperationKHR deferred,
                             const VkAllocationCallbacks *allocator) {
    free(HANDLE(struct batch *, deferred));
}

static void destroy_pipeline(VkDevice device, VkPipeline pipeline, const VkAllocationCallbacks *allocator) {
    destroy_object(DRIVER_OBJECT(pipeline), allocator);
}

static void note_query(const void *info) {
    test_driver.queried_fingerprint = code_fingerprint(stage_code(request_at(info, 0).stages));
}

static VkResult get_pipeline_key(VkDevice device, const VkPipelineCreateInfoKHR *info,
                                 VkPipelineBinaryKeyKHR *key) {
    key->keySize = sizeof key->key;
    memset(key->key, DRIVER_UUID_BYTE, sizeof key->key);
    if (info)
        note_query(info->pNext);
    return VK_SUCCESS;
}

static VkResult create_binaries(VkDevice device, const VkPipelineBinaryCreateInfoKHR *info,
                                const VkAllocationCallbacks *allocator,
                                VkPipelineBinaryHandlesInfoKHR *binaries) {
    note_query(info->pPipelineCreateInfo->pNext);
    return VK_SUCCESS;
}

static void get_indirect_requirements(VkDevice device, const VkComputePipelineCreateInfo *info,
                                      VkMemoryRequirements2 *requirements) {
    note_query(info);
}

static VkResult create_shader(const VkShaderCreateInfoEXT *info, const VkAllocationCallbacks *allocator,
                              VkShaderEXT *shader) {
    struct code code = {info->pCode, info->codeSize};
    if (info->codeType == VK_SHADER_CODE_TYPE_BINARY_EXT) {
        if (code.size < sizeof binary_mark || memcmp(code.words, binary_mark, sizeof binary_mark) != 0)
            return VK_INCOMPATIBLE_SHADER_BINARY_EXT;
        code = (struct code){(const char *)code.words + sizeof binary_mark, code.size - sizeof binary_mark};
    }
    if (test_driver.stage_is_accepted && !test_driver.stage_is_accepted(code))
        return test_driver.rejection ? *test_driver.rejection : VK_ERROR_INITIALIZATION_FAILED;
    *shader = HANDLE(VkShaderEXT, create_object(allocator));
    add_stage(DRIVER_OBJECT(*shader), code, info, info->pSpecializationInfo);
    DRIVER_OBJECT(*shader)->stages[0].flags = info->flags;
    return VK_SUCCESS;
}

static VkResult create_shaders(VkDevice device, uint32_t count, const VkShaderCreateInfoEXT *infos,
                               const VkAllocationCallbacks *allocator, VkShaderEXT *shaders) {
    VkResult first_failure = VK_SUCCESS;
    for (uint32_t i = 0; i < count; i++) {
        shaders[i] = VK_NULL_HANDLE;
        if (first_failure && test_driver.stops_at_first_failure)
            continue;
        VkResult result = create_shader(&infos[i], allocator, &shaders[i]);
        first_failure = first_failure ? first_failure : result;
    }
    return first_failure;
}

static void destroy_shader(VkDevice device, VkShaderEXT shader, const VkAllocationCallbacks *allocator) {
    destroy_object(DRIVER_OBJECT(shader), allocator);
}

static VkResult get_binary(VkDevice device, VkShaderEXT shader, size_t *size, void *data) {
    struct code code = DRIVER_OBJECT(shader)->stages[0].code;
    if (data && *size < sizeof binary_mark + code.size) {
        *size = 0;
        return VK_INCOMPLETE;
    }
    *size = sizeof binary_mark + code.size;
    if (data)
        memcpy(mempcpy(data, binary_mark, sizeof binary_mark), code.words, code.size);
    return VK_SUCCESS;
}

PFN_vkVoidFunction driver_shader_command(const char *name) {
    DRIVER_COMMAND(CreateShaderModule, create_module);
    DRIVER_COMMAND(DestroyShaderModule, destroy_module);
    DRIVER_COMMAND(GetShaderModuleCreateInfoIdentifierEXT, identify_code);
    DRIVER_COMMAND(GetShaderModuleIdentifierEXT, identify_module);
    DRIVER_COMMAND(CreateComputePipelines, create_compute);
    DRIVER_COMMAND(CreateGraphicsPipelines, create_graphics);
    DRIVER_COMMAND(CreateRayTracingPipelinesNV, create_ray_tracing_nv);
    DRIVER_COMMAND(CreateRayTracingPipelinesKHR, create_ray_tracing);
    DRIVER_COMMAND(CreateExecutionGraphPipelinesAMDX, create_execution_graph);
    DRIVER_COMMAND(DestroyPipeline, destroy_pipeline);
    DRIVER_COMMAND(CreatePipelineCache, create_cache);
    DRIVER_COMMAND(GetPipelineCacheData, get_cache_data);
    DRIVER_COMMAND(DestroyPipelineCache, destroy_cache);
    DRIVER_COMMAND(CreateDeferredOperationKHR, create_deferred);
    DRIVER_COMMAND(DeferredOperationJoinKHR, join_deferred);
    DRIVER_COMMAND(DestroyDeferredOperationKHR, destroy_deferred);
    DRIVER_COMMAND(GetPipelineKeyKHR, get_pipeline_key);
    DRIVER_COMMAND(CreatePipelineBinariesKHR, create_binaries);
    DRIVER_COMMAND(GetPipelineIndirectMemoryRequirementsNV, get_indirect_requirements);
    DRIVER_COMMAND(CreateShadersEXT, create_shaders);
    DRIVER_COMMAND(DestroyShaderEXT, destroy_shader);
    DRIVER_COMMAND(GetShaderBinaryDataEXT, get_binary);
    return NULL;
}
