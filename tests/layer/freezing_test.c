/* The rule keys `freeze` and `spec`, as the driver sees them. */
#include "fixture.h"

static const uint32_t five = 5, seven = 7;

static void use_rules(const char *text) {
    setenv("VK_HONE_RULES", "rules", 1);
    write_text("rules", "%s", text);
}

static struct code frozen(struct code code, const char *values, bool is_specialized, const uint32_t *scale) {
    vkhone_options options = VKHONE_OPTIONS_INIT;
    options.flags = is_specialized ? VKHONE_SPECIALIZE : 0;
    options.spec_values = &(vkhone_spec_value){0, sizeof *scale, scale ? *scale : 0};
    options.spec_value_count = scale != NULL;
    struct code plain = rewritten(code, &options);
    options.freeze = values;
    struct code output = rewritten(code, &options);
    assert_false(code_equal(output, plain));
    return output;
}

static struct code unfrozen(struct code code, const uint32_t *scale) {
    return specialized(code, VK_SHADER_STAGE_COMPUTE_BIT, scale);
}

/* Sends the shader by module, chained to a pipeline, and as a shader object. */
static void expect_code(struct code given, const uint32_t *scale, struct code in_module, struct code in_use) {
    struct gpu gpu = gpu_open(vulkan_1_3);
    const VkSpecializationInfo values = scale_value(scale), *used = scale ? &values : NULL;
    VkShaderModule module = create_module(gpu.device, given);
    assert_code(module, 0, in_module);
    const VkShaderModuleCreateInfo chained = module_info(given);
    const VkComputePipelineCreateInfo infos[] = {compute_info(module, NULL, used),
                                                 compute_info(VK_NULL_HANDLE, &chained, used)};
    for (size_t i = 0; i < COUNT_OF(infos); i++) {
        VkPipeline pipeline;
        assert_int_equal(vkCreateComputePipelines(gpu.device, VK_NULL_HANDLE, 1, &infos[i], NULL, &pipeline),
                         VK_SUCCESS);
        assert_code(pipeline, 0, in_use);
        vkDestroyPipeline(gpu.device, pipeline, NULL);
    }
    const VkShaderCreateInfoEXT info = object_info(given, used);
    VkShaderEXT object;
    assert_int_equal(CALL(gpu.device, CreateShadersEXT, 1, &info, NULL, &object), VK_SUCCESS);
    assert_code(object, 0, in_use);
    CALL(gpu.device, DestroyShaderEXT, object, NULL);
    vkDestroyShaderModule(gpu.device, module, NULL);
    gpu_close(gpu);
}

static void the_cache_tells_values_apart(void **state) {
    struct code code = shader_named("steered-plain.comp");
    struct code one = frozen(code, "push+0=2", false, NULL),
                two = frozen(code, "push+0=2|push+0=4", false, NULL);
    for (int run = 0; run < 2; run++) {
        use_rules("[a]\nfreeze = push+0=2\n");
        expect_code(code, NULL, one, one);
        use_rules("[a]\nfreeze = push+0=2\n[b]\nfreeze = push+0=4\n");
        expect_code(code, NULL, two, two);
    }
    assert_int_equal(count_lines("report", "\"cache\":\"miss\""), 2);
    use_rules("[a]\nfreeze = push+0=2\n[off]\npasses = -freeze\n");
    expect_code(code, NULL, optimized(code, NULL), optimized(code, NULL));
    assert_int_equal(count_lines("report", "\"warnings\""), 0);
}

static void a_module_that_pipelines_specialize_is_not_frozen_itself(void **state) {
    struct code code = shader_named("steered.comp");
    use_rules("[a]\nfreeze = push+0=2\n");
    expect_code(code, &five, optimized(code, NULL), frozen(code, "push+0=2", true, &five));
}

static void spec_picks_the_pipelines(void **state) {
    struct code code = shader_named("steered.comp"), general = optimized(code, NULL);
    use_rules("[five]\nspec = 0=5\nfreeze = push+0=2\n[default]\nspec = 0=3\nfreeze = push+0=4\n");
    expect_code(code, &five, general, frozen(code, "push+0=2", true, &five));
    expect_code(code, &seven, general, unfrozen(code, &seven));
    expect_code(code, NULL, general, frozen(code, "push+0=4", true, NULL));
    assert_int_equal(count_lines("report", "\"rules\":[\"five\"]"), 3);
    assert_int_equal(count_lines("report", "\"unmatched\":\"spec\",\"wanted\":\"0=5\""), 2);
}

static void spec_narrows_any_action(void **state) {
    struct code code = shader_named("scale.comp"), general = optimized(code, NULL);
    use_rules("[alone]\nspec = 0=5\npasses = none\n"
              "[other]\nspec = 0=7\nreplace = " TEST_FOLDER "/offset.comp.spv\n");
    expect_code(code, &five, general, code);
    expect_code(code, &seven, general, shader_named("offset.comp"));
    expect_code(code, NULL, general, unfrozen(code, NULL));
}

static void rules_freeze_where_nothing_else_is_optimized(void **state) {
    struct code code = shader_named("steered.comp");
    setenv("VK_HONE_PASSES", "none", 1);
    use_rules("[five]\nspec = 0=5\nfreeze = push+0=2\n");
    expect_code(code, &five, code, frozen(code, "push+0=2", true, &five));
    expect_code(code, &seven, code, code);
}

static void a_missing_word_warns_and_the_shader_is_still_optimized(void **state) {
    struct code code = shader_named("steered.comp");
    use_rules("[stale]\nfreeze = push+0=2, push+64=1\n");
    for (int run = 1; run <= 2; run++) {
        expect_code(code, &five, optimized(code, NULL), unfrozen(code, &five));
        assert_int_equal(count_lines("report", "nothing is frozen: the shader has no word push+64"), 3 * run);
    }
    assert_true(count_lines("log", "nothing is frozen: the shader has no word push+64") > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        LAYER_TEST(the_cache_tells_values_apart),
        LAYER_TEST(a_module_that_pipelines_specialize_is_not_frozen_itself),
        LAYER_TEST(spec_picks_the_pipelines),
        LAYER_TEST(spec_narrows_any_action),
        LAYER_TEST(rules_freeze_where_nothing_else_is_optimized),
        LAYER_TEST(a_missing_word_warns_and_the_shader_is_still_optimized),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
