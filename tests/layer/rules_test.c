/* Rules, replacements and the features that workarounds need, as the driver sees them. */
#include "fixture.h"

#include "host/buffer.h"
#include "host/hash.h"
#include "support/file.h"

#include <sys/stat.h>

#define FEATURE_PASSES "discard-to-demote,force-nonuniform"

static void expect_module(VkDevice device, struct code given, struct code expected) {
    VkShaderModule module = create_module(device, given);
    assert_code(module, 0, expected);
    vkDestroyShaderModule(device, module, NULL);
}

static void expect_in_new_instance(struct code given, struct code expected) {
    struct gpu gpu = gpu_open(vulkan_1_3);
    expect_module(gpu.device, given, expected);
    gpu_close(gpu);
}

static void rules_are_decided_for_each_device(void **state) {
    setenv("VK_HONE_RULES", "rules", 1);
    write_text(
        "rules",
        "[second]\ndevice = 1002:1001\ndriver = MESA_RADV\napplication = Layer*\npasses = strip-debug\n"
        "[never]\nengine = Unreal*\npasses = none\n");
    struct code code = shader_named("plain.comp");
    struct gpu first = gpu_open((struct gpu_options){0}), second = first;
    assert_int_equal(gpu_add_device(&second, (struct gpu_options){.device_index = 1}), VK_SUCCESS);
    for (int repeat = 0; repeat < 2; repeat++) {
        expect_module(first.device, code, optimized(code, NULL));
        expect_module(second.device, code, optimized(code, "default,strip-debug"));
    }
    vkDestroyDevice(second.device, NULL);
    gpu_close(first);
    assert_int_equal(count_lines("report", "\"rules\":[\"second\"]"), 2);
    assert_int_equal(count_lines("report", "\"rules\":[]"), 2);
    assert_int_equal(count_lines("report", "\"unmatched\":\"engine\""), 2);
}

static void a_rule_can_leave_a_shader_alone(void **state) {
    struct code code = shader_named("scale.comp");
    expect_in_new_instance(code, optimized(code, NULL));
    setenv("VK_HONE_RULES", "rules", 1);
    write_text("rules", "[alone]\nshader = %.8s\npasses = none\n",
               hash_text(hash_bytes(code.words, code.size)).digits);
    expect_in_new_instance(code, code);
}

static void put_replacement(struct code original, struct code replacement) {
    setenv("VK_HONE_REPLACE_DIR", "replacements", 1);
    mkdir("replacements", S_IRWXU);
    char *path =
        string_printf("replacements/%s.spv", hash_text(hash_bytes(original.words, original.size)).digits);
    test_file_write(path, replacement.words, replacement.size);
    free(path);
}

static void a_replacement_gets_workarounds_and_no_optimization(void **state) {
    struct code code = shader_named("scale.comp"), offset = shader_named("offset.comp"),
                plain = shader_named("plain.comp");
    setenv("VK_HONE_RULES", "rules", 1);
    write_text("rules", "[fix]\nstage = compute\nreplace = " TEST_FOLDER "/offset.comp.spv\n");
    expect_in_new_instance(code, offset);
    put_replacement(code, plain);
    expect_in_new_instance(code, plain);
    setenv("VK_HONE_PASSES", "default,zero-variables", 1);
    expect_in_new_instance(code, optimized(plain, "zero-variables"));
    put_replacement(code, offset);
    expect_in_new_instance(code, optimized(offset, "zero-variables"));
    assert_int_equal(count_lines("report", "\"result\":\"replaced\""), 4);
}

static void a_replacement_that_does_not_fit_is_refused(void **state) {
    struct code code = shader_named("scale.comp");
    put_replacement(code, shader_named("other-binding.comp"));
    expect_in_new_instance(code, optimized(code, NULL));
    assert_int_equal(count_lines("log", "binding 1"), 1);
    assert_int_equal(count_lines("report", "binding 1"), 1);
    put_replacement(code, (struct code){"not SPIR-V", 8});
    expect_in_new_instance(code, optimized(code, NULL));
    assert_int_equal(count_lines("log", "is refused"), 2);
}

