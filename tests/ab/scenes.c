/*
 * Usage: scenes SHADER_FOLDER SCENE FRAMES [exit | _exit | pause]
 *
 * Each scene gives work to a light and a heavy pipeline, in one of the ways that Vulkan allows. It prints
 * a word of the results. The last argument ends the program without cleaning up.
 */
#include "core/support/api.h"
#include "stage.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    BOTH_VIEWS = 3,
    THREAD_COUNT = 4,
    CROWD = 1000, /* changes of pipeline in one pass: more than a command buffer has queries for at first */
};

static struct stage stage;
static long frames;

static VkCommandBuffer begin(void) {
    return gpu_begin(&stage.gpu);
}

static void finish(VkCommandBuffer commands) {
    gpu_finish(&stage.gpu, commands);
}

static VkCommandBuffer ended(VkCommandBuffer commands) {
    GPU_CHECK(vkEndCommandBuffer(commands));
    return commands;
}

static void submit(VkQueue queue, uint32_t count, const VkCommandBuffer *buffers, VkFence fence) {
    static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&queue_lock);
    GPU_CHECK(vkQueueSubmit(
        queue, 1,
        GPU_INFO(VkSubmitInfo, SUBMIT_INFO, .commandBufferCount = count, .pCommandBuffers = buffers), fence));
    pthread_mutex_unlock(&queue_lock);
}

static void submit_and_wait(uint32_t count, const VkCommandBuffer *buffers) {
    VkDevice device = stage.gpu.device;
    VkFence fence;
    GPU_CHECK(vkCreateFence(device, GPU_INFO(VkFenceCreateInfo, FENCE_CREATE_INFO, ), NULL, &fence));
    submit(stage.gpu.queue, count, buffers, fence);
    GPU_CHECK(vkWaitForFences(device, 1, &fence, VK_TRUE, UINT64_MAX));
    vkDestroyFence(device, fence, NULL);
}

static VkCommandBuffer dispatch_both(VkCommandBuffer commands) {
    stage_dispatch(&stage, commands, LIGHT);
    stage_dispatch(&stage, commands, HEAVY);
    return commands;
}

static void draw_both(VkCommandBuffer commands) {
    stage_draw(&stage, commands, LIGHT, 1);
    stage_draw(&stage, commands, HEAVY, 1);
}

static void compute(void) {
    stage_make_compute(&stage);
    for (long frame = 0; frame < frames; frame++)
        finish(dispatch_both(begin()));
}

static void light_only(void) {
    stage_make_compute(&stage);
    for (long frame = 0; frame < frames; frame++) {
        VkCommandBuffer commands = begin();
        stage_dispatch(&stage, commands, LIGHT);
        finish(commands);
    }
}

static VkCommandBuffer two_subpasses(VkCommandBuffer commands) {
    stage_begin_pass(&stage, commands, VK_SUBPASS_CONTENTS_INLINE);
    stage_draw(&stage, commands, LIGHT, 3);
    vkCmdNextSubpass(commands, VK_SUBPASS_CONTENTS_INLINE);
    stage_draw(&stage, commands, HEAVY, 1);
    vkCmdEndRenderPass(commands);
    return commands;
}

static void make_subpass_pipelines(uint32_t view_mask) {
    stage_make_pass(&stage, view_mask);
    stage_make_graphics(&stage, (struct graphics_options){.heavy_subpass = 1});
}

static void render_pass(void) {
    make_subpass_pipelines(0);
    for (long frame = 0; frame < frames; frame++)
        finish(two_subpasses(begin()));
}

static void multiview(void) {
    make_subpass_pipelines(BOTH_VIEWS);
    for (long frame = 0; frame < frames; frame++)
        finish(two_subpasses(begin()));
}

static void render_dynamically(struct graphics_options options) {
    stage_make_graphics(&stage, options);
    for (long frame = 0; frame < frames; frame++) {
        VkCommandBuffer commands = begin();
        stage_begin_rendering(&stage, commands, 0, options.view_mask);
        draw_both(commands);
        vkCmdEndRendering(commands);
        finish(commands);
    }
}

