/* Every path by which SPIR-V reaches a driver delivers the rewrite, and leaves all else as it was. */
#include "fixture.h"

#include "cache/parses.h"
#include "spv/module.h"

#define SHADER_RECORD "\"event\":\"shader\""

static const VkBaseInStructure unknown = {.sType = UNKNOWN_STRUCTURE_TYPE};
static const uint32_t five = 5, seven = 7;

static VkPipeline create_compute(VkDevice device, VkComputePipelineCreateInfo info) {
    VkPipeline pipeline = VK_NULL_HANDLE;
    assert_int_equal(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline), VK_SUCCESS);
    return pipeline;
}

static void expect_compute(VkDevice device, VkComputePipelineCreateInfo info, struct code expected) {
    VkPipeline pipeline = create_compute(device, info);
    assert_code(pipeline, 0, expected);
    assert_ptr_equal(DRIVER_OBJECT(pipeline)->stages[0].specialization, info.stage.pSpecializationInfo);
    vkDestroyPipeline(device, pipeline, NULL);
}

static void a_module_is_optimized_once(void **state) {
    struct gpu gpu = gpu_open(vulkan_1_3);
    struct code code = shader_named("plain.comp");
    VkShaderModuleCreateInfo info = module_info(code);
    info.pNext = &unknown;
    VkShaderModule module = VK_NULL_HANDLE;
    assert_int_equal(vkCreateShaderModule(gpu.device, &info, NULL, &module), VK_SUCCESS);
    assert_true(DRIVER_OBJECT(module)->stages[0].saw_unknown_struct);
    expect_compute(gpu.device, compute_info(module, NULL, NULL), optimized(code, NULL));
    assert_int_equal(count_lines("report", SHADER_RECORD), 1);
    vkDestroyShaderModule(gpu.device, module, NULL);
    vkDestroyShaderModule(gpu.device, VK_NULL_HANDLE, NULL);
    gpu_close(gpu);
}

static void what_is_not_spirv_goes_through_with_a_reason(void **state) {
    static _Alignas(uint32_t) const char glsl[] = "#version 450\nvoid main() {}";
    struct gpu gpu = gpu_open(vulkan_1_3);
    struct code valid = shader_named("scale.comp");
    const struct code inputs[] = {
        {glsl, sizeof glsl - 1}, {valid.words, valid.size / 2 | 1}, {valid.words, 0}};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        VkShaderModule module = create_module(gpu.device, inputs[i]);
        expect_compute(gpu.device, compute_info(module, NULL, NULL), inputs[i]);
        vkDestroyShaderModule(gpu.device, module, NULL);
    }
    assert_int_equal(count_lines("report", "\"result\":\"skipped\",\"reason\":\""), COUNT_OF(inputs));
    assert_int_equal(count_lines("log", ""), 0);
    gpu_close(gpu);
}

static void a_pipeline_specializes_its_module(void **state) {
    struct code code = shader_named("scale.comp");
    VkSpecializationInfo first = scale_value(&five), second = scale_value(&seven);
    for (int run = 0; run < 2; run++) {
        struct gpu gpu = gpu_open(vulkan_1_3);
        /* The application's copy of the code is gone by the time of the pipelines. */
        void *copy = memcpy(malloc(code.size), code.words, code.size);
        VkShaderModule module = create_module(gpu.device, (struct code){copy, code.size});
        free(memset(copy, 0, code.size));
        assert_code(module, 0, optimized(code, NULL));
        expect_compute(gpu.device, compute_info(module, NULL, &first),
                       specialized(code, VK_SHADER_STAGE_COMPUTE_BIT, &five));
        expect_compute(gpu.device, compute_info(module, NULL, &second),
                       specialized(code, VK_SHADER_STAGE_COMPUTE_BIT, &seven));
        expect_compute(gpu.device, compute_info(module, NULL, NULL),
                       specialized(code, VK_SHADER_STAGE_COMPUTE_BIT, NULL));
        vkDestroyShaderModule(gpu.device, module, NULL);
        gpu_close(gpu);
        assert_int_equal(count_lines("report", "\"cache\":\"miss\""), 4);
        assert_int_equal(count_lines("report", "\"cache\":\"hit\""), 4 * run);
    }
    assert_int_equal(count_lines("report", "\"specialized\":true"), 6);
}

