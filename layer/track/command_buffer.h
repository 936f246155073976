/* Follows command pools and command buffers through their lives. */
#pragma once

#include "track/objects.h"

struct binding {
    struct program *program; /* NULL if it is not known */
    bool has_stand_in;       /* the driver got an observer's handle, for the pipeline or some shader object */
};

struct command_pool {
    uint32_t family;
    bool is_protected;
    struct command_buffer *buffers;
};

/* Vulkan has the application serialize all use of a pool and its command buffers. */
struct command_buffer {
    struct tracker *tracker;
    VkCommandBuffer handle;
    bool is_secondary;
    struct command_pool *pool;
    struct command_buffer *next_in_pool, **link_in_pool;

    struct recording_state {
        bool simultaneous, per_tile, in_pass;
        bool suspends; /* the latest pass may be resumed, and nothing can be recorded until it is */
        VkRenderPass render_pass;
        uint32_t subpass;
        uint32_t views;

        /* Read these through command_buffer_binding, of work.h. */
        struct binding bindings[POINT_COUNT];
        VkPipeline pipelines[POINT_COUNT]; /* the application's */
        bool shaders_changed[POINT_COUNT]; /* the binding has to be looked up again from `shaders` */
        struct bound_shader {
            VkShaderEXT handle;
            bool has_stand_in;
        } shaders[SHADER_OBJECT_STAGES];
    } state;
};

/* NULL for a command buffer that there was no memory to follow. */
static inline struct command_buffer *command_buffer_of(struct tracker *tracker, VkCommandBuffer handle) {
    return handle_map_find(&tracker->command_buffers, (uintptr_t)handle);
}

void command_buffers_finish(struct tracker *tracker);