static void dynamic_rendering(void) {
    render_dynamically((struct graphics_options){0});
}

static void dynamic_multiview(void) {
    render_dynamically((struct graphics_options){.view_mask = BOTH_VIEWS});
}

static void libraries(void) {
    render_dynamically((struct graphics_options){.from_libraries = true});
}

/* The heavy pipeline runs by a command that only the working clock knows. */
static void unknown_draw(void) {
    PFN_vkCmdDraw draw = (PFN_vkCmdDraw)vkGetDeviceProcAddr(stage.gpu.device, "vkCmdDrawOfTheFuture");
    stage_make_graphics(&stage, (struct graphics_options){0});
    for (long frame = 0; frame < frames; frame++) {
        VkCommandBuffer commands = begin();
        stage_begin_rendering(&stage, commands, 0, 0);
        stage_draw(&stage, commands, LIGHT, 1);
        stage_draw(&stage, commands, HEAVY, 0);
        draw(commands, 3, 1, 0, 0);
        vkCmdEndRendering(commands);
        finish(commands);
    }
}

static void suspended(void) {
    stage_make_graphics(&stage, (struct graphics_options){0});
    VkCommandBuffer halves[WEIGHT_COUNT];
    for (enum weight weight = 0; weight < WEIGHT_COUNT; weight++) {
        halves[weight] = begin();
        stage_begin_rendering(&stage, halves[weight],
                              weight == LIGHT ? VK_RENDERING_SUSPENDING_BIT : VK_RENDERING_RESUMING_BIT, 0);
        stage_draw(&stage, halves[weight], weight, 1);
        vkCmdEndRendering(halves[weight]);
        ended(halves[weight]);
    }
    for (long frame = 0; frame < frames; frame++)
        submit_and_wait(WEIGHT_COUNT, halves);
}