static void use_with_scales(VkDevice device, VkShaderModule module, const void *chain, uint32_t first,
                            uint32_t end) {
    for (uint32_t scale = first; scale < end; scale++) {
        VkSpecializationInfo values = scale_value(&scale);
        vkDestroyPipeline(device, create_compute(device, compute_info(module, chain, &values)), NULL);
    }
}

static void code_is_parsed_once_and_not_at_all_for_a_cache_hit(void **state) {
    use_spied_layer();
    VkShaderModuleCreateInfo info = module_info(shader_named("scale.comp"));
    for (int run = 0; run < 2; run++) {
        struct gpu gpu = gpu_open(vulkan_1_3);
        VkShaderModule module = create_module(gpu.device, shader_named("scale.comp"));
        use_with_scales(gpu.device, module, NULL, 0, 4);
        vkDestroyShaderModule(gpu.device, module, NULL);
        use_with_scales(gpu.device, VK_NULL_HANDLE, &info, 4, 8);
        gpu_close(gpu);
        assert_int_equal(test_driver.parses, 1);
    }
}

static void only_the_parses_in_recent_use_are_kept(void **state) {
    use_spied_layer();
    setenv("VK_HONE_CACHE_SIZE", "0", 1);
    struct gpu gpu = gpu_open(vulkan_1_3);
    struct code code = shader_named("scale.comp");
    VkShaderModule modules[2 * PARSE_CACHE_MODULES];
    for (uint32_t i = 0; i < COUNT_OF(modules); i++) {
        ((uint32_t *)code.words)[SPV_HEADER_GENERATOR] = i;
        modules[i] = create_module(gpu.device, code);
        use_with_scales(gpu.device, modules[0], NULL, i, i + 1);
    }
    assert_int_equal(test_driver.parses, COUNT_OF(modules));
    assert_int_equal(test_driver.live_parses, PARSE_CACHE_MODULES);

    ((uint32_t *)code.words)[SPV_HEADER_GENERATOR] = 1;
    VkSpecializationInfo values = scale_value(&five);
    expect_compute(gpu.device, compute_info(modules[1], NULL, &values),
                   specialized(code, VK_SHADER_STAGE_COMPUTE_BIT, &five));
    for (size_t i = 0; i < COUNT_OF(modules); i++)
        vkDestroyShaderModule(gpu.device, modules[i], NULL);
    gpu_close(gpu);
}

static void a_stage_keeps_only_its_entry_point(void **state) {
    struct gpu gpu = gpu_open(vulkan_1_3);
    struct code code = shader_named("two-stages");
    VkShaderModule module = create_module(gpu.device, code);
    expect_compute(gpu.device, compute_info(module, NULL, NULL),
                   specialized(code, VK_SHADER_STAGE_COMPUTE_BIT, NULL));
    vkDestroyShaderModule(gpu.device, module, NULL);
    gpu_close(gpu);
}

static void values_that_make_no_sense_are_left_to_the_driver(void **state) {
    struct gpu gpu = gpu_open(vulkan_1_3);
    struct code code = shader_named("scale.comp");
    VkShaderModule module = create_module(gpu.device, code);
    const VkSpecializationMapEntry entries[] = {
        {0, 2, 4}, {0, UINT32_MAX, 4}, {0, 0, 0}, {0, 0, 1}, {0, 0, SIZE_MAX}};
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        const VkSpecializationInfo values = {1, &entries[i], sizeof five, &five};
        expect_compute(gpu.device, compute_info(module, NULL, &values), optimized(code, NULL));
    }
    const uint32_t both[] = {five, seven};
    const VkSpecializationInfo twice = {2, (VkSpecializationMapEntry[]){{0, 0, 4}, {0, 4, 4}}, sizeof both,
                                        both};
    expect_compute(gpu.device, compute_info(module, NULL, &twice), optimized(code, NULL));
    vkDestroyShaderModule(gpu.device, module, NULL);
    gpu_close(gpu);
}

