/*
 * A clock that counts work instead of time, so that timings are exact on any machine. A draw, a dispatch or
 * a trace takes a microsecond for each of work.glsl's ROUNDS, and twenty under the much slower shaders.
 * Lavapipe still runs everything, and decides whether a query is available.
 *
 * With PRETEND_TILES set, draws take their time only when their render pass ends, as on a tiling GPU.
 */
#include "pretending.h"
#include "spv/module.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    TICKS_PER_ROUND = 1000,
    USUAL_SCALE = 100,
    MUCH_SLOWER_SCALE = 2000,
    LARGEST_SUBGROUP = 16,
    CONSTANT_WORDS = 4,
    FACT_CAPACITY = 1 << 16,
};

/* What is known of a handle. A query pool has a fact for each query instead. */
enum {
    COST,  /* of a pipeline or a shader object; of a module, for one round */
    CLOCK, /* of a command buffer */
    DEFERRED_DRAWS,
    BOUND_GRAPHICS,
    BOUND_COMPUTE,
    BOUND_RAY_TRACING,
};

/* Starts as 0. Vulkan's rules keep two threads from using one fact at once. */
static uint64_t *fact(const void *handle, uint32_t which) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct {
        const void *handle;
        uint32_t which;
        uint64_t value;
    } facts[FACT_CAPACITY];
    static size_t count;
    pthread_mutex_lock(&lock);
    size_t i = ((uintptr_t)handle + which) % FACT_CAPACITY;
    while (facts[i].handle && (facts[i].handle != handle || facts[i].which != which))
        i = (i + 1) % FACT_CAPACITY;
    if (!facts[i].handle && ++count == FACT_CAPACITY)
        abort();
    facts[i].handle = handle;
    facts[i].which = which;
    pthread_mutex_unlock(&lock);
    return &facts[i].value;
}

/* A replacement is never optimized, so its SCALE is still among its constants. */
static uint64_t cost_of_round(const uint32_t *code, size_t size) {
    for (const uint32_t *at = code + SPV_HEADER_WORDS; at < code + size / sizeof *code;
         at += *at >> SPV_WORD_COUNT_SHIFT)
        if (*at == (CONSTANT_WORDS << SPV_WORD_COUNT_SHIFT | SpvOpConstant) &&
            at[CONSTANT_WORDS - 1] == MUCH_SLOWER_SCALE)
            return TICKS_PER_ROUND * MUCH_SLOWER_SCALE / USUAL_SCALE;
    return TICKS_PER_ROUND;
}

static uint64_t rounds(const VkSpecializationInfo *values) {
    return values && values->mapEntryCount ? *(const uint32_t *)values->pData : 0;
}

/* With PRETEND_SUBGROUPS there is a choice of sizes, and any but the largest takes twice as long. */
static uint64_t subgroup_penalty(const VkPipelineShaderStageCreateInfo *stage) {
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo *size = stage->pNext;
    return getenv("PRETEND_SUBGROUPS") && !(size && size->requiredSubgroupSize == LARGEST_SUBGROUP) ? 2 : 1;
}

static void GetPhysicalDeviceProperties2(VkPhysicalDevice physical, VkPhysicalDeviceProperties2 *properties) {
    REAL(GetPhysicalDeviceProperties2)(physical, properties);
    VkPhysicalDeviceSubgroupSizeControlProperties *offer = properties->pNext;
    if (offer && offer->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES &&
        getenv("PRETEND_SUBGROUPS")) {
        offer->minSubgroupSize = LARGEST_SUBGROUP / 2;
        offer->maxSubgroupSize = LARGEST_SUBGROUP;
    }
}

static uint64_t cost_of_stages(const VkPipelineShaderStageCreateInfo *stages, uint32_t count) {
    uint64_t cost = 0;
    for (uint32_t i = 0; i < count; i++)
        cost += *fact(stages[i].module, COST) * rounds(stages[i].pSpecializationInfo) *
                subgroup_penalty(&stages[i]);
    return cost;
}

