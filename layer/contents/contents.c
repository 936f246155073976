#include "contents/contents.h"

#include "host/report.h"
#include "track/pipelines.h"
#include "track/work.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct contents {
    struct tracker *tracker;
    struct {
        PFN_vkQueueSubmit QueueSubmit;
        PFN_vkQueueSubmit2 QueueSubmit2, QueueSubmit2KHR;
    } next;
    struct subscription subscription;
    struct contents_listener *listeners;
    struct mutex names_lock;
};

/* ---- Names ---- */

static void name_program(void *context, struct program *program, const char *name) {
    struct contents *contents = context;
    struct program_name *kept = program_data(&contents->subscription, program);
    mutex_lock(&contents->names_lock);
    (void)snprintf(kept->text, sizeof kept->text, "%s", name);
    mutex_unlock(&contents->names_lock);
}

static void name_after_stages(void *context, struct program *program, const struct program_stage *stages) {
    for (uint32_t i = program->stage_count; i-- > 0;)
        if (stages[i].name && !*contents_name_of(context, program).text)
            name_program(context, program, stages[i].name);
}

static void name_pipeline(void *context, const struct created_pipeline *created) {
    name_after_stages(context, created->object->program, created->stages);
}

static void name_shader_set(void *context, const struct shader_set *set) {
    name_after_stages(context, set->program, set->stages);
}

struct program_name contents_name_of(struct contents *contents, struct program *program) {
    mutex_lock(&contents->names_lock);
    struct program_name name = *(struct program_name *)program_data(&contents->subscription, program);
    mutex_unlock(&contents->names_lock);
    return name;
}

void contents_record_program(struct contents *contents, struct buffer *record, struct program *program) {
    const struct program_name name = contents_name_of(contents, program);
    record_string(record, "name", name.text);
    record_begin_array(record, "shaders");
    for (const struct program_stage *stage = program->stages; stage < program->stages + program->stage_count;
         stage++) {
        record_begin_object(record, NULL);
        record_string(record, "stage", stage_label(stage->stage)->name);
        record_string(record, "hash", hash_text(stage->shader).digits);
        if (*stage->values)
            record_text(record, "specialization", stage->values, strlen(stage->values) - 1);
        record_end_object(record);
    }
    record_end_array(record);
}

/* ---- Recording ---- */

static struct buffer_contents *list_of(const struct contents *contents, struct command_buffer *buffer) {
    return command_buffer_data(&contents->subscription, buffer);
}

const struct buffer_contents *contents_of(const struct contents *contents, struct command_buffer *buffer) {
    return list_of(contents, buffer);
}

/* Without memory, the program goes unlisted. */
static void add(struct buffer_contents *list, struct program *program) {
    if (list->is_open && list->programs[list->count - 1] == program)
        return;
    if (list->count == list->capacity) {
        uint32_t capacity = 2 * list->capacity + 16;
        struct program **grown = realloc(list->programs, capacity * sizeof(struct program *));
        if (!grown)
            return;
        list->programs = grown;
        list->capacity = capacity;
    }
    list->programs[list->count++] = program;
    list->is_open = true;
}

static void add_work(void *context, struct command_buffer *buffer, enum bind_point point) {
    add(list_of(context, buffer), command_buffer_binding(buffer, point).program);
}

static void add_generated_work(void *context, struct command_buffer *buffer) {
    add(list_of(context, buffer), NULL);
}

static void add_secondary(void *context, struct command_buffer *buffer, struct command_buffer *secondary) {
    const struct buffer_contents *inner = list_of(context, secondary);
    for (uint32_t i = 0; i < inner->count; i++)
        add(list_of(context, buffer), inner->programs[i]);
}

static void close_item(void *context, struct command_buffer *buffer) {
    list_of(context, buffer)->is_open = false;
}

static void empty_list(void *context, struct command_buffer *buffer) {
    list_of(context, buffer)->count = 0;
    close_item(context, buffer);
}

static void free_list(void *context, struct command_buffer *buffer) {
    free(list_of(context, buffer)->programs);
}

static const struct observer observer = {
    .program_size = sizeof(struct program_name),
    .command_buffer_size = sizeof(struct buffer_contents),
    .pipeline_created = name_pipeline,
    .pipeline_named = name_program,
    .shaders_combined = name_shader_set,
    .recording_begins = empty_list,
    .command_buffer_freed = free_list,
    .pass_begins = close_item,
    .secondary_runs = add_secondary,
    .generated_work_runs = add_generated_work,
    .work_begins = add_work,
};

