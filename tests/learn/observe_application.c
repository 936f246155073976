/*
 * Runs shaders/observe.glsl, and prints what it computed:
 *
 *     observe_application WAY ROUNDS MODULE [FRAGMENT_MODULE]
 *
 * WAY is one of `ways` below. Each round pushes its number, and the mode 1 if that divides by 4, or else 2.
 * Word N of the uniform buffer is FIRST_WORD + N, and is written only after recording. Workgroups have 4
 * invocations, and 6 in a second run. Exits 77 if the driver lacks the way.
 */
#include "core/support/api.h"
#include "support/file.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
#define CHECK(call) check(call, #call)
#define COMMAND(name) ((PFN_vk##name)vkGetDeviceProcAddr(device, "vk" #name))
#define FEATURES(name) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name##_FEATURES_EXT

enum {
    SKIPPED = 77,
    FIRST_WORD = 0x3c003c00,
    BLOCK_BYTES = 1024,
    BUFFER_BYTES = 2 * BLOCK_BYTES,
    WORKGROUPS = 32,
    PICTURE_SIZE = 64,
    MAX_FEATURES = 8,
};

static const struct way {
    const char *name;
    const char *extensions[2];
    VkStructureType features; /* its first flag is turned on */
    bool is_old, is_narrow, is_dynamic, is_copied, is_pushed, is_addressed, is_object, is_library;
    bool is_repeated, is_killed, has_memory_model, has_names;
} ways[] = {
    {.name = "set"},
    {"vulkan-1.0", .is_old = true},
    {"narrow", .is_narrow = true},
    {"dynamic-offset", .is_dynamic = true}, /* of BLOCK_BYTES */
    {"device-local", .is_copied = true},
    {"push-descriptor", {"VK_KHR_push_descriptor"}, .is_pushed = true},
    {"descriptor-buffer", {"VK_EXT_descriptor_buffer"}, FEATURES(DESCRIPTOR_BUFFER), .is_addressed = true},
    {"object", {"VK_EXT_shader_object"}, FEATURES(SHADER_OBJECT), .is_object = true},
    {"library",
     {"VK_EXT_graphics_pipeline_library", "VK_KHR_pipeline_library"},
     FEATURES(GRAPHICS_PIPELINE_LIBRARY),
     .is_library = true},
    {"memory-model", .has_memory_model = true},
    {"named", .has_names = true}, /* the vertex shader's entry point is "corners" */
    {"two-devices", .is_repeated = true},
    {"killed", .is_killed = true},
};

struct buffer {
    VkBuffer handle;
    uint32_t *words;
    VkDeviceAddress address;
};

static const VkPushConstantRange push_range = {VK_SHADER_STAGE_ALL, 0, 2 * sizeof(uint32_t)};
static const struct way *way;
static struct test_file modules[2];
static VkPhysicalDevice physical;
static VkDevice device;
static VkDescriptorSetLayout set_layout;
static VkPipelineLayout layout;
static VkCommandBuffer commands;
static struct buffer source, uniforms, output;

static void check(VkResult result, const char *call) {
    if (result == VK_SUCCESS)
        return;
    (void)fprintf(stderr, "%.40s...: VkResult %d\n", call, result);
    exit(result == VK_ERROR_EXTENSION_NOT_PRESENT ? SKIPPED : 1);
}

/* Leaves off what the layer needs, in the structs where it has to turn that on. */
static void create_device(void) {
    const struct {
        VkStructureType sType;
        const void *pNext;
        VkBool32 flags[MAX_FEATURES];
    } own = {way->features, NULL, {VK_TRUE}};
    VkPhysicalDeviceVulkan12Features newer = {
        TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES), .pNext = way->features ? (void *)&own : NULL,
        .uniformAndStorageBuffer8BitAccess = way->is_narrow, .bufferDeviceAddress = way->is_addressed,
        .vulkanMemoryModel = way->has_memory_model};
    VkPhysicalDeviceVulkan11Features older = {TYPE(PHYSICAL_DEVICE_VULKAN_1_1_FEATURES), .pNext = &newer,
                                              .uniformAndStorageBuffer16BitAccess = way->is_narrow};
    const VkPhysicalDeviceFeatures2 all = {
        TYPE(PHYSICAL_DEVICE_FEATURES_2), .pNext = &older,
        .features = {.occlusionQueryPrecise = VK_TRUE, .shaderInt64 = way->is_narrow}};
    const VkDeviceQueueCreateInfo queue = {TYPE(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1,
                                           .pQueuePriorities = &(float){1}};
    const VkDeviceCreateInfo info = {
        TYPE(DEVICE_CREATE_INFO),
        .pNext = way->is_old ? NULL : &all,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue,
        .enabledExtensionCount = (way->extensions[0] != NULL) + (way->extensions[1] != NULL),
        .ppEnabledExtensionNames = way->extensions,
        .pEnabledFeatures = way->is_old ? &all.features : NULL,
    };
    CHECK(vkCreateDevice(physical, &info, NULL, &device));
}

