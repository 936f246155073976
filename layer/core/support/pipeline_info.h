/* Reads the create infos of graphics, compute, ray tracing and execution graph pipelines alike. */
#pragma once

#include "base/job.h"
#include "core/support/api.h"

#include <stdbool.h>

struct pipeline_stages {
    const VkPipelineShaderStageCreateInfo *items;
    uint32_t count;
};

/* The size of the struct, or 0 for a kind of pipeline that the other functions do not take. */
size_t pipeline_info_size(const void *info);

/* Its VkPipelineCreateFlags2, wherever they are given. */
VkFlags64 pipeline_info_flags(const void *info);

/* For a copy of the application's struct. Fails the job if they lie behind an unknown struct. */
void pipeline_info_set_flags(struct job *job, void *info, VkFlags64 flags);

bool pipeline_info_is_library(const void *info);

/* The libraries that it links, or NULL. */
const VkPipelineLibraryCreateInfoKHR *pipeline_info_libraries(const void *info);

/* None where Vulkan ignores them, since their pointers may then be anything. */
struct pipeline_stages pipeline_info_stages(const void *info);

/* Puts as many stages in the place of the present ones. A compute pipeline takes a copy. */
void pipeline_info_set_stages(void *info, const VkPipelineShaderStageCreateInfo *stages);