/* ---- Submitting ---- */

/* A call of vkQueueSubmit, or else of vkQueueSubmit2. */
struct submit_call {
    VkQueue queue;
    uint32_t count;
    const VkSubmitInfo *batches;
    const VkSubmitInfo2 *batches2;
    VkFence fence;
    PFN_vkQueueSubmit2 submit2;
};

static uint32_t batch_size(const struct submit_call *call, uint32_t batch) {
    return call->submit2 ? call->batches2[batch].commandBufferInfoCount
                         : call->batches[batch].commandBufferCount;
}

/* Returns an array for the caller to free. Without memory, it is empty. */
static struct command_buffer **gather(struct tracker *tracker, const struct submit_call *call,
                                      uint32_t *count) {
    size_t most = 1;
    for (uint32_t batch = 0; batch < call->count; batch++)
        most += batch_size(call, batch);
    struct command_buffer **buffers = calloc(most, sizeof(struct command_buffer *));
    *count = 0;
    for (uint32_t batch = 0; buffers && batch < call->count; batch++) {
        for (uint32_t i = 0; i < batch_size(call, batch); i++) {
            VkCommandBuffer handle = call->submit2
                                         ? call->batches2[batch].pCommandBufferInfos[i].commandBuffer
                                         : call->batches[batch].pCommandBuffers[i];
            buffers[*count] = command_buffer_of(tracker, handle);
            *count += buffers[*count] != NULL;
        }
    }
    return buffers;
}

static VkResult submit(const struct contents *contents, struct submit_call call) {
    struct submitted submitted = {.queue = call.queue};
    struct command_buffer **buffers = gather(contents->tracker, &call, &submitted.count);
    submitted.buffers = buffers;
    const struct contents_listener *listeners = submitted.count ? contents->listeners : NULL;
    for (const struct contents_listener *to = listeners; to; to = to->next)
        to->before(to->context, &submitted);
    VkResult result = call.submit2
                          ? call.submit2(call.queue, call.count, call.batches2, call.fence)
                          : contents->next.QueueSubmit(call.queue, call.count, call.batches, call.fence);
    for (const struct contents_listener *to = listeners; to; to = to->next)
        if (to->after)
            to->after(to->context, call.queue, result);
    free(buffers);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL queue_submit(VkQueue queue, uint32_t count, const VkSubmitInfo *batches,
                                                   VkFence fence) {
    return submit(device_state(device_of(queue), &contents_feature),
                  (struct submit_call){queue, count, batches, NULL, fence, NULL});
}

static VKAPI_ATTR VkResult VKAPI_CALL queue_submit2(VkQueue queue, uint32_t count,
                                                    const VkSubmitInfo2 *batches, VkFence fence) {
    const struct contents *contents = device_state(device_of(queue), &contents_feature);
    return submit(contents,
                  (struct submit_call){queue, count, NULL, batches, fence, contents->next.QueueSubmit2});
}

static VKAPI_ATTR VkResult VKAPI_CALL queue_submit2_khr(VkQueue queue, uint32_t count,
                                                        const VkSubmitInfo2 *batches, VkFence fence) {
    const struct contents *contents = device_state(device_of(queue), &contents_feature);
    return submit(contents,
                  (struct submit_call){queue, count, NULL, batches, fence, contents->next.QueueSubmit2KHR});
}

/* clang-format off */
static const struct command commands[] = {
    HOOK_ROW(struct contents, QueueSubmit, queue_submit)
    HOOK_ROW(struct contents, QueueSubmit2, queue_submit2)
    HOOK_ROW(struct contents, QueueSubmit2KHR, queue_submit2_khr)
};
/* clang-format on */

/* ---- The feature ---- */

struct contents *contents_listen(const struct device *device, struct contents_listener *listener) {
    struct contents *contents = device_state(device, &contents_feature);
    listener->next = contents->listeners;
    contents->listeners = listener;
    return contents;
}

static void prepare(void *state, struct device *device, struct device_request *request) {
    (void)request;
    struct contents *contents = state;
    contents->subscription = (struct subscription){.observer = &observer, .context = contents};
    contents->tracker = track_subscribe(device, &contents->subscription);
}

static void finish(void *state) {
    struct contents *contents = state;
    track_unsubscribe(contents->tracker, &contents->subscription);
}

const struct feature contents_feature = {
    .needs = {&track_feature},
    .state_size = sizeof(struct contents),
    .commands = commands,
    .command_count = COUNT_OF(commands),
    .prepare = prepare,
    .finish = finish,
};
