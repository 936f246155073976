#include "cli/commands/doctor/probe.h"

#include "cli/launch/launch.h"
#include "host/report.h"
#include "host/settings.h"
#include "os/library.h"
#include "os/loader.h"
#include "os/strings.h"
#include "rules/facts.h"
#include "spv/module.h"

#include <stdlib.h>
#include <string.h>

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

enum {
    MAX_DEVICES = 32,
    MAX_QUEUE_FAMILIES = 32,
    MAX_LAYERS = 64,
};

struct vulkan {
    PFN_vkGetInstanceProcAddr find;
    VkInstance instance;
    uint32_t version;
    const char *trouble; /* why the loader did not open */
};

#define CALL(vulkan, name) ((PFN_##name)(vulkan)->find((vulkan)->instance, #name))

/* The loader is opened only here, so that the other commands neither need it nor wait for it. */
static bool open_loader(struct vulkan *vulkan) {
    *vulkan = (struct vulkan){.version = VK_API_VERSION_1_0};
    struct library *library = library_load(loader_facts.library, &vulkan->trouble);
    if (library) {
        vulkan->find = (PFN_vkGetInstanceProcAddr)library_find(library, "vkGetInstanceProcAddr");
        vulkan->trouble = vulkan->find ? NULL : "its library lacks vkGetInstanceProcAddr";
    }
    if (vulkan->find && CALL(vulkan, vkEnumerateInstanceVersion))
        CALL(vulkan, vkEnumerateInstanceVersion)(&vulkan->version);
    return vulkan->find != NULL;
}

bool doctor_loader_lists_layer(void) {
    struct vulkan vulkan;
    uint32_t count = 0;
    if (!open_loader(&vulkan) ||
        CALL(&vulkan, vkEnumerateInstanceLayerProperties)(&count, NULL) != VK_SUCCESS)
        return false;
    VkLayerProperties *layers = calloc(count + 1, sizeof *layers);
    bool listed = false;
    if (layers && CALL(&vulkan, vkEnumerateInstanceLayerProperties)(&count, layers) >= VK_SUCCESS)
        for (uint32_t i = 0; i < count; i++)
            listed |= strcmp(layers[i].layerName, LAYER_NAME) == 0;
    free(layers);
    return listed;
}

static void record_failure(struct buffer *record, const char *call, VkResult result) {
    char *text = string_printf("%s returned %d", call, result);
    record_string(record, "error", text ? text : call);
    free(text);
}

static void record_properties(const struct vulkan *vulkan, VkPhysicalDevice device, struct buffer *record) {
    VkPhysicalDeviceDriverProperties driver = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                       .pNext = &driver};
    CALL(vulkan, vkGetPhysicalDeviceProperties)(device, &all.properties);
    if (vulkan->version >= VK_API_VERSION_1_2 && all.properties.apiVersion >= VK_API_VERSION_1_2)
        CALL(vulkan, vkGetPhysicalDeviceProperties2)(device, &all);
    rule_facts_record(record, &(struct rule_facts){.driver_id = driver.driverID,
                                                   .driver_version = all.properties.driverVersion,
                                                   .vendor_id = all.properties.vendorID,
                                                   .device_id = all.properties.deviceID,
                                                   .driver_info = driver.driverInfo,
                                                   .device_name = all.properties.deviceName});

    VkQueueFamilyProperties families[MAX_QUEUE_FAMILIES];
    uint32_t count = MAX_QUEUE_FAMILIES;
    bool timestamps = false;
    CALL(vulkan, vkGetPhysicalDeviceQueueFamilyProperties)(device, &count, families);
    for (uint32_t i = 0; i < count; i++)
        if (families[i].queueFlags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT))
            timestamps |= families[i].timestampValidBits != 0;
    record_bool(record, "timestamps", timestamps);
}

