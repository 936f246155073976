/* What timing knows of shader modules, pipelines and shader objects. */
#pragma once

#include "timing/state.h"

enum {
    SHADER_OBJECT_STAGES = 8 /* the lowest bits of VkShaderStageFlagBits, from vertex to mesh */
};

struct object {
    uint64_t twin;           /* the handle of its twin in a live comparison, or 0 */
    struct program *program; /* of a pipeline or a shader object; NULL if its shaders are not known */
    struct hash shader;      /* of a module */
    char *name;              /* of a module or a shader object; guarded by the timing's lock */
    uint64_t creation_nanoseconds[VARIANT_COUNT]; /* of a shader object */
};

/* Keeps a copy of the object. If it returns false, the twin is the caller's to destroy. */
bool object_add(struct handle_map *map, uint64_t handle, struct object object);

/* Returns the twin that is now the caller's to destroy, or 0. */
uint64_t object_remove(struct handle_map *map, uint64_t handle);
void object_free(void *object);

/* The object's debug name in the job's memory, or NULL. */
const char *object_name(struct job *job, struct timing *timing, const struct object *object);

struct program_stage stage_describe(struct job *job, VkShaderStageFlagBits stage, struct hash shader,
                                    const char *entry_point, const VkSpecializationInfo *values);

/* The program of shader objects that are bound together, or NULL. */
struct program *shader_objects_program(struct timing *timing, const VkShaderEXT *shaders, uint32_t count,
                                       bool *has_twins);

/* Writes the driver's own figures, such as registers and spills, for a pipeline that captured them. */
void driver_statistics_write(const struct timing *timing, const struct program *program, enum variant variant,
                             VkPipeline pipeline);