static void chained_code_is_rewritten_among_unknown_structs(void **state) {
    struct gpu gpu = gpu_open(vulkan_1_3);
    struct code code = shader_named("scale.comp");
    VkSpecializationInfo values = scale_value(&five);
    VkShaderModuleCreateInfo first = module_info(code), last = module_info(code);
    first.pNext = &unknown;
    const VkBaseInStructure before = {UNKNOWN_STRUCTURE_TYPE, (const VkBaseInStructure *)&last};
    const void *chains[] = {&first, &before};
    for (size_t i = 0; i < COUNT_OF(chains); i++) {
        VkPipeline pipeline = create_compute(gpu.device, compute_info(VK_NULL_HANDLE, chains[i], &values));
        assert_code(pipeline, 0, specialized(code, VK_SHADER_STAGE_COMPUTE_BIT, &five));
        assert_true(DRIVER_OBJECT(pipeline)->stages[0].saw_unknown_struct);
        vkDestroyPipeline(gpu.device, pipeline, NULL);
    }
    assert_ptr_equal(last.pCode, code.words);
    gpu_close(gpu);
}

static void graphics_libraries_are_read_only_where_vulkan_reads_them(void **state) {
    struct gpu gpu = gpu_open(vulkan_1_3);
    struct code vertex = shader_named("scale.vert"), fragment = shader_named("needs-features.frag");
    VkShaderModuleCreateInfo chained = module_info(fragment);
    VkShaderModule module = create_module(gpu.device, vertex);
    const VkPipelineShaderStageCreateInfo stages[] = {
        stage_info(VK_SHADER_STAGE_VERTEX_BIT, module, NULL, NULL),
        stage_info(VK_SHADER_STAGE_FRAGMENT_BIT, VK_NULL_HANDLE, &chained, NULL)};
    const VkGraphicsPipelineLibraryCreateInfoEXT
        input = {VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, NULL,
                 VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT},
        shading = {input.sType, NULL, VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT};
    const VkStructureType type = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO;
    const VkFlags library = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
    const VkGraphicsPipelineCreateInfo infos[] = {
        {.sType = type,
         .pNext = &input,
         .flags = library,
         .stageCount = 9,
         .pStages = (void *)sizeof(void *)},
        {.sType = type, .pNext = &shading, .flags = library, .stageCount = 1, .pStages = &stages[1]},
        {.sType = type, .stageCount = 2, .pStages = stages},
    };
    VkPipeline pipelines[COUNT_OF(infos)];
    assert_int_equal(
        vkCreateGraphicsPipelines(gpu.device, VK_NULL_HANDLE, COUNT_OF(infos), infos, NULL, pipelines),
        VK_SUCCESS);
    assert_code(pipelines[1], 0, optimized(fragment, NULL));
    assert_code(pipelines[2], 0, specialized(vertex, VK_SHADER_STAGE_VERTEX_BIT, NULL));
    assert_code(pipelines[2], 1, optimized(fragment, NULL));
    for (size_t i = 0; i < COUNT_OF(infos); i++)
        vkDestroyPipeline(gpu.device, pipelines[i], NULL);
    vkDestroyShaderModule(gpu.device, module, NULL);
    gpu_close(gpu);
}

static void shader_groups_keep_their_stages(void **state) {
    struct gpu gpu = gpu_open(vulkan_1_3);
    struct code code = shader_named("scale.vert");
    VkShaderModuleCreateInfo chained = module_info(code);
    VkPipelineShaderStageCreateInfo stage =
        stage_info(VK_SHADER_STAGE_VERTEX_BIT, VK_NULL_HANDLE, &chained, NULL);
    const VkGraphicsShaderGroupCreateInfoNV group = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_SHADER_GROUP_CREATE_INFO_NV, .stageCount = 1, .pStages = &stage};
    const VkGraphicsPipelineShaderGroupsCreateInfoNV groups = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_SHADER_GROUPS_CREATE_INFO_NV,
        .groupCount = 2,
        .pGroups = (VkGraphicsShaderGroupCreateInfoNV[]){group, group}};
    const VkGraphicsPipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                               .pNext = &groups,
                                               .stageCount = 1,
                                               .pStages = &stage};
    VkPipeline pipeline = VK_NULL_HANDLE;
    assert_int_equal(vkCreateGraphicsPipelines(gpu.device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline),
                     VK_SUCCESS);
    assert_code(pipeline, 0, code);
    assert_int_equal(count_lines("report", "with shader groups"), 2);
    vkDestroyPipeline(gpu.device, pipeline, NULL);
    gpu_close(gpu);
}

