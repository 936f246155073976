#include "core/support/pipeline_info.h"

#include "core/support/chain.h"

#include <assert.h>
#include <string.h>

/* The other kinds begin like a graphics pipeline, a compute pipeline only up to its flags. */
#define ALIKE(type, member) (offsetof(type, member) == offsetof(VkGraphicsPipelineCreateInfo, member))
#define STAGES_ALIKE(type) (ALIKE(type, flags) && ALIKE(type, stageCount) && ALIKE(type, pStages))
static_assert(ALIKE(VkComputePipelineCreateInfo, flags), "flags");
static_assert(STAGES_ALIKE(VkRayTracingPipelineCreateInfoKHR), "stages");
static_assert(STAGES_ALIKE(VkRayTracingPipelineCreateInfoNV), "stages");
static_assert(STAGES_ALIKE(VkExecutionGraphPipelineCreateInfoAMDX), "stages");

enum {
    COMMON_SIZE = offsetof(VkGraphicsPipelineCreateInfo, pVertexInputState)
};

static VkGraphicsPipelineCreateInfo common_part(const void *info) {
    VkGraphicsPipelineCreateInfo common = {0};
    memcpy(&common, info, COMMON_SIZE);
    return common;
}

size_t pipeline_info_size(const void *info) {
    switch ((int)((const VkBaseInStructure *)info)->sType) {
    case VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO:
        return sizeof(VkGraphicsPipelineCreateInfo);
    case VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO:
        return sizeof(VkComputePipelineCreateInfo);
    case VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR:
        return sizeof(VkRayTracingPipelineCreateInfoKHR);
    case VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_NV:
        return sizeof(VkRayTracingPipelineCreateInfoNV);
    case VK_STRUCTURE_TYPE_EXECUTION_GRAPH_PIPELINE_CREATE_INFO_AMDX:
        return sizeof(VkExecutionGraphPipelineCreateInfoAMDX);
    default:
        return 0;
    }
}

VkFlags64 pipeline_info_flags(const void *info) {
    const VkPipelineCreateFlags2CreateInfoKHR *wide =
        chain_find(info, VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR);
    return wide ? wide->flags : common_part(info).flags;
}

void pipeline_info_set_flags(struct job *job, void *info, VkFlags64 flags) {
    const VkStructureType wide = VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR;
    VkPipelineCreateFlags narrow = (VkPipelineCreateFlags)flags;
    if (chain_find(info, wide))
        ((VkPipelineCreateFlags2CreateInfoKHR *)chain_make_writable(job, info, wide))->flags = flags;
    else
        memcpy((char *)info + offsetof(VkGraphicsPipelineCreateInfo, flags), &narrow, sizeof narrow);
}

const VkPipelineLibraryCreateInfoKHR *pipeline_info_libraries(const void *info) {
    if (((const VkBaseInStructure *)info)->sType == VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR)
        return ((const VkRayTracingPipelineCreateInfoKHR *)info)->pLibraryInfo;
    return chain_find(info, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
}

bool pipeline_info_is_library(const void *info) {
    return pipeline_info_flags(info) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
}

/* A library holds the parts that it names. Unless it names some, a library or a link holds none. */
static bool holds_shader_state(const VkGraphicsPipelineCreateInfo *info) {
    const VkGraphicsPipelineLibraryCreateInfoEXT *parts =
        chain_find(info, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
    if (parts)
        return parts->flags & (VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
                               VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT);
    const VkPipelineLibraryCreateInfoKHR *linked = pipeline_info_libraries(info);
    return !pipeline_info_is_library(info) && !(linked && linked->libraryCount);
}

struct pipeline_stages pipeline_info_stages(const void *info) {
    VkGraphicsPipelineCreateInfo common = common_part(info);
    const VkPipelineBinaryInfoKHR *binaries = chain_find(info, VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR);
    if (binaries && binaries->binaryCount)
        return (struct pipeline_stages){0};
    if (common.sType == VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO)
        return (struct pipeline_stages){&((const VkComputePipelineCreateInfo *)info)->stage, 1};
    if (common.sType == VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO && !holds_shader_state(info))
        return (struct pipeline_stages){0};
    return (struct pipeline_stages){common.pStages, common.pStages ? common.stageCount : 0};
}

void pipeline_info_set_stages(void *info, const VkPipelineShaderStageCreateInfo *stages) {
    if (common_part(info).sType == VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO)
        ((VkComputePipelineCreateInfo *)info)->stage = *stages;
    else
        memcpy((char *)info + offsetof(VkGraphicsPipelineCreateInfo, pStages), &stages, sizeof stages);
}
