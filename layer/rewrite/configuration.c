#include "rewrite/configuration.h"

#include "core/support/chain.h"
#include "passes/float_modes.h"
#include "passes/passes.h"

#include <string.h>

static const struct need {
    enum pass pass;
    uint32_t first_bit; /* the group's members stand for consecutive VKHONE_FEATURE_ bits */
    struct device_feature_group group;
} needs[] = {
    {
        PASS_DISCARD_TO_DEMOTE,
        VKHONE_FEATURE_DEMOTE_TO_HELPER,
        {
            .count = 1,
            .core_version = VK_API_VERSION_1_3,
            .extension = VK_EXT_SHADER_DEMOTE_TO_HELPER_INVOCATION_EXTENSION_NAME,
            .own = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_DEMOTE_TO_HELPER_INVOCATION_FEATURES,
                    offsetof(VkPhysicalDeviceShaderDemoteToHelperInvocationFeatures,
                             shaderDemoteToHelperInvocation)},
            .core = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                     offsetof(VkPhysicalDeviceVulkan13Features, shaderDemoteToHelperInvocation)},
        },
    },
    {
        PASS_FORCE_NONUNIFORM,
        VKHONE_FEATURE_NON_UNIFORM_UNIFORM_BUFFERS,
        {
            .count = 7,
            .core_version = VK_API_VERSION_1_2,
            .extension = VK_EXT_DESCRIPTOR_INDEXING_EXTENSION_NAME,
            .prerequisite = VK_KHR_MAINTENANCE_3_EXTENSION_NAME,
            .own = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_INDEXING_FEATURES,
                    offsetof(VkPhysicalDeviceDescriptorIndexingFeatures,
                             shaderUniformBufferArrayNonUniformIndexing)},
            .core = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                     offsetof(VkPhysicalDeviceVulkan12Features, shaderUniformBufferArrayNonUniformIndexing)},
        },
    },
};

static bool may_enable(const struct configuration *configuration, enum pass pass) {
    struct pass_set set;
    return device_rules_may_enable(configuration->rewriter->device->rules, pass) ||
           (configuration->passes && pass_set_parse(&set, configuration->passes, NULL, 0) &&
            pass_set_has(&set, pass));
}

static uint32_t missing_independence(VkShaderFloatControlsIndependence independence, uint32_t of_32_bits,
                                     uint32_t of_all) {
    if (independence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL)
        return 0;
    return independence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY ? of_all : of_all | of_32_bits;
}

static uint32_t missing_float_controls(struct device_request *request) {
    VkPhysicalDeviceFloatControlsProperties offered = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES};
    if (device_request_enable_extension(request, VK_KHR_SHADER_FLOAT_CONTROLS_EXTENSION_NAME,
                                        VK_API_VERSION_1_2))
        physical_device_get_properties(request->physical, &offered);
    VkBool32 modes[FLOAT_MODE_COUNT * FLOAT_WIDTH_COUNT];
    memcpy(modes,
           (const char *)&offered +
               offsetof(VkPhysicalDeviceFloatControlsProperties, shaderSignedZeroInfNanPreserveFloat16),
           sizeof modes);
    uint32_t missing = 0;
    for (uint32_t i = 0; i < COUNT_OF(modes); i++)
        missing |= modes[i] ? 0 : (uint32_t)VKHONE_FEATURE_SIGNED_ZERO_INF_NAN_PRESERVE_16 << i;
    return missing |
           missing_independence(offered.denormBehaviorIndependence, VKHONE_FEATURE_DENORM_INDEPENDENCE_32,
                                VKHONE_FEATURE_DENORM_INDEPENDENCE_ALL) |
           missing_independence(offered.roundingModeIndependence, VKHONE_FEATURE_ROUNDING_INDEPENDENCE_32,
                                VKHONE_FEATURE_ROUNDING_INDEPENDENCE_ALL);
}

/* What a substitute's function is allowed beyond the capabilities of the shader that it goes into. */
static uint32_t enable_for_substitutes(struct device_request *request) {
    static const struct device_feature_group narrow_numbers = {
        .count = 2,
        .core_version = VK_API_VERSION_1_2,
        .extension = VK_KHR_SHADER_FLOAT16_INT8_EXTENSION_NAME,
        .own = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES,
                offsetof(VkPhysicalDeviceShaderFloat16Int8Features, shaderFloat16)},
        .core = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                 offsetof(VkPhysicalDeviceVulkan12Features, shaderFloat16)},
    };
    const VkSubgroupFeatureFlags common_operations =
        VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_VOTE_BIT | VK_SUBGROUP_FEATURE_ARITHMETIC_BIT |
        VK_SUBGROUP_FEATURE_BALLOT_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_BIT |
        VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT | VK_SUBGROUP_FEATURE_QUAD_BIT;
    uint32_t narrow, wide;
    /* A failure leaves them missing, and a function that needs one then warns. */
    (void)device_request_enable(request, &narrow_numbers, &narrow);
    (void)device_request_enable_basic(request, offsetof(VkPhysicalDeviceFeatures, shaderFloat64), 3, &wide);
    VkPhysicalDeviceSubgroupProperties subgroups = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
    if (request->physical->api_version >= VK_API_VERSION_1_1)
        physical_device_get_properties(request->physical, &subgroups);
    return VKHONE_CAPABILITY_OTHERS | narrow * VKHONE_CAPABILITY_FLOAT16 | wide * VKHONE_CAPABILITY_FLOAT64 |
           (common_operations & ~subgroups.supportedOperations ? VKHONE_CAPABILITY_SUBGROUPS : 0);
}

void configuration_enable_features(struct configuration *configuration, struct device_request *request) {
    if (names_contain(request->info.ppEnabledExtensionNames, request->info.enabledExtensionCount,
                      VK_EXT_DESCRIPTOR_HEAP_EXTENSION_NAME))
        configuration->missing_features |= VKHONE_FEATURE_BUFFER_LENGTHS; /* until a use shows otherwise */
    if (may_enable(configuration, PASS_FLOAT_CONTROLS))
        configuration->missing_features |= missing_float_controls(request);
    if (device_rules_may_substitute(configuration->rewriter->device->rules))
        configuration->missing_capabilities = enable_for_substitutes(request);
    for (const struct need *need = needs; need < needs + COUNT_OF(needs); need++) {
        uint32_t missing = 0;
        if (may_enable(configuration, need->pass) && !device_request_enable(request, &need->group, &missing))
            log_warn(&configuration->rewriter->device->instance->settings.log,
                     "cannot enable the device features for %s: %s", vkhone_pass(need->pass)->name,
                     request->job.reason);
        configuration->missing_features |= missing * need->first_bit;
    }
}
