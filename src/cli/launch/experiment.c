#include "cli/launch/experiment.h"

#include "ab/wording.h"
#include "cli/support/console.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/folder.h"
#include "os/terminal.h"

enum {
    MOST_RUNS = 10000,
    LEAST_TELLING_PAIRS = 4, /* fewer show next to nothing */
    MOST_FAILURES = 3,
};

bool experiment_init(struct experiment *experiment, const struct invocation *invocation) {
    static const enum setting reserved[] = {SETTING_TIMING, SETTING_SAMPLES_DIR, SETTING_LIVE_PASSES,
                                            SETTING_LIVE_REPLACE_DIR};
    *experiment = (struct experiment){.job = invocation->job,
                                      .launch = launch_of(invocation),
                                      .time_limit = 90,
                                      .precision = 2,
                                      .warm_up_runs = 1,
                                      .least_runs = LEAST_TELLING_PAIRS,
                                      .max_runs = 30};
    experiment->launch.unattended = true;
    for (size_t i = 0; i < COUNT_OF(reserved); i++)
        if (experiment->launch.settings[reserved[i]]) {
            usage_error(invocation, "this command chooses the setting '%s' itself",
                        setting_table[reserved[i]].key);
            return false;
        }
    return true;
}

bool experiment_configure(struct experiment *experiment, const struct invocation *invocation) {
    return experiment_init(experiment, invocation) &&
           option_real(invocation, OPTION_DURATION, &experiment->duration) &&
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
    if (!contender_check_shared_rules(job, &experiment->launch))
        return false;
    process_defer_interrupts();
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

static void pass_warnings_on(struct experiment *experiment, const struct launch_outcome *outcome) {
    FOR_EACH_RECORD(record, outcome, "shader") {
        const cJSON *warning = NULL;
        cJSON_ArrayForEach(warning, cJSON_GetObjectItem(record, "warnings")) {
            if (!cJSON_IsString(warning) ||
                string_set_has(experiment->job, &experiment->warnings, warning->valuestring))
                continue;
            string_set_add(experiment->job, &experiment->warnings, warning->valuestring);
            say_warning("%s", warning->valuestring);
        }
    }
}

static const char *failure_of(const struct experiment *experiment, const struct launch_outcome *outcome) {
    struct job *job = experiment->job;
    if (outcome->interruption)
        return "it was interrupted";
    if (outcome->timed_out && experiment->duration == 0)
        return "it took too long";
    const char *how = NULL;
    if (outcome->orphan_crash)
        how = job_printf(job, "a process that it started crashed (%s)",
                         process_cause_text(outcome->orphan_crash));
    else if (outcome->timed_out || outcome->status == 0)
        return NULL;
    else if (outcome->cause)
        how = job_printf(job, "it was ended by a signal (%s)", process_cause_text(outcome->cause));
    else
        how = job_printf(job, "it exited with status %d", outcome->status);
    int end = (int)strlen(outcome->output);
    while (end && outcome->output[end - 1] == '\n')
        end--;
    int start = end;
    while (start && outcome->output[start - 1] != '\n')
        start--;
    return end ? job_printf(job, "%s, after saying \"%.*s\"", how, end - start, outcome->output + start)
               : how;
}

struct run {
    struct experiment *experiment;
    const struct contender *contender, *twins; /* `twins` only in a live run */
    enum side side;
    struct sent_code *sent; /* may be NULL; in a live run, one for each side */
    struct launch launch;
    struct launch_outcome outcome;
    const char *failure;
};

static struct launch launch_for(const struct run *run) {
    const struct experiment *experiment = run->experiment;
    const struct contender *contender = run->contender;
    struct launch launch = experiment->launch;
    if (run->twins) {
        launch.settings[SETTING_LIVE_PASSES] = run->twins->passes;
        launch.settings[SETTING_LIVE_REPLACE_DIR] =
            run->twins->replace_dir ? run->twins->replace_dir : launch.settings[SETTING_REPLACE_DIR];
    }
    launch.settings[SETTING_PASSES] = contender->passes;
    if (contender->program)
        launch.program = contender->program;
    if (contender->replace_dir)
        launch.settings[SETTING_REPLACE_DIR] = contender->replace_dir;
    if (contender->rules)
        launch_add_rules(experiment->job, &launch, contender->rules);
    launch.timeout_seconds = experiment->duration > 0 ? experiment->duration : contender->patience_seconds;
    return launch;
}

/* Fails the job if further runs would be in vain. What a live run measured counts, however it ended. */
static void examine(struct job *job, void *context) {
    struct run *run = context;
    const struct launch_outcome *outcome = &run->outcome;
    const char *lack_of_room = outcome->lack_of_room;
    if (!lack_of_room)
        lack_of_room = scratch_lack_of_room(job, run->experiment->timing_file);
    if (lack_of_room && !(run->twins && launch_loaded_layer(outcome)))
        job_fail(job, VKHONE_UNSUPPORTED, "%s", lack_of_room);
    run->failure = failure_of(run->experiment, outcome);
    if (!run->failure && !launch_loaded_layer(outcome)) {
        launch_explain_absence(&run->launch);
        job_fail(job, VKHONE_UNSUPPORTED, "there is nothing to measure");
    }
    if (run->failure && !run->twins)
        return;
    if (lack_of_room || outcome->interruption) /* Ctrl-C is how a live run is meant to end */
        run->failure = lack_of_room;
    if (!run->failure) /* or it may not have come to the shader in question */
        contender_require_effect(job, run->contender, run->side, outcome, false);
    if (!run->failure && run->twins)
        contender_require_effect(job, run->twins, SIDE_B, outcome, true);
    pass_warnings_on(run->experiment, outcome);
    if (run->sent)
        sent_code_add(job, run->sent, outcome, false);
    if (run->twins)
        sent_code_add(job, &run->sent[SIDE_B], outcome, true);
}

/* Returns NULL if all went well, or else why not. */
static const char *perform(struct run run) {
    struct experiment *experiment = run.experiment;
    struct job *job = experiment->job;
    run.launch = launch_for(&run);
    (void)file_remove(experiment->timing_file);
    if (!launch_run(job, &run.launch, &run.outcome))
        job_fail(job, VKHONE_UNSUPPORTED, "there is nothing to measure");
    experiment->interruption = run.outcome.interruption;
    experiment->last_run_seconds = run.outcome.seconds;
    bool can_go_on = job_try(job, examine, &run);
    launch_outcome_free(&run.outcome);
    if (!can_go_on)
        job_fail(job, job->status, "%s", job_string(job, job->reason));
    return run.failure;
}

const char *experiment_run(struct experiment *experiment, const struct contender *contender,
                           struct sent_code *sent) {
    return perform((struct run){.experiment = experiment, .contender = contender, .sent = sent});
}

/* ---- Many runs ---- */

struct match {
    struct experiment *experiment;
    const struct contender *contenders;
    struct ab_report report;
    struct witness witness;
    struct sent_code sent[SIDE_COUNT];
};

static struct witness witness_of(const struct experiment *experiment) {
    struct witness witness = {.job = experiment->job, .tolerance = experiment->tolerance};
    if (experiment->checks_standard_output)
        VECTOR_PUSH(
            witness.job, witness.files,
            (struct watched_file){.path = experiment->launch.standard_output, .name = "the standard output"});
    for (uint32_t i = 0; i < experiment->checked_files.count; i++) {
        const char *path = experiment->checked_files.items[i];
        VECTOR_PUSH(witness.job, witness.files, (struct watched_file){.path = path, .name = path});
    }
    return witness;
}

static bool has_two_programs(const struct match *match) {
    return match->contenders[SIDE_A].program != match->contenders[SIDE_B].program;
}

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
    if (experiment->checks_standard_output)
        (void)file_remove(experiment->launch.standard_output);
    witness_before_run(&match->witness);
    const char *failure = perform((struct run){.experiment = experiment,
                                               .contender = &match->contenders[side],
                                               .side = side,
                                               .sent = &match->sent[side]});
    if (!failure)
        failure = witness_after_run(&match->witness, side);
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
    if (has_two_programs(match))
        comparison_pair_across_builds(comparison);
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
    if (pairs >= LEAST_TELLING_PAIRS && comparison->compared.count == 0)
        return "nothing could be compared";
    if (pairs >= (experiment->exact_runs ? experiment->exact_runs : experiment->max_runs))
        return "the limit on runs was reached";
    if (experiment->exact_runs || pairs % 2)
        return NULL;
    if (comparison_is_tight(comparison, experiment->precision / 100))
        return "the intervals were tight";
    return pairs >= experiment->least_runs && seconds >= experiment->time_limit ? "the time limit was reached"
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
                          .witness = witness_of(experiment)};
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
    match.report.output = match.witness.verdict;
    match.report.output_difference = match.witness.difference;
    match.report.has_same_code = sent_code_is_same(experiment->job, &match.sent[SIDE_A], &match.sent[SIDE_B],
                                                   !has_two_programs(&match));
    return match.report;
}

struct ab_report experiment_compare_live(struct experiment *experiment, const struct contender *contenders) {
    struct ab_report report = experiment_new_report(experiment, contenders);
    struct sent_code sent[SIDE_COUNT] = {0};
    if (experiment->duration == 0)
        say("this goes on until the program exits, or Ctrl-C");
    progress_show("A and B are alternating");
    const char *failure = perform((struct run){.experiment = experiment,
                                               .contender = &contenders[SIDE_A],
                                               .twins = &contenders[SIDE_B],
                                               .sent = sent});
    progress_end();

    report.comparison.live = true;
    report.stop_reason = "the run ended";
    report.has_same_code = sent_code_is_same(experiment->job, &sent[SIDE_A], &sent[SIDE_B], true);
    if (failure)
        VECTOR_PUSH(experiment->job, report.failures, (struct failed_run){SIDE_COUNT, failure});
    experiment->interruption = 0;
    comparison_read(&report.comparison, experiment->timing_file, SIDE_A);
    comparison_end_pair(&report.comparison);
    comparison_analyze(&report.comparison);
    return report;
}
