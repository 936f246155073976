/* When the driver or the layer fails, the application gets what it would have got without the layer. */
#include "fixture.h"

#include "host/buffer.h"
#include "rewrite/originals.h"

#define REJECTION "the driver rejected"

static struct code hated[2];

static bool is_not_hated(struct code code) {
    return !(hated[0].size && code_equal(code, hated[0])) && !(hated[1].size && code_equal(code, hated[1]));
}

static void hate(struct code first, struct code second) {
    hated[0] = first;
    hated[1] = second;
}

static void destroy_pipelines(VkDevice device, const VkPipeline *pipelines, size_t count) {
    for (size_t i = 0; i < count; i++)
        vkDestroyPipeline(device, pipelines[i], NULL);
}

static void a_rejected_module_is_sent_again_as_it_was(void **state) {
    struct gpu gpu = gpu_open(vulkan_1_3);
    struct code code = shader_named("plain.comp");
    hate(optimized(code, NULL), (struct code){0});
    test_driver.module_is_accepted = is_not_hated;
    VkShaderModule module = create_module(gpu.device, code);
    assert_code(module, 0, code);
    assert_int_equal(count_lines("report", "\"event\":\"shader\""), 1);
    assert_int_equal(count_lines("report", "\"result\":\"skipped\",\"reason\":\"" REJECTION), 1);
    assert_int_equal(count_lines("log", REJECTION), 1);
    vkDestroyShaderModule(gpu.device, module, NULL);

    hate(optimized(code, NULL), code);
    VkShaderModuleCreateInfo info = module_info(code);
    assert_int_equal(vkCreateShaderModule(gpu.device, &info, NULL, &module), VK_ERROR_INVALID_SHADER_NV);
    assert_int_equal(count_lines("report", REJECTION), 1);
    gpu_close(gpu);
}

static void a_rejected_temporary_module_gives_way_to_the_original(void **state) {
    struct gpu gpu = gpu_open(vulkan_1_3);
    struct code code = shader_named("scale.comp");
    hate(specialized(code, VK_SHADER_STAGE_COMPUTE_BIT, NULL), (struct code){0});
    test_driver.module_is_accepted = is_not_hated;
    VkShaderModule module = create_module(gpu.device, code);
    VkShaderModuleCreateInfo chained = module_info(code);
    const VkComputePipelineCreateInfo infos[] = {compute_info(module, NULL, NULL),
                                                 compute_info(VK_NULL_HANDLE, &chained, NULL)};
    VkPipeline pipelines[2];
    assert_int_equal(vkCreateComputePipelines(gpu.device, VK_NULL_HANDLE, 2, infos, NULL, pipelines),
                     VK_SUCCESS);
    assert_code(pipelines[0], 0, code);
    assert_code(pipelines[1], 0, code);
    assert_int_equal(count_lines("report", REJECTION), 2);
    destroy_pipelines(gpu.device, pipelines, 2);
    vkDestroyShaderModule(gpu.device, module, NULL);
    gpu_close(gpu);
}

static void a_null_temporary_module_is_a_rejection_whatever_the_result(void **state) {
    static const VkResult success = VK_SUCCESS;
    test_driver.rejection = &success;
    a_rejected_temporary_module_gives_way_to_the_original(state);
}

/* Three pipelines, of which the driver may dislike the middle one. */
struct trio {
    struct gpu gpu;
    struct code middle, outer_rewritten;
    VkShaderModule modules[2];
    VkComputePipelineCreateInfo infos[3];
    VkPipeline pipelines[3];
};

static struct trio trio_open(void) {
    struct trio trio = {.gpu = gpu_open(vulkan_1_3), .middle = shader_named("plain.comp")};
    struct code outer = shader_named("scale.comp");
    trio.outer_rewritten = specialized(outer, VK_SHADER_STAGE_COMPUTE_BIT, NULL);
    trio.modules[0] = create_module(trio.gpu.device, outer);
    trio.modules[1] = create_module(trio.gpu.device, trio.middle);
    for (int i = 0; i < 3; i++)
        trio.infos[i] = compute_info(trio.modules[i % 2], NULL, NULL);
    hate(optimized(trio.middle, NULL), (struct code){0});
    test_driver.stage_is_accepted = is_not_hated;
    return trio;
}

