/*
 * A service that builds a twin of each pipeline and shader object under a second configuration, and binds
 * the twins in their place when told to. The application sees only its own handles.
 */
#pragma once

#include "track/objects.h"

extern const struct feature variants_feature;

enum variant {
    VARIANT_MAIN,
    VARIANT_TWIN,
    VARIANT_COUNT
};

struct twin {
    uint64_t handle; /* 0 if the object has none */
    uint64_t creation_nanoseconds;
};

struct variants {
    struct device *device;
    struct {
        PFN_vkCreateShaderModule CreateShaderModule;
        PFN_vkDestroyPipeline DestroyPipeline;
        PFN_vkDestroyShaderEXT DestroyShaderEXT;
    } next;
    struct tracker *tracker; /* NULL until twins are asked for */
    struct subscription subscription;
    struct configuration configuration;
    _Atomic(enum variant) chosen; /* what a recording that begins now will bind throughout; users set it */
};

/*
 * Asks for twins, from the `prepare` of one feature, and before that subscribes to tracking. The strings must
 * outlive the device.
 */
struct variants *variants_build_twins(const struct device *device, struct device_request *request,
                                      const char *passes, const char *replace_dir);

static inline struct twin *twin_of(const struct variants *variants, struct object *object) {
    return object_data(&variants->subscription, object);
}