/* An empty compute shader. Its generator word gives each device's copy a hash of its own. */
static void create_shader(const struct vulkan *vulkan, VkDevice device, uint32_t tag, struct buffer *record) {
    enum {
        MAIN = 1,
        VOID,
        SIGNATURE,
        BLOCK,
        BOUND
    };
    const uint32_t version_1_0 = 0x10000, name_main = 0x6e69616d;
    /* clang-format off */
    const uint32_t code[] = {
        SPV_MAGIC, version_1_0, tag, BOUND, 0,
        spv_first_word(SpvOpCapability, 2), SpvCapabilityShader,
        spv_first_word(SpvOpMemoryModel, 3), SpvAddressingModelLogical, SpvMemoryModelGLSL450,
        spv_first_word(SpvOpEntryPoint, 5), SpvExecutionModelGLCompute, MAIN, name_main, 0,
        spv_first_word(SpvOpExecutionMode, 6), MAIN, SpvExecutionModeLocalSize, 1, 1, 1,
        spv_first_word(SpvOpTypeVoid, 2), VOID,
        spv_first_word(SpvOpTypeFunction, 3), SIGNATURE, VOID,
        spv_first_word(SpvOpFunction, 5), VOID, MAIN, 0, SIGNATURE,
        spv_first_word(SpvOpLabel, 2), BLOCK,
        spv_first_word(SpvOpReturn, 1),
        spv_first_word(SpvOpFunctionEnd, 1),
    };
    /* clang-format on */
    VkShaderModuleCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = sizeof code, .pCode = code};
    VkShaderModule module = VK_NULL_HANDLE;
    VkResult result = CALL(vulkan, vkCreateShaderModule)(device, &info, NULL, &module);
    record_string(record, "hash", hash_text(hash_bytes(code, sizeof code)).digits);
    if (result == VK_SUCCESS)
        CALL(vulkan, vkDestroyShaderModule)(device, module, NULL);
    else
        record_failure(record, "vkCreateShaderModule", result);
}

static void probe_device(const struct vulkan *vulkan, VkPhysicalDevice physical, uint32_t index) {
    struct buffer record = record_begin("probe");
    record_properties(vulkan, physical, &record);
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue};
    VkDevice device;
    VkResult result = CALL(vulkan, vkCreateDevice)(physical, &info, NULL, &device);
    if (result == VK_SUCCESS) {
        create_shader(vulkan, device, index, &record);
        CALL(vulkan, vkDestroyDevice)(device, NULL);
    } else {
        record_failure(&record, "vkCreateDevice", result);
    }
    launch_send_record(&record);
}

/* A device's layers are those that the instance has turned on. */
static void probe_layers(const struct vulkan *vulkan, VkPhysicalDevice physical) {
    VkLayerProperties layers[MAX_LAYERS];
    uint32_t count = MAX_LAYERS;
    if (CALL(vulkan, vkEnumerateDeviceLayerProperties)(physical, &count, layers) < VK_SUCCESS)
        return;
    struct buffer record = record_begin("layers");
    record_begin_array(&record, "names");
    for (uint32_t i = 0; i < count; i++) {
        bool comes_again = false; /* old loaders list a layer for each manifest, and load the last */
        for (uint32_t later = i + 1; later < count; later++)
            comes_again |= strcmp(layers[i].layerName, layers[later].layerName) == 0;
        if (!comes_again)
            record_string(&record, NULL, layers[i].layerName);
    }
    record_end_array(&record);
    launch_send_record(&record);
}

static void probe_library(const char *path) {
    struct buffer record = record_begin("library");
    record_string(&record, "path", path);
    const char *trouble;
    if (!library_load(path, &trouble))
        record_string(&record, "error", trouble);
    launch_send_record(&record);
}

static bool probe_loader(struct vulkan *vulkan) {
    struct buffer record = record_begin("loader");
    bool is_open = open_loader(vulkan);
    if (is_open)
        record_number(&record, "version", vulkan->version);
    else
        record_string(&record, "error", vulkan->trouble);
    launch_send_record(&record);
    return is_open;
}

static bool probe_instance(struct vulkan *vulkan) {
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .pApplicationName = "vkhone doctor",
                                     .apiVersion = vulkan->version};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pApplicationInfo = &application};
    struct buffer record = record_begin("start");
    VkInstance instance;
    VkResult result = CALL(vulkan, vkCreateInstance)(&info, NULL, &instance);
    if (result == VK_SUCCESS)
        vulkan->instance = instance;
    else if (result != VK_ERROR_INCOMPATIBLE_DRIVER)
        record_failure(&record, "vkCreateInstance", result);
    launch_send_record(&record);
    return result == VK_SUCCESS;
}

void doctor_probe(const char *library) {
    struct vulkan vulkan;
    probe_library(library);
    if (!probe_loader(&vulkan) || !probe_instance(&vulkan))
        return;
    VkPhysicalDevice devices[MAX_DEVICES];
    uint32_t count = MAX_DEVICES;
    if (CALL(&vulkan, vkEnumeratePhysicalDevices)(vulkan.instance, &count, devices) < VK_SUCCESS)
        count = 0;
    if (count)
        probe_layers(&vulkan, devices[0]);
    for (uint32_t i = 0; i < count; i++)
        probe_device(&vulkan, devices[i], i);
    CALL(&vulkan, vkDestroyInstance)(vulkan.instance, NULL);
}
