/*
 * A small Vulkan program that hands its shader to a real driver in the way that it is told to:
 *
 *     application [-1] [-e] [-n] [-s KEY=VALUE]... PATH SHADER [SCALE]...
 *
 * For each SCALE it specializes constant 0, runs the shader, and prints the word that it wrote. PATH is one
 * of `paths` below. -1 asks for Vulkan 1.0, and -s gives a setting through VK_EXT_layer_settings.
 * -e enables every instance extension that is offered, and -n names the layer and enables and prints its own.
 * A path with a `pipeline_count` first prints how its batch went. One with `callbacks` goes on to print
 * 1 if they were used, and the number of blocks that were never freed.
 * One with `uniforms` pushes SCALE too. Its binding 1 has a range of one word, 2, and so has 2 unless it is
 * unbound. Exits 77 if the driver lacks the path.
 */
#include "core/support/api.h"

#include <malloc.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
#define CHECK(call) check(call, #call)
#define COMMAND(name) ((PFN_vk##name)vkGetDeviceProcAddr(device, "vk" #name))

enum {
    SKIPPED = 77,
    MAX_SETTINGS = 16,
    MAX_EXTENSIONS = 256,
    MAX_CODE_WORDS = 1 << 18,
    MAX_DEVICE_EXTENSIONS = 4,
    MAX_FEATURES = 8,
    SHADER_HANDLE_SIZE = 32,
    BATCH_SIZE = 3,
    UNASSIGNED_STRUCTURE_TYPE = 1000999000,
};

/* Each of these feature structs starts with the flag that turns its extension on. */
#define LIBRARIES                                                                                            \
    {"VK_EXT_graphics_pipeline_library", "VK_KHR_pipeline_library"},                                         \
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT
#define OBJECTS {"VK_EXT_shader_object"}, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT
#define CACHE_CONTROL                                                                                        \
    {"VK_EXT_pipeline_creation_cache_control"},                                                              \
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_CREATION_CACHE_CONTROL_FEATURES
#define RAYS                                                                                                 \
    {"VK_KHR_ray_tracing_pipeline", "VK_KHR_acceleration_structure", "VK_KHR_deferred_host_operations",      \
     "VK_KHR_pipeline_library"},                                                                             \
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR

#define PARTIAL_BINDING                                                                                      \
    {"VK_EXT_descriptor_indexing"}, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_INDEXING_FEATURES
#define NO_COMPILING VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT
#define EARLY_RETURN VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT

static const struct path {
    const char *name;
    const char *extensions[MAX_DEVICE_EXTENSIONS];
    VkStructureType features;
    bool graphics, rays, chained, library, object, unknown_struct, callbacks, uniforms, unbound;
    uint32_t pipeline_count;
    VkPipelineCreateFlags flags[BATCH_SIZE];
} paths[] = {
    {.name = "module"},
    {"chained", LIBRARIES, .chained = true},
    {"object", OBJECTS, .object = true}, /* by way of its binary */
    {.name = "graphics", .graphics = true},
    {"library", LIBRARIES, .graphics = true, .chained = true, .library = true},
    {"rays", RAYS, .rays = true}, /* as a deferred operation */
    {"ray-library", RAYS, .rays = true, .library = true},
    {"no-compiling", CACHE_CONTROL, .pipeline_count = 1, .flags = {NO_COMPILING}},
    {"batch", CACHE_CONTROL, .pipeline_count = BATCH_SIZE, .flags = {0, NO_COMPILING}},
    {"early-return", CACHE_CONTROL, .pipeline_count = BATCH_SIZE, .flags = {0, NO_COMPILING | EARLY_RETURN}},
    {.name = "unknown-struct", .unknown_struct = true},
    {.name = "callbacks", .callbacks = true},
    {.name = "uniforms", .uniforms = true},
    {"unbound", PARTIAL_BINDING, .uniforms = true, .unbound = true},
};

