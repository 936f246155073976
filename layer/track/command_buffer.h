/* What timing knows of a command buffer, and the steps around the commands in commands.def. */
#pragma once

#include "timing/recording.h"
#include "track/objects.h"

enum bind_point {
    POINT_GRAPHICS,
    POINT_COMPUTE,
    POINT_RAY_TRACING,
    POINT_COUNT
};

struct binding {
    struct program *program; /* NULL if it is not known */
    enum variant variant;
    bool shaders_changed; /* `program` has to be looked up again from the shader objects */
};

struct command_pool {
    uint32_t family;
    bool is_protected;
    struct command_buffer *buffers;
};

/* Vulkan has the application serialize all use of a pool and its command buffers. */
struct command_buffer {
    struct timing *timing;
    VkCommandBuffer handle;
    bool is_secondary;
    struct command_pool *pool;
    struct command_buffer *next_in_pool, **link_in_pool;
    struct recording *recording; /* NULL before the first, and without memory */

    struct recording_state {
        enum untimed_reason obstacle; /* to all timing here; UNTIMED_REASON_COUNT if there is none */
        bool per_tile;
        enum variant variant;
        struct binding bindings[POINT_COUNT];
        VkShaderEXT shaders[SHADER_OBJECT_STAGES];
        struct span *open_span;
        bool in_pass;
        VkRenderPass render_pass;
        uint32_t subpass;
        uint32_t views;
    } state;
};

/* NULL for a command buffer that there was no memory to follow. */
static inline struct command_buffer *command_buffer_of(struct timing *timing, VkCommandBuffer handle) {
    return handle_map_find(&timing->command_buffers, (uintptr_t)handle);
}

void span_end(struct command_buffer *buffer);

/* These are in render_passes.c. */
void render_pass_begin(struct command_buffer *buffer, const VkRenderPassBeginInfo *info);
void rendering_begin(struct command_buffer *buffer, const VkRenderingInfo *info);
void pass_inherit(struct command_buffer *buffer, const VkCommandBufferInheritanceInfo *inheritance);
void subpass_end(struct command_buffer *buffer);
void pass_end(struct command_buffer *buffer);

static inline bool command_buffer_is_timed(const struct command_buffer *buffer) {
    return buffer->recording && buffer->state.obstacle == UNTIMED_REASON_COUNT;
}