static uint64_t cost_of_libraries(const VkBaseInStructure *link) {
    while (link && link->sType != VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR)
        link = link->pNext;
    const VkPipelineLibraryCreateInfoKHR *libraries = (const void *)link;
    uint64_t cost = 0;
    for (uint32_t i = 0; libraries && i < libraries->libraryCount; i++)
        cost += *fact(libraries->pLibraries[i], COST);
    return cost;
}

static VkResult CreateShaderModule(VkDevice of, const VkShaderModuleCreateInfo *info,
                                   const VkAllocationCallbacks *allocator, VkShaderModule *made) {
    VkResult result = REAL(CreateShaderModule)(of, info, allocator, made);
    *fact(*made, COST) = cost_of_round(info->pCode, info->codeSize);
    return result;
}

static VkResult CreateComputePipelines(VkDevice of, VkPipelineCache cache, uint32_t count,
                                       const VkComputePipelineCreateInfo *infos,
                                       const VkAllocationCallbacks *allocator, VkPipeline *made) {
    VkResult result = REAL(CreateComputePipelines)(of, cache, count, infos, allocator, made);
    for (uint32_t i = 0; i < count; i++)
        *fact(made[i], COST) = cost_of_stages(&infos[i].stage, 1);
    return result;
}

static VkResult CreateGraphicsPipelines(VkDevice of, VkPipelineCache cache, uint32_t count,
                                        const VkGraphicsPipelineCreateInfo *infos,
                                        const VkAllocationCallbacks *allocator, VkPipeline *made) {
    VkResult result = REAL(CreateGraphicsPipelines)(of, cache, count, infos, allocator, made);
    for (uint32_t i = 0; i < count; i++)
        *fact(made[i], COST) =
            cost_of_stages(infos[i].pStages, infos[i].stageCount) + cost_of_libraries(infos[i].pNext);
    return result;
}

static VkResult CreateRayTracingPipelinesKHR(VkDevice of, VkDeferredOperationKHR deferred,
                                             VkPipelineCache cache, uint32_t count,
                                             const VkRayTracingPipelineCreateInfoKHR *infos,
                                             const VkAllocationCallbacks *allocator, VkPipeline *made) {
    VkResult result = REAL(CreateRayTracingPipelinesKHR)(of, deferred, cache, count, infos, allocator, made);
    for (uint32_t i = 0; i < count; i++)
        *fact(made[i], COST) = cost_of_stages(infos[i].pStages, infos[i].stageCount);
    return result;
}

static VkResult CreateShadersEXT(VkDevice of, uint32_t count, const VkShaderCreateInfoEXT *infos,
                                 const VkAllocationCallbacks *allocator, VkShaderEXT *made) {
    VkResult result = REAL(CreateShadersEXT)(of, count, infos, allocator, made);
    for (uint32_t i = 0; i < count; i++)
        *fact(made[i], COST) =
            cost_of_round(infos[i].pCode, infos[i].codeSize) * rounds(infos[i].pSpecializationInfo);
    return result;
}

static void CmdBindPipeline(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipeline pipeline) {
    uint32_t bound = point == VK_PIPELINE_BIND_POINT_COMPUTE ? BOUND_COMPUTE : BOUND_RAY_TRACING;
    *fact(commands, point == VK_PIPELINE_BIND_POINT_GRAPHICS ? BOUND_GRAPHICS : bound) =
        *fact(pipeline, COST);
    REAL(CmdBindPipeline)(commands, point, pipeline);
}

static void CmdBindShadersEXT(VkCommandBuffer commands, uint32_t count, const VkShaderStageFlagBits *stages,
                              const VkShaderEXT *shaders) {
    for (uint32_t i = 0; i < count; i++) {
        if (stages[i] == VK_SHADER_STAGE_FRAGMENT_BIT)
            *fact(commands, BOUND_GRAPHICS) = *fact(shaders[i], COST);
        if (stages[i] == VK_SHADER_STAGE_COMPUTE_BIT)
            *fact(commands, BOUND_COMPUTE) = *fact(shaders[i], COST);
    }
    REAL(CmdBindShadersEXT)(commands, count, stages, shaders);
}

