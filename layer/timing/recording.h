/*
 * The timestamps of one recording of a command buffer. A recording outlives the command buffer's reset for
 * as long as a submission has yet to read it.
 *
 * Queries come in chunks. Outside a render pass, the command buffer resets a chunk itself before using it.
 * Inside, Vulkan forbids that, so a chunk first needed there is reset by the submission.
 */
#pragma once

#include "timing/timing.h"

enum {
    CHUNK_QUERIES = 96 /* holds a span under multiview with all 32 views */
};

enum span_kind {
    SPAN_WORK,   /* consecutive commands of one program */
    SPAN_PASS,   /* a render pass of a primary command buffer */
    SPAN_BUFFER, /* a primary command buffer, from its first pass or dispatch to its end */
};

/* What lies between two timestamps, which take `views` queries each. */
struct span {
    const struct chunk *chunk;
    struct program *program;
    uint32_t commands;
    uint32_t earlier_secondaries; /* how many of the recording's run before it begins */
    uint8_t kind, first_query, views, variant;
    bool is_draw;
    bool is_in_primary_pass; /* rather than in one that a secondary began */
    bool is_closed;
};

struct chunk {
    struct chunk *next;
    VkQueryPool pool;
    uint32_t first_query, used_queries;
    bool reset_by_submission;
    uint32_t span_count;
    struct span spans[CHUNK_QUERIES / 2];
};

struct recording {
    atomic_uint references;
    uint32_t family;
    bool simultaneous;
    struct chunk *chunks;
    struct chunk *current; /* those after it are reset and unused */
    uint32_t untimed[UNTIMED_REASON_COUNT];
    struct recording **secondaries; /* those that it executes, at any depth */
    uint32_t secondary_count;

    uint64_t unread_submission; /* the number of the one whose results are in the queries, or 0 */
};

/* Returns NULL without memory. */
struct recording *recording_create(uint32_t family, bool simultaneous);

/* A reference covers the secondaries too. Releasing needs the timing's lock held, and accepts NULL. */
void recording_retain(struct recording *recording);
void recording_release(struct timing *timing, struct recording *recording);

/* Returns false without memory. */
bool recording_add_secondary(struct recording *recording, struct recording *secondary);

/* Outside a render pass, makes sure of this many reset queries if it can. */
void recording_reserve(struct timing *timing, struct recording *recording, VkCommandBuffer commands,
                       uint32_t query_count);

/* Writes the first timestamp. Returns NULL if there are no queries to be had. */
struct span *recording_open_span(struct timing *timing, struct recording *recording, VkCommandBuffer commands,
                                 struct span span, bool in_pass);
void recording_close_span(const struct timing *timing, VkCommandBuffer commands, struct span *span);

/* Destroys the query pools, once every recording has been released. */
void slabs_finish(struct timing *timing);