static VkResult trio_create(struct trio *trio) {
    destroy_pipelines(trio->gpu.device, trio->pipelines, 3);
    test_driver.pipeline_calls = 0;
    return vkCreateComputePipelines(trio->gpu.device, VK_NULL_HANDLE, 3, trio->infos, NULL, trio->pipelines);
}

static void trio_close(struct trio *trio) {
    destroy_pipelines(trio->gpu.device, trio->pipelines, 3);
    vkDestroyShaderModule(trio->gpu.device, trio->modules[0], NULL);
    vkDestroyShaderModule(trio->gpu.device, trio->modules[1], NULL);
    gpu_close(trio->gpu);
}

static void only_the_rejected_pipeline_loses_its_rewrite(void **state) {
    struct trio trio = trio_open();
    const VkFlags flags[] = {0, VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT};
    for (int i = 0; i < 2; i++) {
        trio.infos[1].flags = flags[i];
        assert_int_equal(trio_create(&trio), VK_SUCCESS);
        assert_code(trio.pipelines[0], 0, trio.outer_rewritten);
        assert_code(trio.pipelines[1], 0, trio.middle);
        assert_code(trio.pipelines[2], 0, trio.outer_rewritten);
        assert_int_equal(count_lines("report", REJECTION), i + 1);
    }
    trio_close(&trio);
}

static void create_many(const struct trio *trio, VkShaderModule *modules, size_t count) {
    for (size_t i = 0; i < count; i++)
        modules[i] = create_module(trio->gpu.device, trio->middle);
}

static void only_recently_used_originals_are_kept_for_a_second_try(void **state) {
    unsetenv("VK_HONE_REPORT");
    struct trio trio = trio_open();
    const size_t half = SPARE_ORIGINALS_SIZE / 2 / trio.middle.size;
    VkShaderModule *others = calloc(5 * half, sizeof *others);
    for (size_t i = 0; i < 3; i++) {
        create_many(&trio, others + i * half, half);
        assert_int_equal(trio_create(&trio), VK_SUCCESS);
        assert_code(trio.pipelines[1], 0, trio.middle);
    }
    create_many(&trio, others + 3 * half, 2 * half);
    assert_int_equal(trio_create(&trio), VK_ERROR_UNKNOWN);
    assert_int_equal(count_lines("log", "no longer kept"), 1);
    assert_code(trio.pipelines[0], 0, trio.outer_rewritten); /* what can be specialized stays */

    for (size_t i = 0; i < 5 * half; i++)
        vkDestroyShaderModule(trio.gpu.device, others[i], NULL);
    free(others);
    trio_close(&trio);
}

static void a_null_handle_is_a_rejection_whatever_the_result(void **state) {
    static const VkResult results[] = {VK_INCOMPLETE, VK_SUCCESS};
    struct trio trio = trio_open();
    for (size_t i = 0; i < COUNT_OF(results); i++) {
        test_driver.rejection = &results[i];
        assert_int_equal(trio_create(&trio), VK_SUCCESS);
        assert_code(trio.pipelines[0], 0, trio.outer_rewritten);
        assert_code(trio.pipelines[1], 0, trio.middle);

        const VkShaderCreateInfoEXT info = object_info(trio.middle, NULL);
        VkShaderEXT shader = VK_NULL_HANDLE;
        assert_int_equal(CALL(trio.gpu.device, CreateShadersEXT, 1, &info, NULL, &shader), VK_SUCCESS);
        assert_code(shader, 0, trio.middle);
        CALL(trio.gpu.device, DestroyShaderEXT, shader, NULL);
    }
    trio_close(&trio);
}

