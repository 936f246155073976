/* Runs a program over and over under the timing layer, for `ab` and `tune`. */
#pragma once

#include "ab/report.h"
#include "cli/launch/contender.h"
#include "cli/launch/witness.h"

/* The options that both commands start their tables with. */
enum {
    OPTION_DURATION,
    OPTION_SKIP,
    OPTION_WARM_UP,
    OPTION_RUNS,
    OPTION_MAX_RUNS,
    OPTION_TIME_LIMIT,
    OPTION_PRECISION,
    EXPERIMENT_OPTION_COUNT
};

#define EXPERIMENT_OPTIONS                                                                                   \
    [OPTION_DURATION] = {"--duration", NULL, "SECONDS",                                                      \
                         "Stop each run after this long, for a program that never exits"},                   \
    [OPTION_SKIP] = {"--skip", NULL, "SECONDS",                                                              \
                     "Set aside the start of each run, such as a loading screen"},                           \
    [OPTION_WARM_UP] = {"--warm-up", NULL, "N",                                                              \
                        "Unmeasured runs of each side, to fill caches (default: 1)"},                        \
    [OPTION_RUNS] = {"--runs", NULL, "N", "Measure exactly N runs of each side"},                            \
    [OPTION_MAX_RUNS] = {"--max-runs", NULL, "N", "Stop after N runs of each side (default: 30)"},           \
    [OPTION_TIME_LIMIT] = {"--time-limit", NULL, "SECONDS",                                                  \
                           "Stop measuring after this long, given a few runs of each side (default: 90)"},   \
    [OPTION_PRECISION] = {"--precision", NULL, "PERCENT",                                                    \
                          "Stop once the intervals are this tight (default: 2)"}

struct experiment {
    struct job *job;
    struct launch launch;
    const char *folder, *timing_file;
    double duration, skip, time_limit, precision;
    unsigned warm_up_runs, exact_runs, max_runs;
    unsigned least_runs; /* of each side, for which the time limit waits */

    bool checks_standard_output;
    string_vector checked_files;
    struct tolerance tolerance;

    struct string_set warnings; /* those already shown */
    double last_run_seconds;
    process_cause interruption; /* by which the user asked to stop, or 0 */
};

/* Each returns false after a usage_error. Configuring also reads the shared options. */
bool experiment_init(struct experiment *experiment, const struct invocation *invocation);
bool experiment_configure(struct experiment *experiment, const struct invocation *invocation);

/* Runs `conduct`, which may fail the job, with a scratch folder. Says why and returns false if it failed. */
bool experiment_conduct(struct experiment *experiment, void (*conduct)(struct job *job, void *context),
                        void *context);

/* Runs once, into `timing_file` and, unless it is NULL, `sent`. Returns NULL if all went well, or else why
 * not. */
const char *experiment_run(struct experiment *experiment, const struct contender *contender,
                           struct sent_code *sent);

struct ab_report experiment_new_report(const struct experiment *experiment,
                                       const struct contender *contenders);

/* Alternates runs of the two until the answer is known or a limit is reached. */
struct ab_report experiment_compare(struct experiment *experiment, const struct contender *contenders);

/* Lets the two alternate within one run. */
struct ab_report experiment_compare_live(struct experiment *experiment, const struct contender *contenders);
