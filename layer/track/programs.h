/*
 * A program is what a draw or a dispatch runs: a pipeline, or a set of shader objects. It is known by the
 * application's shaders and specialization values, so it is the same in every run, and it lives as long as
 * the device.
 */
#pragma once

#include "base/job.h"
#include "track/track.h"

struct program_stage {
    VkShaderStageFlagBits stage;
    struct hash shader;
    struct hash use;    /* stands for the entry point and the specialization values */
    const char *values; /* "ID=VALUE" with a space after each */
    const char *entry_point;
    const char *source;      /* see shader_outline */
    const char *name;        /* the shader's debug name, or NULL; a program does not keep it */
    bool suits_any_subgroup; /* the shader cannot observe the size, and the application requires none */
};

struct program {
    struct hash key;
    uint32_t stage_count;
    const struct program_stage *stages; /* in the order in which they run */
    _Atomic(bool) was_combined;         /* from shader objects */
};

struct stage_label {
    VkShaderStageFlagBits stage;
    const char *name, *kind; /* as records give them */
};

const struct stage_label *stage_label(VkShaderStageFlagBits stage);

/* Its `source` is "" until the caller sets it. */
struct program_stage stage_describe(struct job *job, VkShaderStageFlagBits stage, struct hash shader,
                                    const char *entry_point, const VkSpecializationInfo *values);

/* Whether a stage's or a shader object's create info names a subgroup size. */
bool stage_requires_subgroup_size(const void *info);

/* A copy in the job's memory of the debug name that is kept there, or NULL. */
const char *debug_name_copy(struct job *job, struct tracker *tracker, char *const *name);

/* Finds or adds the program with these stages, which it sorts. Returns NULL if there is no room. */
struct program *program_intern(struct tracker *tracker, struct program_stage *stages, uint32_t count);
void program_sort_stages(struct program_stage *stages, uint32_t count);
