/* What a module's entry points ask of a pipeline, read from its declarations. Faults fail the job. */
#pragma once

#include "base/vector.h"
#include "spv/module.h"

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

enum {
    MAX_LOCATIONS = 64,
    UNSIZED_ARRAY = 0, /* as a count of descriptors */
};

struct entry_point {
    const char *name;
    VkShaderStageFlagBits stage; /* 0 for one that needs a pipeline of another kind, such as ray tracing */
    const char *stage_name;
    struct spv_inst inst;
};

typedef VECTOR(struct entry_point) entry_point_vector;

entry_point_vector entry_points_of(struct job *job, const struct spv_module *module);

enum number_kind {
    NUMBER_NONE,
    NUMBER_FLOAT,
    NUMBER_SIGNED,
    NUMBER_UNSIGNED,
    NUMBER_KIND_COUNT,
};

/* What each location, or each attachment, holds. */
struct locations {
    enum number_kind kinds[MAX_LOCATIONS];
    bool is_patch[MAX_LOCATIONS];
    uint32_t count; /* past the last that holds something */
};

struct descriptor {
    uint32_t set;
    VkDescriptorSetLayoutBinding binding;
};

struct shader_interface {
    VECTOR(struct descriptor) descriptors;
    struct locations inputs, outputs, input_attachments;
    bool has_push_constants;
    uint64_t modes; /* a bit for each of the entry point's execution modes below 64 */
};

/* The specialization values may give arrays their lengths. */
struct shader_interface shader_interface_of(struct job *job, const struct spv_module *module,
                                            const struct entry_point *entry,
                                            const VkSpecializationInfo *values);

static inline bool interface_has_mode(const struct shader_interface *interface, uint32_t mode) {
    return spv_is_among(interface->modes, mode);
}