static void a_batch_may_fail_in_part(void **state) {
    struct trio trio = trio_open();
    hate(hated[0], trio.middle);
    assert_int_equal(trio_create(&trio), VK_ERROR_UNKNOWN);
    assert_code(trio.pipelines[0], 0, trio.outer_rewritten);
    assert_false(trio.pipelines[1]);
    assert_code(trio.pipelines[2], 0, trio.outer_rewritten);

    trio.infos[1].flags = VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT;
    assert_int_equal(trio_create(&trio), VK_ERROR_UNKNOWN);
    assert_true(trio.pipelines[0] && !trio.pipelines[1] && !trio.pipelines[2]);
    assert_int_equal(count_lines("report", REJECTION), 0);
    trio_close(&trio);
}

static void compile_required_is_no_rejection(void **state) {
    struct trio trio = trio_open();
    trio.infos[1].flags = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
    assert_int_equal(trio_create(&trio), VK_PIPELINE_COMPILE_REQUIRED);
    assert_true(trio.pipelines[0] && !trio.pipelines[1] && trio.pipelines[2]);
    assert_int_equal(test_driver.pipeline_calls, 1);
    trio_close(&trio);
}

static void compile_required_hides_no_rejection(void **state) {
    struct trio trio = trio_open();
    const VkPipelineCreateFlags2CreateInfoKHR wide = {
        VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR, NULL,
        VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT};
    trio.infos[0].pNext = &wide;
    assert_int_equal(trio_create(&trio), VK_PIPELINE_COMPILE_REQUIRED);
    assert_false(trio.pipelines[0]);
    assert_code(trio.pipelines[1], 0, trio.middle);
    trio_close(&trio);
}

static void a_rejected_shader_object_is_sent_again_as_it_was(void **state) {
    struct gpu gpu = gpu_open(vulkan_1_3);
    struct code good = shader_named("scale.comp"), bad = shader_named("plain.comp");
    hate(optimized(bad, NULL), (struct code){0});
    test_driver.stage_is_accepted = is_not_hated;
    const VkShaderCreateInfoEXT infos[] = {object_info(good, NULL), object_info(bad, NULL)};
    VkShaderEXT shaders[2];
    assert_int_equal(CALL(gpu.device, CreateShadersEXT, 2, infos, NULL, shaders), VK_SUCCESS);
    assert_code(shaders[0], 0, specialized(good, VK_SHADER_STAGE_COMPUTE_BIT, NULL));
    assert_code(shaders[1], 0, bad);
    assert_int_equal(count_lines("report", REJECTION), 1);
    CALL(gpu.device, DestroyShaderEXT, shaders[0], NULL);
    CALL(gpu.device, DestroyShaderEXT, shaders[1], NULL);
    gpu_close(gpu);
}

static void a_shader_object_that_was_never_tried_keeps_its_rewrite(void **state) {
    struct gpu gpu = gpu_open(vulkan_1_3);
    struct code good = shader_named("scale.comp"), bad = shader_named("plain.comp");
    hate(optimized(bad, NULL), (struct code){0});
    test_driver.stage_is_accepted = is_not_hated;
    test_driver.stops_at_first_failure = true;
    const VkShaderCreateInfoEXT infos[] = {object_info(bad, NULL), object_info(good, NULL),
                                           object_info(bad, NULL)};
    VkShaderEXT shaders[3];
    assert_int_equal(CALL(gpu.device, CreateShadersEXT, 3, infos, NULL, shaders), VK_SUCCESS);
    assert_code(shaders[0], 0, bad);
    assert_code(shaders[1], 0, specialized(good, VK_SHADER_STAGE_COMPUTE_BIT, NULL));
    assert_code(shaders[2], 0, bad);
    assert_int_equal(count_lines("report", REJECTION), 2);
    for (size_t i = 0; i < COUNT_OF(shaders); i++)
        CALL(gpu.device, DestroyShaderEXT, shaders[i], NULL);
    gpu_close(gpu);
}