static const struct path *path;
static VkShaderModuleCreateInfo code = {TYPE(SHADER_MODULE_CREATE_INFO)};
static const char *instance_extensions[MAX_EXTENSIONS];
static uint32_t instance_extension_count;
static const char *named_layer;
static VkInstance instance;
static VkPhysicalDevice physical;
static VkDevice device;
static VkDescriptorSetLayout set_layout;
static VkPipelineLayout layout;
static VkDescriptorSet set;
static VkRenderPass render_pass;
static VkFramebuffer framebuffer;
static VkCommandPool command_pool;
static uint32_t *result_word;
static const VkAllocationCallbacks *allocator;
static const void *unknown;
static unsigned blocks_allocated, blocks_freed;

static void check(VkResult result, const char *call) {
    if (result == VK_SUCCESS)
        return;
    (void)fprintf(stderr, "%.40s...: VkResult %d\n", call, result);
    exit(instance && result == VK_ERROR_EXTENSION_NOT_PRESENT ? SKIPPED : 1);
}

static VKAPI_ATTR void *VKAPI_CALL allocate(void *user, size_t size, size_t alignment,
                                            VkSystemAllocationScope scope) {
    blocks_allocated++;
    return memalign(alignment, size);
}

static VKAPI_ATTR void VKAPI_CALL release(void *user, void *block) {
    blocks_freed += block != NULL;
    free(block);
}

static VKAPI_ATTR void *VKAPI_CALL reallocate(void *user, void *old, size_t size, size_t alignment,
                                              VkSystemAllocationScope scope) {
    void *block = size ? allocate(user, size, alignment, scope) : NULL;
    size_t old_size = malloc_usable_size(old);
    if (block && old)
        memcpy(block, old, size < old_size ? size : old_size);
    if (block || !size)
        release(user, old);
    return block;
}

static const VkAllocationCallbacks counting = {
    .pfnAllocation = allocate, .pfnReallocation = reallocate, .pfnFree = release};

static void want_extensions_of(const char *layer) {
    static VkExtensionProperties offered[MAX_EXTENSIONS];
    instance_extension_count = MAX_EXTENSIONS;
    CHECK(vkEnumerateInstanceExtensionProperties(layer, &instance_extension_count, offered));
    for (uint32_t i = 0; i < instance_extension_count; i++) {
        instance_extensions[i] = offered[i].extensionName;
        if (layer)
            puts(instance_extensions[i]);
    }
}

static void create_device(uint32_t version, const VkLayerSettingEXT *settings, uint32_t setting_count) {
    const VkLayerSettingsCreateInfoEXT chain = {TYPE(LAYER_SETTINGS_CREATE_INFO_EXT),
                                                .settingCount = setting_count, .pSettings = settings};
    const VkApplicationInfo application = {TYPE(APPLICATION_INFO), .apiVersion = version};
    const VkInstanceCreateInfo instance_info = {
        TYPE(INSTANCE_CREATE_INFO),
        .pNext = setting_count ? &chain : NULL,
        .pApplicationInfo = &application,
        .enabledLayerCount = named_layer != NULL,
        .ppEnabledLayerNames = &named_layer,
        .enabledExtensionCount = instance_extension_count,
        .ppEnabledExtensionNames = instance_extensions,
    };
    CHECK(vkCreateInstance(&instance_info, NULL, &instance));
    vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &physical);

    const VkPhysicalDeviceVulkan12Features addresses = {TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES),
                                                        .bufferDeviceAddress = VK_TRUE};
    const struct {
        VkStructureType sType;
        const void *pNext;
        VkBool32 flags[MAX_FEATURES];
    } features = {path->features, path->rays ? &addresses : NULL, {VK_TRUE}};
    const VkPhysicalDeviceDescriptorIndexingFeatures partial = {path->features,
                                                                .descriptorBindingPartiallyBound = VK_TRUE};
    uint32_t extension_count = 0;
    while (extension_count < MAX_DEVICE_EXTENSIONS && path->extensions[extension_count])
        extension_count++;
    const VkDeviceQueueCreateInfo queue = {TYPE(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1,
                                           .pQueuePriorities = &(float){1}};
    const VkDeviceCreateInfo info = {
        TYPE(DEVICE_CREATE_INFO),
        .pNext = path->unbound     ? (const void *)&partial
                 : extension_count ? &features
                                   : NULL,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue,
        .enabledExtensionCount = extension_count,
        .ppEnabledExtensionNames = path->extensions,
        .pEnabledFeatures = &(VkPhysicalDeviceFeatures){.vertexPipelineStoresAndAtomics = VK_TRUE},
    };
    CHECK(vkCreateDevice(physical, &info, NULL, &device));
}

