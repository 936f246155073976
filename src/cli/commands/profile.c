/* vkhone profile: says where one run's GPU time and creation time went. */
#include "ab/profile/profile.h"

#include "cli/launch/experiment.h"
#include "cli/support/console.h"
#include "cli/support/user_file.h"

#include <stdlib.h>

enum {
    DURATION,
    SKIP,
    JSON,
    HTML,
};

static const struct command_option options[] = {
    [DURATION] = {"--duration", NULL, "SECONDS", "Stop the program after this long"},
    [SKIP] = {"--skip", NULL, "SECONDS", "Set aside the GPU time at the start, such as a loading screen's"},
    [JSON] = {"--json", NULL, "FILE", "Also write the profile as JSON"},
    [HTML] = {"--html", NULL, "FILE", "Also write the profile as a web page"},
};

struct profiling {
    struct experiment experiment;
    const char *json, *html;
    int status;
};

static void print_json(FILE *stream, const void *profile) {
    profile_write_json(profile, stream);
}

static void print_html(FILE *stream, const void *profile) {
    profile_write_html(profile, stream);
}

static bool takes_standard_output(const struct profiling *profiling) {
    return user_file_is_standard(profiling->json) || user_file_is_standard(profiling->html);
}

/* The program keeps its terminal, unless it has to be stopped or would write into a report. */
static struct profile measure(struct job *job, struct profiling *profiling) {
    struct experiment *experiment = &profiling->experiment;
    struct launch *launch = &experiment->launch;
    launch->unattended = experiment->duration > 0 || takes_standard_output(profiling);
    launch->shares_output = !takes_standard_output(profiling);
    if (launch->shares_output)
        launch->standard_output = NULL;
    if (experiment->duration == 0)
        say("profiling until the program exits, or Ctrl-C");
    const char *failure =
        experiment_run(experiment, &(struct contender){.passes = launch->settings[SETTING_PASSES]}, NULL);
    struct profile profile = {.run = {.job = job, .skip_seconds = experiment->skip},
                              .program = launch->program,
                              .failure = experiment->interruption ? NULL : failure};
    comparison_read(&profile.run, experiment->timing_file, SIDE_A);
    profile_analyze(&profile);
    return profile;
}

/* NULL if shaders are not dumped. */
static const char *path_in_dump(struct job *job, const struct launch *launch) {
    struct settings settings = launch_settings(launch);
    const char *folder = settings.values[SETTING_DUMP_DIR];
    const char *path = folder && file_exists(folder) ? job_printf(job, "%s/profile.json", folder) : NULL;
    settings_free(&settings);
    return path;
}

static void conduct(struct job *job, void *context) {
    struct profiling *profiling = context;
    struct profile profile = measure(job, profiling);
    profile_write_table(&profile, takes_standard_output(profiling) ? stderr : stdout);
    fflush(stdout);
    bool saved = user_file_print(profiling->json, print_json, &profile);
    saved &= user_file_print(profiling->html, print_html, &profile);
    saved &= user_file_print(path_in_dump(job, &profiling->experiment.launch), print_json, &profile);
    if (profile.pipelines.count == 0)
        say_error("no pipeline was seen, so there is nothing to profile");
    else if (saved && !profile.failure)
        profiling->status = EXIT_SUCCESS;
}

static int run(const struct invocation *invocation) {
    struct profiling profiling = {.json = option_value(invocation, JSON),
                                  .html = option_value(invocation, HTML),
                                  .status = EXIT_FAILURE};
    struct experiment *experiment = &profiling.experiment;
    if (!experiment_init(experiment, invocation) ||
        !option_real(invocation, DURATION, &experiment->duration) ||
        !option_real(invocation, SKIP, &experiment->skip))
        return EXIT_USAGE;
    if (experiment->duration > 0 && experiment->skip >= experiment->duration)
        return usage_error(invocation, "--skip leaves nothing of --duration");
    if (user_file_can_write_both(profiling.json, profiling.html))
        experiment_conduct(experiment, conduct, &profiling);
    return profiling.status;
}

const struct command profile_command = {
    .name = "profile",
    .summary = "Say which pipelines take a program's GPU time and creation time",
    .usage = "[OPTION]... -- APP [ARGUMENT]...",
    .description =
        "Runs APP once, until it exits or Ctrl-C, and lists its pipelines by their time on the GPU, and then "
        "those that were slowest to create. The shaders are rewritten as under 'vkhone run'; '--passes none' "
        "profiles the program's own.\n"
        "It exits 1 if the program failed or made no pipeline. What ran before a failure is still reported.",
    .options = options,
    .option_count = COUNT_OF(options),
    .flags = COMMAND_RUNS_PROGRAM | COMMAND_TAKES_SETTINGS,
    .run = run,
};