static void expect_one_of(struct driver_object *object, const struct code *allowed, size_t count) {
    size_t i = 0;
    while (i < count && !code_equal(object->stages[0].code, allowed[i]))
        i++;
    assert_true(i < count);
}

static void use_every_path(VkDevice device, const struct code *allowed, size_t count) {
    const uint32_t five = 5;
    VkSpecializationInfo values = scale_value(&five);
    VkShaderModule module = create_module(device, allowed[0]);
    VkShaderModuleCreateInfo chained = module_info(allowed[0]);
    const VkComputePipelineCreateInfo infos[] = {compute_info(module, NULL, &values),
                                                 compute_info(VK_NULL_HANDLE, &chained, &values)};
    VkPipeline pipelines[2];
    assert_int_equal(vkCreateComputePipelines(device, VK_NULL_HANDLE, 2, infos, NULL, pipelines), VK_SUCCESS);
    VkShaderCreateInfoEXT object = object_info(allowed[0], &values);
    VkShaderEXT shader = VK_NULL_HANDLE;
    assert_int_equal(CALL(device, CreateShadersEXT, 1, &object, NULL, &shader), VK_SUCCESS);
    expect_one_of(DRIVER_OBJECT(pipelines[0]), allowed, count);
    expect_one_of(DRIVER_OBJECT(pipelines[1]), allowed, count);
    expect_one_of(DRIVER_OBJECT(shader), allowed, count);
    CALL(device, DestroyShaderEXT, shader, NULL);
    destroy_pipelines(device, pipelines, 2);
    vkDestroyShaderModule(device, module, NULL);
}

static void each_allocation_may_fail(void **state) {
    use_spied_layer();
    setenv("VK_HONE_RULES", "rules", 1);
    setenv("VK_HONE_REPLACE_DIR", "replacements", 1);
    write_text("rules", "[other]\nstage = fragment\npasses = discard-to-demote\n[this]\npasses = fold\n");
    write_text("vk_layer_settings.txt", "hone_optimizer.log = info\nhone_optimizer.typo = 1\n");
    const uint32_t five = 5;
    struct code code = shader_named("scale.comp");
    const struct code allowed[] = {code, optimized(code, NULL),
                                   specialized(code, VK_SHADER_STAGE_COMPUTE_BIT, &five)};

    long allocation = 1;
    for (bool failed = true; failed; allocation++) {
        char *cache = string_printf("cache/%ld", allocation);
        setenv("VK_HONE_CACHE_DIR", cache, 1);
        setenv("VK_HONE_DUMP_DIR", cache, 1);
        free(cache);
        test_driver.allocations_until_failure = allocation;
        struct gpu gpu = {0};
        VkResult result = gpu_try_open(&gpu, (struct gpu_options){0});
        if (result == VK_SUCCESS) {
            use_every_path(gpu.device, allowed, COUNT_OF(allowed));
            gpu_close(gpu);
        } else {
            assert_int_equal(result, VK_ERROR_OUT_OF_HOST_MEMORY);
        }
        failed = test_driver.allocations_until_failure == 0;
    }
    assert_true(allocation > 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        LAYER_TEST(a_rejected_module_is_sent_again_as_it_was),
        LAYER_TEST(a_rejected_temporary_module_gives_way_to_the_original),
        LAYER_TEST(a_null_temporary_module_is_a_rejection_whatever_the_result),
        LAYER_TEST(only_the_rejected_pipeline_loses_its_rewrite),
        LAYER_TEST(only_recently_used_originals_are_kept_for_a_second_try),
        LAYER_TEST(a_null_handle_is_a_rejection_whatever_the_result),
        LAYER_TEST(a_batch_may_fail_in_part),
        LAYER_TEST(compile_required_is_no_rejection),
        LAYER_TEST(compile_required_hides_no_rejection),
        LAYER_TEST(a_rejected_shader_object_is_sent_again_as_it_was),
        LAYER_TEST(a_shader_object_that_was_never_tried_keeps_its_rewrite),
        LAYER_TEST(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