/* A CPU driver's first memory type is coherent and can be mapped. */
static VkBuffer create_buffer(VkDeviceSize size, VkBufferUsageFlags usage, void **contents) {
    VkBuffer buffer = VK_NULL_HANDLE;
    CHECK(vkCreateBuffer(device,
                         &(VkBufferCreateInfo){TYPE(BUFFER_CREATE_INFO), .size = size, .usage = usage}, NULL,
                         &buffer));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device, buffer, &needs);
    const VkMemoryAllocateFlagsInfo addressed = {TYPE(MEMORY_ALLOCATE_FLAGS_INFO),
                                                 .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    const VkMemoryAllocateInfo info = {TYPE(MEMORY_ALLOCATE_INFO), .pNext = path->rays ? &addressed : NULL,
                                       .allocationSize = needs.size};
    VkDeviceMemory memory = VK_NULL_HANDLE;
    CHECK(vkAllocateMemory(device, &info, NULL, &memory));
    CHECK(vkBindBufferMemory(device, buffer, memory, 0));
    CHECK(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, contents));
    return buffer;
}

static VkPipeline create_deferred(const VkRayTracingPipelineCreateInfoKHR *info) {
    VkDeferredOperationKHR deferred = VK_NULL_HANDLE;
    CHECK(COMMAND(CreateDeferredOperationKHR)(device, NULL, &deferred));
    VkPipeline pipeline = VK_NULL_HANDLE;
    VkResult result =
        COMMAND(CreateRayTracingPipelinesKHR)(device, deferred, VK_NULL_HANDLE, 1, info, NULL, &pipeline);
    if (result == VK_OPERATION_DEFERRED_KHR)
        CHECK(COMMAND(DeferredOperationJoinKHR)(device, deferred));
    else if (result != VK_OPERATION_NOT_DEFERRED_KHR)
        CHECK(result);
    CHECK(COMMAND(GetDeferredOperationResultKHR)(device, deferred));
    return pipeline;
}

static VkPipeline create_ray_tracing(const VkPipelineShaderStageCreateInfo *stage) {
    const VkRayTracingShaderGroupCreateInfoKHR group = {
        TYPE(RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR), .closestHitShader = VK_SHADER_UNUSED_KHR,
        .anyHitShader = VK_SHADER_UNUSED_KHR, .intersectionShader = VK_SHADER_UNUSED_KHR};
    const VkRayTracingPipelineInterfaceCreateInfoKHR interface = {
        TYPE(RAY_TRACING_PIPELINE_INTERFACE_CREATE_INFO_KHR)};
    VkPipeline pipeline = create_deferred(&(VkRayTracingPipelineCreateInfoKHR){
        TYPE(RAY_TRACING_PIPELINE_CREATE_INFO_KHR),
        .flags = path->library ? VK_PIPELINE_CREATE_LIBRARY_BIT_KHR : 0, .stageCount = 1, .pStages = stage,
        .groupCount = 1, .pGroups = &group, .pLibraryInterface = &interface, .layout = layout});
    if (!path->library)
        return pipeline;
    const VkPipelineLibraryCreateInfoKHR link = {TYPE(PIPELINE_LIBRARY_CREATE_INFO_KHR), .libraryCount = 1,
                                                 .pLibraries = &pipeline};
    return create_deferred(&(VkRayTracingPipelineCreateInfoKHR){
        TYPE(RAY_TRACING_PIPELINE_CREATE_INFO_KHR), .pLibraryInfo = &link, .pLibraryInterface = &interface,
        .layout = layout});
}

