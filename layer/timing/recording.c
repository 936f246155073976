#include "timing/recording.h"

#include <stdlib.h>

enum {
    SLAB_CHUNKS = 64,
    MAX_SLABS = 256, /* a million queries */
};

/* One query pool, which drivers may back with an allocation of its own, serves many command buffers. */
struct slab {
    struct slab *next;
    VkQueryPool pool;
    struct chunk chunks[SLAB_CHUNKS];
};

static void add_slab(struct timing *timing) {
    const VkQueryPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                        .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                        .queryCount = SLAB_CHUNKS * CHUNK_QUERIES};
    struct slab *slab = timing->slab_count < MAX_SLABS ? malloc(sizeof *slab) : NULL;
    if (!slab ||
        timing->next.CreateQueryPool(timing->device->handle, &info, NULL, &slab->pool) != VK_SUCCESS) {
        free(slab);
        return;
    }
    slab->next = timing->slabs;
    timing->slabs = slab;
    timing->slab_count++;
    for (uint32_t i = 0; i < SLAB_CHUNKS; i++) {
        slab->chunks[i] = (struct chunk){
            .next = timing->spare_chunks, .pool = slab->pool, .first_query = i * CHUNK_QUERIES};
        timing->spare_chunks = &slab->chunks[i];
    }
}

void slabs_finish(struct timing *timing) {
    for (struct slab *slab; (slab = timing->slabs); free(slab)) {
        timing->slabs = slab->next;
        timing->next.DestroyQueryPool(timing->device->handle, slab->pool, NULL);
    }
}

struct recording *recording_create(uint32_t family, bool simultaneous) {
    struct recording *recording = malloc(sizeof *recording);
    if (recording)
        *recording = (struct recording){.references = 1, .family = family, .simultaneous = simultaneous};
    return recording;
}

static void free_recording(struct timing *timing, struct recording *recording) {
    for (struct chunk *chunk; (chunk = recording->chunks);) {
        recording->chunks = chunk->next;
        chunk->next = timing->spare_chunks;
        timing->spare_chunks = chunk;
    }
    free(recording->secondaries);
    free(recording);
}

static void drop_reference(struct timing *timing, struct recording *recording) {
    if (--recording->references == 0)
        free_recording(timing, recording);
}

void recording_release(struct timing *timing, struct recording *recording) {
    if (!recording)
        return;
    for (uint32_t i = 0; i < recording->secondary_count; i++)
        drop_reference(timing, recording->secondaries[i]);
    drop_reference(timing, recording);
}

void recording_retain(struct recording *recording) {
    for (uint32_t i = 0; i < recording->secondary_count; i++)
        recording->secondaries[i]->references++;
    recording->references++;
}

bool recording_add_secondary(struct recording *recording, struct recording *secondary) {
    size_t count = (size_t)recording->secondary_count + secondary->secondary_count + 1;
    struct recording **all = realloc(recording->secondaries, count * sizeof *all);
    if (!all)
        return false;
    recording_retain(secondary);
    recording->secondaries = all;
    all[recording->secondary_count++] = secondary;
    for (uint32_t i = 0; i < secondary->secondary_count; i++)
        all[recording->secondary_count++] = secondary->secondaries[i];
    return true;
}

static struct chunk *take_chunk(struct timing *timing) {
    mutex_lock(&timing->lock);
    if (!timing->spare_chunks)
        add_slab(timing);
    struct chunk *chunk = timing->spare_chunks;
    if (chunk) {
        timing->spare_chunks = chunk->next;
        *chunk = (struct chunk){.pool = chunk->pool, .first_query = chunk->first_query};
    }
    mutex_unlock(&timing->lock);
    return chunk;
}

void recording_reserve(struct timing *timing, struct recording *recording, VkCommandBuffer commands,
                       uint32_t query_count) {
    struct chunk **link = recording->current ? &recording->current : &recording->chunks;
    for (uint32_t unused = 0; unused < query_count; link = &(*link)->next) {
        if (!*link) {
            *link = take_chunk(timing);
            if (!*link)
                return;
            timing->next.CmdResetQueryPool(commands, (*link)->pool, (*link)->first_query, CHUNK_QUERIES);
        }
        unused += CHUNK_QUERIES - (*link)->used_queries;
    }
}