/* Recorded once. Each subpass is a secondary command buffer, which runs `repeats` times. */
static void with_secondaries(VkCommandBufferUsageFlags usage, uint32_t repeats) {
    make_subpass_pipelines(BOTH_VIEWS);
    VkCommandBuffer commands = begin();
    stage_begin_pass(&stage, commands, VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
    for (enum weight weight = 0; weight < WEIGHT_COUNT; weight++) {
        VkCommandBuffer secondary =
            stage_begin(&stage, usage | VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT,
                        GPU_INFO(VkCommandBufferInheritanceInfo, COMMAND_BUFFER_INHERITANCE_INFO,
                                 .renderPass = stage.pass, .subpass = weight));
        stage_draw(&stage, secondary, weight, 1);
        ended(secondary);
        if (weight == HEAVY)
            vkCmdNextSubpass(commands, VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
        for (uint32_t i = 0; i < repeats; i++)
            vkCmdExecuteCommands(commands, 1, &secondary);
    }
    vkCmdEndRenderPass(commands);
    ended(commands);
    for (long frame = 0; frame < frames; frame++)
        submit_and_wait(1, &commands);
}

static void secondary_draws(void) {
    with_secondaries(0, 1);
}

static void secondary_twice(void) {
    with_secondaries(VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT, 2);
}

static void secondary_dispatches(void) {
    stage_make_compute(&stage);
    VkCommandBuffer secondary = ended(dispatch_both(
        stage_begin(&stage, 0, GPU_INFO(VkCommandBufferInheritanceInfo, COMMAND_BUFFER_INHERITANCE_INFO, ))));
    for (long frame = 0; frame < frames; frame++) {
        VkCommandBuffer commands = begin();
        vkCmdExecuteCommands(commands, 1, &secondary);
        finish(commands);
    }
}

static void simultaneous(void) {
    make_subpass_pipelines(0);
    VkCommandBuffer commands =
        ended(two_subpasses(stage_begin(&stage, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT, NULL)));
    for (long frame = 0; frame < frames; frame++)
        submit_and_wait(2, (VkCommandBuffer[]){commands, commands});
}

/* Makes and names its pipelines anew for each frame. */
static void remade(void) {
    for (long frame = 0; frame < frames; frame++) {
        for (enum weight weight = 0; weight < WEIGHT_COUNT; weight++)
            vkDestroyPipeline(stage.gpu.device, stage.compute[weight], NULL);
        stage_make_compute(&stage);
    }
}

static void crowd(void) {
    stage_make_graphics(&stage, (struct graphics_options){0});
    for (long frame = 0; frame < frames; frame++) {
        VkCommandBuffer commands = begin();
        stage_begin_rendering(&stage, commands, 0, 0);
        stage_bind_data(&stage, commands, VK_PIPELINE_BIND_POINT_GRAPHICS);
        for (int i = 0; i < 2 * CROWD; i++) {
            vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, stage.graphics[i % WEIGHT_COUNT]);
            vkCmdDraw(commands, i == HEAVY ? 3 : 0, 1, 0, 0);
        }
        vkCmdEndRendering(commands);
        finish(commands);
    }
}

/* The occlusion query must count the same with timestamps inside it. */
static void own_queries(void) {
    VkDevice device = stage.gpu.device;
    stage_make_graphics(&stage, (struct graphics_options){0});
    VkQueryPool pool;
    GPU_CHECK(vkCreateQueryPool(device,
                                GPU_INFO(VkQueryPoolCreateInfo, QUERY_POOL_CREATE_INFO,
                                         .queryType = VK_QUERY_TYPE_OCCLUSION, .queryCount = 1),
                                NULL, &pool));
    for (long frame = 0; frame < frames; frame++) {
        VkCommandBuffer commands = begin();
        vkCmdResetQueryPool(commands, pool, 0, 1);
        stage_begin_rendering(&stage, commands, 0, 0);
        vkCmdBeginQuery(commands, pool, 0, VK_QUERY_CONTROL_PRECISE_BIT);
        draw_both(commands);
        vkCmdEndQuery(commands, pool, 0);
        vkCmdEndRendering(commands);
        finish(commands);
        GPU_CHECK(vkGetQueryPoolResults(device, pool, 0, 1, sizeof(uint32_t), stage.data.words,
                                        sizeof(uint32_t), VK_QUERY_RESULT_WAIT_BIT));
    }
    vkDestroyQueryPool(device, pool, NULL);
}

/* One command buffer goes back and forth between two queues, and only a timeline semaphore is waited for. */
static void queues(void) {
    VkDevice device = stage.gpu.device;
    stage_make_compute(&stage);
    VkSemaphore timeline;
    GPU_CHECK(
        vkCreateSemaphore(device,
                          GPU_INFO(VkSemaphoreCreateInfo, SEMAPHORE_CREATE_INFO,
                                   .pNext = GPU_INFO(VkSemaphoreTypeCreateInfo, SEMAPHORE_TYPE_CREATE_INFO,
                                                     .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE)),
                          NULL, &timeline));
    VkCommandBuffer commands = ended(dispatch_both(begin()));
    for (long frame = 0; frame < frames; frame++) {
        uint64_t value = frame + 1;
        VkSemaphoreSubmitInfo signal = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO,
                                        .semaphore = timeline,
                                        .value = value,
                                        .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
        VkSemaphoreSubmitInfo wait = signal;
        wait.value--;
        VkSubmitInfo2 batch = {
            .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
            .waitSemaphoreInfoCount = 1,
            .pWaitSemaphoreInfos = &wait,
            .commandBufferInfoCount = 1,
            .pCommandBufferInfos =
                GPU_INFO(VkCommandBufferSubmitInfo, COMMAND_BUFFER_SUBMIT_INFO, .commandBuffer = commands),
            .signalSemaphoreInfoCount = 1,
            .pSignalSemaphoreInfos = &signal};
        GPU_CHECK(
            vkQueueSubmit2(frame % 2 ? stage.gpu.second_queue : stage.gpu.queue, 1, &batch, VK_NULL_HANDLE));
        GPU_CHECK(vkWaitSemaphores(device,
                                   GPU_INFO(VkSemaphoreWaitInfo, SEMAPHORE_WAIT_INFO, .semaphoreCount = 1,
                                            .pSemaphores = &timeline, .pValues = &value),
                                   UINT64_MAX));
    }
    GPU_CHECK(vkDeviceWaitIdle(device));
    vkDestroySemaphore(device, timeline, NULL);
}

static void *play_on_thread(void *unused) {
    struct stage own = stage;
    GPU_CHECK(vkCreateCommandPool(
        own.gpu.device,
        GPU_INFO(VkCommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = own.gpu.queue_family),
        NULL, &own.gpu.command_pool));
    for (long frame = 0; frame < frames; frame++)
        submit_and_wait(1, (VkCommandBuffer[]){ended(dispatch_both(gpu_begin(&own.gpu)))});
    vkDestroyCommandPool(own.gpu.device, own.gpu.command_pool, NULL);
    return unused;
}

static void threads(void) {
    stage_make_compute(&stage);
    pthread_t started[THREAD_COUNT];
    for (int i = 0; i < THREAD_COUNT; i++)
        if (pthread_create(&started[i], NULL, play_on_thread, NULL) != 0)
            exit(GPU_EXIT_FAILED);
    for (int i = 0; i < THREAD_COUNT; i++)
        pthread_join(started[i], NULL);
}

static VkShaderEXT shader_object(const char *file, VkShaderStageFlagBits kind, enum weight weight) {
    size_t size;
    uint32_t *code = stage_read_shader(&stage, file, &size);
    VkShaderEXT shader;
    GPU_CHECK(GPU_COMMAND(&stage.gpu, vkCreateShadersEXT)(
        stage.gpu.device, 1,
        GPU_INFO(VkShaderCreateInfoEXT, SHADER_CREATE_INFO_EXT, .stage = kind,
                 .nextStage = kind == VK_SHADER_STAGE_VERTEX_BIT ? VK_SHADER_STAGE_FRAGMENT_BIT : 0,
                 .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT, .codeSize = size, .pCode = code, .pName = "main",
                 .setLayoutCount = 1, .pSetLayouts = &stage.binding.set_layout,
                 .pSpecializationInfo = weight_specialization(weight)),
        NULL, &shader));
    free(code);
    if (kind != VK_SHADER_STAGE_VERTEX_BIT)
        gpu_name(&stage.gpu, VK_OBJECT_TYPE_SHADER_EXT, (uint64_t)shader, weight_name(weight));
    return shader;
}

/* The vertex shader stays bound while the fragment shader changes under it. */
static void drawn_shader_objects(void) {
    const VkShaderStageFlagBits kinds[] = {
        VK_SHADER_STAGE_VERTEX_BIT, VK_SHADER_STAGE_FRAGMENT_BIT, VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT,
        VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT, VK_SHADER_STAGE_GEOMETRY_BIT};
    const VkShaderEXT first[sizeof kinds / sizeof *kinds] = {shader_object("cover.vert", kinds[0], LIGHT),
                                                             shader_object("work.frag", kinds[1], LIGHT)};
    VkShaderEXT heavy = shader_object("work.frag", kinds[1], HEAVY);
    for (long frame = 0; frame < frames; frame++) {
        VkCommandBuffer commands = begin();
        stage_begin_rendering(&stage, commands, 0, 0);
        stage_set_draw_state(&stage, commands);
        GPU_COMMAND(&stage.gpu, vkCmdBindShadersEXT)(commands, sizeof kinds / sizeof *kinds, kinds, first);
        vkCmdDraw(commands, 3, 1, 0, 0);
        GPU_COMMAND(&stage.gpu, vkCmdBindShadersEXT)(commands, 1, &kinds[1], &heavy);
        vkCmdDraw(commands, 3, 1, 0, 0);
        vkCmdEndRendering(commands);
        finish(commands);
    }
    PFN_vkDestroyShaderEXT destroy = GPU_COMMAND(&stage.gpu, vkDestroyShaderEXT);
    destroy(stage.gpu.device, first[0], NULL);
    destroy(stage.gpu.device, first[1], NULL);
    destroy(stage.gpu.device, heavy, NULL);
}

static void shader_objects(void) {
    VkDevice device = stage.gpu.device;
    const VkShaderStageFlagBits kind = VK_SHADER_STAGE_COMPUTE_BIT;
    const VkShaderEXT shaders[WEIGHT_COUNT] = {shader_object("work.comp", kind, LIGHT),
                                               shader_object("work.comp", kind, HEAVY)};
    for (long frame = 0; frame < frames; frame++) {
        VkCommandBuffer commands = begin();
        for (enum weight weight = 0; weight < WEIGHT_COUNT; weight++) {
            GPU_COMMAND(&stage.gpu, vkCmdBindShadersEXT)(commands, 1, &kind, &shaders[weight]);
            stage_dispatch(&stage, commands, weight);
        }
        finish(commands);
    }
    for (enum weight weight = 0; weight < WEIGHT_COUNT; weight++)
        GPU_COMMAND(&stage.gpu, vkDestroyShaderEXT)(device, shaders[weight], NULL);
}

static void ray_tracing(void) {
    stage_make_ray_tracing(&stage);
    for (long frame = 0; frame < frames; frame++) {
        VkCommandBuffer commands = begin();
        stage_trace(&stage, commands, LIGHT);
        stage_trace(&stage, commands, HEAVY);
        finish(commands);
    }
}

static VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT library_features = {
    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT};
static VkPhysicalDeviceRayTracingPipelineFeaturesKHR ray_features = {
    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR};
static VkPhysicalDeviceShaderObjectFeaturesEXT object_features = {
    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT};

static const struct scene {
    const char *name;
    void (*play)(void);
    void *features;
    const char *extensions[4];
} scenes[] = {
    {"compute", .play = compute},
    {"light-only", .play = light_only},
    {"render-pass", .play = render_pass},
    {"multiview", .play = multiview},
    {"dynamic-rendering", .play = dynamic_rendering},
    {"dynamic-multiview", .play = dynamic_multiview},
    {"unknown-draw", .play = unknown_draw},
    {"unused-generation", compute, .extensions = {"VK_EXT_device_generated_commands", "VK_KHR_maintenance5"}},
    {"suspended", .play = suspended},
    {"secondary-draws", .play = secondary_draws},
    {"secondary-twice", .play = secondary_twice},
    {"secondary-dispatches", .play = secondary_dispatches},
    {"simultaneous", .play = simultaneous},
    {"crowd", .play = crowd},
    {"remade", .play = remade},
    {"own-queries", .play = own_queries},
    {"queues", .play = queues},
    {"threads", .play = threads},
    {"libraries",
     libraries,
     &library_features,
     {"VK_KHR_pipeline_library", "VK_EXT_graphics_pipeline_library"}},
    {"shader-objects", shader_objects, &object_features, {"VK_EXT_shader_object"}},
    {"drawn-shader-objects", drawn_shader_objects, &object_features, {"VK_EXT_shader_object"}},
    {"ray-tracing",
     ray_tracing,
     &ray_features,
     {"VK_KHR_ray_tracing_pipeline", "VK_KHR_acceleration_structure", "VK_KHR_deferred_host_operations"}},
};

int main(int argc, char **argv) {
    const struct scene *scene = NULL;
    for (size_t i = 0; argc >= 4 && i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(argv[2], scenes[i].name) == 0)
            scene = &scenes[i];
    if (!scene) {
        fputs("usage: scenes SHADER_FOLDER SCENE FRAMES [exit | _exit | pause]\n", stderr);
        return GPU_EXIT_FAILED;
    }
    stage.shader_folder = argv[1];
    frames = strtol(argv[3], NULL, 10);
    stage_open(&stage,
               &(struct gpu_options){.device_next = scene->features, .extensions = scene->extensions});
    scene->play();
    printf("result %u\n", stage.data.words[0]);
    fflush(stdout);

    const char *ending = argc > 4 ? argv[4] : "";
    if (strcmp(ending, "pause") == 0)
        pause();
    if (strcmp(ending, "_exit") == 0)
        _exit(0);
    if (strcmp(ending, "exit") != 0)
        stage_close(&stage);
    return 0;
}
