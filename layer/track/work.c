#include "track/work.h"

#include "track/render_passes.h"

/* ---- Recording ---- */

VKAPI_ATTR VkResult VKAPI_CALL track_BeginCommandBuffer(VkCommandBuffer handle,
                                                        const VkCommandBufferBeginInfo *info) {
    struct tracker *tracker = tracker_of(handle);
    struct command_buffer *buffer = command_buffer_of(tracker, handle);
    if (buffer) {
        buffer->state = (struct recording_state){
            .simultaneous = info->flags & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT, .views = 1};
        if (buffer->is_secondary && info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT)
            pass_inherit(buffer, info->pInheritanceInfo);
        NOTIFY(tracker, recording_begins, buffer);
    }
    return tracker->next.BeginCommandBuffer(handle, info);
}

VKAPI_ATTR VkResult VKAPI_CALL track_EndCommandBuffer(VkCommandBuffer handle) {
    struct tracker *tracker = tracker_of(handle);
    struct command_buffer *buffer = command_buffer_of(tracker, handle);
    if (buffer) {
        NOTIFY(tracker, section_ends, buffer);
        NOTIFY(tracker, recording_ends, buffer);
    }
    return tracker->next.EndCommandBuffer(handle);
}

VKAPI_ATTR void VKAPI_CALL track_CmdExecuteCommands(VkCommandBuffer handle, uint32_t count,
                                                    const VkCommandBuffer *secondaries) {
    struct tracker *tracker = tracker_of(handle);
    struct command_buffer *buffer = command_buffer_of(tracker, handle);
    if (buffer)
        NOTIFY(tracker, section_ends, buffer);
    for (uint32_t i = 0; buffer && i < count; i++) {
        struct command_buffer *secondary = command_buffer_of(tracker, secondaries[i]);
        if (!secondary)
            continue;
        NOTIFY(tracker, secondary_runs, buffer, secondary);
        buffer->state.suspends |= secondary->state.suspends;
    }
    tracker->next.CmdExecuteCommands(handle, count, secondaries);
}

/* Returns whether the work is to be recorded. */
static bool work_begin(struct command_buffer *buffer, enum bind_point point) {
    for (const struct subscription *of = buffer->tracker->subscriptions; of; of = of->next)
        if (of->observer->drops_work && of->observer->drops_work(of->context, buffer, point))
            return false;
    NOTIFY(buffer->tracker, work_begins, buffer, point);
    return true;
}

static void work_end(struct command_buffer *buffer) {
    NOTIFY(buffer->tracker, work_ends, buffer);
}

/* Generated commands name the pipeline or the shaders that have to be bound: the application's own. */
static void withdraw_stand_ins(struct command_buffer *buffer) {
    static const VkPipelineBindPoint points[POINT_COUNT] = {
        [POINT_GRAPHICS] = VK_PIPELINE_BIND_POINT_GRAPHICS,
        [POINT_COMPUTE] = VK_PIPELINE_BIND_POINT_COMPUTE,
        [POINT_RAY_TRACING] = VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR,
    };
    if (!buffer)
        return;
    struct recording_state *state = &buffer->state;
    for (enum bind_point point = 0; point < POINT_COUNT; point++) {
        if (state->pipelines[point] && state->bindings[point].has_stand_in)
            buffer->tracker->next.CmdBindPipeline(buffer->handle, points[point], state->pipelines[point]);
        state->bindings[point].has_stand_in = false;
    }
    for (uint32_t bit = 0; bit < SHADER_OBJECT_STAGES; bit++) {
        const VkShaderStageFlagBits stage = 1U << bit;
        if (state->shaders[bit].has_stand_in)
            buffer->tracker->next.CmdBindShadersEXT(buffer->handle, 1, &stage, &state->shaders[bit].handle);
        state->shaders[bit].has_stand_in = false;
    }
}

static void work_generated(struct command_buffer *buffer) {
    NOTIFY(buffer->tracker, generated_work_runs, buffer);
    withdraw_stand_ins(buffer);
}

static void set_per_tile(struct command_buffer *buffer, bool per_tile) {
    NOTIFY(buffer->tracker, section_ends, buffer);
    buffer->state.per_tile = per_tile;
}

#define HOOK(name)
#define AROUND(name, before, after, types)                                                                   \
    VKAPI_ATTR void VKAPI_CALL track_##name PARAMETERS_OF types {                                            \
        struct tracker *tracker = tracker_of(handle);                                                        \
        struct command_buffer *buffer = command_buffer_of(tracker, handle);                                  \
        if (buffer) {                                                                                        \
            before;                                                                                          \
        }                                                                                                    \
        tracker->next.name ARGUMENTS_OF types;                                                               \
        if (buffer) {                                                                                        \
            after;                                                                                           \
        }                                                                                                    \
    }
#include "track/commands.def"

/* ---- Binding ---- */

/* POINT_COUNT for one whose commands are not followed. */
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

static enum bind_point point_of_stage(VkShaderStageFlags stage) {
    return stage == VK_SHADER_STAGE_COMPUTE_BIT ? POINT_COMPUTE : POINT_GRAPHICS;
}