static void a_workaround_that_is_not_applied_warns_also_from_the_cache(void **state) {
    struct code code = shader_named("plain.comp");
    setenv("VK_HONE_PASSES", "default,precise=no_such_name", 1);
    for (int run = 1; run <= 2; run++) {
        struct gpu gpu = gpu_open(vulkan_1_3);
        vkDestroyShaderModule(gpu.device, create_module(gpu.device, code), NULL);
        expect_module(gpu.device, (struct code){code.words, 12}, (struct code){code.words, 12});
        gpu_close(gpu);
        assert_int_equal(count_lines("report", "\"warnings\":[\""), 2 * run);
    }
    assert_int_equal(count_lines("report", "\"cache\":\"hit\""), 2);
    assert_int_equal(count_lines("log", "no_such_name"), 2);
    assert_int_equal(count_lines("log", "were not applied"), 1);
}

static void expect_features(uint32_t version, const void *chain, bool enabled) {
    struct code code = shader_named("needs-features.frag");
    int warnings = count_lines("report", "\"warnings\"");
    struct gpu gpu = gpu_open((struct gpu_options){.api_version = version, .device_chain = chain});
    assert_int_equal(test_driver.demote_enabled, enabled);
    assert_int_equal(test_driver.non_uniform_enabled, enabled);
    VkShaderModule module = create_module(gpu.device, code);
    assert_int_equal(code_equal(DRIVER_OBJECT(module)->stages[0].code, optimized(code, FEATURE_PASSES)),
                     enabled);
    assert_int_equal(count_lines("report", "\"warnings\""), warnings + !enabled);
    vkDestroyShaderModule(gpu.device, module, NULL);
    gpu_close(gpu);
}

static void features_are_enabled_where_they_can_be(void **state) {
    /* Being static and const, these lie in memory that cannot be written. */
    static const VkBaseInStructure unknown = {.sType = UNKNOWN_STRUCTURE_TYPE};
    static const VkPhysicalDeviceVulkan13Features newer = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, .pNext = (void *)&unknown};
    static const VkPhysicalDeviceVulkan12Features older = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .pNext = (void *)&newer};
    static const VkPhysicalDevice16BitStorageFeatures known = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES, .pNext = (void *)&older};
    static const VkBaseInStructure barrier = {UNKNOWN_STRUCTURE_TYPE, (const VkBaseInStructure *)&older};

    gpu_close(gpu_open(vulkan_1_3));
    assert_false(test_driver.demote_enabled || test_driver.non_uniform_enabled);

    setenv("VK_HONE_RULES", "rules", 1);
    write_text("rules", "[needs]\nstage = fragment\npasses = none," FEATURE_PASSES "\n");
    expect_features(VK_API_VERSION_1_0, NULL, true);
    expect_features(VK_API_VERSION_1_3, &unknown, true);
    expect_features(VK_API_VERSION_1_3, &known, true);
    assert_true(test_driver.device_saw_unknown_struct);
    expect_features(VK_API_VERSION_1_3, &barrier, false);
    assert_int_equal(count_lines("log", "cannot enable the device features"), 2);
    test_driver.lacks_features = true;
    expect_features(VK_API_VERSION_1_3, NULL, false);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        LAYER_TEST(rules_are_decided_for_each_device),
        LAYER_TEST(a_rule_can_leave_a_shader_alone),
        LAYER_TEST(a_replacement_gets_workarounds_and_no_optimization),
        LAYER_TEST(a_replacement_that_does_not_fit_is_refused),
        LAYER_TEST(a_workaround_that_is_not_applied_warns_also_from_the_cache),
        LAYER_TEST(features_are_enabled_where_they_can_be),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
