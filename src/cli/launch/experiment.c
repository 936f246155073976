#include "cli/launch/experiment.h"

#include "ab/wording.h"
#include "cli/support/console.h"
#include "host/hash.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/folder.h"
#include "os/path.h"
#include "os/strings.h"
#include "os/terminal.h"

#include <stdlib.h>

enum {
    MOST_RUNS = 10000,
    LEAST_PAIRS_IN_TIME = 4, /* the time limit waits for these, as fewer show next to nothing */
    MOST_FAILURES = 3,
    MAX_OUTPUT_SIZE = 1 << 30,
};

bool experiment_configure(struct experiment *experiment, const struct invocation *invocation) {
    static const enum setting reserved[] = {SETTING_TIMING, SETTING_SAMPLES_DIR, SETTING_LIVE_PASSES,
                                            SETTING_LIVE_REPLACE_DIR};
    *experiment = (struct experiment){.job = invocation->job,
                                      .launch = launch_of(invocation),
                                      .time_limit = 90,
                                      .precision = 2,
                                      .warm_up_runs = 1,
                                      .max_runs = 30};
    experiment->launch.unattended = true;
    for (size_t i = 0; i < COUNT_OF(reserved); i++)
        if (experiment->launch.settings[reserved[i]]) {
            usage_error(invocation, "this command chooses the setting '%s' itself",
                        setting_table[reserved[i]].key);
            return false;
        }
    struct settings settings = launch_settings(&experiment->launch);
    const char *rules = settings.values[SETTING_RULES];
    experiment->rules = job_string(experiment->job, rules ? rules : "");
    settings_free(&settings);

    return option_real(invocation, OPTION_DURATION, &experiment->duration) &&
           option_real(invocation, OPTION_SKIP, &experiment->skip) &&
           option_real(invocation, OPTION_TIME_LIMIT, &experiment->time_limit) &&
           option_real(invocation, OPTION_PRECISION, &experiment->precision) &&
           option_number(invocation, OPTION_WARM_UP, 0, MOST_RUNS, &experiment->warm_up_runs) &&
           option_number(invocation, OPTION_RUNS, ESTIMATE_LEAST_PAIRS, MOST_RUNS, &experiment->exact_runs) &&
           option_number(invocation, OPTION_MAX_RUNS, ESTIMATE_LEAST_PAIRS, MOST_RUNS, &experiment->max_runs);
}

bool experiment_conduct(struct experiment *experiment, void (*conduct)(struct job *job, void *context),
                        void *context) {
    struct job *job = experiment->job;
    experiment->folder = scratch_folder_make(job);
    if (!experiment->folder)
        return false;
    experiment->timing_file = job_printf(job, "%s/timing.jsonl", experiment->folder);
    experiment->launch.settings[SETTING_TIMING] = experiment->timing_file;
    experiment->launch.standard_output = experiment->checks_standard_output
                                             ? job_printf(job, "%s/output", experiment->folder)
                                             : null_device_path;
    bool succeeded = job_try(job, conduct, context);
    progress_end();
    if (!succeeded)
        say_error("%s", job->reason);
    (void)folder_remove(experiment->folder);
    return succeeded;
}

/* ---- One run ---- */

static void warn_once(struct experiment *experiment, const char *warning) {
    if (strings_add_new(experiment->job, &experiment->warnings, warning))
        say_warning("%s", warning);
}

/* A side that did not get the shaders it was meant to would be measured in vain. */
static void pass_warnings_on(struct experiment *experiment, const struct launch_outcome *outcome,
                             const char *replace_dir) {
    bool replaced = false;
    FOR_EACH_RECORD(record, outcome, "shader") {
        replaced |= field_is(record, "result", "replaced");
        const cJSON *warning = NULL;
        cJSON_ArrayForEach(warning, cJSON_GetObjectItem(record, "warnings")) {
            if (cJSON_IsString(warning))
                warn_once(experiment, warning->valuestring);
        }
    }
    if (replace_dir && !replaced)
        warn_once(experiment, job_printf(experiment->job, "no shader was replaced from %s", replace_dir));
}

static const char *failure_of(const struct experiment *experiment, const struct launch_outcome *outcome) {
    struct job *job = experiment->job;
    if (outcome->interruption)
        return "it was interrupted";
    if (outcome->timed_out)
        return experiment->duration > 0 ? NULL : "it took too long";
    if (outcome->status == 0)
        return NULL;
    const char *how =
        outcome->cause ? job_printf(job, "it was ended by a signal (%s)", process_cause_text(outcome->cause))
                       : job_printf(job, "it exited with status %d", outcome->status);
    int end = (int)strlen(outcome->output);
    while (end && outcome->output[end - 1] == '\n')
        end--;
    int start = end;
    while (start && outcome->output[start - 1] != '\n')
        start--;
    return end ? job_printf(job, "%s, after saying \"%.*s\"", how, end - start, outcome->output + start)
               : how;
}