static void CmdDraw(VkCommandBuffer commands, uint32_t vertices, uint32_t instances, uint32_t first_vertex,
                    uint32_t first_instance) {
    *fact(commands, getenv("PRETEND_TILES") ? DEFERRED_DRAWS : CLOCK) += *fact(commands, BOUND_GRAPHICS);
    REAL(CmdDraw)(commands, vertices, instances, first_vertex, first_instance);
}

static void CmdEndRenderPass(VkCommandBuffer commands) {
    *fact(commands, CLOCK) += *fact(commands, DEFERRED_DRAWS);
    *fact(commands, DEFERRED_DRAWS) = 0;
    REAL(CmdEndRenderPass)(commands);
}

static VkResult BeginCommandBuffer(VkCommandBuffer commands, const VkCommandBufferBeginInfo *info) {
    *fact(commands, CLOCK) = 0;
    return REAL(BeginCommandBuffer)(commands, info);
}

static void CmdExecuteCommands(VkCommandBuffer commands, uint32_t count, const VkCommandBuffer *secondaries) {
    for (uint32_t i = 0; i < count; i++)
        *fact(commands, CLOCK) += *fact(secondaries[i], CLOCK);
    REAL(CmdExecuteCommands)(commands, count, secondaries);
}

static void CmdDispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z) {
    *fact(commands, CLOCK) += *fact(commands, BOUND_COMPUTE);
    REAL(CmdDispatch)(commands, x, y, z);
}

typedef const VkStridedDeviceAddressRegionKHR *region;

static void CmdTraceRaysKHR(VkCommandBuffer commands, region generation, region miss, region hit,
                            region callable, uint32_t width, uint32_t height, uint32_t depth) {
    *fact(commands, CLOCK) += *fact(commands, BOUND_RAY_TRACING);
    REAL(CmdTraceRaysKHR)(commands, generation, miss, hit, callable, width, height, depth);
}

static void CmdWriteTimestamp(VkCommandBuffer commands, VkPipelineStageFlagBits stage, VkQueryPool pool,
                              uint32_t query) {
    *fact(pool, query) = *fact(commands, CLOCK);
    REAL(CmdWriteTimestamp)(commands, stage, pool, query);
}

/* A scene's own queries ask for no availability, and keep their real results. */
static VkResult GetQueryPoolResults(VkDevice of, VkQueryPool pool, uint32_t first, uint32_t count,
                                    size_t size, void *data, VkDeviceSize stride, VkQueryResultFlags flags) {
    VkResult result = REAL(GetQueryPoolResults)(of, pool, first, count, size, data, stride, flags);
    for (uint32_t i = 0; i < count && flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT; i++)
        memcpy((char *)data + i * stride, fact(pool, first + i), sizeof(uint64_t));
    return result;
}

PFN_vkVoidFunction working_clock_command(const char *name) {
    OFFER(GetPhysicalDeviceProperties2);
    OFFER(CreateShaderModule);
    OFFER(CreateComputePipelines);
    OFFER(CreateGraphicsPipelines);
    OFFER(CreateRayTracingPipelinesKHR);
    OFFER(CreateShadersEXT);
    OFFER(CmdBindPipeline);
    OFFER(CmdBindShadersEXT);
    OFFER(CmdDraw);
    OFFER(CmdEndRenderPass);
    OFFER(BeginCommandBuffer);
    OFFER(CmdExecuteCommands);
    OFFER(CmdDispatch);
    OFFER(CmdTraceRaysKHR);
    OFFER(CmdWriteTimestamp);
    OFFER(GetQueryPoolResults);
    return NULL;
}
