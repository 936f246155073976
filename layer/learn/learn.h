/*
 * The feature that observes a run for `vkhone learn`. Each shader is sent to the driver with code that
 * records the words it reads (learn/instrument.h), and a thread copies the records to files
 * (learn/samples.h). No command buffer, descriptor or buffer of the application's is touched, so it does not
 * matter how it binds.
 */
#pragma once

#include "learn/instrument.h"
#include "rewrite/shader.h"

extern const struct feature learn_feature;

/* Memory that both the host and shaders can reach. */
struct shared_memory {
    volatile uint32_t *words;
    uint64_t address;
    size_t size;
};

/* A shader in one use, and its reservoir. Both last as long as the device, like any binary made from it. */
struct observed {
    struct observed *next;
    struct hash id;
    struct sampled_shader shader;
    struct slot_layout layout;
    struct shared_memory reservoir;
    uint32_t slot_count;

    uint64_t tickets, saved_tickets; /* under `saving` */
};

struct learner {
    struct device *device;
    struct rewriter *rewriter;
    struct {
#define CALL(name) PFN_vk##name name;
#include "learn/commands.def"
    } next;
    const char *folder;
    uint64_t start;
    char refusal[JOB_REASON_SIZE]; /* why no shader of this device can be observed, or "" */
    VkShaderStageFlags stages_without_stores;

    struct mutex adding; /* guards this group */
    struct memory_chunk *chunks;
    struct shared_memory unused; /* the rest of the newest chunk */
    size_t budget;               /* bytes that may still be taken, on the host and on the device */
    struct handle_map by_id;

    struct shared_memory clock;
    struct observed *_Atomic observed; /* the newest */
    struct ticker *ticker;
    struct mutex saving;
    uint64_t next_save;
    bool is_closed; /* the process may be exiting, so nothing more is to be read */
};

/* ---- requirements.c ---- */

/* Turns on what the instrumented shaders need, and notes in the learner what the device cannot do. */
void requirements_enable(struct learner *learner, struct device_request *request);

/* ---- memory.c ---- */

/* Zeroed. Fails the job if the driver has none. */
struct shared_memory memory_take(struct learner *learner, struct job *job, size_t size);
void memory_finish(struct learner *learner);

/* ---- shaders.c ---- */

extern const struct code_filter observing_filter;

/* ---- snapshots.c ---- */

void snapshots_start(struct learner *learner);
void snapshots_write_last(struct learner *learner);
