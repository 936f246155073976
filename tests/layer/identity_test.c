/* An application's own cache works under the layer, and does not outlive a change of configuration. */
#include "fixture.h"

#include <sys/stat.h>

struct identity {
    uint8_t identifiers[VK_UUID_SIZE], binaries[VK_UUID_SIZE], pipelines[VK_UUID_SIZE];
};

static struct identity identity_now(void) {
    struct gpu gpu = gpu_open(vulkan_1_3);
    VkPhysicalDeviceShaderObjectPropertiesEXT objects = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_PROPERTIES_EXT};
    VkPhysicalDeviceShaderModuleIdentifierPropertiesEXT identifiers = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_MODULE_IDENTIFIER_PROPERTIES_EXT,
        .pNext = &objects};
    vkGetPhysicalDeviceProperties2(
        gpu.physical, &(VkPhysicalDeviceProperties2){.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                                     .pNext = &identifiers});
    VkPipelineBinaryKeyKHR key = {.sType = VK_STRUCTURE_TYPE_PIPELINE_BINARY_KEY_KHR};
    assert_int_equal(CALL(gpu.device, GetPipelineKeyKHR, NULL, &key), VK_SUCCESS);
    gpu_close(gpu);
    struct identity identity;
    memcpy(identity.identifiers, identifiers.shaderModuleIdentifierAlgorithmUUID, VK_UUID_SIZE);
    memcpy(identity.binaries, objects.shaderBinaryUUID, VK_UUID_SIZE);
    memcpy(identity.pipelines, key.key, VK_UUID_SIZE);
    return identity;
}

static void expect_change(struct identity *identity) {
    struct identity now = identity_now(), again = identity_now();
    assert_memory_not_equal(now.identifiers, identity->identifiers, VK_UUID_SIZE);
    assert_memory_not_equal(now.binaries, identity->binaries, VK_UUID_SIZE);
    assert_memory_not_equal(now.pipelines, identity->pipelines, VK_UUID_SIZE);
    assert_memory_equal(&now, &again, sizeof now);
    *identity = now;
}

static void the_identity_follows_the_configuration(void **state) {
    setenv("VK_HONE_PASSES", "none", 1);
    struct identity identity = identity_now(), the_drivers;
    memset(&the_drivers, DRIVER_UUID_BYTE, sizeof the_drivers);
    assert_memory_equal(&identity, &the_drivers, sizeof identity);

    setenv("VK_HONE_PASSES", "default", 1);
    expect_change(&identity);
    setenv("VK_HONE_PASSES", "default,-unroll", 1);
    expect_change(&identity);
    setenv("VK_HONE_RULES", "rules", 1);
    write_text("rules", "[one]\npasses = precise-all\n");
    expect_change(&identity);
    write_text("rules", "[one]\npasses = zero-variables\n");
    expect_change(&identity);
    setenv("VK_HONE_REPLACE_DIR", "replacements", 1);
    mkdir("replacements", S_IRWXU);
    write_text("replacements/some.spv", "one");
    expect_change(&identity);
    write_text("replacements/some.spv", "another");
    expect_change(&identity);
}

static void queries_see_the_pipeline_that_would_be_created(void **state) {
    struct gpu gpu = gpu_open(vulkan_1_3);
    struct code code = shader_named("scale.comp");
    uint64_t expected = code_fingerprint(specialized(code, VK_SHADER_STAGE_COMPUTE_BIT, NULL));
    VkShaderModuleCreateInfo chained = module_info(code);
    VkComputePipelineCreateInfo compute = compute_info(VK_NULL_HANDLE, &chained, NULL);
    const VkPipelineCreateInfoKHR pipeline = {VK_STRUCTURE_TYPE_PIPELINE_CREATE_INFO_KHR, &compute};

    VkPipelineBinaryKeyKHR key = {.sType = VK_STRUCTURE_TYPE_PIPELINE_BINARY_KEY_KHR};
    assert_int_equal(CALL(gpu.device, GetPipelineKeyKHR, &pipeline, &key), VK_SUCCESS);
    assert_true(test_driver.queried_fingerprint == expected);
    test_driver.queried_fingerprint = 0;
    const VkPipelineBinaryCreateInfoKHR binaries = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_BINARY_CREATE_INFO_KHR, .pPipelineCreateInfo = &pipeline};
    assert_int_equal(CALL(gpu.device, CreatePipelineBinariesKHR, &binaries, NULL, NULL), VK_SUCCESS);
    assert_true(test_driver.queried_fingerprint == expected);
    test_driver.queried_fingerprint = 0;
    CALL(gpu.device, GetPipelineIndirectMemoryRequirementsNV, &compute, NULL);
    assert_true(test_driver.queried_fingerprint == expected);
    assert_int_equal(count_lines("report", "\"event\":\"shader\""), 0);
    gpu_close(gpu);
}