/* A CPU driver's first memory type is coherent and can be mapped. */
static struct buffer create_buffer(VkBufferUsageFlags usage, bool is_mapped) {
    struct buffer buffer = {0};
    usage |= way->is_addressed ? VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT : 0;
    const VkBufferCreateInfo info = {TYPE(BUFFER_CREATE_INFO), .size = BUFFER_BYTES, .usage = usage};
    CHECK(vkCreateBuffer(device, &info, NULL, &buffer.handle));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device, buffer.handle, &needs);
    const VkMemoryAllocateFlagsInfo flags = {TYPE(MEMORY_ALLOCATE_FLAGS_INFO),
                                             .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    const VkMemoryAllocateInfo allocation = {TYPE(MEMORY_ALLOCATE_INFO), .allocationSize = needs.size,
                                             .pNext = way->is_addressed ? &flags : NULL};
    VkDeviceMemory memory = VK_NULL_HANDLE;
    CHECK(vkAllocateMemory(device, &allocation, NULL, &memory));
    CHECK(vkBindBufferMemory(device, buffer.handle, memory, 0));
    if (is_mapped)
        CHECK(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, (void **)&buffer.words));
    if (way->is_addressed)
        buffer.address = vkGetBufferDeviceAddress(
            device, &(VkBufferDeviceAddressInfo){TYPE(BUFFER_DEVICE_ADDRESS_INFO), .buffer = buffer.handle});
    return buffer;
}

static VkDescriptorType descriptor_type(uint32_t binding) {
    if (binding)
        return VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    return way->is_dynamic ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
}

static void create_surroundings(void) {
    uniforms =
        create_buffer(VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT, !way->is_copied);
    source = way->is_copied ? create_buffer(VK_BUFFER_USAGE_TRANSFER_SRC_BIT, true) : uniforms;
    output = create_buffer(VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, true);
    const VkDescriptorSetLayoutBinding bindings[] = {{0, descriptor_type(0), 1, VK_SHADER_STAGE_ALL, NULL},
                                                     {1, descriptor_type(1), 1, VK_SHADER_STAGE_ALL, NULL}};
    const VkDescriptorSetLayoutCreateInfo set = {
        TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), .bindingCount = 2, .pBindings = bindings,
        .flags = (way->is_pushed ? VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR : 0) |
                 (way->is_addressed ? VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT : 0)};
    CHECK(vkCreateDescriptorSetLayout(device, &set, NULL, &set_layout));
    const VkPipelineLayoutCreateInfo info = {TYPE(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = 1,
                                             .pSetLayouts = &set_layout, .pushConstantRangeCount = 1,
                                             .pPushConstantRanges = &push_range};
    CHECK(vkCreatePipelineLayout(device, &info, NULL, &layout));
}

static void bind_descriptor_buffer(VkPipelineBindPoint point) {
    VkPhysicalDeviceDescriptorBufferPropertiesEXT sizes = {
        TYPE(PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_PROPERTIES_EXT)};
    vkGetPhysicalDeviceProperties2(
        physical, &(VkPhysicalDeviceProperties2){TYPE(PHYSICAL_DEVICE_PROPERTIES_2), &sizes});
    const VkBufferUsageFlags usage = VK_BUFFER_USAGE_RESOURCE_DESCRIPTOR_BUFFER_BIT_EXT;
    struct buffer descriptors = create_buffer(usage, true);
    for (uint32_t i = 0; i < 2; i++) {
        const VkDescriptorAddressInfoEXT range = {TYPE(DESCRIPTOR_ADDRESS_INFO_EXT), .range = BLOCK_BYTES,
                                                  .address = i ? output.address : uniforms.address};
        const VkDescriptorGetInfoEXT info = {TYPE(DESCRIPTOR_GET_INFO_EXT), .type = descriptor_type(i),
                                             .data.pUniformBuffer = &range};
        VkDeviceSize offset = 0;
        COMMAND(GetDescriptorSetLayoutBindingOffsetEXT)(device, set_layout, i, &offset);
        size_t size = i ? sizes.storageBufferDescriptorSize : sizes.uniformBufferDescriptorSize;
        COMMAND(GetDescriptorEXT)(device, &info, size, (char *)descriptors.words + offset);
    }
    const VkDescriptorBufferBindingInfoEXT binding = {TYPE(DESCRIPTOR_BUFFER_BINDING_INFO_EXT),
                                                      .address = descriptors.address, .usage = usage};
    COMMAND(CmdBindDescriptorBuffersEXT)(commands, 1, &binding);
    COMMAND(CmdSetDescriptorBufferOffsetsEXT)
    (commands, point, layout, 0, 1, &(uint32_t){0}, &(VkDeviceSize){0});
}

