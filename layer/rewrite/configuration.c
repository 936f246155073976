#include "rewrite/configuration.h"

#include "core/support/chain.h"
#include "passes/float_modes.h"
#include "passes/passes.h"
#include "spv/grammar.h"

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

#define NARROW_NUMBER(feature)                                                                               \
    {                                                                                                        \
        .count = 1, .core_version = VK_API_VERSION_1_2,                                                      \
        .extension = VK_KHR_SHADER_FLOAT16_INT8_EXTENSION_NAME,                                              \
        .own = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES,                              \
                offsetof(VkPhysicalDeviceShaderFloat16Int8Features, feature)},                               \
        .core = {                                                                                            \
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,                                           \
            offsetof(VkPhysicalDeviceVulkan12Features, feature)                                              \
        }                                                                                                    \
    }

static const struct number_type {
    uint32_t capability, bit;
    size_t basic_offset; /* in VkPhysicalDeviceFeatures, if there is no group */
    struct device_feature_group group;
} number_types[] = {
    {SpvCapabilityFloat64, VKHONE_CAPABILITY_FLOAT64,
     .basic_offset = offsetof(VkPhysicalDeviceFeatures, shaderFloat64)},
    {SpvCapabilityInt64, VKHONE_CAPABILITY_INT64,
     .basic_offset = offsetof(VkPhysicalDeviceFeatures, shaderInt64)},
    {SpvCapabilityInt16, VKHONE_CAPABILITY_INT16,
     .basic_offset = offsetof(VkPhysicalDeviceFeatures, shaderInt16)},
    {SpvCapabilityFloat16, VKHONE_CAPABILITY_FLOAT16, .group = NARROW_NUMBER(shaderFloat16)},
    {SpvCapabilityInt8, VKHONE_CAPABILITY_INT8, .group = NARROW_NUMBER(shaderInt8)},
};

/* A feature may change how the driver treats every shader, so only those that a substitute declares are
 * enabled. */
static uint32_t missing_number_types(const struct device_rules *rules, struct device_request *request) {
    uint32_t bits = 0;
    for (const struct number_type *type = number_types; type < number_types + COUNT_OF(number_types);
         type++) {
        bool is_wanted = device_rules_may_add_capability(rules, type->capability);
        uint32_t missing = 1; /* also after a failure; a function that needs it then warns */
        if (is_wanted && type->group.count)
            (void)device_request_enable(request, &type->group, &missing);
        else if (is_wanted)
            (void)device_request_enable_basic(request, type->basic_offset, 1, &missing);
        bits |= missing * type->bit;
    }
    return bits;
}

static VkShaderStageFlags subgroup_stages(const struct device_rules *rules,
                                          const struct physical_device *physical) {
    const VkSubgroupFeatureFlags common_operations =
        VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_VOTE_BIT | VK_SUBGROUP_FEATURE_ARITHMETIC_BIT |
        VK_SUBGROUP_FEATURE_BALLOT_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_BIT |
        VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT | VK_SUBGROUP_FEATURE_QUAD_BIT;
    VkPhysicalDeviceSubgroupProperties offered = {.sType =
                                                      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
    if (physical->api_version >= VK_API_VERSION_1_1)
        physical_device_get_properties(physical, &offered);
    if (!offered.quadOperationsInAllStages &&
        device_rules_may_add_capability(rules, SpvCapabilityGroupNonUniformQuad))
        offered.supportedStages &= VK_SHADER_STAGE_FRAGMENT_BIT | VK_SHADER_STAGE_COMPUTE_BIT;
    return common_operations & ~offered.supportedOperations ? 0 : offered.supportedStages;
}

void configuration_enable_features(struct configuration *configuration, struct device_request *request) {
    if (names_contain(request->info.ppEnabledExtensionNames, request->info.enabledExtensionCount,
                      VK_EXT_DESCRIPTOR_HEAP_EXTENSION_NAME))
        configuration->missing_features |= VKHONE_FEATURE_BUFFER_LENGTHS; /* until a use shows otherwise */
    if (may_enable(configuration, PASS_FLOAT_CONTROLS))
        configuration->missing_features |= missing_float_controls(request);
    const struct device_rules *rules = configuration->rewriter->device->rules;
    if (device_rules_may_substitute(rules)) {
        configuration->missing_capabilities = VKHONE_CAPABILITY_OTHERS | missing_number_types(rules, request);
        configuration->subgroup_stages = subgroup_stages(rules, request->physical);
    }
    for (const struct need *need = needs; need < needs + COUNT_OF(needs); need++) {
        uint32_t missing = 0;
        if (may_enable(configuration, need->pass) && !device_request_enable(request, &need->group, &missing))
            log_warn(&configuration->rewriter->device->instance->settings.log,
                     "cannot enable the device features for %s: %s", vkhone_pass(need->pass)->name,
                     request->job.reason);
        configuration->missing_features |= missing * need->first_bit;
    }
}
