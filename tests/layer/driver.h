/*
 * A Vulkan driver that runs nothing, and keeps what it is given for a test to look at. It offers every
 * path by which SPIR-V can arrive, also those that no CPU driver has.
 */
#pragma once

#include "core/support/api.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <vulkan/vk_icd.h>

#define UNKNOWN_STRUCTURE_TYPE ((VkStructureType)1999999000)

enum {
    DRIVER_MAX_STAGES = 2,
    DRIVER_CONSTANTS = 5,
    DRIVER_CACHED_PIPELINES = 8,
    DRIVER_FIRST_DEVICE_ID = 0x1000, /* there are two devices */
    DRIVER_UUID_BYTE = 0x5a,         /* fills its UUIDs and its global pipeline key */
};

struct code {
    const void *words;
    size_t size;
};

/* The handle of a module, a pipeline or a shader object points to one of these. */
struct driver_object {
    uint32_t stage_count;
    struct driver_stage {
        struct code code;
        const VkSpecializationInfo *specialization;
        bool saw_unknown_struct;
        uint64_t fingerprint; /* of a pipeline's code, also where it was asked for by an identifier */
        VkFlags flags;
        uint32_t subgroup_size;               /* that it requires, or 0 */
        uint64_t constants[DRIVER_CONSTANTS]; /* the values that it gives, by their ids */
    } stages[DRIVER_MAX_STAGES];
    const VkAllocationCallbacks *allocator;
};

#define DRIVER_OBJECT(handle) ((struct driver_object *)(uintptr_t)(handle))

/* Also its own data. It knows a pipeline by the code and the specialization values of its stages. */
struct pipeline_cache {
    size_t count;
    uint64_t keys[DRIVER_CACHED_PIPELINES];
};

struct test_driver {
    /* Set by tests. NULL accepts all code. */
    bool (*module_is_accepted)(struct code code);
    bool (*stage_is_accepted)(struct code code); /* of a pipeline or a shader object */
    bool lacks_features;
    bool forgets_code;
    bool has_disk_cache;         /* which stands in for a missing VkPipelineCache, and outlives devices */
    const VkResult *rejection;   /* what rejected code gives in the place of an error */
    bool stops_at_first_failure; /* among shader objects */
    atomic_long allocations_until_failure; /* see spies.c; 0 is never */

    struct pipeline_cache disk_cache;

    /* Read by tests. */
    atomic_int live_objects, objects_with_allocator, wrong_allocators, pipeline_calls;
    atomic_bool demote_enabled, non_uniform_enabled, size_control_enabled, device_saw_unknown_struct;
    atomic_bool float64_enabled, int64_enabled;
    atomic_int parses, live_parses; /* see spies.c */
    uint64_t queried_fingerprint;   /* of the pipeline that the last query was about */
};

__attribute__((visibility("default"))) extern struct test_driver test_driver;

/* What the driver uses as a module's identifier and as a pipeline's key. */
static inline uint64_t code_fingerprint(struct code code) {
    uint64_t sum = 0;
    for (size_t i = 0; i < code.size; i++)
        sum = sum * 1099511628211U + ((const unsigned char *)code.words)[i];
    return sum;
}

/* Between the driver's own files. */
PFN_vkVoidFunction driver_shader_command(const char *name);

#define DRIVER_COMMAND(command, function)                                                                    \
    if (strcmp(name, "vk" #command) == 0)                                                                    \
        return (PFN_vkVoidFunction)(PFN_vk##command) {                                                       \
            function                                                                                         \
        }
