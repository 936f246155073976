#include "fixture.h"

#include "host/buffer.h"
#include "os/file.h"
#include "support/file.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

static struct job memory;
static char folder[64];
static int real_stderr;

/* Exists under a sanitizer, whose findings must not vanish into the log. */
__attribute__((weak)) void __sanitizer_set_report_fd(void *descriptor);

int fixture_setup(void **state) {
    (void)state;
    job_init(&memory, NULL);
    strcpy(folder, "/tmp/vkhone-layer-XXXXXX");
    assert_non_null(mkdtemp(folder));
    assert_int_equal(chdir(folder), 0);
    clearenv();
    setenv("HOME", folder, 1);
    setenv("VK_DRIVER_FILES", TEST_FOLDER "/driver.json", 1);
    setenv("XDG_DATA_DIRS", BUILD_FOLDER "/share", 1);
    setenv("ENABLE_VKHONE", "1", 1);
    setenv("VK_HONE_REPORT", "report", 1);
    setenv("VK_HONE_CACHE_DIR", "cache", 1);
    memset(&test_driver, 0, sizeof test_driver);

    if (!real_stderr)
        real_stderr = dup(STDERR_FILENO);
    if (__sanitizer_set_report_fd)
        __sanitizer_set_report_fd((void *)(intptr_t)real_stderr);
    int log = open("log", O_WRONLY | O_CREAT | O_APPEND, 0600);
    dup2(log, STDERR_FILENO);
    close(log);
    return 0;
}

void use_spied_layer(void) {
    setenv("XDG_DATA_DIRS", TEST_FOLDER "/spied/share", 1);
}

static int remove_file(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

int fixture_teardown(void **state) {
    (void)state;
    dup2(real_stderr, STDERR_FILENO);
    job_finish(&memory);
    assert_int_equal(chdir("/"), 0);
    assert_int_equal(nftw(folder, remove_file, 8, FTW_DEPTH | FTW_PHYS), 0);
    assert_int_equal(test_driver.live_objects, 0);
    assert_int_equal(test_driver.live_parses, 0);
    assert_int_equal(test_driver.wrong_allocators, 0);
    return 0;
}

VkResult gpu_add_device(struct gpu *gpu, struct gpu_options options) {
    VkPhysicalDevice devices[2];
    uint32_t count = COUNT_OF(devices);
    assert_int_equal(vkEnumeratePhysicalDevices(gpu->instance, &count, devices), VK_SUCCESS);
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(devices[i], &properties);
        if (properties.deviceID == DRIVER_FIRST_DEVICE_ID + options.device_index)
            gpu->physical = devices[i];
    }
    const VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                     .pNext = options.device_chain,
                                     .enabledExtensionCount = options.device_extension != NULL,
                                     .ppEnabledExtensionNames = &options.device_extension};
    return vkCreateDevice(gpu->physical, &info, NULL, &gpu->device);
}

VkResult gpu_try_open(struct gpu *gpu, struct gpu_options options) {
    const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                           .pApplicationName = "Layer test",
                                           .apiVersion = options.api_version};
    const VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                       .pNext = options.instance_chain,
                                       .pApplicationInfo = &application};
    VkResult result = vkCreateInstance(&info, NULL, &gpu->instance);
    if (result == VK_SUCCESS && (result = gpu_add_device(gpu, options)) != VK_SUCCESS)
        vkDestroyInstance(gpu->instance, NULL);
    return result;
}

struct gpu gpu_open(struct gpu_options options) {
    struct gpu gpu = {0};
    assert_int_equal(gpu_try_open(&gpu, options), VK_SUCCESS);
    return gpu;
}

void gpu_close(struct gpu gpu) {
    vkDestroyDevice(gpu.device, NULL);
    vkDestroyInstance(gpu.instance, NULL);
}