static void trace(VkCommandBuffer commands, VkPipeline pipeline) {
    void *handle = NULL;
    const VkBufferDeviceAddressInfo table = {TYPE(BUFFER_DEVICE_ADDRESS_INFO),
                                             .buffer =
                                                 create_buffer(SHADER_HANDLE_SIZE,
                                                               VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR |
                                                                   VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT,
                                                               &handle)};
    CHECK(COMMAND(GetRayTracingShaderGroupHandlesKHR)(device, pipeline, 0, 1, SHADER_HANDLE_SIZE, handle));
    const VkStridedDeviceAddressRegionKHR none = {0}, generation = {vkGetBufferDeviceAddress(device, &table),
                                                                    SHADER_HANDLE_SIZE, SHADER_HANDLE_SIZE};
    COMMAND(CmdTraceRaysKHR)(commands, &generation, &none, &none, &none, 1, 1, 1);
}

static VkPipeline create_graphics(const VkPipelineShaderStageCreateInfo *stage) {
    VkGraphicsPipelineCreateInfo info = {
        TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
        .stageCount = 1,
        .pStages = stage,
        .pVertexInputState =
            &(VkPipelineVertexInputStateCreateInfo){TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO)},
        .pInputAssemblyState =
            &(VkPipelineInputAssemblyStateCreateInfo){TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO),
                                                      .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST},
        .pRasterizationState =
            &(VkPipelineRasterizationStateCreateInfo){TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO),
                                                      .rasterizerDiscardEnable = VK_TRUE, .lineWidth = 1},
        .pMultisampleState =
            &(VkPipelineMultisampleStateCreateInfo){TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO),
                                                    .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT},
        .layout = layout,
        .renderPass = render_pass,
    };
    VkPipeline libraries[4] = {0}, pipeline = VK_NULL_HANDLE;
    const VkPipelineLibraryCreateInfoKHR link = {TYPE(PIPELINE_LIBRARY_CREATE_INFO_KHR), .libraryCount = 4,
                                                 .pLibraries = libraries};
    for (uint32_t i = 0; path->library && i < 4; i++) {
        VkGraphicsPipelineLibraryCreateInfoEXT part = {TYPE(GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT),
                                                       .flags = 1U << i};
        VkGraphicsPipelineCreateInfo library = info;
        library.pNext = &part;
        library.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
        library.stageCount = part.flags == VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT;
        CHECK(vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &library, NULL, &libraries[i]));
    }
    if (path->library)
        info = (VkGraphicsPipelineCreateInfo){TYPE(GRAPHICS_PIPELINE_CREATE_INFO), .pNext = &link,
                                              .layout = layout, .renderPass = render_pass};
    CHECK(vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    return pipeline;
}

/* Prints 1 if compiling was required, then 1 for each pipeline that was made. Returns the last, if any. */
static VkPipeline try_batch(VkComputePipelineCreateInfo info) {
    VkComputePipelineCreateInfo infos[BATCH_SIZE];
    VkPipeline pipelines[BATCH_SIZE], last = VK_NULL_HANDLE;
    memset((void *)pipelines, UINT8_MAX, sizeof pipelines); /* a failure has to write its null handle */
    for (uint32_t i = 0; i < path->pipeline_count; i++) {
        infos[i] = info;
        infos[i].flags = path->flags[i];
    }
    VkResult result =
        vkCreateComputePipelines(device, VK_NULL_HANDLE, path->pipeline_count, infos, allocator, pipelines);
    if (result != VK_PIPELINE_COMPILE_REQUIRED)
        CHECK(result);
    printf("%d\n", result == VK_PIPELINE_COMPILE_REQUIRED);
    for (uint32_t i = 0; i < path->pipeline_count; i++) {
        printf("%d\n", pipelines[i] != VK_NULL_HANDLE);
        last = pipelines[i] ? pipelines[i] : last;
    }
    return last;
}

