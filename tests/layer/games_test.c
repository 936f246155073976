/* Pipelines as DXVK and vkd3d-proton create them, and the layer under Steam. */
#include "fixture.h"

#define VULKAN_1_4_FEATURES ((VkStructureType)55)
#define ONLY_CACHED VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT
#define COMPUTE VK_SHADER_STAGE_COMPUTE_BIT

static const uint32_t five = 5, seven = 7;

static struct gpu open_game(const char *extension) {
    static const VkPhysicalDeviceShaderModuleIdentifierFeaturesEXT features = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_MODULE_IDENTIFIER_FEATURES_EXT, NULL, VK_TRUE};
    test_driver.has_disk_cache = true;
    return gpu_open((struct gpu_options){
        .api_version = VK_API_VERSION_1_3, .device_chain = &features, .device_extension = extension});
}

/* The fingerprint of the code that the driver built the pipeline from, or 0 if it would have to compile. */
static uint64_t create(struct gpu gpu, VkComputePipelineCreateInfo info) {
    VkPipeline pipeline = VK_NULL_HANDLE;
    VkResult result = vkCreateComputePipelines(gpu.device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline);
    assert_int_equal(result, pipeline ? VK_SUCCESS : VK_PIPELINE_COMPILE_REQUIRED);
    uint64_t fingerprint = pipeline ? DRIVER_OBJECT(pipeline)->stages[0].fingerprint : 0;
    vkDestroyPipeline(gpu.device, pipeline, NULL);
    return fingerprint;
}

/* vkd3d-proton puts other structs ahead of the identifier. */
static uint64_t create_by_identifier(struct gpu gpu, const VkShaderModuleIdentifierEXT *identifier,
                                     const VkSpecializationInfo *values) {
    VkPipelineShaderStageModuleIdentifierCreateInfoEXT by_name = {
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT, NULL,
        identifier->identifierSize, identifier->identifier};
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo size = {
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, &by_name, 32};
    VkComputePipelineCreateInfo info = compute_info(VK_NULL_HANDLE, &size, values);
    info.flags = ONLY_CACHED;
    uint64_t fingerprint = create(gpu, info);
    assert_ptr_equal(by_name.pIdentifier, identifier->identifier);
    return fingerprint;
}

/* ---- vkd3d-proton: modules, whose identifiers it keeps on disk for as long as the UUID stays ---- */

struct game_cache {
    uint8_t uuid[VK_UUID_SIZE];
    VkShaderModuleIdentifierEXT identifier;
};

enum outcome {
    DISCARDED,
    MISSED,
    HIT,
};

static enum outcome play(struct game_cache *cache, struct code code, const uint32_t *scale,
                         struct code expected) {
    struct gpu gpu = open_game(NULL);
    VkPhysicalDeviceShaderModuleIdentifierPropertiesEXT properties = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_MODULE_IDENTIFIER_PROPERTIES_EXT};
    vkGetPhysicalDeviceProperties2(
        gpu.physical, &(VkPhysicalDeviceProperties2){.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                                     .pNext = &properties});
    bool is_valid = memcmp(cache->uuid, properties.shaderModuleIdentifierAlgorithmUUID, VK_UUID_SIZE) == 0;
    VkSpecializationInfo values = scale_value(scale);
    uint64_t built = is_valid ? create_by_identifier(gpu, &cache->identifier, &values) : 0;
    enum outcome outcome = built ? HIT : is_valid ? MISSED : DISCARDED;
    if (!built) {
        VkShaderModule module = create_module(gpu.device, code);
        cache->identifier.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_IDENTIFIER_EXT;
        CALL(gpu.device, GetShaderModuleIdentifierEXT, module, &cache->identifier);
        memcpy(cache->uuid, properties.shaderModuleIdentifierAlgorithmUUID, VK_UUID_SIZE);
        built = create(gpu, compute_info(module, NULL, &values));
        vkDestroyShaderModule(gpu.device, module, NULL);
    }
    gpu_close(gpu);
    assert_true(built == code_fingerprint(expected));
    return outcome;
}

static enum outcome play_scaled(struct game_cache *cache, const uint32_t *scale) {
    struct code code = shader_named("scale.comp");
    return play(cache, code, scale, specialized(code, COMPUTE, scale));
}

static void a_stored_identifier_finds_the_specialized_pipeline(void **state) {
    struct game_cache cache = {0};
    assert_int_equal(play_scaled(&cache, &five), DISCARDED);
    assert_int_equal(play_scaled(&cache, &five), HIT);
    assert_int_equal(play_scaled(&cache, &seven), MISSED);
    assert_int_equal(play_scaled(&cache, &seven), HIT);
    assert_int_equal(play_scaled(&cache, &five), HIT);
    setenv("VK_HONE_CACHE_DIR", "emptied", 1);
    assert_int_equal(play_scaled(&cache, &five), MISSED);
    assert_int_equal(play_scaled(&cache, &five), HIT);
}

