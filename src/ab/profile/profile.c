/*
 * Ranks pipelines by their time. Some drivers compile a pipeline when it is first used, which can take longer
 * than all its work. That time is moved from the pipeline's GPU time to its cost of creation.
 */
#include "ab/profile/profile.h"

#include "ab/wording.h"

#include <stdlib.h>

/* A first use that is no slower than this, beside the later ones, is taken for work. */
static const double least_compiling_factor = 2;

static struct profile_row row_of(const struct pipeline *pipeline) {
    struct gpu_time first = pipeline->all_first_uses;
    struct gpu_time later = pipeline->all_later_uses;
    struct profile_row row = {.pipeline = pipeline,
                              .commands = first.commands + later.commands,
                              .nanoseconds = first.nanoseconds + later.nanoseconds,
                              .has_only_first_uses = first.commands > 0 && later.commands <= 0};
    if (later.commands <= 0)
        return row;
    double usual = first.commands * later.nanoseconds / later.commands;
    if (first.nanoseconds > least_compiling_factor * usual) {
        row.first_use_nanoseconds = first.nanoseconds - usual;
        row.nanoseconds = later.nanoseconds + usual;
    }
    return row;
}

static int falling(double a, double b) {
    return (a < b) - (a > b);
}

static int by_time(const void *left, const void *right) {
    const struct profile_row *a = left;
    const struct profile_row *b = right;
    int order = falling(a->nanoseconds, b->nanoseconds);
    if (!order)
        order = falling(a->commands, b->commands);
    return order ? order : strcmp(a->pipeline->key, b->pipeline->key);
}

static int by_time_to_get_ready(const void *left, const void *right) {
    const struct profile_row *a = left;
    const struct profile_row *b = right;
    int order = falling(a->pipeline->all_creation_nanoseconds + a->first_use_nanoseconds,
                        b->pipeline->all_creation_nanoseconds + b->first_use_nanoseconds);
    return order ? order : by_time(left, right);
}

/* Returns their time. */
static double rank(profile_rows rows) {
    double all = 0;
    for (uint32_t i = 0; i < rows.count; i++)
        all += rows.items[i].nanoseconds;
    for (uint32_t i = 0; i < rows.count && all > 0; i++)
        rows.items[i].share = rows.items[i].nanoseconds / all;
    if (rows.count)
        qsort(rows.items, rows.count, sizeof *rows.items, by_time);
    return all;
}

void profile_analyze(struct profile *profile) {
    struct comparison *run = &profile->run;
    for (uint32_t i = 0; i < run->pipelines.count; i++) {
        const struct pipeline *series = run->pipelines.items[i];
        if (series->series == SERIES_PIPELINE)
            VECTOR_PUSH(run->job, profile->pipelines, row_of(series));
        else if (series->series == SERIES_PASS && series->was_used)
            VECTOR_PUSH(run->job, profile->passes, row_of(series));
    }
    rank(profile->passes);
    profile->pipeline_nanoseconds = rank(profile->pipelines);
    profile->whole_nanoseconds =
        profile->pipeline_nanoseconds + row_of(comparison_rest(run, false)).nanoseconds;

    for (uint32_t i = 0; i < profile->pipelines.count; i++) {
        const struct profile_row *row = &profile->pipelines.items[i];
        VECTOR_PUSH(run->job, profile->creations, *row);
        profile->creation_nanoseconds += row->pipeline->all_creation_nanoseconds;
        profile->first_use_nanoseconds += row->first_use_nanoseconds;
    }
    if (profile->creations.count)
        qsort(profile->creations.items, profile->creations.count, sizeof *profile->creations.items,
              by_time_to_get_ready);
}

/* ---- Words ---- */

uint32_t profile_shown_count(profile_rows rows, uint32_t room) {
    uint32_t count = 0;
    while (count < rows.count && count < room && rows.items[count].commands > 0)
        count++;
    return count;
}

string_vector profile_unlisted(struct job *job, profile_rows rows, uint32_t shown) {
    uint32_t used = profile_shown_count(rows, rows.count);
    double share = 0;
    for (uint32_t i = shown; i < used; i++)
        share += rows.items[i].share;
    string_vector lines = {0};
    if (used > shown)
        VECTOR_PUSH(job, lines,
                    job_printf(job, "%5.1f%% in %u more: --json lists them", 100 * share, used - shown));
    if (rows.count > used)
        VECTOR_PUSH(job, lines, job_printf(job, "Created, but not seen to run: %u.", rows.count - used));
    return lines;
}

const char *profile_row_title(struct job *job, const struct profile_row *row) {
    return job_printf(job, "%s%s", pipeline_title(job, row->pipeline),
                      row->has_only_first_uses ? " (*)" : "");
}

const char *profile_time_summary(const struct profile *profile) {
    struct job *job = profile->run.job;
    return job_printf(job, "The GPU worked for %s, with %s in draws and dispatches.",
                      duration_text(job, profile->whole_nanoseconds),
                      duration_text(job, profile->pipeline_nanoseconds));
}

const char *profile_creation_summary(const struct profile *profile) {
    struct job *job = profile->run.job;
    if (profile->first_use_nanoseconds <= 0)
        return job_printf(job, "Creating pipelines took %s.",
                          duration_text(job, profile->creation_nanoseconds));
    return job_printf(job, "Creating pipelines took %s, and their first uses a further %s.",
                      duration_text(job, profile->creation_nanoseconds),
                      duration_text(job, profile->first_use_nanoseconds));
}

string_vector profile_caveats(const struct profile *profile) {
    struct job *job = profile->run.job;
    string_vector caveats = {0};
    if (profile->failure)
        VECTOR_PUSH(job, caveats,
                    job_printf(job, "The run failed, so only what it did until then counts: %s.",
                               printable(job, profile->failure)));
    add_measuring_caveats(&profile->run, &caveats);
    bool has_marks = false;
    for (uint32_t i = 0; i < profile->pipelines.count; i++)
        has_marks |= profile->pipelines.items[i].has_only_first_uses;
    if (has_marks)
        VECTOR_PUSH(job, caveats,
                    "(*) marks what ran only once. Some drivers compile then, which adds to the time.");
    return caveats;
}
