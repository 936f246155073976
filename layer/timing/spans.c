#include "timing/spans.h"

#include "track/work.h"

enum {
    /* What a pass finds reset. A command buffer for simultaneous use can get no more once inside. */
    PASS_QUERIES = CHUNK_QUERIES / 2,
    SIMULTANEOUS_PASS_QUERIES = 16 * CHUNK_QUERIES,
};

static enum untimed_reason obstacle_to_timing(const struct timing *timing,
                                              const struct command_buffer *buffer) {
    const struct queue_family *family = &timing->families[buffer->pool->family];
    if (!family->timestamp_mask)
        return UNTIMED_NO_TIMESTAMPS;
    if (buffer->pool->is_protected)
        return UNTIMED_PROTECTED;
    if (timing->is_device_group)
        return UNTIMED_DEVICE_GROUP;
    /* Its queries could be written twice without a reset between, or by two queues at once. */
    if (buffer->state.simultaneous && (buffer->is_secondary || family->queue_count > 1))
        return UNTIMED_SIMULTANEOUS;
    return UNTIMED_REASON_COUNT;
}

static bool is_timed(const struct timed_buffer *timed) {
    return timed->recording && timed->obstacle == UNTIMED_REASON_COUNT;
}

void spans_drop_recording(void *context, struct command_buffer *buffer) {
    struct timing *timing = context;
    struct timed_buffer *timed = timed_buffer_of(timing, buffer);
    mutex_lock(&timing->lock);
    recording_release(timing, timed->recording);
    mutex_unlock(&timing->lock);
    *timed = (struct timed_buffer){0};
}

void spans_begin_recording(void *context, struct command_buffer *buffer) {
    spans_drop_recording(context, buffer);
    if (buffer->pool->family < MAX_QUEUE_FAMILIES)
        *timed_buffer_of(context, buffer) = (struct timed_buffer){
            .recording = recording_create(buffer->pool->family, buffer->state.simultaneous),
            .obstacle = obstacle_to_timing(context, buffer),
            .began_in_pass = buffer->state.in_pass};
}

static void close_span(const struct timing *timing, const struct command_buffer *buffer, struct span **span) {
    if (*span)
        recording_close_span(timing, buffer->handle, *span);
    *span = NULL;
}

static struct span *open_enclosing_span(struct timing *timing, struct command_buffer *buffer,
                                        enum span_kind kind) {
    if (buffer->is_secondary)
        return NULL;
    return recording_open_span(timing, timed_buffer_of(timing, buffer)->recording, buffer->handle,
                               (struct span){.kind = kind, .views = 1}, false);
}

/* Not at the very start of a command buffer, which may lie between a suspended pass and its resumption. */
static void enclose_buffer(struct timing *timing, struct command_buffer *buffer) {
    struct timed_buffer *timed = timed_buffer_of(timing, buffer);
    if (!timed->buffer_span)
        timed->buffer_span = open_enclosing_span(timing, buffer, SPAN_BUFFER);
}

void spans_end_recording(void *context, struct command_buffer *buffer) {
    if (!buffer->state.suspends)
        close_span(context, buffer, &timed_buffer_of(context, buffer)->buffer_span);
}

void spans_begin_pass(void *context, struct command_buffer *buffer) {
    struct timed_buffer *timed = timed_buffer_of(context, buffer);
    if (!is_timed(timed))
        return;
    enclose_buffer(context, buffer);
    timed->pass_span = open_enclosing_span(context, buffer, SPAN_PASS);
    /* Queries cannot be reset inside a render pass. */
    recording_reserve(context, timed->recording, buffer->handle,
                      buffer->state.simultaneous ? SIMULTANEOUS_PASS_QUERIES : PASS_QUERIES);
}

void spans_end_pass(void *context, struct command_buffer *buffer) {
    close_span(context, buffer, &timed_buffer_of(context, buffer)->pass_span);
}

void spans_add_secondary(void *context, struct command_buffer *buffer, struct command_buffer *secondary) {
    const struct timing *timing = context;
    struct recording *outer = timed_buffer_of(timing, buffer)->recording;
    struct recording *inner = timed_buffer_of(timing, secondary)->recording;
    if (outer && inner && !recording_add_secondary(outer, inner))
        log_warn(&timing->device->instance->settings.log, "out of memory while timing");
}

void span_end(void *context, struct command_buffer *buffer) {
    close_span(context, buffer, &timed_buffer_of(context, buffer)->open_span);
}

/* Counts the command in a span, or else says why it cannot be. */
static enum untimed_reason add_to_span(struct timing *timing, struct command_buffer *buffer,
                                       enum bind_point point) {
    struct timed_buffer *timed = timed_buffer_of(timing, buffer);
    if (!is_timed(timed))
        return timed->obstacle;
    if (buffer->state.per_tile)
        return UNTIMED_PER_TILE;
    struct binding binding = command_buffer_binding(buffer, point);
    const struct span span = {.program = binding.program,
                              .views = buffer->state.views,
                              .variant = binding.has_stand_in ? VARIANT_TWIN : VARIANT_MAIN,
                              .is_draw = buffer->state.in_pass,
                              .is_in_primary_pass =
                                  buffer->is_secondary ? timed->began_in_pass : buffer->state.in_pass};
    if (timed->open_span &&
        (timed->open_span->program != span.program || timed->open_span->variant != span.variant))
        span_end(timing, buffer);
    if (!span.program)
        return UNTIMED_UNKNOWN_SHADERS;

    if (!buffer->state.in_pass)
        enclose_buffer(timing, buffer);
    if (!timed->open_span)
        timed->open_span =
            recording_open_span(timing, timed->recording, buffer->handle, span, buffer->state.in_pass);
    if (!timed->open_span)
        return buffer->state.simultaneous ? UNTIMED_SIMULTANEOUS : UNTIMED_NO_ROOM;
    timed->open_span->commands++;
    return UNTIMED_REASON_COUNT;
}

static void count_untimed(const struct timed_buffer *timed, enum untimed_reason reason) {
    if (timed->recording && reason != UNTIMED_REASON_COUNT)
        timed->recording->untimed[reason]++;
}

void spans_begin_work(void *context, struct command_buffer *buffer, enum bind_point point) {
    count_untimed(timed_buffer_of(context, buffer), add_to_span(context, buffer, point));
}

void spans_end_work(void *context, struct command_buffer *buffer) {
    if (!buffer->state.in_pass)
        span_end(context, buffer);
}

void spans_skip_generated(void *context, struct command_buffer *buffer) {
    span_end(context, buffer);
    count_untimed(timed_buffer_of(context, buffer), UNTIMED_GENERATED);
}
