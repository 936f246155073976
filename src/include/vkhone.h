/*
 * vkhone: a fast, exact optimizer for Vulkan's SPIR-V.
 *
 *     vkhone_result *result = vkhone_optimize(code, size, NULL);
 *     if (vkhone_result_status(result) == VKHONE_OK)
 *         code = vkhone_result_code(result, &size);
 *     ...
 *     vkhone_result_destroy(result);
 *
 * The library has no global state, never prints, and never ends the process. Every function may be
 * called from any thread. Objects do not change once made, so threads may share them until they are
 * destroyed. No function keeps a pointer that it was given, except where it says so.
 */
#ifndef VKHONE_H
#define VKHONE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#define VKHONE_API __attribute__((visibility("default")))
#else
#define VKHONE_API
#endif

/* Later versions may add values. Treat one that you do not know like VKHONE_UNSUPPORTED. */
typedef enum vkhone_status {
    VKHONE_OK = 0,
    VKHONE_MALFORMED = 1,   /* the input is not well-formed SPIR-V */
    VKHONE_UNSUPPORTED = 2, /* it uses something whose meaning vkhone does not know */
    VKHONE_OVER_LIMIT = 3,  /* it exceeds a limit on size, nesting or work */
    VKHONE_NO_MEMORY = 4,
    VKHONE_BAD_OPTIONS = 5,
    VKHONE_INTERNAL_ERROR = 6, /* vkhone's check of its own output failed */
} vkhone_status;

/* Where memory comes from; all zero means malloc and free. Blocks must be aligned as malloc's are. */
typedef struct vkhone_allocator {
    void *(*allocate)(void *user, size_t size); /* may return NULL */
    void (*release)(void *user, void *block);
    void *user;
} vkhone_allocator;

/* The value of one specialization constant, as in VkSpecializationInfo. */
typedef struct vkhone_spec_value {
    uint32_t id;   /* the constant's SpecId; one that the module lacks is ignored */
    uint32_t size; /* bytes in the constant's type (4 for a boolean), or 0 to fit whatever type it has */
    uint64_t bits; /* the value's bit pattern, in the low bits */
} vkhone_spec_value;

/* For vkhone_options.flags. */
enum {
    /* The specialization values are final: constants that `spec_values` omits take their defaults. */
    VKHONE_SPECIALIZE = 1 << 0,
    /* Check the input (VKHONE_MALFORMED), then each walk and stage (VKHONE_INTERNAL_ERROR). */
    VKHONE_VALIDATE = 1 << 1,
};

/* For vkhone_options.missing_features: device features that some workarounds need. */
enum {
    VKHONE_FEATURE_DEMOTE_TO_HELPER = 1 << 0,
    VKHONE_FEATURE_NON_UNIFORM_UNIFORM_BUFFERS = 1 << 1,
    VKHONE_FEATURE_NON_UNIFORM_SAMPLED_IMAGES = 1 << 2,
    VKHONE_FEATURE_NON_UNIFORM_STORAGE_BUFFERS = 1 << 3,
    VKHONE_FEATURE_NON_UNIFORM_STORAGE_IMAGES = 1 << 4,
    VKHONE_FEATURE_NON_UNIFORM_INPUT_ATTACHMENTS = 1 << 5,
    VKHONE_FEATURE_NON_UNIFORM_UNIFORM_TEXEL_BUFFERS = 1 << 6,
    VKHONE_FEATURE_NON_UNIFORM_STORAGE_TEXEL_BUFFERS = 1 << 7,
    /* OpArrayLength, which Vulkan forbids on a buffer that a descriptor heap maps by address. */
    VKHONE_FEATURE_BUFFER_LENGTHS = 1 << 8,

