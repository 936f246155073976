/*
 * Puts timestamps around the commands that run shaders. Each dispatch has its own. Draws share a pair for as
 * long as their program stays the same, so a render pass of thousands costs few. Further pairs enclose each
 * render pass and each command buffer, for checking that the parts add up.
 */
#pragma once

#include "timing/recording.h"
#include "track/command_buffer.h"

/* What timing keeps with a command buffer. */
struct timed_buffer {
    struct recording *recording;  /* NULL before the first, and without memory */
    enum untimed_reason obstacle; /* to all timing here; UNTIMED_REASON_COUNT if there is none */
    bool began_in_pass;
    struct span *open_span, *pass_span, *buffer_span;
};

static inline struct timed_buffer *timed_buffer_of(const struct timing *timing,
                                                   struct command_buffer *buffer) {
    return command_buffer_data(&timing->subscription, buffer);
}

/* These are an observer's functions, with the timing as context. */
void spans_begin_recording(void *context, struct command_buffer *buffer);
void spans_drop_recording(void *context, struct command_buffer *buffer);
void spans_end_recording(void *context, struct command_buffer *buffer);
void spans_begin_pass(void *context, struct command_buffer *buffer);
void spans_end_pass(void *context, struct command_buffer *buffer);
void spans_add_secondary(void *context, struct command_buffer *buffer, struct command_buffer *secondary);
void spans_skip_generated(void *context, struct command_buffer *buffer);
void spans_begin_work(void *context, struct command_buffer *buffer, enum bind_point point);
void spans_end_work(void *context, struct command_buffer *buffer);
void span_end(void *context, struct command_buffer *buffer);