static void a_plain_shader_hits_without_the_layers_cache(void **state) {
    setenv("VK_HONE_CACHE_SIZE", "0", 1);
    struct game_cache cache = {0};
    struct code code = shader_named("plain.comp");
    assert_int_equal(play(&cache, code, &five, optimized(code, NULL)), DISCARDED);
    assert_int_equal(play(&cache, code, &five, optimized(code, NULL)), HIT);
}

static void only_a_rule_that_can_apply_discards_the_games_cache(void **state) {
    struct game_cache cache = {0};
    assert_int_equal(play_scaled(&cache, &five), DISCARDED);
    setenv("VK_HONE_RULES", "rules", 1);
    write_text("rules", "[game]\napplication = Other\npasses = precise-all\n"
                        "[driver]\ndriver = NVIDIA_PROPRIETARY\npasses = precise-all\n");
    assert_int_equal(play_scaled(&cache, &five), HIT);
    write_text("rules", "[this]\ndriver = MESA_RADV\npasses = zero-nan-outputs\n");
    assert_int_equal(play_scaled(&cache, &five), DISCARDED);
    write_text("rules", "# a comment\n[renamed]\ndriver = MESA_RADV\npasses = zero-nan-outputs\n");
    assert_int_equal(play_scaled(&cache, &five), HIT);
}

static void a_run_that_must_see_all_code_leaves_the_games_cache_good(void **state) {
    static const char *const variables[] = {"VK_HONE_DUMP_DIR", "VK_HONE_SAMPLES_DIR", "VKHONE_ALL_CODE"};
    struct game_cache scaled = {0}, plain = {0};
    struct code code = shader_named("plain.comp");
    assert_int_equal(play_scaled(&scaled, &five), DISCARDED);
    assert_int_equal(play(&plain, code, &five, optimized(code, NULL)), DISCARDED);
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        setenv(variables[i], "output", 1);
        assert_int_equal(play_scaled(&scaled, &five), MISSED);
        assert_int_equal(play(&plain, code, &five, optimized(code, NULL)), MISSED);
        unsetenv(variables[i]);
        assert_int_equal(play_scaled(&scaled, &five), HIT);
        assert_int_equal(play(&plain, code, &five, optimized(code, NULL)), HIT);
    }
}

/* ---- DXVK: chained code, and identifiers to get back a pipeline that it has destroyed ---- */

static void chained_code_comes_back_by_its_identifier(void **state) {
    setenv("VK_HONE_CACHE_SIZE", "0", 1);
    struct gpu gpu = open_game(NULL);
    struct code scaled = shader_named("scale.comp"), plain = shader_named("plain.comp");
    const struct code given[] = {scaled, plain},
                      expected[] = {specialized(scaled, COMPUTE, NULL), optimized(plain, NULL)};
    for (size_t i = 0; i < COUNT_OF(given); i++) {
        VkShaderModuleCreateInfo chained = module_info(given[i]);
        VkShaderModuleIdentifierEXT identifier = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_IDENTIFIER_EXT};
        VkShaderModuleIdentifierEXT of_module = identifier;
        CALL(gpu.device, GetShaderModuleCreateInfoIdentifierEXT, &chained, &identifier);
        assert_true(create_by_identifier(gpu, &identifier, NULL) == 0);
        assert_true(create(gpu, compute_info(VK_NULL_HANDLE, &chained, NULL)) ==
                    code_fingerprint(expected[i]));
        assert_true(create_by_identifier(gpu, &identifier, NULL) == code_fingerprint(expected[i]));

        VkShaderModule module = create_module(gpu.device, given[i]);
        CALL(gpu.device, GetShaderModuleIdentifierEXT, module, &of_module);
        assert_int_equal(of_module.identifierSize, identifier.identifierSize);
        assert_memory_equal(of_module.identifier, identifier.identifier, identifier.identifierSize);
        vkDestroyShaderModule(gpu.device, module, NULL);
    }
    gpu_close(gpu);
}

/* ---- Both ---- */