struct code shader_named(const char *name) {
    char *path = string_printf(TEST_FOLDER "/%s.spv", name);
    struct test_file file = test_file_read(path);
    struct code code = {job_copy(&memory, file.bytes, file.size, 1), file.size};
    free(file.bytes);
    free(path);
    return code;
}

/* Tests tell a rewrite from the original, so the two must differ. */
struct code rewritten(struct code code, const vkhone_options *options) {
    vkhone_result *result = vkhone_optimize(code.words, code.size, options);
    assert_int_equal(vkhone_result_status(result), VKHONE_OK);
    struct code output = {0};
    const uint32_t *words = vkhone_result_code(result, &output.size);
    output.words = job_copy(&memory, words, output.size, 1);
    vkhone_result_destroy(result);
    assert_false(code_equal(code, output));
    return output;
}

struct code optimized(struct code code, const char *passes) {
    vkhone_options options = VKHONE_OPTIONS_INIT;
    options.passes = passes;
    return rewritten(code, &options);
}

struct code specialized(struct code code, VkShaderStageFlagBits stage, const uint32_t *scale) {
    vkhone_options options = VKHONE_OPTIONS_INIT;
    options.flags = VKHONE_SPECIALIZE;
    options.entry_point = "main";
    options.entry_point_stage = stage;
    options.spec_values = &(vkhone_spec_value){0, sizeof *scale, scale ? *scale : 0};
    options.spec_value_count = scale != NULL;
    struct code output = rewritten(code, &options);
    assert_false(code_equal(output, optimized(code, NULL)));
    return output;
}

bool code_equal(struct code a, struct code b) {
    return a.size == b.size && memcmp(a.words, b.words, a.size) == 0;
}

VkShaderModuleCreateInfo module_info(struct code code) {
    return (VkShaderModuleCreateInfo){
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = code.size, .pCode = code.words};
}

VkShaderModule create_module(VkDevice device, struct code code) {
    VkShaderModuleCreateInfo info = module_info(code);
    VkShaderModule module = VK_NULL_HANDLE;
    assert_int_equal(vkCreateShaderModule(device, &info, NULL, &module), VK_SUCCESS);
    return module;
}

VkSpecializationInfo scale_value(const uint32_t *scale) {
    static const VkSpecializationMapEntry entry = {.constantID = 0, .size = sizeof *scale};
    return (VkSpecializationInfo){1, &entry, sizeof *scale, scale};
}

VkPipelineShaderStageCreateInfo stage_info(VkShaderStageFlagBits stage, VkShaderModule module,
                                           const void *chain, const VkSpecializationInfo *values) {
    return (VkPipelineShaderStageCreateInfo){.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                             .pNext = chain,
                                             .stage = stage,
                                             .module = module,
                                             .pName = "main",
                                             .pSpecializationInfo = values};
}

VkComputePipelineCreateInfo compute_info(VkShaderModule module, const void *chain,
                                         const VkSpecializationInfo *values) {
    return (VkComputePipelineCreateInfo){.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                         .stage =
                                             stage_info(VK_SHADER_STAGE_COMPUTE_BIT, module, chain, values)};
}

VkShaderCreateInfoEXT object_info(struct code code, const VkSpecializationInfo *values) {
    return (VkShaderCreateInfoEXT){.sType = VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT,
                                   .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                   .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT,
                                   .codeSize = code.size,
                                   .pCode = code.words,
                                   .pName = "main",
                                   .pSpecializationInfo = values};
}

void write_text(const char *path, const char *format, ...) {
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    test_file_write(path, text.text, text.length);
    buffer_free(&text);
}

int count_lines(const char *path, const char *text) {
    struct file_contents file;
    if (file_read(path, SIZE_MAX, &file) != 0)
        return 0;
    int count = 0;
    char *rest = file.bytes;
    for (const char *line = NULL; (line = strsep(&rest, "\n"));)
        count += line[0] && strstr(line, text);
    free(file.bytes);
    return count;
}