static VkPipeline create_compute(const VkPipelineShaderStageCreateInfo *stage) {
    const VkComputePipelineCreateInfo info = {TYPE(COMPUTE_PIPELINE_CREATE_INFO), .pNext = unknown,
                                              .stage = *stage, .layout = layout};
    VkPipeline pipeline = path->pipeline_count ? try_batch(info) : VK_NULL_HANDLE;
    if (!pipeline)
        CHECK(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, allocator, &pipeline));
    return pipeline;
}

static VkPipeline bind_pipeline(VkCommandBuffer commands, VkPipelineBindPoint point,
                                const VkSpecializationInfo *values) {
    VkPipelineShaderStageCreateInfo stage = {
        TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO),
        .pNext = path->chained ? &code : unknown,
        .stage = path->graphics ? VK_SHADER_STAGE_VERTEX_BIT
                 : path->rays   ? VK_SHADER_STAGE_RAYGEN_BIT_KHR
                                : VK_SHADER_STAGE_COMPUTE_BIT,
        .pName = "main",
        .pSpecializationInfo = values,
    };
    if (!path->chained)
        CHECK(vkCreateShaderModule(device, &code, allocator, &stage.module));
    VkPipeline pipeline = VK_NULL_HANDLE;
    if (path->graphics)
        pipeline = create_graphics(&stage);
    else if (path->rays)
        pipeline = create_ray_tracing(&stage);
    else
        pipeline = create_compute(&stage);
    vkDestroyShaderModule(device, stage.module, allocator);
    vkCmdBindPipeline(commands, point, pipeline);
    return pipeline;
}

static void bind_object(VkCommandBuffer commands, const VkSpecializationInfo *values) {
    static _Alignas(16) uint32_t binary[MAX_CODE_WORDS];
    VkShaderCreateInfoEXT info = {
        TYPE(SHADER_CREATE_INFO_EXT),
        .stage = VK_SHADER_STAGE_COMPUTE_BIT,
        .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT,
        .codeSize = code.codeSize,
        .pCode = code.pCode,
        .pName = "main",
        .setLayoutCount = 1,
        .pSetLayouts = &set_layout,
        .pSpecializationInfo = values,
    };
    VkShaderEXT shader = VK_NULL_HANDLE;
    CHECK(COMMAND(CreateShadersEXT)(device, 1, &info, NULL, &shader));
    info.codeType = VK_SHADER_CODE_TYPE_BINARY_EXT;
    info.pCode = binary;
    info.codeSize = sizeof binary;
    CHECK(COMMAND(GetShaderBinaryDataEXT)(device, shader, &info.codeSize, binary));
    CHECK(COMMAND(CreateShadersEXT)(device, 1, &info, NULL, &shader));
    COMMAND(CmdBindShadersEXT)(commands, 1, &info.stage, &shader);
}

