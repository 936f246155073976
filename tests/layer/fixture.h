/* The layer on the real loader and the test driver, for cmocka tests. Each test gets a fresh folder. */
#pragma once

#include "base/job.h"
#include "driver.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define LAYER_TEST(function) cmocka_unit_test_setup_teardown(function, fixture_setup, fixture_teardown)

/* Calls a device command that the loader may be too old to export. */
#define CALL(device, command, ...)                                                                           \
    ((PFN_vk##command)vkGetDeviceProcAddr(device, "vk" #command))(device, __VA_ARGS__)

/* The working folder then has the report "report", the log "log" and the cache "cache". */
int fixture_setup(void **state);
int fixture_teardown(void **state);

/* Later instances get the copy of the layer that has spies.c linked in. */
void use_spied_layer(void);

struct gpu {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;
};

struct gpu_options {
    uint32_t api_version; /* 0 is Vulkan 1.0 */
    uint32_t device_index;
    const void *instance_chain, *device_chain;
    const char *device_extension;
};

static const struct gpu_options vulkan_1_3 = {.api_version = VK_API_VERSION_1_3};

VkResult gpu_try_open(struct gpu *gpu, struct gpu_options options);
struct gpu gpu_open(struct gpu_options options);
VkResult gpu_add_device(struct gpu *gpu, struct gpu_options options);
void gpu_close(struct gpu gpu);

/* These live until the test ends. */
struct code shader_named(const char *name);
struct code rewritten(struct code code, const vkhone_options *options);
struct code optimized(struct code code, const char *passes);
struct code specialized(struct code code, VkShaderStageFlagBits stage, const uint32_t *scale);

bool code_equal(struct code a, struct code b);
#define assert_code(handle, stage, expected)                                                                 \
    assert_true(code_equal(DRIVER_OBJECT(handle)->stages[stage].code, expected))

VkShaderModuleCreateInfo module_info(struct code code);
VkShaderModule create_module(VkDevice device, struct code code);

/* Gives specialization constant 0 the value that `scale` points to. */
VkSpecializationInfo scale_value(const uint32_t *scale);

/* The entry point is "main". */
VkPipelineShaderStageCreateInfo stage_info(VkShaderStageFlagBits stage, VkShaderModule module,
                                           const void *chain, const VkSpecializationInfo *values);
VkComputePipelineCreateInfo compute_info(VkShaderModule module, const void *chain,
                                         const VkSpecializationInfo *values);
VkShaderCreateInfoEXT object_info(struct code code, const VkSpecializationInfo *values);

void write_text(const char *path, const char *format, ...) PRINTF_LIKE(2);

/* How many lines of the file hold the text. The file need not exist. */
int count_lines(const char *path, const char *text);
