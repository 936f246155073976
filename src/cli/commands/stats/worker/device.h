/* The Vulkan device that a worker compiles on. Faults fail the job. */
#pragma once

#include "cli/commands/stats/worker/interface.h"

struct compiler {
    PFN_vkGetInstanceProcAddr find;
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;
    VkPhysicalDeviceProperties properties;
    char driver_info[VK_MAX_DRIVER_INFO_SIZE];
    VkShaderStageFlags stages; /* that it has */
    bool has_statistics, has_libraries;
};

#define VULKAN(compiler, name) ((PFN_##name)(compiler)->find((compiler)->instance, #name))
#define STRUCTURE(name) .sType = VK_STRUCTURE_TYPE_##name

struct compiler_request {
    const char *device; /* part of its name. Of those that match, the first with statistics is taken */
    const char *application, *engine; /* as rules and drivers will see them */
};

void compiler_open(struct job *job, struct compiler *compiler, const struct compiler_request *request);
void compiler_close(struct compiler *compiler);

void require_success(struct job *job, VkResult result, const char *otherwise);
