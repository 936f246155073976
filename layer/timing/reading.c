#include "timing/reading.h"

#include <string.h>

struct query_result {
    uint64_t ticks, available;
};

/* A span that holds others, and the sum of those that have been read so far. */
struct enclosure {
    bool is_timed;
    struct measurement measurement;
};

/* Walks over a recording's spans and those of its secondaries, in the order in which they began. */
struct reader {
    struct timing *timing;
    struct enclosure buffer, pass;
    struct pass_members members;
};

/* Where a walk over the spans of one recording stands. */
struct cursor {
    const struct chunk *chunk;
    uint32_t index;
    uint64_t mask;
    struct query_result queries[CHUNK_QUERIES];
};

static void cursor_start(struct cursor *cursor, const struct timing *timing,
                         const struct recording *recording) {
    cursor->chunk = recording->chunks;
    cursor->index = 0;
    cursor->mask = timing->families[recording->family].timestamp_mask;
}

static const struct span *next_span(const struct timing *timing, struct cursor *cursor) {
    while (cursor->chunk && cursor->index == cursor->chunk->span_count) {
        cursor->chunk = cursor->chunk->next;
        cursor->index = 0;
    }
    const struct chunk *chunk = cursor->chunk;
    if (!chunk)
        return NULL;
    if (cursor->index == 0) {
        memset(cursor->queries, 0, sizeof cursor->queries);
        timing->next.GetQueryPoolResults(timing->device->handle, chunk->pool, chunk->first_query,
                                         chunk->used_queries, sizeof cursor->queries, cursor->queries,
                                         sizeof *cursor->queries,
                                         VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT);
    }
    return &chunk->spans[cursor->index++];
}

/*
 * Under multiview a driver fills either the first query of each timestamp or one for each view. The sum of
 * the differences is right for both.
 */
static bool span_ticks(const struct span *span, const struct cursor *cursor, uint64_t *ticks) {
    const struct query_result *begin = &cursor->queries[span->first_query];
    const struct query_result *end = begin + span->views;
    for (uint32_t view = 0; view < span->views; view++) {
        uint64_t difference = (end[view].ticks - begin[view].ticks) & cursor->mask;
        if (begin[view].available && end[view].available && difference <= cursor->mask / 2)
            *ticks += difference;
        else if (view == 0)
            return false;
    }
    return span->is_closed;
}

static void enclose(struct enclosure *enclosure, const struct measurement *part, bool is_draw) {
    struct measurement *whole = &enclosure->measurement;
    whole->sum.commands += part->sum.commands;
    *(is_draw ? &whole->sum.draw_nanoseconds : &whole->sum.dispatch_nanoseconds) += part->sum.nanoseconds;
    whole->is_first_use |= part->is_first_use;
    if (part->variant == VARIANT_TWIN)
        whole->variant = VARIANT_TWIN;
}

static void add_work(struct reader *reader, const struct span *span, struct measurement work) {
    struct results *results = &reader->timing->results;
    work.sum.commands = span->commands;
    work.variant = span->variant;
    work.is_first_use = results_take_first_use(results, span->program, span->variant);
    results_add_program(results, span->program, &work);
    enclose(&reader->buffer, &work, span->is_draw);
    if (reader->pass.is_timed && span->is_in_primary_pass) {
        enclose(&reader->pass, &work, true);
        pass_members_add(results, &reader->members, span->program);
    }
}

static void finish_pass(struct reader *reader) {
    if (reader->pass.is_timed && reader->members.count)
        results_add_pass(&reader->timing->results, &reader->members, &reader->pass.measurement);
    pass_members_clear(&reader->members);
}

static void read_span(struct reader *reader, const struct span *span, const struct cursor *cursor) {
    uint64_t ticks = 0;
    bool is_timed = span_ticks(span, cursor, &ticks);
    double period = reader->timing->device->physical.properties.limits.timestampPeriod;
    const struct measurement measurement = {.sum.nanoseconds = (uint64_t)((double)ticks * period)};
    if (span->kind == SPAN_BUFFER) {
        reader->buffer = (struct enclosure){is_timed, measurement};
    } else if (span->kind == SPAN_PASS) {
        finish_pass(reader);
        reader->pass = (struct enclosure){is_timed, measurement};
    } else if (is_timed) {
        add_work(reader, span, measurement);
    } else {
        results_add_untimed(&reader->timing->results, UNTIMED_NO_RESULT, span->commands);
    }
}

static void read_secondary(struct reader *reader, struct recording *secondary, uint64_t submission) {
    if (secondary->unread_submission != submission) {
        /* It was settled apart from its primary, whose parts would now fall short. */
        if (secondary->current)
            reader->buffer.is_timed = reader->pass.is_timed = false;
        return;
    }
    struct cursor cursor;
    cursor_start(&cursor, reader->timing, secondary);
    for (const struct span *span; (span = next_span(reader->timing, &cursor));)
        read_span(reader, span, &cursor);
    secondary->unread_submission = 0;
}

void recording_read(struct timing *timing, struct recording *recording) {
    struct reader reader = {.timing = timing};
    struct cursor cursor;
    cursor_start(&cursor, timing, recording);
    for (uint32_t secondary = 0;;) {
        const struct span *span = next_span(timing, &cursor);
        while (secondary < (span ? span->earlier_secondaries : recording->secondary_count))
            read_secondary(&reader, recording->secondaries[secondary++], recording->unread_submission);
        if (!span)
            break;
        read_span(&reader, span, &cursor);
    }
    finish_pass(&reader);
    if (reader.buffer.is_timed && reader.buffer.measurement.sum.commands)
        results_add_submitted(&timing->results, &reader.buffer.measurement);
    recording->unread_submission = 0;
}

void recording_abandon(struct timing *timing, struct recording *recording, enum untimed_reason reason) {
    for (const struct chunk *chunk = recording->chunks; chunk; chunk = chunk->next)
        for (uint32_t i = 0; i < chunk->span_count; i++)
            results_add_untimed(&timing->results, reason, chunk->spans[i].commands);
    recording->unread_submission = 0;
}