static VkDescriptorSet allocate_set(void) {
    const VkDescriptorPoolSize sizes[] = {{descriptor_type(0), 1}, {descriptor_type(1), 1}};
    const VkDescriptorPoolCreateInfo pool = {TYPE(DESCRIPTOR_POOL_CREATE_INFO), .maxSets = 1,
                                             .poolSizeCount = 2, .pPoolSizes = sizes};
    VkDescriptorSetAllocateInfo info = {TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), .descriptorSetCount = 1,
                                        .pSetLayouts = &set_layout};
    CHECK(vkCreateDescriptorPool(device, &pool, NULL, &info.descriptorPool));
    VkDescriptorSet set = VK_NULL_HANDLE;
    CHECK(vkAllocateDescriptorSets(device, &info, &set));
    return set;
}

static void bind_buffers(VkPipelineBindPoint point) {
    if (way->is_addressed) {
        bind_descriptor_buffer(point);
        return;
    }
    VkDescriptorSet set = way->is_pushed ? VK_NULL_HANDLE : allocate_set();
    const VkDescriptorBufferInfo ranges[] = {{uniforms.handle, 0, BLOCK_BYTES},
                                             {output.handle, 0, BLOCK_BYTES}};
    VkWriteDescriptorSet writes[2];
    for (uint32_t i = 0; i < 2; i++)
        writes[i] = (VkWriteDescriptorSet){TYPE(WRITE_DESCRIPTOR_SET),
                                           .dstSet = set,
                                           .dstBinding = i,
                                           .descriptorCount = 1,
                                           .descriptorType = descriptor_type(i),
                                           .pBufferInfo = &ranges[i]};
    if (way->is_pushed) {
        COMMAND(CmdPushDescriptorSetKHR)(commands, point, layout, 0, 2, writes);
    } else {
        vkUpdateDescriptorSets(device, 2, writes, 0, NULL);
        vkCmdBindDescriptorSets(commands, point, layout, 0, 1, &set, way->is_dynamic,
                                &(uint32_t){BLOCK_BYTES});
    }
}

static VkPipelineShaderStageCreateInfo stage_of(struct test_file module, VkShaderStageFlagBits stage) {
    VkPipelineShaderStageCreateInfo info = {
        TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), .stage = stage,
        .pName = way->has_names && stage == VK_SHADER_STAGE_VERTEX_BIT ? "corners" : "main"};
    const VkShaderModuleCreateInfo code = {TYPE(SHADER_MODULE_CREATE_INFO), .codeSize = module.size,
                                           .pCode = module.bytes};
    CHECK(vkCreateShaderModule(device, &code, NULL, &info.module));
    return info;
}

static void bind_compute(uint32_t width) {
    const VkSpecializationInfo values = {1, &(VkSpecializationMapEntry){0, 0, sizeof width}, sizeof width,
                                         &width};
    if (way->is_object) {
        const VkShaderCreateInfoEXT info = {TYPE(SHADER_CREATE_INFO_EXT),
                                            .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                            .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT,
                                            .codeSize = modules[0].size,
                                            .pCode = modules[0].bytes,
                                            .pName = "main",
                                            .setLayoutCount = 1,
                                            .pSetLayouts = &set_layout,
                                            .pushConstantRangeCount = 1,
                                            .pPushConstantRanges = &push_range,
                                            .pSpecializationInfo = &values};
        VkShaderEXT shader = VK_NULL_HANDLE;
        CHECK(COMMAND(CreateShadersEXT)(device, 1, &info, NULL, &shader));
        COMMAND(CmdBindShadersEXT)(commands, 1, &info.stage, &shader);
        return;
    }
    VkComputePipelineCreateInfo info = {
        TYPE(COMPUTE_PIPELINE_CREATE_INFO),
        .flags = way->is_addressed ? VK_PIPELINE_CREATE_DESCRIPTOR_BUFFER_BIT_EXT : 0,
        .stage = stage_of(modules[0], VK_SHADER_STAGE_COMPUTE_BIT), .layout = layout};
    info.stage.pSpecializationInfo = &values;
    VkPipeline pipeline = VK_NULL_HANDLE;
    CHECK(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
}

static VkPipeline create_graphics(const VkGraphicsPipelineCreateInfo *info) {
    VkPipeline pipeline = VK_NULL_HANDLE;
    CHECK(vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, info, NULL, &pipeline));
    return pipeline;
}

