/*
 * What the layer saw of a run, in the folder that the setting `samples_dir` names:
 *
 *     HASH.spv              each module, as the application gave it
 *     HASH.ID.samples       one use of it on one device of one process
 *
 * Files are replaced whole, several times a second, so the folder can be read however the program ended.
 * Only the build that wrote them can read them.
 */
#pragma once

#include "host/hash.h"
#include "passes/freeze_values.h"

/* Bytes of the word that the invocation did not read are 0. */
struct sampled_word {
    struct frozen_word word;
    uint32_t bits;
};

/* One invocation, drawn at random from all those of the run. */
struct sample {
    uint64_t time;  /* clock_nanoseconds when it ran, to within some 10 ms; the same clock in all processes */
    uint64_t order; /* how much of the shader's work on its device came before it */
    uint64_t weight;                   /* how much work it stands for */
    VECTOR(struct sampled_word) words; /* those that it read, each once, by set, binding and offset */
};

/* A shader as it was used. No string is NULL. */
struct sampled_shader {
    struct hash hash;
    const char *entry_point;
    uint32_t stage;                        /* a VkShaderStageFlagBits */
    VECTOR(vkhone_spec_value) spec_values; /* those that the application gave, by id */
    const char *application, *engine;      /* as in struct rule_facts; "" if not given */
    const char *executable;                /* as fact_executable gives it */

    const char *unobserved; /* why it has no samples, or "". One that reads no word has no file at all */
    bool is_partial;        /* it reads more words than a sample holds, so samples may lack some */
    uint64_t start;         /* clock_nanoseconds when its device was created */
    uint64_t work;          /* invocations: counted in workgroups, and estimated in most other stages */
    VECTOR(struct sample) samples; /* by time, then order */
};

typedef VECTOR(struct sampled_shader) sampled_shaders;

/* Names the file of a shader's module. */
const char *samples_module_path(struct job *job, const char *folder, struct hash hash);

/* `id` tells this use from all others in the folder. Fails the job if the file cannot be written. */
void samples_write(struct job *job, const char *folder, struct hash id, const struct sampled_shader *shader);

/*
 * All shaders of a folder, by hash. Equal uses by one program, on several devices or in several processes,
 * become one. Fails the job if the folder cannot be read; a damaged file only leaves a warning there.
 */
sampled_shaders samples_read(struct job *job, const char *folder);
