/* Learning on the test driver, which has no buffer addresses, but has binaries. */
#include "layer/fixture.h"
#include "learn/samples.h"
#include "support/file.h"

static struct gpu open_learning(void) {
    assert_int_equal(setenv("VK_HONE_SAMPLES_DIR", "samples", true), 0);
    struct gpu gpu = gpu_open(vulkan_1_3);
    assert_int_equal(unsetenv("VK_HONE_SAMPLES_DIR"), 0);
    return gpu;
}

static void check_reason(struct job *job, void *folder) {
    sampled_shaders shaders = samples_read(job, folder);
    assert_int_equal(shaders.count, 1);
    assert_string_equal(shaders.items[0].unobserved, "the driver lacks the feature bufferDeviceAddress");
    assert_non_null(strstr(job->warnings, "damaged.samples: it is cut short"));
}

static void a_shader_that_cannot_be_observed_runs_and_says_why(void **state) {
    (void)state;
    struct gpu gpu = open_learning();
    struct test_file file = test_file_read(OBSERVED_MODULE);
    struct code code = {file.bytes, file.size};
    VkShaderModule module = create_module(gpu.device, code);
    VkComputePipelineCreateInfo info = compute_info(module, NULL, NULL);
    VkPipeline pipeline = VK_NULL_HANDLE;
    assert_int_equal(vkCreateComputePipelines(gpu.device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline),
                     VK_SUCCESS);
    assert_code(pipeline, 0, specialized(code, VK_SHADER_STAGE_COMPUTE_BIT, NULL));
    vkDestroyPipeline(gpu.device, pipeline, NULL);
    vkDestroyShaderModule(gpu.device, module, NULL);
    gpu_close(gpu);
    free(file.bytes);

    write_text("samples/damaged.samples", "vkhone");
    struct job job;
    job_init(&job, NULL);
    assert_true(job_try(&job, check_reason, "samples"));
    job_finish(&job);
}

static void no_two_devices_share_binaries(void **state) {
    (void)state;
    struct gpu gpus[2] = {open_learning()};
    gpus[1] = gpus[0];
    assert_int_equal(gpu_add_device(&gpus[1], vulkan_1_3), VK_SUCCESS);
    VkPipelineBinaryKeyKHR keys[2];
    for (size_t i = 0; i < 2; i++) {
        keys[i] = (VkPipelineBinaryKeyKHR){0};
        assert_int_equal(CALL(gpus[i].device, GetPipelineKeyKHR, NULL, &keys[i]), VK_SUCCESS);
    }
    assert_memory_not_equal(keys[0].key, keys[1].key, keys[0].keySize);
    vkDestroyDevice(gpus[1].device, NULL);
    gpu_close(gpus[0]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        LAYER_TEST(a_shader_that_cannot_be_observed_runs_and_says_why),
        LAYER_TEST(no_two_devices_share_binaries),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
