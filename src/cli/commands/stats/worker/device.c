/*
 * A module does not say which features its program enabled, so the device gets all that it offers to shaders.
 * Robustness stays off, as in most programs, since it changes the code of every access.
 */
#include "cli/commands/stats/worker/device.h"

#include "host/job_text.h"
#include "os/library.h"
#include "os/loader.h"
#include "os/strings.h"

enum {
    MAX_DEVICES = 32,
    MAX_FEATURES = 64, /* in one struct */
};

#define STATISTICS_EXTENSION "VK_KHR_pipeline_executable_properties"
#define LIBRARY_EXTENSION "VK_EXT_graphics_pipeline_library"
#define MESH_EXTENSION "VK_EXT_mesh_shader"

/* An extension's first VkStructureType follows from its number in the registry, whatever the headers' age. */
#define FIRST_TYPE_OF(number) (VkStructureType)(1000000000 + ((number)-1) * 1000)
#define FEATURES(name) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name

/* Each comes after those that it needs. The list leaves out what Vulkan 1.3 has. */
static const struct extension {
    const char *name;
    VkStructureType features; /* 0 if it has none */
} extensions[] = {
    {STATISTICS_EXTENSION, FEATURES(PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR)},
    {"VK_KHR_pipeline_library", 0},
    {LIBRARY_EXTENSION, FEATURES(GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT)},
    {MESH_EXTENSION, FEATURES(MESH_SHADER_FEATURES_EXT)},
    {"VK_KHR_fragment_shading_rate", FEATURES(FRAGMENT_SHADING_RATE_FEATURES_KHR)},
    {"VK_KHR_deferred_host_operations", 0},
    {"VK_KHR_acceleration_structure", FEATURES(ACCELERATION_STRUCTURE_FEATURES_KHR)},
    {"VK_KHR_ray_query", FEATURES(RAY_QUERY_FEATURES_KHR)},
    {"VK_KHR_fragment_shader_barycentric", FEATURES(FRAGMENT_SHADER_BARYCENTRIC_FEATURES_KHR)},
    {"VK_KHR_shader_clock", FEATURES(SHADER_CLOCK_FEATURES_KHR)},
    {"VK_KHR_shader_subgroup_uniform_control_flow",
     FEATURES(SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_FEATURES_KHR)},
    {"VK_KHR_workgroup_memory_explicit_layout", FEATURES(WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR)},
    {"VK_EXT_fragment_shader_interlock", FEATURES(FRAGMENT_SHADER_INTERLOCK_FEATURES_EXT)},
    {"VK_EXT_shader_atomic_float", FEATURES(SHADER_ATOMIC_FLOAT_FEATURES_EXT)},
    {"VK_EXT_shader_atomic_float2", FEATURES(SHADER_ATOMIC_FLOAT_2_FEATURES_EXT)},
    {"VK_EXT_shader_image_atomic_int64", FEATURES(SHADER_IMAGE_ATOMIC_INT64_FEATURES_EXT)},
    {"VK_EXT_transform_feedback", FEATURES(TRANSFORM_FEEDBACK_FEATURES_EXT)},
    {"VK_EXT_post_depth_coverage", 0},
    {"VK_EXT_shader_stencil_export", 0},
    {"VK_EXT_shader_subgroup_ballot", 0},
    {"VK_EXT_shader_subgroup_vote", 0},
    {"VK_EXT_shader_viewport_index_layer", 0},
    {"VK_KHR_compute_shader_derivatives", FEATURES(COMPUTE_SHADER_DERIVATIVES_FEATURES_NV)},
    {"VK_KHR_shader_bfloat16", FIRST_TYPE_OF(142)},
    {"VK_KHR_shader_quad_control", FIRST_TYPE_OF(236)},
    {"VK_KHR_shader_untyped_pointers", FIRST_TYPE_OF(388)},
    {"VK_KHR_shader_subgroup_rotate", FIRST_TYPE_OF(417)},
    {"VK_KHR_shader_maximal_reconvergence", FIRST_TYPE_OF(435)},
    {"VK_KHR_cooperative_matrix", FIRST_TYPE_OF(507)},
    {"VK_KHR_shader_float_controls2", FIRST_TYPE_OF(529)},
    {"VK_KHR_shader_expect_assume", FIRST_TYPE_OF(545)},
    {"VK_KHR_shader_relaxed_extended_instruction", FIRST_TYPE_OF(559)},
    {"VK_EXT_shader_replicated_composites", FIRST_TYPE_OF(565)},
    {"VK_EXT_shader_float8", FIRST_TYPE_OF(568)},
    {"VK_NV_cooperative_matrix2", FIRST_TYPE_OF(594)},
};

