/*
 * Usage: frames once|anew|conditional SCREEN MODULE...
 *
 * Each frame zeroes a buffer, dispatches the modules in turn, and replaces the file SCREEN by the buffer's
 * last words. It goes on until it is killed. The commands are recorded once, or anew for each frame, or anew
 * under a condition of the program's own. A pipeline is named after its file, and one named "wide..." gets
 * very many workgroups.
 */
#include "gpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_MODULES = 16,
    SCREEN_WORDS = 16,
    WORD_COUNT = 2 * SCREEN_WORDS,
    MANY_GROUPS = 8192,
    FRAME_MICROSECONDS = 10000,
};

static struct gpu gpu;
static struct gpu_binding binding;
static VkPipeline pipelines[MAX_MODULES];

static VkBuffer true_condition(void) {
    VkBuffer buffer;
    GPU_CHECK(vkCreateBuffer(gpu.device,
                             GPU_INFO(VkBufferCreateInfo, BUFFER_CREATE_INFO, .size = sizeof(uint32_t),
                                      .usage = VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT),
                             NULL, &buffer));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(gpu.device, buffer, &needs);
    VkDeviceMemory memory = gpu_allocate(&gpu, &needs, true);
    GPU_CHECK(vkBindBufferMemory(gpu.device, buffer, memory, 0));
    void *word;
    GPU_CHECK(vkMapMemory(gpu.device, memory, 0, VK_WHOLE_SIZE, 0, &word));
    memset(word, 1, sizeof(uint32_t));
    return buffer;
}

static VkCommandBuffer record(char **names, VkBuffer condition) {
    VkCommandBuffer commands = gpu_begin(&gpu);
    if (condition)
        GPU_COMMAND(&gpu, vkCmdBeginConditionalRenderingEXT)
    (commands,
     GPU_INFO(VkConditionalRenderingBeginInfoEXT, CONDITIONAL_RENDERING_BEGIN_INFO_EXT, .buffer = condition));
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, binding.layout, 0, 1, &binding.set, 0,
                            NULL);
    for (int i = 0; names[i]; i++) {
        uint32_t groups = strncmp(names[i], "wide", strlen("wide")) == 0 ? MANY_GROUPS : 1;
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipelines[i]);
        vkCmdDispatch(commands, groups, groups, 1);
        gpu_barrier(commands);
    }
    if (condition)
        GPU_COMMAND(&gpu, vkCmdEndConditionalRenderingEXT)(commands);
    GPU_CHECK(vkEndCommandBuffer(commands));
    return commands;
}

static void show(const char *screen, const uint32_t *words) {
    FILE *file = fopen("next-frame", "wb");
    if (!file || fwrite(words, sizeof *words, SCREEN_WORDS, file) != SCREEN_WORDS || fclose(file) != 0 ||
        rename("next-frame", screen) != 0)
        exit(GPU_EXIT_FAILED);
}

int main(int count, char **arguments) {
    if (count < 4 || count - 3 > MAX_MODULES)
        return GPU_EXIT_FAILED;
    char **names = arguments + 3;
    bool is_conditional = strcmp(arguments[1], "conditional") == 0;
    const struct gpu_options conditional = {
        .device_next = GPU_INFO(VkPhysicalDeviceConditionalRenderingFeaturesEXT,
                                PHYSICAL_DEVICE_CONDITIONAL_RENDERING_FEATURES_EXT, ),
        .extensions = (const char *[]){VK_EXT_CONDITIONAL_RENDERING_EXTENSION_NAME, NULL}};
    gpu_open(&gpu, is_conditional ? &conditional : &(struct gpu_options){0});
    VkBuffer condition = is_conditional ? true_condition() : VK_NULL_HANDLE;
    const struct gpu_buffer data = gpu_create_buffer(&gpu, WORD_COUNT, true);
    binding = gpu_create_binding(&gpu, data.buffer);
    for (int i = 0; names[i]; i++) {
        size_t size;
        uint32_t *code = gpu_read_spirv(names[i], &size);
        pipelines[i] = gpu_create_compute_pipeline(&gpu, binding.layout, code, size, NULL);
        gpu_name(&gpu, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipelines[i], names[i]);
        free(code);
    }
    for (VkCommandBuffer commands = record(names, condition);; usleep(FRAME_MICROSECONDS)) {
        memset(data.words, 0, WORD_COUNT * sizeof *data.words);
        GPU_CHECK(vkQueueSubmit(
            gpu.queue, 1,
            GPU_INFO(VkSubmitInfo, SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands),
            VK_NULL_HANDLE));
        GPU_CHECK(vkQueueWaitIdle(gpu.queue));
        show(arguments[2], data.words + SCREEN_WORDS);
        if (strcmp(arguments[1], "once") != 0) {
            vkFreeCommandBuffers(gpu.device, gpu.command_pool, 1, &commands);
            commands = record(names, condition);
        }
    }
}