static void a_buffer_that_is_mapped_by_address_is_not_measured(void **state) {
    setenv("VK_HONE_PASSES", "default,clamp-indices", 1);
    struct gpu gpu = open_game(VK_EXT_DESCRIPTOR_HEAP_EXTENSION_NAME);
    struct code code = shader_named("table.comp");
    vkhone_options options = VKHONE_OPTIONS_INIT;
    options.passes = "default,clamp-indices";
    uint64_t measuring = code_fingerprint(rewritten(code, &options));
    options.missing_features = VKHONE_FEATURE_BUFFER_LENGTHS;
    uint64_t not_measuring = code_fingerprint(rewritten(code, &options));
    assert_true(measuring != not_measuring);

    const size_t stride = sizeof(void *) == 8 ? 96 : 76; /* old headers lack the struct's end */
    char *mappings = calloc(2, stride);
    VkDescriptorSetAndBindingMappingEXT *second = (void *)(mappings + stride);
    const VkShaderDescriptorSetAndBindingMappingInfoEXT mapping = {
        VK_STRUCTURE_TYPE_SHADER_DESCRIPTOR_SET_AND_BINDING_MAPPING_INFO_EXT, NULL, 2, (void *)mappings};
    VkShaderModule module = create_module(gpu.device, code);
    VkShaderModuleCreateInfo chained = module_info(code);
    chained.pNext = &mapping;
    const VkDescriptorMappingSourceEXT sources[] = {
        VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_CONSTANT_OFFSET_EXT,
        VK_DESCRIPTOR_MAPPING_SOURCE_PUSH_ADDRESS_EXT, VK_DESCRIPTOR_MAPPING_SOURCE_INDIRECT_ADDRESS_EXT};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        second->source = sources[i];
        uint64_t expected = i == 0 ? measuring : not_measuring;
        assert_true(create(gpu, compute_info(module, &mapping, NULL)) == expected);
        assert_true(create(gpu, compute_info(VK_NULL_HANDLE, &chained, NULL)) == expected);
    }
    assert_int_equal(count_lines("log", "whose length the shader cannot know"), 1);
    free(mappings);
    vkDestroyShaderModule(gpu.device, module, NULL);
    gpu_close(gpu);
}

static void a_feature_is_enabled_behind_a_struct_of_vulkan_1_4(void **state) {
    setenv("VK_HONE_PASSES", "discard-to-demote", 1);
    VkPhysicalDeviceVulkan13Features older = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
    const struct {
        VkBaseOutStructure base;
        VkBool32 features[21];
    } newer = {.base = {VULKAN_1_4_FEATURES, (VkBaseOutStructure *)&older}};
    gpu_close(gpu_open((struct gpu_options){.api_version = VK_API_VERSION_1_3, .device_chain = &newer}));
    assert_true(test_driver.demote_enabled);
    assert_false(older.shaderDemoteToHelperInvocation);
}

/* ---- Steam ---- */

static void expect_sent(const char *name, const char *passes) {
    struct code code = shader_named(name);
    uint64_t expected = code_fingerprint(passes ? optimized(code, passes) : code);
    struct gpu gpu = gpu_open(vulkan_1_3);
    VkShaderModule module = create_module(gpu.device, code);
    VkShaderModuleCreateInfo chained = module_info(code);
    assert_true(create(gpu, compute_info(module, NULL, NULL)) == expected);
    assert_true(create(gpu, compute_info(VK_NULL_HANDLE, &chained, NULL)) == expected);
    vkDestroyShaderModule(gpu.device, module, NULL);
    gpu_close(gpu);
}

static void under_steam_a_shader_changes_only_for_a_gain(void **state) {
    expect_sent("plain.comp", "default");
    setenv("ENABLE_VK_LAYER_VALVE_steam_fossilize_1", "1", 1);
    expect_sent("plain.comp", NULL);
    expect_sent("scale.comp", NULL);
    expect_sent("table.comp", "default");
    setenv("VK_HONE_REWRITE", "always", 1);
    expect_sent("plain.comp", "default");
}

static void a_rule_is_useful_if_it_changes_the_shader(void **state) {
    setenv("VK_HONE_REWRITE", "useful", 1);
    setenv("VK_HONE_RULES", "rules", 1);
    write_text("rules", "[idle]\npasses = zero-nan-outputs\n");
    expect_sent("plain.comp", NULL);
    write_text("rules", "[workaround]\npasses = zero-variables\n");
    expect_sent("plain.comp", "default,zero-variables");
    write_text("rules", "[optimization]\npasses = default\n");
    expect_sent("plain.comp", "default");
    assert_int_equal(count_lines("log", ""), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        LAYER_TEST(a_stored_identifier_finds_the_specialized_pipeline),
        LAYER_TEST(a_plain_shader_hits_without_the_layers_cache),
        LAYER_TEST(only_a_rule_that_can_apply_discards_the_games_cache),
        LAYER_TEST(a_run_that_must_see_all_code_leaves_the_games_cache_good),
        LAYER_TEST(chained_code_comes_back_by_its_identifier),
        LAYER_TEST(a_buffer_that_is_mapped_by_address_is_not_measured),
        LAYER_TEST(a_feature_is_enabled_behind_a_struct_of_vulkan_1_4),
        LAYER_TEST(under_steam_a_shader_changes_only_for_a_gain),
        LAYER_TEST(a_rule_is_useful_if_it_changes_the_shader),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