/* Every struct of features has this shape, with fewer members. */
struct any_features {
    VkStructureType sType;
    void *pNext;
    VkBool32 features[MAX_FEATURES];
};

void require_success(struct job *job, VkResult result, const char *otherwise) {
    if (result < VK_SUCCESS)
        job_fail(job, VKHONE_UNSUPPORTED, "%s (VkResult %d)", otherwise, result);
}

static void create_instance(struct job *job, struct compiler *compiler,
                            const struct compiler_request *request) {
    const char *trouble = "it lacks vkGetInstanceProcAddr";
    struct library *loader = library_load(loader_facts.library, &trouble);
    compiler->find = loader ? (PFN_vkGetInstanceProcAddr)library_find(loader, "vkGetInstanceProcAddr") : NULL;
    if (!compiler->find)
        job_fail(job, VKHONE_UNSUPPORTED, "cannot open the Vulkan loader: %s", trouble);
    VkApplicationInfo application = {STRUCTURE(APPLICATION_INFO), .pApplicationName = request->application,
                                     .pEngineName = request->engine, .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo info = {STRUCTURE(INSTANCE_CREATE_INFO), .pApplicationInfo = &application};
    VkInstance instance;
    require_success(job, VULKAN(compiler, vkCreateInstance)(&info, NULL, &instance),
                    "found no Vulkan driver");
    compiler->instance = instance;
}

static string_vector extensions_of(struct job *job, const struct compiler *compiler,
                                   VkPhysicalDevice device) {
    uint32_t count = 0;
    VULKAN(compiler, vkEnumerateDeviceExtensionProperties)(device, NULL, &count, NULL);
    VkExtensionProperties *offered = JOB_NEW(job, VkExtensionProperties, count + 1);
    VULKAN(compiler, vkEnumerateDeviceExtensionProperties)(device, NULL, &count, offered);
    string_vector names = {0};
    for (uint32_t i = 0; i < count; i++)
        VECTOR_PUSH(job, names, offered[i].extensionName);
    return names;
}

static void choose_device(struct job *job, struct compiler *compiler, const char *name) {
    VkPhysicalDevice devices[MAX_DEVICES];
    uint32_t count = MAX_DEVICES;
    require_success(job, VULKAN(compiler, vkEnumeratePhysicalDevices)(compiler->instance, &count, devices),
                    "found no Vulkan device");
    const char *others = "";
    for (uint32_t i = 0; i < count && !compiler->has_statistics; i++) {
        VkPhysicalDeviceProperties properties;
        VULKAN(compiler, vkGetPhysicalDeviceProperties)(devices[i], &properties);
        others = job_printf(job, "%s%s%s", others, i ? ", " : "; there is ", properties.deviceName);
        if (properties.apiVersion < VK_API_VERSION_1_1 ||
            !string_contains_in_any_case(properties.deviceName, name))
            continue;
        string_vector offered = extensions_of(job, compiler, devices[i]);
        compiler->has_statistics = strings_contain(&offered, STATISTICS_EXTENSION);
        if (!compiler->physical || compiler->has_statistics) {
            compiler->physical = devices[i];
            compiler->properties = properties;
        }
    }
    if (!compiler->physical)
        job_fail(job, VKHONE_UNSUPPORTED, "found no Vulkan 1.1 device%s%s%s", *name ? " named " : "", name,
                 others);
}

static void *chain_features(struct job *job, VkPhysicalDeviceFeatures2 *all, VkStructureType type) {
    struct any_features *added = JOB_NEW(job, struct any_features, 1);
    *added = (struct any_features){.sType = type, .pNext = all->pNext};
    all->pNext = added;
    return added;
}

static void create_device(struct job *job, struct compiler *compiler) {
    VkPhysicalDeviceFeatures2 all = {STRUCTURE(PHYSICAL_DEVICE_FEATURES_2)};
    VkPhysicalDeviceVulkan13Features *newest = NULL;
    if (compiler->properties.apiVersion >= VK_API_VERSION_1_2) {
        chain_features(job, &all, FEATURES(VULKAN_1_1_FEATURES));
        chain_features(job, &all, FEATURES(VULKAN_1_2_FEATURES));
    }
    if (compiler->properties.apiVersion >= VK_API_VERSION_1_3)
        newest = chain_features(job, &all, FEATURES(VULKAN_1_3_FEATURES));
    string_vector offered = extensions_of(job, compiler, compiler->physical), enabled = {0};
    for (const struct extension *wanted = extensions; wanted < extensions + COUNT_OF(extensions); wanted++) {
        if (!strings_contain(&offered, wanted->name))
            continue;
        VECTOR_PUSH(job, enabled, wanted->name);
        if (wanted->features)
            chain_features(job, &all, wanted->features);
    }
    VULKAN(compiler, vkGetPhysicalDeviceFeatures2)(compiler->physical, &all);
    all.features.robustBufferAccess = VK_FALSE;
    if (newest)
        newest->robustImageAccess = VK_FALSE;

    compiler->has_libraries = strings_contain(&enabled, LIBRARY_EXTENSION);
    compiler->stages =
        VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT | VK_SHADER_STAGE_COMPUTE_BIT;
    if (all.features.geometryShader)
        compiler->stages |= VK_SHADER_STAGE_GEOMETRY_BIT;
    if (all.features.tessellationShader)
        compiler->stages |=
            VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT | VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT;
    if (strings_contain(&enabled, MESH_EXTENSION))
        compiler->stages |= VK_SHADER_STAGE_MESH_BIT_EXT;

    VkDeviceQueueCreateInfo queue = {STRUCTURE(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {STRUCTURE(DEVICE_CREATE_INFO),
                               .pNext = &all,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = enabled.count,
                               .ppEnabledExtensionNames = enabled.items};
    require_success(job, VULKAN(compiler, vkCreateDevice)(compiler->physical, &info, NULL, &compiler->device),
                    "the driver refused to make a device");
}

void compiler_open(struct job *job, struct compiler *compiler, const struct compiler_request *request) {
    create_instance(job, compiler, request);
    choose_device(job, compiler, request->device);
    VkPhysicalDeviceDriverProperties driver = {STRUCTURE(PHYSICAL_DEVICE_DRIVER_PROPERTIES)};
    VkPhysicalDeviceProperties2 properties = {STRUCTURE(PHYSICAL_DEVICE_PROPERTIES_2), .pNext = &driver};
    if (compiler->properties.apiVersion >= VK_API_VERSION_1_2)
        VULKAN(compiler, vkGetPhysicalDeviceProperties2)(compiler->physical, &properties);
    memcpy(compiler->driver_info, driver.driverInfo, sizeof compiler->driver_info);
    create_device(job, compiler);
}

void compiler_close(struct compiler *compiler) {
    VULKAN(compiler, vkDestroyDevice)(compiler->device, NULL);
    VULKAN(compiler, vkDestroyInstance)(compiler->instance, NULL);
}
