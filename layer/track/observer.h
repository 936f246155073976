/*
 * What tracking tells the features that subscribe to it, in the order of their subscriptions. Each is told
 * on the application's thread, and with no lock held. Any of the functions may be NULL.
 */
#pragma once

#include "core/support/api.h"

#include <stdbool.h>
#include <stddef.h>

struct command_buffer;
struct created_pipeline;
struct created_shaders;
struct object;
struct program;
struct shader_set;

enum bind_point {
    POINT_GRAPHICS,
    POINT_COMPUTE,
    POINT_RAY_TRACING,
    POINT_COUNT
};

struct observer {
    /* What it keeps with each. That starts as zero, and program_data and its like find it. */
    size_t program_size, object_size, command_buffer_size;

    /* Only of a pipeline whose shaders are known. */
    void (*pipeline_created)(void *context, const struct created_pipeline *created);
    void (*pipeline_named)(void *context, struct program *program, const char *name);
    void (*shaders_created)(void *context, const struct created_shaders *created);
    /* The first time that these shader objects are found bound together. */
    void (*shaders_combined)(void *context, const struct shader_set *set);
    void (*object_destroyed)(void *context, struct object *object, const VkAllocationCallbacks *allocator);

    void (*recording_begins)(void *context, struct command_buffer *buffer);
    void (*recording_ends)(void *context, struct command_buffer *buffer); /* after section_ends */
    void (*command_buffer_freed)(void *context, struct command_buffer *buffer);

    /* A handle to bind in the object's place, or 0. The first answer counts. */
    uint64_t (*stand_in)(void *context, struct command_buffer *buffer, struct object *object);

    /* Whether to leave out a draw, a dispatch or a trace. No observer hears of one that is left out. */
    bool (*drops_work)(void *context, struct command_buffer *buffer, enum bind_point point);

    /* These come before the command is recorded, so an observer may record its own ahead of it. */
    void (*pass_begins)(void *context, struct command_buffer *buffer); /* not for one that resumes */
    /* Before the end of a subpass or of the recording, secondaries, and a change of per-tile execution. */
    void (*section_ends)(void *context, struct command_buffer *buffer);
    /* Before a bind of other shaders. What runs them may be a command that is too new to be followed. */
    void (*binding_changes)(void *context, struct command_buffer *buffer);
    void (*secondary_runs)(void *context, struct command_buffer *buffer, struct command_buffer *secondary);
    void (*generated_work_runs)(void *context, struct command_buffer *buffer);
    void (*work_begins)(void *context, struct command_buffer *buffer, enum bind_point point);

    /* After a draw, a dispatch or a trace is recorded. */
    void (*work_ends)(void *context, struct command_buffer *buffer);
    /* After the end of a render pass is recorded, unless that only suspends it. */
    void (*pass_ended)(void *context, struct command_buffer *buffer);
};

/* The subscriber fills in the first two members, and keeps it in place. */
struct subscription {
    const struct observer *observer;
    void *context;
    size_t program_offset, object_offset, command_buffer_offset;
    struct subscription *next;
};

static inline void *program_data(const struct subscription *subscription, struct program *program) {
    return (char *)program + subscription->program_offset;
}

static inline void *object_data(const struct subscription *subscription, struct object *object) {
    return (char *)object + subscription->object_offset;
}

static inline void *command_buffer_data(const struct subscription *subscription,
                                        struct command_buffer *buffer) {
    return (char *)buffer + subscription->command_buffer_offset;
}