const char *experiment_run(struct experiment *experiment, const struct contender *contender) {
    struct job *job = experiment->job;
    struct launch launch = experiment->launch;
    launch.settings[SETTING_PASSES] = contender->passes;
    if (contender->replace_dir)
        launch.settings[SETTING_REPLACE_DIR] = contender->replace_dir;
    if (contender->rules)
        launch.settings[SETTING_RULES] =
            job_printf(job, "%s%s%s", experiment->rules, path_list_separator, contender->rules);
    launch.timeout_seconds = experiment->duration > 0 ? experiment->duration : contender->patience_seconds;
    (void)file_remove(experiment->timing_file);

    struct launch_outcome outcome;
    if (!launch_run(job, &launch, &outcome))
        job_fail(job, VKHONE_UNSUPPORTED, "there is nothing to measure");
    experiment->interruption = outcome.interruption;
    experiment->last_run_seconds = outcome.seconds;
    const char *failure = failure_of(experiment, &outcome);
    bool loaded = launch_loaded_layer(&outcome);
    const char *live_replace_dir = launch.settings[SETTING_LIVE_REPLACE_DIR];
    if (!failure && loaded)
        pass_warnings_on(experiment, &outcome, live_replace_dir ? live_replace_dir : contender->replace_dir);
    launch_outcome_free(&outcome);
    if (failure || loaded)
        return failure;
    launch_explain_absence(&launch);
    job_fail(job, VKHONE_UNSUPPORTED, "there is nothing to measure");
}

/* ---- Checking the output ---- */

struct output_witness {
    bool has_seen[SIDE_COUNT];
    struct hash last[SIDE_COUNT];
    uint64_t *modified; /* of each checked file, before the run */
};

static uint64_t modification_time(const char *path) {
    struct file_status status;
    return file_examine(path, &status) == 0 ? status.changed : 0;
}

static int add_to_hash(struct hash *hash, const char *path) {
    struct file_contents file;
    int error = file_read(path, MAX_OUTPUT_SIZE, &file);
    if (!error)
        *hash = hash_extend(*hash, file.bytes, file.size);
    free(file.bytes);
    return error;
}

/* Returns NULL, or why the output cannot be judged. A file left by an earlier run would prove nothing. */
static const char *hash_output(const struct experiment *experiment, const struct output_witness *witness,
                               struct hash *hash) {
    int error =
        experiment->checks_standard_output ? add_to_hash(hash, experiment->launch.standard_output) : 0;
    if (error)
        return job_printf(experiment->job, "its output cannot be read: %s", error_text(error));
    for (uint32_t i = 0; i < experiment->checked_files.count; i++) {
        const char *path = experiment->checked_files.items[i];
        if (modification_time(path) == witness->modified[i])
            return job_printf(experiment->job, "it did not write %s", path);
        error = add_to_hash(hash, path);
        if (error)
            return job_printf(experiment->job, "%s cannot be read: %s", path, error_text(error));
    }
    return NULL;
}

static void judge_output(struct ab_report *report, struct output_witness *witness, enum side side,
                         struct hash hash) {
    if (witness->has_seen[side] && !hash_equal(hash, witness->last[side]))
        report->output = OUTPUT_UNSTABLE;
    witness->has_seen[side] = true;
    witness->last[side] = hash;
    if (report->output == OUTPUT_UNCHECKED && witness->has_seen[SIDE_A] && witness->has_seen[SIDE_B])
        report->output =
            hash_equal(witness->last[SIDE_A], witness->last[SIDE_B]) ? OUTPUT_SAME : OUTPUT_DIFFERENT;
}

/* ---- Many runs ---- */

struct match {
    struct experiment *experiment;
    const struct contender *contenders;
    struct ab_report report;
    struct output_witness witness;
};

struct ab_report experiment_new_report(const struct experiment *experiment,
                                       const struct contender *contenders) {
    return (struct ab_report){
        .comparison = {.job = experiment->job, .skip_seconds = experiment->skip},
        .program = experiment->launch.program,
        .labels = {contenders[SIDE_A].label, contenders[SIDE_B].label},
    };
}

static bool run_side(struct match *match, enum side side) {
    struct experiment *experiment = match->experiment;
    for (uint32_t i = 0; i < experiment->checked_files.count; i++)
        match->witness.modified[i] = modification_time(experiment->checked_files.items[i]);
    const char *failure = experiment_run(experiment, &match->contenders[side]);
    if (!failure && (experiment->checks_standard_output || experiment->checked_files.count)) {
        struct hash hash = {0};
        failure = hash_output(experiment, &match->witness, &hash);
        if (!failure)
            judge_output(&match->report, &match->witness, side, hash);
    }
    if (failure && !experiment->interruption)
        VECTOR_PUSH(experiment->job, match->report.failures, (struct failed_run){side, failure});
    return !failure;
}

