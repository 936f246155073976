/*
 * Every path by which SPIR-V reaches the driver comes through here:
 *
 *     shader_open      once for the code: hashes it, and decides the plan
 *     shader_rewrite   once for each use: gives the code for the driver, from the cache or the optimizer
 *
 * Neither fails, and neither holds a lock while it works. In doubt the rewrite is the original code.
 */
#pragma once

#include "cache/entry.h"
#include "core/support/api.h"
#include "host/report.h"
#include "passes/passes.h"
#include "rewrite/plan/plan.h"

struct shader {
    const struct configuration *configuration;
    const void *code; /* as the application gave it; borrowed */
    size_t size;
    struct hash hash;
    struct plan plan;
    struct pass_set passes;
    bool specializable; /* knowing its entry point and specialization values could improve it */
    uint64_t opening_nanoseconds;
};

/* How a pipeline stage or a shader object uses a shader. */
struct shader_use {
    const char *entry_point;
    VkShaderStageFlagBits stage;
    const VkSpecializationInfo *values;
    bool maps_addresses; /* a descriptor heap's mapping gives it some buffer as a bare address */
    bool requires_full_subgroups;
};

struct shader_use shader_use_of_stage(const VkPipelineShaderStageCreateInfo *stage);
struct shader_use shader_use_of_object(const VkShaderCreateInfoEXT *object);

/* Whether the application's code has a specialization constant or a second entry point. */
bool shader_has_choices(const struct shader *shader);

/* For the caller to free. NULL if the values are faulty, or there is no memory. */
vkhone_spec_value *shader_use_values(const struct shader_use *use, uint32_t *count);
struct hash shader_use_variant(const struct shader_use *use, struct spec_values values);

/* Fails on an entry that no constant could take. The value then has its id, and no bits. */
bool specialization_read(const VkSpecializationInfo *info, uint32_t index, vkhone_spec_value *value);

struct filtered_code {
    void *code; /* from malloc; NULL leaves the code as it is */
    size_t size;
};

struct rewrite {
    const void *code; /* for the driver; valid while the rewrite and its shader live */
    size_t size;
    const struct shader *shader;
    const char *entry_point;     /* NULL unless the code is for one use */
    struct hash variant;         /* tells the specializations of a shader apart */
    struct shader_record record; /* without warnings; see report_rewrite */
    struct cache_entry *entry;
    struct cache_entry *failed_freezing; /* says why the rules' values are not frozen; or NULL */
    struct shader *narrowed;             /* owns `shader`, if a rule for this use gave it its own plan */
    bool measures_buffers;               /* as only a use that maps no addresses may */
    void *filtered;                      /* owns `code`, if the filter changed it */
    struct shader_use use;               /* set with `filtered` */
};

/* Lets a feature have the last word on the code for each use. What it makes is never cached. */
struct code_filter {
    struct filtered_code (*apply)(void *context, const struct rewrite *rewrite, const struct shader_use *use);
    /* The driver has taken the original in its place. */
    void (*rejected)(void *context, const struct rewrite *rewrite, const struct shader_use *use,
                     const char *reason);
};

void shader_open(struct shader *shader, const struct configuration *configuration, const void *code,
                 size_t size);
void shader_close(struct shader *shader);

/* `use` is NULL for code that must serve any use. Threads may share a shader. */
struct rewrite shader_rewrite(const struct shader *shader, const struct shader_use *use);

/* The original code, unchanged for the given reason, which must outlive the rewrite. */
struct rewrite shader_skip(const struct shader *shader, const char *reason);

/* Accepts a zeroed rewrite. */
void rewrite_release(struct rewrite *rewrite);

/* Whether a rule may treat some of its uses in a way of their own. */
static inline bool shader_awaits_use(const struct shader *shader) {
    return shader->plan.decision.depends_on_use;
}

/* Whether some of its uses may get other code than its module has. */
bool shader_depends_on_use(const struct shader *shader);

/* Also if their result was then dropped, because only useful rewrites are wanted. */
bool rewrite_ran_passes(const struct rewrite *rewrite);

/* Whether a rule changes more of the use than its code. The rewrite may be zero. */
static inline bool rewrite_adjusts_use(const struct rewrite *rewrite) {
    return rewrite->narrowed && (rewrite->narrowed->plan.values || rewrite->narrowed->plan.subgroup_size);
}

static inline bool rewrite_is_original(const struct rewrite *rewrite) {
    return rewrite->record.result == SHADER_SKIPPED && !rewrite->filtered;
}