static void run(uint32_t scale) {
    const VkSpecializationInfo values = {1, &(VkSpecializationMapEntry){0, 0, sizeof scale}, sizeof scale,
                                         &scale};
    VkCommandBuffer commands = VK_NULL_HANDLE;
    CHECK(vkAllocateCommandBuffers(device,
                                   &(VkCommandBufferAllocateInfo){TYPE(COMMAND_BUFFER_ALLOCATE_INFO),
                                                                  .commandPool = command_pool,
                                                                  .commandBufferCount = 1},
                                   &commands));
    CHECK(vkBeginCommandBuffer(commands, &(VkCommandBufferBeginInfo){TYPE(COMMAND_BUFFER_BEGIN_INFO)}));
    VkPipelineBindPoint point = path->graphics ? VK_PIPELINE_BIND_POINT_GRAPHICS
                                : path->rays   ? VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR
                                               : VK_PIPELINE_BIND_POINT_COMPUTE;
    VkPipeline pipeline = VK_NULL_HANDLE;
    if (path->object)
        bind_object(commands, &values);
    else
        pipeline = bind_pipeline(commands, point, &values);
    vkCmdBindDescriptorSets(commands, point, layout, 0, 1, &set, 0, NULL);
    if (path->uniforms)
        vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_ALL, 0, sizeof scale, &scale);
    if (path->graphics) {
        const VkRenderPassBeginInfo begin = {TYPE(RENDER_PASS_BEGIN_INFO), .renderPass = render_pass,
                                             .framebuffer = framebuffer, .renderArea.extent = {1, 1}};
        vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
        vkCmdDraw(commands, 3, 1, 0, 0);
        vkCmdEndRenderPass(commands);
    } else if (path->rays) {
        trace(commands, pipeline);
    } else {
        vkCmdDispatch(commands, 1, 1, 1);
    }
    CHECK(vkEndCommandBuffer(commands));
    VkQueue queue = VK_NULL_HANDLE;
    vkGetDeviceQueue(device, 0, 0, &queue);
    CHECK(vkQueueSubmit(
        queue, 1, &(VkSubmitInfo){TYPE(SUBMIT_INFO), .commandBufferCount = 1, .pCommandBuffers = &commands},
        VK_NULL_HANDLE));
    CHECK(vkQueueWaitIdle(queue));
    printf("%u\n", *result_word);
    if (allocator) {
        vkDestroyPipeline(device, pipeline, allocator);
        printf("%d\n%u\n", blocks_allocated > 0, blocks_allocated - blocks_freed);
    }
}

static void create_layouts(void) {
    const VkDescriptorSetLayoutBinding bindings[] = {
        {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_ALL, NULL},
        {1, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1, VK_SHADER_STAGE_ALL, NULL},
        {2, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1, VK_SHADER_STAGE_ALL, NULL},
    };
    const VkDescriptorSetLayoutBindingFlagsCreateInfo flags = {
        TYPE(DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO), .bindingCount = 3,
        .pBindingFlags = (VkDescriptorBindingFlags[]){0, 0, VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT}};
    const VkDescriptorSetLayoutCreateInfo set_info = {
        TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), .pNext = path->unbound ? &flags : NULL,
        .bindingCount = path->uniforms ? 3 : 1, .pBindings = bindings};
    CHECK(vkCreateDescriptorSetLayout(device, &set_info, NULL, &set_layout));
    const VkPipelineLayoutCreateInfo info = {
        TYPE(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = 1, .pSetLayouts = &set_layout,
        .pushConstantRangeCount = path->uniforms,
        .pPushConstantRanges = &(VkPushConstantRange){VK_SHADER_STAGE_ALL, 0, sizeof(uint32_t)}};
    CHECK(vkCreatePipelineLayout(device, &info, NULL, &layout));
}

static uint32_t *bind_word(uint32_t binding, VkDescriptorType type, VkBufferUsageFlags usage) {
    uint32_t *word = NULL;
    const VkDescriptorBufferInfo buffer = {create_buffer(sizeof *word, usage, (void **)&word), 0,
                                           VK_WHOLE_SIZE};
    const VkWriteDescriptorSet write = {TYPE(WRITE_DESCRIPTOR_SET), .dstSet = set,
                                        .dstBinding = binding,      .descriptorCount = 1,
                                        .descriptorType = type,     .pBufferInfo = &buffer};
    vkUpdateDescriptorSets(device, 1, &write, 0, NULL);
    return word;
}

