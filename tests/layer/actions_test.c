/* The rule actions that change a use of a shader, as the driver sees them. */
#include "fixture.h"
#include "os/file.h"

#define REQUIRED_SIZE VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO

enum {
    VARYING = VK_PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT,
    FULL = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT,
};

static struct gpu open_with(const char *rule, uint32_t version) {
    setenv("VK_HONE_RULES", "rules", 1);
    write_text("rules", "[rule]\n%s\n", rule);
    return gpu_open((struct gpu_options){.api_version = version});
}

struct request {
    const char *shader;
    uint32_t constant_0;
    VkFlags flags;
    const void *chain;
};

/* What the driver got for a compute pipeline, without its code. */
static struct driver_stage created(VkDevice device, struct request request) {
    VkShaderModule module = create_module(device, shader_named(request.shader));
    const VkSpecializationInfo values = scale_value(&request.constant_0);
    VkComputePipelineCreateInfo info = compute_info(module, request.chain, &values);
    info.stage.flags = request.flags;
    VkPipeline pipeline;
    assert_int_equal(vkCreateComputePipelines(device, NULL, 1, &info, NULL, &pipeline), VK_SUCCESS);
    struct driver_stage stage = DRIVER_OBJECT(pipeline)->stages[0];
    vkDestroyPipeline(device, pipeline, NULL);
    vkDestroyShaderModule(device, module, NULL);
    return stage;
}

static struct driver_stage created_under(const char *rule, struct request request) {
    struct gpu gpu = open_with(rule, VK_API_VERSION_1_3);
    struct driver_stage stage = created(gpu.device, request);
    gpu_close(gpu);
    return stage;
}

static void the_size_takes_the_place_of_the_applications(void **state) {
    static const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo own = {REQUIRED_SIZE, NULL, 64};
    for (uint32_t minor = 1; minor <= 3; minor += 2) {
        struct gpu gpu = open_with("subgroup_size = 32", VK_MAKE_API_VERSION(0, 1, minor, 0));
        assert_true(test_driver.size_control_enabled);
        struct driver_stage stage =
            created(gpu.device, (struct request){"sized.comp", 64, VARYING | FULL, NULL});
        assert_int_equal(stage.subgroup_size, 32);
        assert_int_equal(stage.flags, FULL);
        assert_int_equal(created(gpu.device, (struct request){"plain.comp", 0, 0, &own}).subgroup_size, 32);
        gpu_close(gpu);
    }
    assert_int_equal(count_lines("report", "\"subgroup_size\":32"), 4);

    const struct request plain = {.shader = "plain.comp"};
    assert_int_equal(created_under("subgroup_size = 32\n[undo]\nsubgroup_size = none", plain).subgroup_size,
                     0);
    assert_int_equal(created_under("subgroup_size = 32\ndriver != MESA_RADV", plain).subgroup_size, 0);
    assert_false(test_driver.size_control_enabled);
    assert_int_equal(count_lines("log", "warning"), 0);
}