static struct chunk *chunk_with_room(struct timing *timing, struct recording *recording,
                                     uint32_t query_count) {
    struct chunk *current = recording->current;
    if (current && current->used_queries + query_count <= CHUNK_QUERIES)
        return current;
    struct chunk **link = current ? &current->next : &recording->chunks;
    /* One reset before a submission would not do for a command buffer that runs twice in it. */
    if (!*link && !recording->simultaneous) {
        *link = take_chunk(timing);
        if (*link)
            (*link)->reset_by_submission = true;
    }
    if (*link)
        recording->current = *link;
    return *link;
}

/* At the bottom of the pipe, a timestamp waits for the earlier work and holds up none of the later. */
static void write_timestamp(const struct timing *timing, VkCommandBuffer commands, const struct chunk *chunk,
                            uint32_t query) {
    timing->next.CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, chunk->pool,
                                   chunk->first_query + query);
}

struct span *recording_open_span(struct timing *timing, struct recording *recording, VkCommandBuffer commands,
                                 struct span span, bool in_pass) {
    uint32_t query_count = 2 * span.views;
    if (!in_pass)
        recording_reserve(timing, recording, commands, query_count);
    struct chunk *chunk = chunk_with_room(timing, recording, query_count);
    if (!chunk)
        return NULL;
    span.first_query = chunk->used_queries;
    chunk->used_queries += query_count;
    chunk->spans[chunk->span_count] = span;
    write_timestamp(timing, commands, chunk, span.first_query);
    return &chunk->spans[chunk->span_count++];
}

void recording_close_span(const struct timing *timing, const struct recording *recording,
                          VkCommandBuffer commands, const struct span *span) {
    write_timestamp(timing, commands, recording->current, span->first_query + span->views);
}

struct query_result {
    uint64_t ticks, available;
};

/*
 * Under multiview a driver fills either the first query of each timestamp or one for each view. The sum of
 * the differences is right for both.
 */
static bool span_ticks(const struct span *span, const struct query_result *queries, uint64_t mask,
                       uint64_t *ticks) {
    const struct query_result *begin = &queries[span->first_query];
    const struct query_result *end = begin + span->views;
    *ticks = 0;
    for (uint32_t view = 0; view < span->views; view++) {
        uint64_t difference = (end[view].ticks - begin[view].ticks) & mask;
        if (begin[view].available && end[view].available && difference <= mask / 2)
            *ticks += difference;
        else if (view == 0)
            return false;
    }
    return true;
}

static void read_chunk(struct timing *timing, const struct chunk *chunk, uint64_t mask) {
    struct query_result queries[CHUNK_QUERIES] = {0};
    timing->next.GetQueryPoolResults(timing->device->handle, chunk->pool, chunk->first_query,
                                     chunk->used_queries, sizeof queries, queries, sizeof *queries,
                                     VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT);
    double period = timing->device->physical.properties.limits.timestampPeriod;
    for (const struct span *span = chunk->spans; span < chunk->spans + chunk->span_count; span++) {
        uint64_t ticks = 0;
        if (span_ticks(span, queries, mask, &ticks))
            results_add_time(&timing->results, span->program, span->variant,
                             (struct time_sum){(uint64_t)((double)ticks * period), span->commands});
        else
            results_add_untimed(&timing->results, UNTIMED_NO_RESULT, span->commands);
    }
}

void recording_read(struct timing *timing, struct recording *recording) {
    for (const struct chunk *chunk = recording->chunks; chunk && chunk->span_count; chunk = chunk->next)
        read_chunk(timing, chunk, timing->families[recording->family].timestamp_mask);
    recording->unread_submission = 0;
}

void recording_abandon(struct timing *timing, struct recording *recording, enum untimed_reason reason) {
    for (const struct chunk *chunk = recording->chunks; chunk; chunk = chunk->next)
        for (uint32_t i = 0; i < chunk->span_count; i++)
            results_add_untimed(&timing->results, reason, chunk->spans[i].commands);
    recording->unread_submission = 0;
}