    /* From VkPhysicalDeviceFloatControlsProperties. An independence of ALL includes that of 32 bits. */
    VKHONE_FEATURE_SIGNED_ZERO_INF_NAN_PRESERVE_16 = 1 << 9,
    VKHONE_FEATURE_SIGNED_ZERO_INF_NAN_PRESERVE_32 = 1 << 10,
    VKHONE_FEATURE_SIGNED_ZERO_INF_NAN_PRESERVE_64 = 1 << 11,
    VKHONE_FEATURE_DENORM_PRESERVE_16 = 1 << 12,
    VKHONE_FEATURE_DENORM_PRESERVE_32 = 1 << 13,
    VKHONE_FEATURE_DENORM_PRESERVE_64 = 1 << 14,
    VKHONE_FEATURE_DENORM_FLUSH_TO_ZERO_16 = 1 << 15,
    VKHONE_FEATURE_DENORM_FLUSH_TO_ZERO_32 = 1 << 16,
    VKHONE_FEATURE_DENORM_FLUSH_TO_ZERO_64 = 1 << 17,
    VKHONE_FEATURE_ROUNDING_MODE_RTE_16 = 1 << 18,
    VKHONE_FEATURE_ROUNDING_MODE_RTE_32 = 1 << 19,
    VKHONE_FEATURE_ROUNDING_MODE_RTE_64 = 1 << 20,
    VKHONE_FEATURE_ROUNDING_MODE_RTZ_16 = 1 << 21,
    VKHONE_FEATURE_ROUNDING_MODE_RTZ_32 = 1 << 22,
    VKHONE_FEATURE_ROUNDING_MODE_RTZ_64 = 1 << 23,
    VKHONE_FEATURE_DENORM_INDEPENDENCE_32 = 1 << 24,
    VKHONE_FEATURE_DENORM_INDEPENDENCE_ALL = 1 << 25,
    VKHONE_FEATURE_ROUNDING_INDEPENDENCE_32 = 1 << 26,
    VKHONE_FEATURE_ROUNDING_INDEPENDENCE_ALL = 1 << 27,
};

/* For vkhone_options.missing_capabilities. */
enum {
    VKHONE_CAPABILITY_FLOAT64 = 1 << 0,
    VKHONE_CAPABILITY_INT64 = 1 << 1,
    VKHONE_CAPABILITY_INT16 = 1 << 2,
    VKHONE_CAPABILITY_FLOAT16 = 1 << 3,
    VKHONE_CAPABILITY_INT8 = 1 << 4,
    VKHONE_CAPABILITY_SUBGROUPS = 1 << 5, /* they also raise an older shader to SPIR-V 1.3 */
    VKHONE_CAPABILITY_OTHERS = 1 << 6,    /* any other that not every device has */
};

/* A module whose functions named replace_NAME take the place of an opcode, a GLSL function or a built-in. */
typedef struct vkhone_substitute {
    const void *code; /* valid SPIR-V of any version */
    size_t size;
    const char *name; /* for messages; may be NULL */
} vkhone_substitute;

/*
 * Start from VKHONE_OPTIONS_INIT. Later versions add fields only at the end, and zero always means the
 * default, so a program keeps working with a newer library.
 */
typedef struct vkhone_options {
    size_t struct_size;
    const char *passes;         /* a pass list; NULL means "default" */
    vkhone_allocator allocator; /* must stay usable until the result is destroyed */
    uint32_t flags;
    uint32_t missing_features; /* a workaround that needs one of these warns and is not applied */

    /* Read only with VKHONE_SPECIALIZE, by the `specialize` pass. */
    const vkhone_spec_value *spec_values;
    size_t spec_value_count;
    const char *entry_point;  /* the one entry point to keep; NULL keeps all */
    size_t entry_point_stage; /* its VkShaderStageFlagBits; 0 matches any stage */

    /*
     * If set, it is given each function's IR after reading and after each walk, as lines that end in '\n'. It
     * runs on the calling thread, and the text lasts until it returns. The notation is for people, and may
     * change.
     */
    void (*print_ir)(void *user, const char *text);
    void *print_ir_user;

    /*
     * Values of push constants and uniforms, for the `freeze` pass: "push+16=1, 0.1+552=0x3f800000" gives the
     * 32 bits at byte 16 of the push constants, and at byte 552 of the uniform buffer at set 0, binding 1. A
     * word that the module lacks is VKHONE_BAD_OPTIONS.
     */
    const char
        *freeze; /* one such list for each variant, separated by '|'. The result is right for any values */
    const char
        *assume; /* one list, with no guard. The result is right only if the shader gets these values */

    /*
     * Applied whatever the pass list. Of two functions that fit equally well, the later is used. A faulty one
     * is VKHONE_BAD_OPTIONS, though some faults show only once it is used: see vkhone_check_substitute.
     */
    const vkhone_substitute *substitutes;
    size_t substitute_count;
    size_t
        missing_capabilities; /* a function that would add one of these to the shader warns and is not used */
} vkhone_options;