static void create_surroundings(void) {
    create_layouts();
    VkDescriptorPool pool = VK_NULL_HANDLE;
    const VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1},
                                          {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 2}};
    CHECK(
        vkCreateDescriptorPool(device,
                               &(VkDescriptorPoolCreateInfo){TYPE(DESCRIPTOR_POOL_CREATE_INFO), .maxSets = 1,
                                                             .poolSizeCount = 2, .pPoolSizes = sizes},
                               NULL, &pool));
    CHECK(vkAllocateDescriptorSets(
        device,
        &(VkDescriptorSetAllocateInfo){TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), .descriptorPool = pool,
                                       .descriptorSetCount = 1, .pSetLayouts = &set_layout},
        &set));
    result_word = bind_word(0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
    for (uint32_t binding = 1; path->uniforms && binding <= (path->unbound ? 1 : 2); binding++)
        *bind_word(binding, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT) = 2;

    const VkSubpassDescription subpass = {0};
    CHECK(vkCreateRenderPass(
        device,
        &(VkRenderPassCreateInfo){TYPE(RENDER_PASS_CREATE_INFO), .subpassCount = 1, .pSubpasses = &subpass},
        NULL, &render_pass));
    CHECK(vkCreateFramebuffer(device,
                              &(VkFramebufferCreateInfo){TYPE(FRAMEBUFFER_CREATE_INFO),
                                                         .renderPass = render_pass, .width = 1, .height = 1,
                                                         .layers = 1},
                              NULL, &framebuffer));
    CHECK(vkCreateCommandPool(device, &(VkCommandPoolCreateInfo){TYPE(COMMAND_POOL_CREATE_INFO)}, NULL,
                              &command_pool));
}

static bool read_code(const char *name) {
    static uint32_t words[MAX_CODE_WORDS];
    FILE *file = fopen(name, "rb");
    code.pCode = words;
    code.codeSize = file ? fread(words, 1, sizeof words, file) : 0;
    return file && fclose(file) == 0;
}

int main(int argc, char **argv) {
    uint32_t version = VK_API_VERSION_1_3, setting_count = 0;
    VkLayerSettingEXT settings[MAX_SETTINGS];
    const char *values[MAX_SETTINGS];
    for (int option = 0; (option = getopt(argc, argv, "1ens:")) != -1;) {
        if (option == '1') {
            version = VK_API_VERSION_1_0;
        } else if (option == 'e') {
            want_extensions_of(NULL);
        } else if (option == 'n') {
            want_extensions_of(named_layer = "VK_LAYER_HONE_optimizer");
        } else if (option == 's' && setting_count < MAX_SETTINGS) {
            char *value = optarg;
            const char *key = strsep(&value, "=");
            values[setting_count] = value;
            settings[setting_count] = (VkLayerSettingEXT){
                "VK_LAYER_HONE_optimizer", key, VK_LAYER_SETTING_TYPE_STRING_EXT, 1, &values[setting_count]};
            setting_count++;
        }
    }
    for (size_t i = 0; optind + 1 < argc && i < sizeof paths / sizeof *paths; i++)
        path = strcmp(argv[optind], paths[i].name) == 0 ? &paths[i] : path;
    if (!path || !read_code(argv[optind + 1]))
        return 2;
    static const VkBaseInStructure from_the_future = {.sType = (VkStructureType)UNASSIGNED_STRUCTURE_TYPE};
    code.pNext = unknown = path->unknown_struct ? &from_the_future : NULL;
    allocator = path->callbacks ? &counting : NULL;

    create_device(version, settings, setting_count);
    if (optind + 2 == argc) {
        /* Without a SCALE it only creates the module, which the test driver can do too. */
        VkShaderModule module = VK_NULL_HANDLE;
        CHECK(vkCreateShaderModule(device, &code, NULL, &module));
        vkDestroyShaderModule(device, module, NULL);
        vkDestroyDevice(device, NULL);
        vkDestroyInstance(instance, NULL);
        return 0;
    }
    /* Like many programs, this one leaves its objects to the end of the process. */
    create_surroundings();
    for (int i = optind + 2; i < argc; i++)
        run((uint32_t)strtoul(argv[i], NULL, 10));
    return 0;
}