static void execution_graphs_are_specialized(void **state) {
    struct gpu gpu = gpu_open(vulkan_1_3);
    struct code code = shader_named("scale.comp");
    VkShaderModuleCreateInfo chained = module_info(code);
    VkSpecializationInfo values = scale_value(&five);
    const VkPipelineShaderStageCreateInfo stages[] = {
        stage_info(VK_SHADER_STAGE_COMPUTE_BIT, VK_NULL_HANDLE, &chained, NULL),
        stage_info(VK_SHADER_STAGE_COMPUTE_BIT, VK_NULL_HANDLE, &chained, &values)};
    const VkStructureType type = VK_STRUCTURE_TYPE_EXECUTION_GRAPH_PIPELINE_CREATE_INFO_AMDX;
    const VkExecutionGraphPipelineCreateInfoAMDX infos[] = {
        {.sType = type, .stageCount = 1, .pStages = &stages[0]},
        {.sType = type, .stageCount = 1, .pStages = &stages[1]}};
    VkPipeline pipelines[2];
    assert_int_equal(
        CALL(gpu.device, CreateExecutionGraphPipelinesAMDX, VK_NULL_HANDLE, 2, infos, NULL, pipelines),
        VK_SUCCESS);
    assert_code(pipelines[0], 0, specialized(code, VK_SHADER_STAGE_COMPUTE_BIT, NULL));
    assert_code(pipelines[1], 0, specialized(code, VK_SHADER_STAGE_COMPUTE_BIT, &five));
    vkDestroyPipeline(gpu.device, pipelines[0], NULL);
    vkDestroyPipeline(gpu.device, pipelines[1], NULL);
    gpu_close(gpu);
}

static void ray_tracing_is_deferred_only_with_the_applications_own_structs(void **state) {
    struct gpu gpu = gpu_open(vulkan_1_3);
    struct code plain = shader_named("plain.rgen"), scaled = shader_named("scale.rgen");
    VkShaderModule module = create_module(gpu.device, plain);
    VkShaderModuleCreateInfo chained = module_info(scaled);
    const VkPipelineShaderStageCreateInfo stages[] = {
        stage_info(VK_SHADER_STAGE_RAYGEN_BIT_KHR, module, NULL, NULL),
        stage_info(VK_SHADER_STAGE_RAYGEN_BIT_KHR, VK_NULL_HANDLE, &chained, NULL)};
    VkRayTracingPipelineCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR, .stageCount = 1, .pStages = stages};
    VkDeferredOperationKHR deferred = VK_NULL_HANDLE;
    CALL(gpu.device, CreateDeferredOperationKHR, NULL, &deferred);
    VkPipeline pipelines[3];

    assert_int_equal(CALL(gpu.device, CreateRayTracingPipelinesKHR, deferred, VK_NULL_HANDLE, 1, &info, NULL,
                          &pipelines[0]),
                     VK_OPERATION_DEFERRED_KHR);
    CALL(gpu.device, DeferredOperationJoinKHR, deferred);
    assert_code(pipelines[0], 0, optimized(plain, NULL));

    info.stageCount = 2;
    assert_int_equal(CALL(gpu.device, CreateRayTracingPipelinesKHR, deferred, VK_NULL_HANDLE, 1, &info, NULL,
                          &pipelines[1]),
                     VK_OPERATION_NOT_DEFERRED_KHR);
    assert_code(pipelines[1], 1, specialized(scaled, VK_SHADER_STAGE_RAYGEN_BIT_KHR, NULL));

    const VkRayTracingPipelineCreateInfoNV nvidia = {
        .sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_NV, .stageCount = 2, .pStages = stages};
    assert_int_equal(
        CALL(gpu.device, CreateRayTracingPipelinesNV, VK_NULL_HANDLE, 1, &nvidia, NULL, &pipelines[2]),
        VK_SUCCESS);
    assert_code(pipelines[2], 1, specialized(scaled, VK_SHADER_STAGE_RAYGEN_BIT_KHR, NULL));

    for (size_t i = 0; i < COUNT_OF(pipelines); i++)
        vkDestroyPipeline(gpu.device, pipelines[i], NULL);
    CALL(gpu.device, DestroyDeferredOperationKHR, deferred, NULL);
    vkDestroyShaderModule(gpu.device, module, NULL);
    gpu_close(gpu);
}