/* The order goes AB, BA, AB, so that neither a drift nor running second favours a side. */
static void run_pair(struct match *match) {
    struct comparison *comparison = &match->report.comparison;
    for (uint32_t turn = 0; turn < SIDE_COUNT; turn++) {
        enum side side = (comparison->pair_count + turn) % SIDE_COUNT;
        progress_show("run %u of %s. %s", comparison->pair_count + 1, side_name(side),
                      comparison->compared.count ? report_conclusion(&match->report) : "");
        if (!run_side(match, side)) {
            comparison_drop_pair(comparison);
            return;
        }
        comparison_read(comparison, match->experiment->timing_file, side);
    }
    comparison_end_pair(comparison);
    comparison_analyze(comparison);
}

/* It looks at the width of the intervals, not at their verdicts: stopping on those would breed false ones. */
static const char *reason_to_stop(const struct match *match, double seconds) {
    const struct experiment *experiment = match->experiment;
    const struct comparison *comparison = &match->report.comparison;
    uint32_t pairs = comparison->pair_count;
    if (experiment->interruption)
        return "it was interrupted";
    if (match->report.failures.count >= MOST_FAILURES)
        return "too many runs failed";
    if (pairs >= LEAST_PAIRS_IN_TIME && comparison->compared.count == 0)
        return "nothing could be compared";
    if (pairs >= (experiment->exact_runs ? experiment->exact_runs : experiment->max_runs))
        return "the limit on runs was reached";
    if (experiment->exact_runs || pairs % 2)
        return NULL;
    if (comparison_is_tight(comparison, experiment->precision / 100))
        return "the intervals were tight";
    return pairs >= LEAST_PAIRS_IN_TIME && seconds >= experiment->time_limit ? "the time limit was reached"
                                                                             : NULL;
}

/* Where there is no terminal, a long experiment would otherwise look stuck. */
static void log_progress(const struct ab_report *report, double seconds, double *last_at) {
    const double interval = 10;
    if (terminal_is(STANDARD_ERROR) || seconds < *last_at + interval ||
        report->comparison.compared.count == 0)
        return;
    *last_at = seconds;
    say("after %u runs of each: %s", report->comparison.pair_count, report_conclusion(report));
}

struct ab_report experiment_compare(struct experiment *experiment, const struct contender *contenders) {
    struct match match = {experiment, contenders, experiment_new_report(experiment, contenders),
                          .witness.modified =
                              JOB_NEW(experiment->job, uint64_t, experiment->checked_files.count + 1)};
    for (unsigned run = 0; run < experiment->warm_up_runs * SIDE_COUNT && !reason_to_stop(&match, 0); run++) {
        progress_show("warming up %s", side_name(run % SIDE_COUNT));
        run_side(&match, run % SIDE_COUNT);
    }
    uint64_t start = clock_nanoseconds();
    for (double seconds = 0, last_log = 0; !(match.report.stop_reason = reason_to_stop(&match, seconds));) {
        run_pair(&match);
        seconds = (double)(clock_nanoseconds() - start) / 1e9;
        log_progress(&match.report, seconds, &last_log);
    }
    progress_end();
    return match.report;
}

struct ab_report experiment_compare_live(struct experiment *experiment, const struct contender *contenders) {
    struct ab_report report = experiment_new_report(experiment, contenders);
    const char *shared_dir = experiment->launch.settings[SETTING_REPLACE_DIR];
    const char *twin_dir = contenders[SIDE_B].replace_dir;
    experiment->launch.settings[SETTING_LIVE_PASSES] = contenders[SIDE_B].passes;
    experiment->launch.settings[SETTING_LIVE_REPLACE_DIR] = twin_dir ? twin_dir : shared_dir;
    if (experiment->duration == 0)
        say("this goes on until the program exits, or Ctrl-C");
    progress_show("A and B are alternating");
    const char *failure = experiment_run(experiment, &contenders[SIDE_A]);
    progress_end();

    report.comparison.live = true;
    report.stop_reason = "the run ended";
    if (failure && !experiment->interruption) {
        VECTOR_PUSH(experiment->job, report.failures, (struct failed_run){SIDE_COUNT, failure});
        return report;
    }
    experiment->interruption = 0; /* that is how a live run is meant to end */
    comparison_read(&report.comparison, experiment->timing_file, SIDE_A);
    comparison_end_pair(&report.comparison);
    comparison_analyze(&report.comparison);
    return report;
}
