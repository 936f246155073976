/* The feature that rewrites shaders. It is always on, and lies next to the driver. */
#pragma once

#include "core/device.h"
#include "core/support/handle_map.h"
#include "rewrite/originals.h"
#include "rewrite/plan/replacements.h"

extern const struct feature rewrite_feature;

struct shader_use;

/* With the device's rules, all that decides what becomes of a shader. See configuration.h. */
struct configuration {
    struct rewriter *rewriter;
    const char *passes;                /* NULL if memory ran out */
    struct replacements *replacements; /* may be NULL */
    uint32_t missing_features; /* the VKHONE_FEATURE_ bits that its workarounds want and the device lacks */
    uint32_t missing_capabilities;      /* the same for substitutes, as VKHONE_CAPABILITY_ bits */
    VkShaderStageFlags subgroup_stages; /* those in which a substitute may use subgroup operations */
};

struct rewriter {
    struct device *device;
    struct {
#define CALL(name) PFN_vk##name name;
#define HOOK CALL
#include "rewrite/commands.def"
    } next;

    struct configuration configuration; /* of the objects that the application gets */
    bool uses_module_identifiers;
    struct hash alias_salt;    /* see identifiers.h */
    struct handle_map modules; /* see modules.h */
    struct originals originals;
    struct replacements *replacements; /* those of every configuration */
    bool keeps_all_modules;
    struct hash salt;                 /* of the device's binaries; a feature may change it */
    const struct code_filter *filter; /* see shader.h; may be NULL */
    void *filter_context;
    /* Is told of each use that a rule hides, before the driver has it; or NULL. */
    void (*hide)(const struct device *device, struct hash shader, const struct shader_use *use);
    VkPhysicalDeviceSubgroupSizeControlProperties subgroups; /* zero unless rules can choose a size */
};

#define CALL(name)
#define HOOK(name) DECLARE_HOOK(name, rewrite_##name)
#include "rewrite/commands.def"

/* Once in each call that creates something, however many shaders that has, so that none takes long. */
static inline void rewriter_tidy_cache(const struct rewriter *rewriter) {
    disk_cache_tidy(&rewriter->device->instance->cache.disk);
}

static inline struct rewriter *rewriter_of(VkDevice handle) {
    return device_state(device_of(handle), &rewrite_feature);
}