/* Each stage gets a library, with the two parts of the state that are next to it. */
static VkPipeline link_libraries(const VkGraphicsPipelineCreateInfo *whole) {
    VkPipeline libraries[2];
    for (uint32_t i = 0; i < 2; i++) {
        VkGraphicsPipelineLibraryCreateInfoEXT parts = {TYPE(GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT),
                                                        .flags = 3U << 2 * i};
        VkGraphicsPipelineCreateInfo library = *whole;
        library.pNext = &parts;
        library.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
        library.stageCount = 1;
        library.pStages += i;
        libraries[i] = create_graphics(&library);
    }
    const VkPipelineLibraryCreateInfoKHR link = {TYPE(PIPELINE_LIBRARY_CREATE_INFO_KHR), .libraryCount = 2,
                                                 .pLibraries = libraries};
    return create_graphics(&(VkGraphicsPipelineCreateInfo){TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
                                                           .pNext = &link, .layout = layout,
                                                           .renderPass = whole->renderPass});
}

static void bind_graphics(VkRenderPass pass, VkRect2D area) {
    const VkPipelineShaderStageCreateInfo stages[] = {stage_of(modules[0], VK_SHADER_STAGE_VERTEX_BIT),
                                                      stage_of(modules[1], VK_SHADER_STAGE_FRAGMENT_BIT)};
    const VkPipelineVertexInputStateCreateInfo input = {TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO)};
    const VkPipelineInputAssemblyStateCreateInfo assembly = {TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO),
                                                             .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    const VkPipelineViewportStateCreateInfo view = {
        TYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO), .viewportCount = 1, .scissorCount = 1, .pScissors = &area,
        .pViewports = &(VkViewport){0, 0, PICTURE_SIZE, PICTURE_SIZE, 0, 1}};
    const VkPipelineRasterizationStateCreateInfo raster = {TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO),
                                                           .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo samples = {TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO),
                                                          .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    const VkPipelineDepthStencilStateCreateInfo depth = {TYPE(PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO)};
    const VkGraphicsPipelineCreateInfo info = {TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
                                               .stageCount = 2,
                                               .pStages = stages,
                                               .pVertexInputState = &input,
                                               .pInputAssemblyState = &assembly,
                                               .pViewportState = &view,
                                               .pRasterizationState = &raster,
                                               .pMultisampleState = &samples,
                                               .pDepthStencilState = &depth,
                                               .layout = layout,
                                               .renderPass = pass};
    VkPipeline pipeline = way->is_library ? link_libraries(&info) : create_graphics(&info);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
}

static void push(uint32_t round) {
    const uint32_t words[] = {round % 4 ? 2 : 1, round};
    vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_ALL, 0, sizeof words, words);
}

/* Returns a query that counts the fragments which were not discarded. */
static VkQueryPool record_draws(uint32_t rounds) {
    VkRenderPassBeginInfo begin = {TYPE(RENDER_PASS_BEGIN_INFO),
                                   .renderArea.extent = {PICTURE_SIZE, PICTURE_SIZE}};
    const VkRenderPassCreateInfo pass = {TYPE(RENDER_PASS_CREATE_INFO), .subpassCount = 1,
                                         .pSubpasses = &(VkSubpassDescription){0}};
    CHECK(vkCreateRenderPass(device, &pass, NULL, &begin.renderPass));
    const VkFramebufferCreateInfo target = {TYPE(FRAMEBUFFER_CREATE_INFO), .renderPass = begin.renderPass,
                                            .width = PICTURE_SIZE, .height = PICTURE_SIZE, .layers = 1};
    CHECK(vkCreateFramebuffer(device, &target, NULL, &begin.framebuffer));
    const VkQueryPoolCreateInfo queries = {TYPE(QUERY_POOL_CREATE_INFO), .queryType = VK_QUERY_TYPE_OCCLUSION,
                                           .queryCount = 1};
    VkQueryPool query = VK_NULL_HANDLE;
    CHECK(vkCreateQueryPool(device, &queries, NULL, &query));
    vkCmdResetQueryPool(commands, query, 0, 1);
    vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    bind_graphics(begin.renderPass, begin.renderArea);
    bind_buffers(VK_PIPELINE_BIND_POINT_GRAPHICS);
    vkCmdBeginQuery(commands, query, 0, VK_QUERY_CONTROL_PRECISE_BIT);
    for (uint32_t round = 0; round < rounds; round++) {
        push(round);
        vkCmdDraw(commands, 3, 1, 0, 0);
    }
    vkCmdEndQuery(commands, query, 0);
    vkCmdEndRenderPass(commands);
    return query;
}