/* One run of a program that loads its pipeline cache from `saved`, creates a pipeline, and saves it again. */
static VkResult run_with_cache(struct code *saved, uint32_t scale, VkPipelineCreateFlags flags) {
    struct gpu gpu = gpu_open(vulkan_1_3);
    const VkPipelineCacheCreateInfo cache_info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                                                  .initialDataSize = saved->size,
                                                  .pInitialData = saved->words};
    VkPipelineCache cache = VK_NULL_HANDLE;
    assert_int_equal(vkCreatePipelineCache(gpu.device, &cache_info, NULL, &cache), VK_SUCCESS);
    VkShaderModule module = create_module(gpu.device, shader_named("scale.comp"));
    VkSpecializationInfo values = scale_value(&scale);
    VkComputePipelineCreateInfo info = compute_info(module, NULL, &values);
    info.flags = flags;
    VkPipeline pipeline = VK_NULL_HANDLE;
    VkResult result = vkCreateComputePipelines(gpu.device, cache, 1, &info, NULL, &pipeline);
    vkDestroyShaderModule(gpu.device, module, NULL);
    vkDestroyPipeline(gpu.device, pipeline, NULL);

    assert_int_equal(vkGetPipelineCacheData(gpu.device, cache, &saved->size, NULL), VK_SUCCESS);
    void *data = realloc((void *)saved->words, saved->size);
    assert_int_equal(vkGetPipelineCacheData(gpu.device, cache, &saved->size, data), VK_SUCCESS);
    saved->words = data;
    vkDestroyPipelineCache(gpu.device, cache, NULL);
    gpu_close(gpu);
    return result;
}

static void a_saved_pipeline_cache_hits_until_the_configuration_changes(void **state) {
    const VkPipelineCreateFlags only_cached = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
    struct code saved = {0};
    assert_int_equal(run_with_cache(&saved, 5, only_cached), VK_PIPELINE_COMPILE_REQUIRED);
    assert_int_equal(run_with_cache(&saved, 5, 0), VK_SUCCESS);
    assert_int_equal(run_with_cache(&saved, 5, only_cached), VK_SUCCESS);
    setenv("VK_HONE_CACHE_SIZE", "0", 1);
    assert_int_equal(run_with_cache(&saved, 5, only_cached), VK_SUCCESS);
    assert_int_equal(run_with_cache(&saved, 7, only_cached), VK_PIPELINE_COMPILE_REQUIRED);
    setenv("VK_HONE_PASSES", "default,-specialize", 1);
    assert_int_equal(run_with_cache(&saved, 5, only_cached), VK_PIPELINE_COMPILE_REQUIRED);
    free((void *)saved.words);
}

static struct code make_binary(struct code code) {
    struct gpu gpu = gpu_open(vulkan_1_3);
    VkShaderCreateInfoEXT info = object_info(code, NULL);
    VkShaderEXT shader = VK_NULL_HANDLE;
    assert_int_equal(CALL(gpu.device, CreateShadersEXT, 1, &info, NULL, &shader), VK_SUCCESS);
    size_t size = 0;
    assert_int_equal(CALL(gpu.device, GetShaderBinaryDataEXT, shader, &size, NULL), VK_SUCCESS);
    void *binary = malloc(size);
    const size_t too_small[] = {0, 8, 16, size - 1};
    for (size_t i = 0; i < COUNT_OF(too_small); i++) {
        size_t capacity = too_small[i];
        assert_int_equal(CALL(gpu.device, GetShaderBinaryDataEXT, shader, &capacity, binary), VK_INCOMPLETE);
        assert_int_equal(capacity, 0);
    }
    assert_int_equal(CALL(gpu.device, GetShaderBinaryDataEXT, shader, &size, binary), VK_SUCCESS);
    CALL(gpu.device, DestroyShaderEXT, shader, NULL);
    gpu_close(gpu);
    return (struct code){binary, size};
}

/* `expected` is empty for a binary that must be refused. A shader before it is created either way. */
static void load_binary(struct code binary, struct code expected) {
    struct gpu gpu = gpu_open(vulkan_1_3);
    VkShaderCreateInfoEXT infos[] = {object_info(shader_named("scale.comp"), NULL),
                                     object_info(binary, NULL)};
    infos[1].codeType = VK_SHADER_CODE_TYPE_BINARY_EXT;
    VkShaderEXT shaders[2];
    assert_int_equal(CALL(gpu.device, CreateShadersEXT, 2, infos, NULL, shaders),
                     expected.size ? VK_SUCCESS : VK_INCOMPATIBLE_SHADER_BINARY_EXT);
    assert_true(shaders[0]);
    if (expected.size)
        assert_code(shaders[1], 0, expected);
    else
        assert_false(shaders[1]);
    CALL(gpu.device, DestroyShaderEXT, shaders[0], NULL);
    CALL(gpu.device, DestroyShaderEXT, shaders[1], NULL);
    gpu_close(gpu);
}

static void a_shader_binary_fits_only_its_own_configuration(void **state) {
    struct code code = shader_named("plain.comp"), refused = {0};
    struct code with_layer = make_binary(code);
    load_binary(with_layer, optimized(code, NULL));
    setenv("DISABLE_VKHONE", "1", 1);
    struct code without_layer = make_binary(code);
    load_binary(with_layer, refused);
    unsetenv("DISABLE_VKHONE");
    load_binary(without_layer, refused);
    setenv("VK_HONE_PASSES", "size", 1);
    load_binary(with_layer, refused);
    setenv("VK_HONE_PASSES", "none", 1);
    load_binary(without_layer, code);
    free((void *)with_layer.words);
    free((void *)without_layer.words);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        LAYER_TEST(the_identity_follows_the_configuration),
        LAYER_TEST(queries_see_the_pipeline_that_would_be_created),
        LAYER_TEST(a_saved_pipeline_cache_hits_until_the_configuration_changes),
        LAYER_TEST(a_shader_binary_fits_only_its_own_configuration),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
