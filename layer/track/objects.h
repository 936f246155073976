/* Pipelines and shader objects: the things that can be bound. */
#pragma once

#include "track/programs.h"

enum {
    SHADER_OBJECT_STAGES = 8 /* the lowest bits of VkShaderStageFlagBits, from vertex to mesh */
};

struct object {
    bool is_pipeline;
    struct program *program;       /* NULL for a shader object whose code is not known */
    uint64_t creation_nanoseconds; /* its share of the call's */
    char *name;                    /* of a shader object; guarded by the tracker's lock */
};

/* One call of vkCreateShadersEXT. */
struct created_shaders {
    uint32_t count;
    const VkShaderCreateInfoEXT *infos;
    const VkAllocationCallbacks *allocator;
    const VkShaderEXT *handles;
    struct object **objects; /* NULL for one that failed, or whose handle was known already */
};

/* Shader objects that are bound together. */
struct shader_set {
    struct program *program;
    struct object *members[SHADER_OBJECT_STAGES];
    struct program_stage stages[SHADER_OBJECT_STAGES]; /* the program's, with their names */
};

/* Keeps a copy of the object. Returns NULL without memory, or if the handle is known already. */
struct object *object_add(struct tracker *tracker, uint64_t handle, struct object object);
void object_free(void *object);

/* The program of shader objects that are bound together, or NULL. */
struct program *shader_objects_program(struct tracker *tracker, const VkShaderEXT *shaders, uint32_t count);