static void record_dispatches(uint32_t rounds) {
    if (way->is_copied) {
        vkCmdCopyBuffer(commands, source.handle, uniforms.handle, 1, &(VkBufferCopy){0, 0, BUFFER_BYTES});
        const VkMemoryBarrier barrier = {TYPE(MEMORY_BARRIER), .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                         .dstAccessMask = VK_ACCESS_UNIFORM_READ_BIT};
        vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                             0, 1, &barrier, 0, NULL, 0, NULL);
    }
    for (uint32_t width = 2; width <= 3; width++) {
        bind_compute(width);
        bind_buffers(VK_PIPELINE_BIND_POINT_COMPUTE);
        for (uint32_t round = 0; round < rounds; round++) {
            push(round);
            vkCmdDispatch(commands, WORKGROUPS, 1, 1);
        }
    }
}

static void run(uint32_t rounds) {
    create_device();
    create_surroundings();
    VkCommandBufferAllocateInfo info = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO), .commandBufferCount = 1};
    CHECK(vkCreateCommandPool(device, &(VkCommandPoolCreateInfo){TYPE(COMMAND_POOL_CREATE_INFO)}, NULL,
                              &info.commandPool));
    CHECK(vkAllocateCommandBuffers(device, &info, &commands));
    CHECK(vkBeginCommandBuffer(commands, &(VkCommandBufferBeginInfo){TYPE(COMMAND_BUFFER_BEGIN_INFO)}));
    VkQueryPool query = modules[1].bytes ? record_draws(rounds) : VK_NULL_HANDLE;
    if (!query)
        record_dispatches(rounds);
    CHECK(vkEndCommandBuffer(commands));

    for (uint32_t i = 0; i < BUFFER_BYTES / sizeof(uint32_t); i++)
        source.words[i] = FIRST_WORD + i;
    *output.words = 0;
    VkQueue queue = VK_NULL_HANDLE;
    vkGetDeviceQueue(device, 0, 0, &queue);
    const VkSubmitInfo submit = {TYPE(SUBMIT_INFO), .commandBufferCount = 1, .pCommandBuffers = &commands};
    CHECK(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
    CHECK(vkQueueWaitIdle(queue));
    if (query)
        CHECK(vkGetQueryPoolResults(device, query, 0, 1, sizeof(uint32_t), output.words, sizeof(uint32_t),
                                    VK_QUERY_RESULT_WAIT_BIT));
    printf("%u\n", *output.words);
}

int main(int argc, char **argv) {
    for (size_t i = 0; argc > 3 && i < sizeof ways / sizeof *ways; i++)
        way = strcmp(argv[1], ways[i].name) == 0 ? &ways[i] : way;
    if (!way)
        return 2;
    for (int i = 0; i < 2 && 3 + i < argc; i++)
        modules[i] = test_file_read(argv[3 + i]);
    const VkApplicationInfo application = {TYPE(APPLICATION_INFO), .pApplicationName = "observed",
                                           .apiVersion =
                                               way->is_old ? VK_API_VERSION_1_0 : VK_API_VERSION_1_3};
    VkInstance instance = VK_NULL_HANDLE;
    CHECK(vkCreateInstance(
        &(VkInstanceCreateInfo){TYPE(INSTANCE_CREATE_INFO), .pApplicationInfo = &application}, NULL,
        &instance));
    vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &physical);
    for (int i = 0; i <= way->is_repeated; i++)
        run((uint32_t)strtoul(argv[2], NULL, 10));
    while (way->is_killed)
        pause();
    return 0;
}
