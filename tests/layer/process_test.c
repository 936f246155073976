/* The layer is a guest: in threads with small stacks, across a fork, and in programs that never clean up. */
#include "fixture.h"

#include "spv/module.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    THREADS = 8,
    VALUES = 12,
    MANY_MODULES = 300,
    STACK_SIZE = 128 << 10,
};

static struct {
    struct gpu gpu;
    VkShaderModule module;
    struct code code, expected[VALUES];
    atomic_int wrong;
} shared;

static void create_pipelines(VkDevice device, VkShaderModule module) {
    for (uint32_t scale = 0; scale < VALUES; scale++) {
        VkSpecializationInfo values = scale_value(&scale);
        VkComputePipelineCreateInfo info = compute_info(module, NULL, &values);
        VkPipeline pipeline = VK_NULL_HANDLE;
        shared.wrong +=
            vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline) != VK_SUCCESS ||
            !code_equal(DRIVER_OBJECT(pipeline)->stages[0].code, shared.expected[scale]);
        vkDestroyPipeline(device, pipeline, NULL);
    }
}

static void use_own_module(VkDevice device) {
    VkShaderModule module = create_module(device, shared.code);
    create_pipelines(device, module);
    vkDestroyShaderModule(device, module, NULL);
}

static void use_own_instance(void) {
    struct gpu gpu = gpu_open(vulkan_1_3);
    use_own_module(gpu.device);
    gpu_close(gpu);
}

static void *work(void *unused) {
    create_pipelines(shared.gpu.device, shared.module);
    use_own_module(shared.gpu.device);
    use_own_instance();
    return unused;
}

static void prepare(void) {
    shared.code = shader_named("scale.comp");
    for (uint32_t scale = 0; scale < VALUES; scale++)
        shared.expected[scale] = specialized(shared.code, VK_SHADER_STAGE_COMPUTE_BIT, &scale);
}

static void threads_share_modules_devices_and_the_report(void **state) {
    prepare();
    shared.gpu = gpu_open(vulkan_1_3);
    shared.module = create_module(shared.gpu.device, shared.code);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], &attributes, work, NULL), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    vkDestroyShaderModule(shared.gpu.device, shared.module, NULL);
    gpu_close(shared.gpu);
    assert_int_equal(shared.wrong, 0);
    assert_int_equal(count_lines("report", "\"result\":\"optimized\""), 1 + THREADS * (2 + 3 * VALUES));
}

static void expect_child_to_succeed(void (*step)(void)) {
    (void)fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        step();
        exit(shared.wrong);
    }
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
}

static void leave_a_device_open(void) {
    shared.gpu = gpu_open(vulkan_1_3);
    use_own_module(shared.gpu.device);
}

static void each_process_reports_its_own_rules_even_without_cleaning_up(void **state) {
    prepare();
    setenv("VK_HONE_RULES", "rules", 1);
    write_text("rules", "[never]\nstage = fragment\npasses = none\n");
    struct gpu gpu = gpu_open(vulkan_1_3);
    expect_child_to_succeed(leave_a_device_open);
    assert_int_equal(count_lines("report", "\"unmatched\":\"stage\""), 1);
    gpu_close(gpu);
    assert_int_equal(count_lines("report", "\"event\":\"rule\""), 2);
}

static void a_device_ends_with_its_instance_at_the_latest(void **state) {
    setenv("VK_HONE_RULES", "rules", 1);
    write_text("rules", "[never]\nstage = fragment\npasses = none\n");
    struct gpu other = gpu_open(vulkan_1_3), careless = gpu_open(vulkan_1_3);
    vkDestroyInstance(careless.instance, NULL);
    free(careless.device); /* all that the test driver keeps for it */
    assert_int_equal(count_lines("report", "\"event\":\"rule\""), 1);
    gpu_close(other);
    assert_int_equal(count_lines("report", "\"event\":\"rule\""), 2);
}

static void write_where_signals_would_follow(void) {
    int ends[2];
    if (pipe(ends) != 0 || setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, 100}) != 0)
        exit(1);
    close(ends[0]);
    dup2(ends[1], STDERR_FILENO);
    use_own_instance();
}

static void a_closed_pipe_and_a_file_size_limit_do_no_harm(void **state) {
    prepare();
    setenv("VK_HONE_LOG", "debug", 1);
    setenv("VK_HONE_DUMP_DIR", "dump", 1);
    expect_child_to_succeed(write_where_signals_would_follow);
}

static void open_a_save_as_standard_error(int flags) {
    close(STDERR_FILENO);
    if (open("save", O_CREAT | flags, 0600) != STDERR_FILENO)
        exit(1);
}

static void replace_standard_error_first(void) {
    open_a_save_as_standard_error(O_RDWR);
    use_own_instance();
}

static void replace_standard_error_later(void) {
    struct gpu gpu = gpu_open(vulkan_1_3);
    open_a_save_as_standard_error(O_WRONLY);
    use_own_module(gpu.device);
    gpu_close(gpu);
}

static void nothing_goes_to_a_file_that_took_the_place_of_standard_error(void **state) {
    prepare();
    setenv("VK_HONE_LOG", "debug", 1);
    setenv("VK_HONE_REPORT", "-", 1);
    setenv("VK_HONE_CACHE_SIZE", "much", 1);
    expect_child_to_succeed(replace_standard_error_first);
    assert_int_equal(count_lines("log", ""), 0);
    expect_child_to_succeed(replace_standard_error_later);
    assert_int_equal(count_lines("log", "warning"), 1);
    assert_int_equal(count_lines("save", ""), 0);
}

static void create_many_modules_and_leave(void) {
    shared.gpu = gpu_open(vulkan_1_3);
    for (uint32_t i = 0; i < MANY_MODULES; i++) {
        ((uint32_t *)shared.code.words)[SPV_HEADER_GENERATOR] = i;
        vkDestroyShaderModule(shared.gpu.device, create_module(shared.gpu.device, shared.code), NULL);
    }
}

static void the_last_batch_is_cached_even_without_cleaning_up(void **state) {
    prepare();
    expect_child_to_succeed(create_many_modules_and_leave);
    expect_child_to_succeed(create_many_modules_and_leave);
    assert_int_equal(count_lines("report", "\"cache\":\"hit\""), MANY_MODULES);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        LAYER_TEST(each_process_reports_its_own_rules_even_without_cleaning_up),
        LAYER_TEST(a_device_ends_with_its_instance_at_the_latest),
        LAYER_TEST(a_closed_pipe_and_a_file_size_limit_do_no_harm),
        LAYER_TEST(nothing_goes_to_a_file_that_took_the_place_of_standard_error),
        LAYER_TEST(the_last_batch_is_cached_even_without_cleaning_up),
        LAYER_TEST(threads_share_modules_devices_and_the_report),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
