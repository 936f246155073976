/* vkhone stats: compiles modules on the driver under two configurations, and compares its statistics. */
#include "cli/commands/stats/report.h"
#include "cli/commands/stats/worker/worker.h"
#include "cli/support/console.h"
#include "cli/support/user_file.h"
#include "os/environment.h"
#include "os/folder.h"
#include "os/thread.h"

#include <stdlib.h>

enum {
    MAX_WORKERS = 1024,
    USUAL_TIMEOUT_SECONDS = 60,
    MAX_TIMEOUT_SECONDS = 86400,
};

/* The option of side B follows that of side A. */
enum {
    PASSES_A,
    PASSES_B,
    RULES_A,
    RULES_B,
    APPLICATION,
    ENGINE,
    JSON,
    DEVICE,
    JOBS,
    TIMEOUT,
};

static const struct command_option options[] = {
    [PASSES_A] = {"--a", NULL, "LIST", "The pass list of A (default: none)"},
    [PASSES_B] = {"--b", NULL, "LIST", "The pass list of B (default: default)"},
    [RULES_A] = {"--a-rules", NULL, "FILE", "Further rules for A alone"},
    [RULES_B] = {"--b-rules", NULL, "FILE", "Further rules for B alone"},
    [APPLICATION] = {"--application", NULL, "NAME", "Pose as this application, for rules that name one"},
    [ENGINE] = {"--engine", NULL, "NAME", "The same for its engine"},
    [JSON] = {"--json", NULL, "FILE",
              "Also write every figure as JSON; - prints that in place of the tables"},
    [DEVICE] = {"--device", NULL, "NAME", "Use a device whose name contains this"},
    [JOBS] = {"--jobs", "-j", "N", "Compile in N processes (default: one for each core)"},
    [TIMEOUT] = {"--timeout", NULL, "SECONDS", "Give up on a shader after this long (default: 60)"},
};

static bool choose_side(const struct invocation *invocation, enum side side, struct launch *launch) {
    const char *passes = option_value(invocation, PASSES_A + side);
    const char *rules = option_value(invocation, RULES_A + side);
    passes = passes && *passes ? passes : passes || side == SIDE_A ? "none" : "default";
    char message[MESSAGE_SIZE];
    if (vkhone_check_passes(passes, message, sizeof message) != VKHONE_OK) {
        usage_error(invocation, "%s: %s", options[PASSES_A + side].name, message);
        return false;
    }
    if (passes[0] == '-')
        say_warning(LEADING_REMOVAL_WARNING, passes);
    if (rules && !file_is_readable(rules)) {
        usage_error(invocation, "%s: cannot read %s", options[RULES_A + side].name, rules);
        return false;
    }
    if (rules)
        launch_add_rules(invocation->job, launch, rules);
    launch->settings[SETTING_PASSES] = passes;
    launch->settings[SETTING_CACHE_SIZE] = "0"; /* so that the optimizer's time counts */
    return true;
}

static const char *text_of(const struct invocation *invocation, size_t option, const char *usual) {
    const char *given = option_value(invocation, option);
    return given ? given : usual;
}

static bool plan(const struct invocation *invocation, struct study *study) {
    *study = (struct study){.job = invocation->job,
                            .device_wanted = text_of(invocation, DEVICE, ""),
                            .application = text_of(invocation, APPLICATION, "vkhone stats"),
                            .engine = text_of(invocation, ENGINE, ""),
                            .timeout_seconds = USUAL_TIMEOUT_SECONDS};
    if (!invocation->operand_count) {
        usage_error(invocation, "name the modules, or folders of them");
        return false;
    }
    if (!option_number(invocation, JOBS, 0, MAX_WORKERS, &study->worker_count))
        return false;
    if (!study->worker_count)
        study->worker_count = processor_count();
    return option_number(invocation, TIMEOUT, 1, MAX_TIMEOUT_SECONDS, &study->timeout_seconds) &&
           choose_side(invocation, SIDE_A, &study->sides[SIDE_A]) &&
           choose_side(invocation, SIDE_B, &study->sides[SIDE_B]);
}

static int report(const struct study *study, const char *json_path) {
    struct findings findings = findings_of(study);
    if (!json_path || strcmp(json_path, "-") != 0)
        findings_print(&findings);
    const char *json = json_path ? findings_json(&findings) : NULL;
    if (json && !user_file_write(json_path, json, strlen(json)))
        return EXIT_FAILURE;
    if (!findings.built)
        say_error("no shader could be built under both A and B");
    return findings.built ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run(const struct invocation *invocation) {
    const char *batch = environment_get(STATS_BATCH_VARIABLE);
    if (batch) {
        worker_run(invocation->job, batch);
        return EXIT_SUCCESS;
    }
    struct study study;
    if (!plan(invocation, &study))
        return EXIT_USAGE;
    study.scratch = scratch_folder_make(study.job);
    if (!study.scratch)
        return EXIT_FAILURE;
    bool is_well = true;
    for (uint32_t i = 0; is_well && i < invocation->operand_count; i++)
        is_well = study_add_path(&study, invocation->operands[i]);
    is_well = is_well && study_compile(&study);
    (void)folder_remove(study.scratch);
    return is_well ? report(&study, option_value(invocation, JSON))
                   : launch_exit_status(EXIT_FAILURE, study.interruption);
}

const struct command stats_command = {
    .name = "stats",
    .summary = "Compare what the driver's compiler makes of shaders under two pass lists",
    .usage = "[OPTION]... PATH...",
    .description =
        "Compiles each module on the Vulkan driver under A and under B, without running it. It compares the "
        "driver's statistics, and the processor time of creating the pipeline, with vkhone's own included.\n"
        "A PATH is a module, a folder of .spv files, or a dump folder, whose specialization values are "
        "used.\n"
        "A shader is hurt if it gains scratch memory, loses occupancy, or grows by over 5% and 8 "
        "instructions, "
        "without losing scratch memory or gaining occupancy.\n"
        "It names each shader that the driver refuses, crashes on or hangs on, and goes on. It exits 1 if it "
        "could build none.",
    .options = options,
    .option_count = COUNT_OF(options),
    .run = run,
};
