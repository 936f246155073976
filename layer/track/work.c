/*
 * Follows what is bound, and puts timestamps around the commands that run it. Each dispatch has its own.
 * Draws share a pair for as long as their program stays the same, so a render pass of thousands costs few.
 */
#include "track/command_buffer.h"

void span_end(struct command_buffer *buffer) {
    if (buffer->state.open_span)
        recording_close_span(buffer->timing, buffer->recording, buffer->handle, buffer->state.open_span);
    buffer->state.open_span = NULL;
}

static enum bind_point point_of_stage(VkShaderStageFlags stage) {
    return stage == VK_SHADER_STAGE_COMPUTE_BIT ? POINT_COMPUTE : POINT_GRAPHICS;
}

static void look_up_shader_objects(struct command_buffer *buffer, enum bind_point point) {
    VkShaderEXT bound[SHADER_OBJECT_STAGES];
    uint32_t count = 0;
    for (uint32_t bit = 0; bit < SHADER_OBJECT_STAGES; bit++)
        if (buffer->state.shaders[bit] && point_of_stage(1U << bit) == point)
            bound[count++] = buffer->state.shaders[bit];
    bool has_twins = false;
    struct program *program = shader_objects_program(buffer->timing, bound, count, &has_twins);
    buffer->state.bindings[point] =
        (struct binding){.program = program, .variant = has_twins ? buffer->state.variant : VARIANT_MAIN};
}

/* Counts the command in a span, or else says why it cannot be. */
static enum untimed_reason add_to_span(struct command_buffer *buffer, enum bind_point point) {
    struct recording_state *state = &buffer->state;
    if (!command_buffer_is_timed(buffer))
        return state->obstacle;
    if (state->per_tile)
        return UNTIMED_PER_TILE;
    if (state->bindings[point].shaders_changed)
        look_up_shader_objects(buffer, point);
    const struct binding *binding = &state->bindings[point];
    if (state->open_span &&
        (state->open_span->program != binding->program || state->open_span->variant != binding->variant))
        span_end(buffer);
    if (!binding->program)
        return UNTIMED_UNKNOWN_SHADERS;

    const struct span span = {
        .program = binding->program, .views = state->views, .variant = binding->variant};
    if (!state->open_span)
        state->open_span =
            recording_open_span(buffer->timing, buffer->recording, buffer->handle, span, state->in_pass);
    if (!state->open_span)
        return buffer->recording->simultaneous ? UNTIMED_SIMULTANEOUS : UNTIMED_NO_ROOM;
    state->open_span->commands++;
    return UNTIMED_REASON_COUNT;
}

static void work_begin(struct command_buffer *buffer, enum bind_point point) {
    enum untimed_reason reason = buffer->recording ? add_to_span(buffer, point) : UNTIMED_REASON_COUNT;
    if (reason != UNTIMED_REASON_COUNT)
        buffer->recording->untimed[reason]++;
}

static void work_end(struct command_buffer *buffer) {
    if (!buffer->state.in_pass)
        span_end(buffer);
}

static void work_generated(struct command_buffer *buffer) {
    span_end(buffer);
    if (buffer->recording)
        buffer->recording->untimed[UNTIMED_GENERATED]++;
}

static void set_per_tile(struct command_buffer *buffer, bool per_tile) {
    span_end(buffer);
    buffer->state.per_tile = per_tile;
}

#define CALL(name)
#define HOOK(name)
#define AROUND(name, before, after, types)                                                                   \
    VKAPI_ATTR void VKAPI_CALL timed_##name PARAMETERS_OF types {                                            \
        struct timing *timing = timing_of(handle);                                                           \
        struct command_buffer *buffer = command_buffer_of(timing, handle);                                   \
        if (buffer) {                                                                                        \
            before;                                                                                          \
        }                                                                                                    \
        timing->next.name ARGUMENTS_OF types;                                                                \
        if (buffer) {                                                                                        \
            after;                                                                                           \
        }                                                                                                    \
    }
#include "track/commands.def"

/* POINT_COUNT for one whose commands are not timed. */
static enum bind_point point_of(VkPipelineBindPoint point) {
    switch (point) {
    case VK_PIPELINE_BIND_POINT_GRAPHICS:
        return POINT_GRAPHICS;
    case VK_PIPELINE_BIND_POINT_COMPUTE:
        return POINT_COMPUTE;
    case VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR:
        return POINT_RAY_TRACING;
    default:
        return POINT_COUNT;
    }
}

/* A twin takes the pipeline's place in the application's own bind, so no other state is disturbed. */
VKAPI_ATTR void VKAPI_CALL timed_CmdBindPipeline(VkCommandBuffer handle, VkPipelineBindPoint given_point,
                                                 VkPipeline pipeline) {
    struct timing *timing = timing_of(handle);
    struct command_buffer *buffer = command_buffer_of(timing, handle);
    enum bind_point point = point_of(given_point);
    if (buffer && point != POINT_COUNT) {
        const struct object *object = handle_map_find(&timing->pipelines, (uint64_t)pipeline);
        enum variant variant = object && object->twin ? buffer->state.variant : VARIANT_MAIN;
        buffer->state.bindings[point] =
            (struct binding){.program = object ? object->program : NULL, .variant = variant};
        if (variant == VARIANT_TWIN)
            pipeline = (VkPipeline)object->twin;
        for (uint32_t bit = 0; bit < SHADER_OBJECT_STAGES; bit++)
            if (point_of_stage(1U << bit) == point)
                buffer->state.shaders[bit] = VK_NULL_HANDLE;
    }
    timing->next.CmdBindPipeline(handle, given_point, pipeline);
}

VKAPI_ATTR void VKAPI_CALL timed_CmdBindShadersEXT(VkCommandBuffer handle, uint32_t count,
                                                   const VkShaderStageFlagBits *stages,
                                                   const VkShaderEXT *shaders) {
    struct timing *timing = timing_of(handle);
    struct command_buffer *buffer = command_buffer_of(timing, handle);
    VkShaderEXT chosen[SHADER_OBJECT_STAGES];
    if (!buffer || count > SHADER_OBJECT_STAGES) {
        timing->next.CmdBindShadersEXT(handle, count, stages, shaders);
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        chosen[i] = shaders ? shaders[i] : VK_NULL_HANDLE;
        for (uint32_t bit = 0; bit < SHADER_OBJECT_STAGES; bit++)
            if (stages[i] == 1U << bit)
                buffer->state.shaders[bit] = chosen[i];
        buffer->state.bindings[point_of_stage(stages[i])].shaders_changed = true;
        const struct object *object = handle_map_find(&timing->shader_objects, (uint64_t)chosen[i]);
        if (object && object->twin && buffer->state.variant == VARIANT_TWIN)
            chosen[i] = (VkShaderEXT)object->twin;
    }
    timing->next.CmdBindShadersEXT(handle, count, stages, chosen);
}