static void a_size_that_vulkan_forbids_is_ignored(void **state) {
    static const struct {
        const char *rule;
        struct request request;
        const char *warning;
    } cases[] = {
        {"subgroup_size = 16", {"plain.comp", 0, 0, NULL}, "subgroups of 32 to 64, and not of 16"},
        {"subgroup_size = 64", {"sized.comp", 96, FULL, NULL}, "its workgroup is 96 wide"},
        {"subgroup_size = 32", {"sized.comp", 257, 0, NULL}, "workgroups of 256, and this one has 257"},
        {"subgroup_size = 32\npasses = none", {"sized.comp", 258, 0, NULL}, "this one has 258"},
        {"subgroup_size = 32\nset_spec = 0=259", {"sized.comp", 32, 0, NULL}, "this one has 259"},
        {"subgroup_size = 32", {"sized-plain.comp", 0, 0, NULL}, "this one has 512"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(created_under(cases[i].rule, cases[i].request).subgroup_size, 0);
        assert_int_equal(count_lines("log", cases[i].warning), 1);
    }
    const struct request plain = {.shader = "plain.comp"};
    struct gpu gpu = open_with("subgroup_size = 32", VK_API_VERSION_1_0);
    assert_int_equal(created(gpu.device, plain).subgroup_size, 0);
    gpu_close(gpu);
    test_driver.lacks_features = true;
    assert_int_equal(created_under("subgroup_size = 32", plain).subgroup_size, 0);
    assert_int_equal(count_lines("log", "needs Vulkan 1.1") + count_lines("log", "lacks subgroupSizeControl"),
                     2);
}

static void shader_objects_are_adjusted_in_the_stages_that_allow_it(void **state) {
    struct gpu gpu = open_with("subgroup_size = 64\nset_spec = 0=5", VK_API_VERSION_1_3);
    VkShaderCreateInfoEXT infos[] = {object_info(shader_named("scale.comp"), NULL),
                                     object_info(shader_named("scale.vert"), NULL)};
    infos[0].flags = VK_SHADER_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT_EXT;
    infos[1].stage = VK_SHADER_STAGE_VERTEX_BIT;
    VkShaderEXT shaders[COUNT_OF(infos)];
    assert_int_equal(CALL(gpu.device, CreateShadersEXT, COUNT_OF(infos), infos, NULL, shaders), VK_SUCCESS);
    for (size_t i = 0; i < COUNT_OF(infos); i++) {
        const struct driver_stage *stage = &DRIVER_OBJECT(shaders[i])->stages[0];
        assert_int_equal(stage->subgroup_size, i == 0 ? 64 : 0);
        assert_int_equal(stage->flags, 0);
        assert_int_equal(stage->constants[0], 5);
        assert_code(
            shaders[i], 0,
            specialized((struct code){infos[i].pCode, infos[i].codeSize}, infos[i].stage, &(uint32_t){5}));
        CALL(gpu.device, DestroyShaderEXT, shaders[i], NULL);
    }
    assert_int_equal(count_lines("log", "no choice in this stage"), 1);
    gpu_close(gpu);
}

static void values_are_set_by_the_types_of_their_constants(void **state) {
    const struct request request = {.shader = "sized.comp", .constant_0 = 8};
    struct driver_stage stage = created_under(
        "passes = none\nset_spec = 1=true, 2=7, 3=-2, 4=-3\n[later]\nspec = 2=1\nset_spec = 2=0.5", request);
    const uint64_t expected[] = {8, 1, 0x3f000000, 0xc000000000000000, 0xfffd};
    assert_memory_equal(stage.constants, expected, sizeof expected);

    stage = created_under("set_spec = 0=1.5, 1=2, 4=65536, 9=1", request);
    assert_memory_equal(stage.constants, ((uint64_t[]){8, 0, 0, 0, 0}), sizeof expected);
    assert_int_equal(count_lines("log", "set_spec is ignored"), 4);
}

static void a_workgroup_stays_within_the_limits_of_the_device(void **state) {
    const struct request request = {.shader = "sized.comp", .constant_0 = 8};
    assert_int_equal(created_under("passes = none\nset_spec = 0=1024", request).constants[0], 1024);
    assert_int_equal(created_under("passes = none\nset_spec = 0=1025", request).constants[0], 8);
    assert_int_equal(created_under("passes = none\nset_spec = 0=0", request).constants[0], 8);
    assert_int_equal(count_lines("log", "set_spec is ignored: the device allows no workgroup"), 2);
}

static bool accepts_the_second_try(struct code code) {
    return test_driver.pipeline_calls > 1;
}

static void a_rejected_pipeline_gets_the_applications_own_stage(void **state) {
    test_driver.stage_is_accepted = accepts_the_second_try;
    struct driver_stage stage = created_under("subgroup_size = 32\nset_spec = 0=32",
                                              (struct request){"sized.comp", 64, VARYING, NULL});
    assert_int_equal(stage.subgroup_size, 0);
    assert_int_equal(stage.flags, VARYING);
    assert_int_equal(stage.constants[0], 64);
}

static void a_substitute_gets_only_the_features_that_it_declares(void **state) {
    const struct code module = shader_named("doubles.comp");
    assert_int_equal(file_replace("doubles.spv", module.words, module.size, FILE_PRIVATE), 0);
    gpu_close(open_with("substitute = doubles.spv", VK_API_VERSION_1_3));
    assert_true(test_driver.float64_enabled);
    assert_false(test_driver.int64_enabled);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        LAYER_TEST(the_size_takes_the_place_of_the_applications),
        LAYER_TEST(a_size_that_vulkan_forbids_is_ignored),
        LAYER_TEST(shader_objects_are_adjusted_in_the_stages_that_allow_it),
        LAYER_TEST(values_are_set_by_the_types_of_their_constants),
        LAYER_TEST(a_workgroup_stays_within_the_limits_of_the_device),
        LAYER_TEST(a_rejected_pipeline_gets_the_applications_own_stage),
        LAYER_TEST(a_substitute_gets_only_the_features_that_it_declares),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