/* It takes the object's place in the application's own bind, so no other state is disturbed. */
static uint64_t find_stand_in(struct command_buffer *buffer, struct object *object) {
    uint64_t handle = 0;
    for (const struct subscription *of = buffer->tracker->subscriptions; object && of && !handle;
         of = of->next)
        if (of->observer->stand_in)
            handle = of->observer->stand_in(of->context, buffer, object);
    return handle;
}

/* Returns the pipeline for the driver. */
static VkPipeline bind_pipeline(struct command_buffer *buffer, enum bind_point point, VkPipeline pipeline) {
    struct object *object = handle_map_find(&buffer->tracker->pipelines, (uint64_t)pipeline);
    uint64_t stand_in = find_stand_in(buffer, object);
    struct program *program = object ? object->program : NULL;
    if (program != buffer->state.bindings[point].program || buffer->state.shaders_changed[point])
        NOTIFY(buffer->tracker, binding_changes, buffer);
    buffer->state.bindings[point] = (struct binding){program, stand_in != 0};
    buffer->state.pipelines[point] = pipeline;
    buffer->state.shaders_changed[point] = false;
    for (uint32_t bit = 0; bit < SHADER_OBJECT_STAGES; bit++)
        if (point_of_stage(1U << bit) == point)
            buffer->state.shaders[bit] = (struct bound_shader){0};
    return stand_in ? (VkPipeline)stand_in : pipeline;
}

VKAPI_ATTR void VKAPI_CALL track_CmdBindPipeline(VkCommandBuffer handle, VkPipelineBindPoint point,
                                                 VkPipeline pipeline) {
    struct tracker *tracker = tracker_of(handle);
    struct command_buffer *buffer = command_buffer_of(tracker, handle);
    if (buffer && point_of(point) != POINT_COUNT)
        pipeline = bind_pipeline(buffer, point_of(point), pipeline);
    tracker->next.CmdBindPipeline(handle, point, pipeline);
}

/* The shaders of a group are not followed. */
VKAPI_ATTR void VKAPI_CALL track_CmdBindPipelineShaderGroupNV(VkCommandBuffer handle,
                                                              VkPipelineBindPoint point, VkPipeline pipeline,
                                                              uint32_t group) {
    struct tracker *tracker = tracker_of(handle);
    struct command_buffer *buffer = command_buffer_of(tracker, handle);
    if (buffer && point_of(point) != POINT_COUNT)
        (void)bind_pipeline(buffer, point_of(point), VK_NULL_HANDLE);
    tracker->next.CmdBindPipelineShaderGroupNV(handle, point, pipeline, group);
}

/* Returns the shader for the driver. */
static VkShaderEXT bind_shader(struct command_buffer *buffer, VkShaderStageFlagBits stage,
                               VkShaderEXT shader) {
    uint64_t stand_in =
        find_stand_in(buffer, handle_map_find(&buffer->tracker->shader_objects, (uint64_t)shader));
    buffer->state.shaders_changed[point_of_stage(stage)] = true;
    buffer->state.pipelines[point_of_stage(stage)] = VK_NULL_HANDLE;
    for (uint32_t bit = 0; bit < SHADER_OBJECT_STAGES; bit++) {
        if (stage != 1U << bit)
            continue;
        if (shader != buffer->state.shaders[bit].handle)
            NOTIFY(buffer->tracker, binding_changes, buffer);
        buffer->state.shaders[bit] = (struct bound_shader){shader, stand_in != 0};
    }
    return stand_in ? (VkShaderEXT)stand_in : shader;
}

VKAPI_ATTR void VKAPI_CALL track_CmdBindShadersEXT(VkCommandBuffer handle, uint32_t count,
                                                   const VkShaderStageFlagBits *stages,
                                                   const VkShaderEXT *shaders) {
    struct tracker *tracker = tracker_of(handle);
    struct command_buffer *buffer = command_buffer_of(tracker, handle);
    VkShaderEXT chosen[SHADER_OBJECT_STAGES];
    if (buffer && count <= SHADER_OBJECT_STAGES) {
        for (uint32_t i = 0; i < count; i++)
            chosen[i] = bind_shader(buffer, stages[i], shaders ? shaders[i] : VK_NULL_HANDLE);
        shaders = chosen;
    }
    tracker->next.CmdBindShadersEXT(handle, count, stages, shaders);
}

static struct binding combine_shaders(const struct command_buffer *buffer, enum bind_point point) {
    VkShaderEXT handles[SHADER_OBJECT_STAGES];
    uint32_t count = 0;
    bool has_stand_in = false;
    for (uint32_t bit = 0; bit < SHADER_OBJECT_STAGES; bit++) {
        const struct bound_shader *shader = &buffer->state.shaders[bit];
        if (shader->handle && point_of_stage(1U << bit) == point) {
            handles[count++] = shader->handle;
            has_stand_in |= shader->has_stand_in;
        }
    }
    return (struct binding){shader_objects_program(buffer->tracker, handles, count), has_stand_in};
}

struct binding command_buffer_binding(struct command_buffer *buffer, enum bind_point point) {
    if (buffer->state.shaders_changed[point])
        buffer->state.bindings[point] = combine_shaders(buffer, point);
    buffer->state.shaders_changed[point] = false;
    return buffer->state.bindings[point];
}