#define VKHONE_OPTIONS_INIT                                                                                  \
    {                                                                                                        \
        sizeof(vkhone_options), NULL, {NULL, NULL, NULL}, 0, 0, NULL, 0, NULL, 0, NULL, NULL, NULL, NULL,    \
            NULL, 0, 0                                                                                       \
    }

/* ---- Optimizing ---- */

typedef struct vkhone_result vkhone_result;

/*
 * Puts `size` bytes of SPIR-V, in either byte order and at any alignment, through the passes. `options`
 * may be NULL. The caller owns the result. It is NULL when there is no memory at all; every
 * vkhone_result function accepts that, and reads it as VKHONE_NO_MEMORY.
 */
VKHONE_API vkhone_result *vkhone_optimize(const void *code, size_t size, const vkhone_options *options);

/* Unless this is VKHONE_OK there is no code, and the caller should go on with its own. */
VKHONE_API vkhone_status vkhone_result_status(const vkhone_result *result);

/* The new module and its size in bytes, or NULL and 0. The result owns the words. */
VKHONE_API const uint32_t *vkhone_result_code(const vkhone_result *result, size_t *size);

/* One line on why the status is not VKHONE_OK, or "". The result owns the text. */
VKHONE_API const char *vkhone_result_reason(const vkhone_result *result);

/* What was asked for and not done, each line ending in '\n', or "". The result owns the text. */
VKHONE_API const char *vkhone_result_warnings(const vkhone_result *result);

/* How many rewrites the named pass, or "substitute", made; 0 for any other name. */
VKHONE_API uint32_t vkhone_result_rewrites(const vkhone_result *result, const char *pass);

/* Frees the result and all that it owns. No other thread may be using it. */
VKHONE_API void vkhone_result_destroy(vkhone_result *result);

/* ---- Parsing once, for many specializations ---- */

typedef struct vkhone_module vkhone_module;

/*
 * Copies and parses a module. `allocator` may be NULL, and must stay usable until the module is
 * destroyed. The caller owns the module, which is NULL when there is no memory. Faults in the code are
 * reported by vkhone_module_optimize.
 */
VKHONE_API vkhone_module *vkhone_module_create(const void *code, size_t size,
                                               const vkhone_allocator *allocator);

/* Gives what vkhone_optimize gives for the module's code. The result does not depend on the module. */
VKHONE_API vkhone_result *vkhone_module_optimize(const vkhone_module *module, const vkhone_options *options);

/* Frees the module; accepts NULL. No other thread may be using it. */
VKHONE_API void vkhone_module_destroy(vkhone_module *module);

/* ---- Passes and versions ---- */

/* For vkhone_pass_info.flags. */
enum {
    VKHONE_PASS_WORKAROUND = 1 << 0,
    VKHONE_PASS_IN_DEFAULT = 1 << 1,
    VKHONE_PASS_IN_SIZE = 1 << 2,
    VKHONE_PASS_NEEDS_ARGUMENT = 1 << 3,
    VKHONE_PASS_CLEANUP = 1 << 4, /* alone, it leaves the rest of the module as it is */
};

typedef struct vkhone_pass_info {
    const char *name;
    const char *argument; /* how its argument is written, or NULL if it takes none */
    const char *summary;
    uint32_t flags;
} vkhone_pass_info;

/* The passes, counted from 0, and NULL past the last. The description is static. */
VKHONE_API const vkhone_pass_info *vkhone_pass(size_t index);

/*
 * Checks a pass list: VKHONE_OK or VKHONE_BAD_OPTIONS. On failure it writes what is wrong, with the
 * valid choices, to `message`, cut to `capacity` bytes and always terminated if `capacity` is not 0.
 */
VKHONE_API vkhone_status vkhone_check_passes(const char *list, char *message, size_t capacity);

/* The same for the text of vkhone_options.freeze, as far as that can be told without a module. */
VKHONE_API vkhone_status vkhone_check_values(const char *values, char *message, size_t capacity);

/* The same for a substitute, which is tried in full. It may also give VKHONE_NO_MEMORY. */
VKHONE_API vkhone_status vkhone_check_substitute(const vkhone_substitute *substitute, char *message,
                                                 size_t capacity);

/* The release, as "MAJOR.MINOR.PATCH". The text is static. */
VKHONE_API const char *vkhone_version(void);

/* Differs between any two builds that could give different output: part of a cache key. Static. */
VKHONE_API const char *vkhone_build_id(void);

#ifdef __cplusplus
}
#endif

#endif
