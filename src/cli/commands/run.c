/* vkhone run: runs a program under the layer. */
#include "cli/launch/launch.h"
#include "cli/launch/summary.h"
#include "cli/support/console.h"
#include "os/terminal.h"

enum {
    QUIET
};

static const struct command_option options[] = {
    [QUIET] = {"--quiet", "-q", NULL, "Print no summary"},
};

static int run(const struct invocation *invocation) {
    struct launch launch = launch_of(invocation);
    struct launch_outcome outcome;
    if (!launch_run(invocation->job, &launch, &outcome))
        return outcome.status;
    terminal_survive_closed_pipes(); /* a summary that nobody reads must not change the exit status */
    if (outcome.orphan_crash)
        say_warning("a process that outlived its parent crashed (%s)",
                    process_cause_text(outcome.orphan_crash));
    if (outcome.lack_of_room)
        say_warning("there is no summary: %s", outcome.lack_of_room);
    else if (!launch_loaded_layer(&outcome))
        launch_explain_absence(&launch);
    else if (!option_value(invocation, QUIET))
        summary_print(invocation->job, &outcome);
    struct settings settings = launch_settings(&launch);
    if (settings.values[SETTING_REPLACE_DIR])
        launch_warn_of_misses(invocation->job, settings.values[SETTING_REPLACE_DIR], &outcome);
    settings_free(&settings);
    launch_outcome_free(&outcome);
    return launch_exit_status(outcome.status, outcome.cause);
}

const struct command run_command = {
    .name = "run",
    .summary = "Run a program under the layer",
    .usage = "[OPTION]... -- PROGRAM [ARGUMENT]...",
    .description = "Runs PROGRAM, and whatever it starts, under the layer. It needs no set-up. Afterwards it "
                   "prints a summary of the shaders and rules on standard error, and exits as PROGRAM did.\n"
                   "Each setting is an option here. It is also an environment variable, such as "
                   "VK_HONE_CACHE_DIR, which the option overrides.",
    .options = options,
    .option_count = COUNT_OF(options),
    .flags = COMMAND_RUNS_PROGRAM | COMMAND_TAKES_SETTINGS,
    .run = run,
};
