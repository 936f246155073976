/* vkhone ab: measures which of two ways to treat a program's shaders is faster on this GPU. */
#include "cli/launch/experiment.h"
#include "cli/support/console.h"
#include "cli/support/user_file.h"
#include "os/output.h"

#include <stdlib.h>

enum {
    PASSES_A = EXPERIMENT_OPTION_COUNT,
    PASSES_B,
    REPLACE_DIR_A,
    REPLACE_DIR_B,
    RULES_A,
    RULES_B,
    LIVE,
    CHECK_STDOUT,
    CHECK_FILE,
    JSON,
    HTML,
};

static const struct command_option options[] = {
    EXPERIMENT_OPTIONS,
    [PASSES_A] = {"--a", NULL, "LIST", "The pass list of A (default: none)"},
    [PASSES_B] = {"--b", NULL, "LIST", "The pass list of B (default: --passes, or else default)"},
    [REPLACE_DIR_A] = {"--a-replace-dir", NULL, "DIR", "Replacement shaders for A alone"},
    [REPLACE_DIR_B] = {"--b-replace-dir", NULL, "DIR", "Replacement shaders for B alone"},
    [RULES_A] = {"--a-rules", NULL, "FILE", "Further rules for A alone"},
    [RULES_B] = {"--b-rules", NULL, "FILE", "Further rules for B alone"},
    [LIVE] = {"--live", NULL, NULL, "Alternate A and B from frame to frame, within one run"},
    [CHECK_STDOUT] = {"--check-stdout", NULL, NULL, "Check that A and B give the same standard output"},
    [CHECK_FILE] = {"--check-file", NULL, "FILE",
                    "Check that A and B write the same to this file; may be repeated"},
    [JSON] = {"--json", NULL, "FILE", "Also write the report as JSON"},
    [HTML] = {"--html", NULL, "FILE", "Also write the report as a web page"},
};

struct ab_test {
    const struct invocation *invocation;
    struct experiment experiment;
    struct contender contenders[SIDE_COUNT];
    bool all_is_well;
};

/* Returns false after a usage_error. */
static bool read_contender(const struct invocation *invocation, enum side side, struct contender *contender) {
    struct job *job = invocation->job;
    const char *passes = option_value(invocation, PASSES_A + side);
    if (!passes && side == SIDE_B)
        passes = option_setting(invocation, SETTING_PASSES);
    *contender = (struct contender){.passes = side == SIDE_A ? "none" : "default",
                                    .replace_dir = option_value(invocation, REPLACE_DIR_A + side),
                                    .rules = option_value(invocation, RULES_A + side)};
    if (passes)
        contender->passes = *passes ? passes : "none";
    char message[MESSAGE_SIZE];
    if (vkhone_check_passes(contender->passes, message, sizeof message) != VKHONE_OK) {
        usage_error(invocation, "%s: %s", options[PASSES_A + side].name, message);
        return false;
    }
    contender->label = contender->passes;
    const char *paths[] = {contender->replace_dir, contender->rules};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        if (!paths[i])
            continue;
        if (!file_is_readable(paths[i])) {
            usage_error(invocation, "cannot read %s", paths[i]);
            return false;
        }
        contender->label = job_printf(job, "%s, with %s", contender->label, paths[i]);
    }
    return true;
}

static bool fits_live(const struct invocation *invocation) {
    static const size_t unfit[] = {RULES_A,         RULES_B,           CHECK_STDOUT,
                                   CHECK_FILE,      OPTION_WARM_UP,    OPTION_RUNS,
                                   OPTION_MAX_RUNS, OPTION_TIME_LIMIT, OPTION_PRECISION};
    for (size_t i = 0; i < COUNT_OF(unfit); i++)
        if (option_value(invocation, unfit[i])) {
            usage_error(invocation, "%s needs separate runs, and --live has only one",
                        options[unfit[i]].name);
            return false;
        }
    return true;
}

static void print_json(FILE *stream, const void *report) {
    report_write_json(report, stream);
}

static void print_html(FILE *stream, const void *report) {
    report_write_html(report, stream);
}

static bool save(const struct ab_report *report, const char *path,
                 void (*print)(FILE *stream, const void *report)) {
    if (!path)
        return true;
    struct file_contents text;
    if (output_capture(print, report, &text) != 0)
        job_fail(report->comparison.job, VKHONE_NO_MEMORY, "out of memory");
    bool saved = user_file_write(path, text.bytes, text.size);
    free(text.bytes);
    return saved;
}

static bool is_standard_output(const char *path) {
    return path && strcmp(path, "-") == 0;
}

static void conduct(struct job *job, void *context) {
    (void)job;
    struct ab_test *test = context;
    say("measuring A (%s) against B (%s)", test->contenders[SIDE_A].label, test->contenders[SIDE_B].label);
    struct ab_report report = option_value(test->invocation, LIVE)
                                  ? experiment_compare_live(&test->experiment, test->contenders)
                                  : experiment_compare(&test->experiment, test->contenders);
    const char *json = option_value(test->invocation, JSON);
    const char *html = option_value(test->invocation, HTML);
    report_write_table(&report, is_standard_output(json) || is_standard_output(html) ? stderr : stdout);
    fflush(stdout);
    bool saved = save(&report, json, print_json);
    saved &= save(&report, html, print_html);
    test->all_is_well = saved && result_has_estimate(&report.comparison.whole) &&
                        report.failures.count == 0 &&
                        (report.output == OUTPUT_UNCHECKED || report.output == OUTPUT_SAME);
}

static int run(const struct invocation *invocation) {
    struct ab_test test = {.invocation = invocation};
    struct experiment *experiment = &test.experiment;
    if (!experiment_configure(experiment, invocation) ||
        !read_contender(invocation, SIDE_A, &test.contenders[SIDE_A]) ||
        !read_contender(invocation, SIDE_B, &test.contenders[SIDE_B]) ||
        (option_value(invocation, LIVE) && !fits_live(invocation)))
        return EXIT_USAGE;
    experiment->checks_standard_output = option_value(invocation, CHECK_STDOUT);
    for (uint32_t i = 0; i < invocation->options.count; i++)
        if (invocation->options.items[i].option == &options[CHECK_FILE])
            VECTOR_PUSH(invocation->job, experiment->checked_files, invocation->options.items[i].value);

    experiment_conduct(experiment, conduct, &test);
    return launch_exit_status(!test.all_is_well, experiment->interruption);
}

const struct command ab_command = {
    .name = "ab",
    .summary = "Measure whether A's or B's shaders are faster on this GPU",
    .usage = "[OPTION]... -- APP [ARGUMENT]...",
    .description =
        "Runs APP again and again, as A and as B in turn, and times each pipeline on the GPU. "
        "It prints A's time over B's for each pipeline and for the whole, with a 95% interval and a verdict "
        "on B: faster, slower or inconclusive.\n"
        "It stops when the intervals are tight or a limit is reached. Ctrl-C stops it early, with a report.\n"
        "It exits 0 whatever the verdict, and 1 if a run failed, a checked output differed, or nothing could "
        "be compared.",
    .options = options,
    .option_count = COUNT_OF(options),
    .flags = COMMAND_RUNS_PROGRAM | COMMAND_TAKES_SETTINGS,
    .run = run,
};
