#include "timing/recording.h"

#include <stdlib.h>

enum {
    SLAB_CHUNKS = 64,
    MAX_SLABS = 256, /* 1.5 million queries */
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

/*
 * A software renderer draws tile by tile, and stamps the time in each tile as part of the batch that follows.
 * That is too late for all tiles but the last. A further timestamp sends the first off in a batch of its own.
 */
struct span *recording_open_span(struct timing *timing, struct recording *recording, VkCommandBuffer commands,
                                 struct span span, bool in_pass) {
    bool ends_batch = timing->is_software && span.kind == SPAN_WORK;
    uint32_t query_count = (ends_batch ? 3 : 2) * span.views;
    if (!in_pass)
        recording_reserve(timing, recording, commands, query_count);
    struct chunk *chunk = chunk_with_room(timing, recording, query_count);
    if (!chunk)
        return NULL;
    span.chunk = chunk;
    span.first_query = chunk->used_queries;
    span.earlier_secondaries = recording->secondary_count;
    chunk->used_queries += query_count;
    chunk->spans[chunk->span_count] = span;
    write_timestamp(timing, commands, chunk, span.first_query);
    if (ends_batch)
        write_timestamp(timing, commands, chunk, span.first_query + 2 * span.views);
    return &chunk->spans[chunk->span_count++];
}

void recording_close_span(const struct timing *timing, VkCommandBuffer commands, struct span *span) {
    write_timestamp(timing, commands, span->chunk, span->first_query + span->views);
    span->is_closed = true;
}