static void shader_objects_are_specialized(void **state) {
    struct gpu gpu = gpu_open(vulkan_1_3);
    struct code scaled = shader_named("scale.comp"), plain = shader_named("plain.comp");
    VkSpecializationInfo values = scale_value(&five);
    VkShaderCreateInfoEXT infos[] = {object_info(scaled, &values), object_info(plain, &values)};
    infos[0].pNext = &unknown;
    VkShaderEXT shaders[2];
    assert_int_equal(CALL(gpu.device, CreateShadersEXT, 2, infos, NULL, shaders), VK_SUCCESS);
    assert_code(shaders[0], 0, specialized(scaled, VK_SHADER_STAGE_COMPUTE_BIT, &five));
    assert_code(shaders[1], 0, optimized(plain, NULL));
    assert_true(DRIVER_OBJECT(shaders[0])->stages[0].saw_unknown_struct);
    assert_ptr_equal(DRIVER_OBJECT(shaders[0])->stages[0].specialization, &values);
    assert_int_equal(count_lines("report", SHADER_RECORD), 2);
    CALL(gpu.device, DestroyShaderEXT, shaders[0], NULL);
    CALL(gpu.device, DestroyShaderEXT, shaders[1], NULL);
    gpu_close(gpu);
}

static const VkAllocationCallbacks callbacks;

static void allocation_callbacks_reach_the_driver(void **state) {
    struct gpu gpu = gpu_open(vulkan_1_3);
    VkShaderModuleCreateInfo chained = module_info(shader_named("scale.comp"));
    VkComputePipelineCreateInfo info = compute_info(VK_NULL_HANDLE, &chained, NULL);
    VkPipeline pipeline = VK_NULL_HANDLE;
    assert_int_equal(vkCreateComputePipelines(gpu.device, VK_NULL_HANDLE, 1, &info, &callbacks, &pipeline),
                     VK_SUCCESS);
    assert_int_equal(test_driver.objects_with_allocator, 2); /* the pipeline, and the layer's module */
    vkDestroyPipeline(gpu.device, pipeline, &callbacks);
    gpu_close(gpu);
}

static void no_command_of_a_frame_is_intercepted(void **state) {
    struct gpu gpu = gpu_open(vulkan_1_3);
    PFN_vkVoidFunction the_drivers = vkGetDeviceProcAddr(gpu.device, "vkCmdFillBuffer");
    const char *names[] = {"vkCmdDraw",      "vkCmdDispatch",        "vkCmdBindPipeline",   "vkQueueSubmit",
                           "vkQueueSubmit2", "vkCmdExecuteCommands", "vkCmdBeginRenderPass"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_true(vkGetDeviceProcAddr(gpu.device, names[i]) == the_drivers);
    gpu_close(gpu);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        LAYER_TEST(a_module_is_optimized_once),
        LAYER_TEST(what_is_not_spirv_goes_through_with_a_reason),
        LAYER_TEST(a_pipeline_specializes_its_module),
        LAYER_TEST(code_is_parsed_once_and_not_at_all_for_a_cache_hit),
        LAYER_TEST(only_the_parses_in_recent_use_are_kept),
        LAYER_TEST(a_stage_keeps_only_its_entry_point),
        LAYER_TEST(values_that_make_no_sense_are_left_to_the_driver),
        LAYER_TEST(chained_code_is_rewritten_among_unknown_structs),
        LAYER_TEST(graphics_libraries_are_read_only_where_vulkan_reads_them),
        LAYER_TEST(shader_groups_keep_their_stages),
        LAYER_TEST(execution_graphs_are_specialized),
        LAYER_TEST(ray_tracing_is_deferred_only_with_the_applications_own_structs),
        LAYER_TEST(shader_objects_are_specialized),
        LAYER_TEST(allocation_callbacks_reach_the_driver),
        LAYER_TEST(no_command_of_a_frame_is_intercepted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
