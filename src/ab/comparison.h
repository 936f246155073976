/*
 * The measurements of A and B, paired for each pipeline, and what follows from them.
 *
 * Across runs: comparison_read the records of one run of each side, then comparison_end_pair; repeat.
 * Within a live run: comparison_read it as side A, then comparison_end_pair. Then comparison_analyze.
 */
#pragma once

#include "ab/statistics.h"
#include "host/job_text.h"

#include <string.h>

enum side {
    SIDE_A,
    SIDE_B,
    SIDE_COUNT
};

/* A sum over draws or dispatches. */
struct gpu_time {
    double nanoseconds, commands;
};

struct pair {
    uint32_t unit; /* pairs with the same unit were measured together, so they are not independent */
    struct gpu_time times[SIDE_COUNT];
};

typedef VECTOR(struct pair) pair_vector;

/* What a series of pairs shows. With fewer than ESTIMATE_LEAST_PAIRS, only `pairs` is set. */
struct result {
    pair_vector pairs;
    struct estimate estimate;
    double
        nanoseconds[SIDE_COUNT]; /* typical of one command, or of a group's unit; in the estimate's ratio */
    double stake;                /* the slower side's nanoseconds in a whole run */
};

/* A figure that the driver gives about its compiled code. */
struct driver_statistic {
    const char *executable, *name;
    const char *values[SIDE_COUNT]; /* NULL where a side lacks it */
};

/* What a series of times is of. */
enum series_kind {
    SERIES_PIPELINE,
    SERIES_PASS, /* the render passes that one set of pipelines draws in */
    SERIES_REST, /* what is left of the submitted time */
};

struct pipeline {
    enum series_kind series;
    const char *key;  /* the same wherever the application's shaders and specialization values are */
    const char *name; /* the debug name, or else what the modules offer; or NULL */
    const char *kind;
    string_vector shaders, stages; /* parallel */
    string_vector specialization;  /* "STAGE:ID=VALUE" */
    uint32_t subgroup_sizes;       /* the sum of those that its main shader may be given: see docs/ab.md */
    VECTOR(struct driver_statistic) statistics;
    VECTOR(double) creation_nanoseconds[SIDE_COUNT]; /* of the first few in each run */
    double creation_count, all_creation_nanoseconds; /* of both sides, and in all runs */
    pair_vector pairs;
    struct result result;
    bool was_used;
    struct gpu_time all_first_uses, all_later_uses; /* of both sides, and in all runs */

    VECTOR(struct pipeline *) members; /* of a pass; only some, if there are many */
    uint32_t member_count;

    /* The pair being gathered. A pipeline's first use is kept apart, since drivers may compile in it. */
    struct gpu_time first_use[SIDE_COUNT], later_uses[SIDE_COUNT];
    double window; /* live: when the last of it was recorded */
};

typedef VECTOR(struct pipeline *) pipeline_vector;

/* In the words of a rule file's conditions. */
struct device_description {
    const char *name, *device, *driver, *driver_version, *driver_info;
};

struct untimed_work {
    const char *reason;
    double commands;
};

/* The time of render passes, and what the timestamps inside them account for. */
struct coverage {
    struct gpu_time passes;
    double draw_nanoseconds;
};

struct comparison {
    struct job *job;
    bool live;
    double skip_seconds; /* measurements from this early in a run are set aside */

    struct device_description device; /* all NULL until a record tells */
    pipeline_vector pipelines;        /* ordered by key */
    VECTOR(struct untimed_work) untimed;
    uint32_t pair_count;
    struct coverage first_use_coverage[SIDE_COUNT], coverage[SIDE_COUNT];
    bool was_cut_short; /* a file lacked part of a record, as after a write to a full disk */

    /* Set by comparison_analyze. */
    bool is_by_pass;          /* passes then stand in for the pipelines that draw */
    pipeline_vector compared; /* those with an estimate, by falling stake */
    pipeline_vector unpaired; /* those that ran, but too seldom on both sides */
    double compared_stake;    /* the rest of the whole's is in copies, clears and the like */
    struct result whole;
};

/* Adds the records of a timing file, which need not exist. Lines that make no sense are ignored. */
void comparison_read(struct comparison *comparison, const char *path, enum side side);

/* Finds or adds a pipeline. */
struct pipeline *comparison_pipeline(struct comparison *comparison, const char *key);

/* `window` is the time into the run, in seconds, at which the layer wrote the measurement. */
void comparison_add_time(struct comparison *comparison, struct pipeline *pipeline, enum side side,
                         struct gpu_time time, bool first_use, double window);

/* The submitted time without that of the dispatches and, unless `by_pass`, of the draws. */
struct pipeline *comparison_rest(struct comparison *comparison, bool by_pass);

/* The draws' part of the render passes' time, on the side where that is longer. 1 if there were no passes. */
double comparison_coverage(const struct comparison *comparison);

/* Whether the draws and their passes disagree so much that the times of draws mean little. */
bool comparison_misses_draws(const struct comparison *comparison);

/* Before the end of a pair of runs of two programs: pairs pipelines whose keys differ. See pairing.c. */
void comparison_pair_across_builds(struct comparison *comparison);

void comparison_end_pair(struct comparison *comparison);

/* Forgets the times read since the last pair ended. */
void comparison_drop_pair(struct comparison *comparison);

/* All the intervals hold together with 95% confidence: the whole's, and every pipeline's. */
void comparison_analyze(struct comparison *comparison);

/* The result for several pipelines taken together. Its interval misses the truth with the chance `risk`. */
struct result comparison_of_group(const struct comparison *comparison, pipeline_vector group, double risk);

/* After comparison_analyze: whether more runs would add little for the pipelines that matter. */
bool comparison_is_tight(const struct comparison *comparison, double precision);

/* What a report has room for, and the sum of the other pipelines. */
struct shortlist {
    pipeline_vector shown;
    uint32_t other_count, other_verdicts[VERDICT_SLOWER + 1];
    double other_share;
};

/* The first `length` of `compared`, and a few later ones of each verdict but inconclusive. */
struct shortlist comparison_shortlist(const struct comparison *comparison, uint32_t length);

/* The pipeline's part of the time at stake in all that are compared, from 0 to 1. */
double comparison_share(const struct comparison *comparison, const struct pipeline *pipeline);

/* The fragment shader where there is one, as stages come in their order. */
static inline const char *pipeline_main_shader(const struct pipeline *pipeline) {
    return pipeline->shaders.count ? VECTOR_LAST(pipeline->shaders) : "";
}

static inline const char *statistic_value(const struct driver_statistic *statistic, enum side side) {
    return statistic->values[side] ? statistic->values[side] : "";
}

static inline bool pipeline_draws(const struct pipeline *pipeline) {
    return pipeline->kind && strcmp(pipeline->kind, "graphics") == 0;
}

static inline bool result_has_estimate(const struct result *result) {
    return result->pairs.count >= ESTIMATE_LEAST_PAIRS;
}

static inline double pair_nanoseconds(const struct pair *pair, enum side side) {
    return pair->times[side].nanoseconds / pair->times[side].commands;
}
