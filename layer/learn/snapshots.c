/* Keeps the shaders' clock, and saves their samples as the program runs, since it may never end in order. */
#include "learn/learn.h"
#include "os/clock.h"
#include "os/ticker.h"

#include <stdio.h>

enum {
    TICK_MILLISECONDS = 5,
    NANOSECONDS_PER_MILLISECOND = 1000000,
    MIN_PAUSE_NANOSECONDS = 100 * NANOSECONDS_PER_MILLISECOND,
    PAUSE_PER_WORK = 20, /* so that saving takes at most this part of a processor */
};

struct snapshot {
    const struct learner *learner;
    struct observed *observed;
};

static void save_one(struct job *job, void *context) {
    const struct snapshot *snapshot = context;
    struct observed *observed = snapshot->observed;
    struct sampled_shader shader = observed->shader;
    bool is_whole = instrument_collect(job, &observed->layout, observed->reservoir.words,
                                       observed->slot_count, observed->tickets, &shader);
    if (shader.samples.count)
        samples_write(job, snapshot->learner->folder, observed->id, &shader);
    if (is_whole)
        observed->saved_tickets = observed->tickets;
}

static void save_changed(struct learner *learner) {
    for (struct observed *observed = learner->observed; observed; observed = observed->next) {
        observed->tickets += observed->reservoir.words[RESERVOIR_TICKETS] - (uint32_t)observed->tickets;
        if (observed->tickets == observed->saved_tickets)
            continue;
        struct job job;
        job_init(&job, NULL);
        if (!job_try(&job, save_one, &(struct snapshot){learner, observed}))
            log_warn(&learner->device->instance->settings.log, "%s", job.reason);
        job_finish(&job);
    }
}

static void tick(void *context) {
    struct learner *learner = context;
    mutex_lock(&learner->saving);
    uint64_t now = clock_nanoseconds();
    if (!learner->is_closed)
        *learner->clock.words = (uint32_t)((now - learner->start) / NANOSECONDS_PER_MILLISECOND);
    if (!learner->is_closed && now >= learner->next_save) {
        save_changed(learner);
        learner->next_save = now + MIN_PAUSE_NANOSECONDS + PAUSE_PER_WORK * (clock_nanoseconds() - now);
    }
    mutex_unlock(&learner->saving);
}

static void start_ticking(struct job *job, void *context) {
    struct learner *learner = context;
    learner->clock = memory_take(learner, job, sizeof(uint32_t));
    learner->ticker = ticker_start(TICK_MILLISECONDS, tick, learner);
    if (!learner->ticker)
        job_fail(job, VKHONE_NO_MEMORY, "no thread could be started to save samples");
}

void snapshots_start(struct learner *learner) {
    struct job job;
    job_init(&job, NULL);
    if (!job_try(&job, start_ticking, learner))
        (void)snprintf(learner->refusal, sizeof learner->refusal, "%s", job.reason);
    job_finish(&job);
}

void snapshots_write_last(struct learner *learner) {
    mutex_lock(&learner->saving);
    save_changed(learner);
    learner->is_closed = true;
    mutex_unlock(&learner->saving);
}
