/* vkhone ab: measures which of two ways to treat a program's shaders is faster on this GPU. */
#include "ab/wording.h"
#include "cli/launch/experiment.h"
#include "cli/support/console.h"
#include "cli/support/user_file.h"

#include <math.h>
#include <stdlib.h>

enum {
    EXIT_SLOWER = 3
};

enum {
    PASSES_A = EXPERIMENT_OPTION_COUNT,
    PASSES_B,
    REPLACE_DIR_A,
    REPLACE_DIR_B,
    RULES_A,
    RULES_B,
    COMMAND_B,
    LIVE,
    CHECK_STDOUT,
    CHECK_FILE,
    TOLERANCE,
    FLOAT_BITS,
    FAIL_IF_SLOWER,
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
    [COMMAND_B] = {"--b-command", NULL, "COMMAND",
                   "Run this shell command as B, with A's passes unless --b is given"},
    [LIVE] = {"--live", NULL, NULL, "Alternate A and B from frame to frame, within one run"},
    [CHECK_STDOUT] = {"--check-stdout", NULL, NULL, "Check that A and B give the same standard output"},
    [CHECK_FILE] = {"--check-file", NULL, "FILE",
                    "Check that A and B write the same to this file; may be repeated"},
    [TOLERANCE] = {"--tolerance", NULL, "NUMBER", "Let checked floats differ by this fraction, such as 1e-5"},
    [FLOAT_BITS] = {"--float-bits", NULL, "BITS",
                    "The floats of a checked binary file have 16, 32 (default) or 64 bits"},
    [FAIL_IF_SLOWER] = {"--fail-if-slower", NULL, "PERCENT",
                        "Exit 3 if the whole or a pipeline is surely slower in B by more than this"},
    [JSON] = {"--json", NULL, "FILE", "Also write the report as JSON"},
    [HTML] = {"--html", NULL, "FILE", "Also write the report as a web page"},
};

struct ab_test {
    const struct invocation *invocation;
    struct experiment experiment;
    struct contender contenders[SIDE_COUNT];
    double allowed_percent; /* by which B may be slower */
    int status;
};

/* Two commands get the same passes, so that nothing else tells them apart. */
static const char *passes_of(const struct invocation *invocation, enum side side) {
    bool has_two_commands = option_value(invocation, COMMAND_B);
    const char *passes = option_value(invocation, PASSES_A + side);
    if (!passes && (side == SIDE_B || has_two_commands))
        passes = option_setting(invocation, SETTING_PASSES);
    if (!passes && has_two_commands)
        passes = option_value(invocation, PASSES_A);
    if (!passes)
        return side == SIDE_A || has_two_commands ? "none" : "default";
    return *passes ? passes : "none";
}

/* Returns false after a usage_error. */
static bool read_contender(const struct invocation *invocation, enum side side, struct contender *contender) {
    struct job *job = invocation->job;
    *contender = (struct contender){.passes = passes_of(invocation, side),
                                    .replace_dir = option_value(invocation, REPLACE_DIR_A + side),
                                    .rules = option_value(invocation, RULES_A + side)};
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
    const char *command = side == SIDE_B ? option_value(invocation, COMMAND_B) : NULL;
    if (command) {
        char *const words[] = {process_shell[0], process_shell[1], job_string(job, command), NULL};
        contender->program = job_copy(job, words, COUNT_OF(words), sizeof *words);
        contender->label = job_printf(job, "%s, running %s", contender->label, command);
    }
    return true;
}

/* Returns false after a usage_error. */
static bool read_checks(const struct invocation *invocation, struct experiment *experiment) {
    experiment->checks_standard_output = option_value(invocation, CHECK_STDOUT);
    for (uint32_t i = 0; i < invocation->options.count; i++)
        if (invocation->options.items[i].option == &options[CHECK_FILE])
            VECTOR_PUSH(invocation->job, experiment->checked_files, invocation->options.items[i].value);
    struct tolerance *tolerance = &experiment->tolerance;
    tolerance->float_bits = 32;
    if (!option_real(invocation, TOLERANCE, &tolerance->amount) ||
        !option_number(invocation, FLOAT_BITS, 16, 64, &tolerance->float_bits))
        return false;
    const char *fault = NULL;
    if (tolerance->float_bits & (tolerance->float_bits - 1))
        fault = "--float-bits takes 16, 32 or 64";
    else if (option_value(invocation, FLOAT_BITS) && !option_value(invocation, TOLERANCE))
        fault = "--float-bits needs --tolerance";
    else if (option_value(invocation, TOLERANCE) && !experiment->checks_standard_output &&
             !experiment->checked_files.count)
        fault = "--tolerance needs --check-file or --check-stdout";
    if (fault)
        usage_error(invocation, "%s", fault);
    return !fault;
}

static bool fits_live(const struct invocation *invocation) {
    static const size_t unfit[] = {RULES_A,           RULES_B,         COMMAND_B,   CHECK_STDOUT,
                                   CHECK_FILE,        OPTION_WARM_UP,  OPTION_RUNS, OPTION_MAX_RUNS,
                                   OPTION_TIME_LIMIT, OPTION_PRECISION};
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

/* Says so if even the best end of the interval is too slow. */
static bool is_too_slow(const struct ab_test *test, const struct result *result, const char *title) {
    double least_percent = 100 / result->estimate.high - 100;
    if (least_percent <= test->allowed_percent)
        return false;
    say("%s is slower in B by at least %.1f%%, and the limit is %g%%", title, least_percent,
        test->allowed_percent);
    return true;
}

static bool exceeds_limit(const struct ab_test *test, const struct comparison *comparison) {
    const unsigned most_named = 10;
    unsigned count = is_too_slow(test, &comparison->whole, "the whole");
    for (uint32_t i = 0; i < comparison->compared.count && count < most_named; i++) {
        const struct pipeline *pipeline = comparison->compared.items[i];
        count += is_too_slow(test, &pipeline->result, pipeline_title(comparison->job, pipeline));
    }
    return count > 0;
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
    report_write_table(&report, user_file_is_standard(json) || user_file_is_standard(html) ? stderr : stdout);
    fflush(stdout);
    bool saved = user_file_print(json, print_json, &report);
    saved &= user_file_print(html, print_html, &report);
    bool all_is_well = saved && result_has_estimate(&report.comparison.whole) && report.failures.count == 0 &&
                       (report.output == OUTPUT_UNCHECKED || report.output == OUTPUT_SAME);
    if (all_is_well)
        test->status = exceeds_limit(test, &report.comparison) ? EXIT_SLOWER : EXIT_SUCCESS;
}

static int run(const struct invocation *invocation) {
    struct ab_test test = {.invocation = invocation, .allowed_percent = INFINITY, .status = EXIT_FAILURE};
    struct experiment *experiment = &test.experiment;
    if (!experiment_configure(experiment, invocation) ||
        !read_contender(invocation, SIDE_A, &test.contenders[SIDE_A]) ||
        !read_contender(invocation, SIDE_B, &test.contenders[SIDE_B]) ||
        (option_value(invocation, LIVE) && !fits_live(invocation)) || !read_checks(invocation, experiment) ||
        !option_real(invocation, FAIL_IF_SLOWER, &test.allowed_percent))
        return EXIT_USAGE;
    if (!contender_load(invocation->job, &test.contenders[SIDE_A]) ||
        !contender_load(invocation->job, &test.contenders[SIDE_B]) ||
        !user_file_can_write_both(option_value(invocation, JSON), option_value(invocation, HTML)))
        return EXIT_FAILURE;

    experiment_conduct(experiment, conduct, &test);
    return launch_exit_status(test.status, experiment->interruption);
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
        "It exits 1 if a run failed, a side did not get its rules or replacements, a checked output "
        "differed, "
        "or nothing could be compared. Otherwise it exits 0 whatever the verdict, or 3 by --fail-if-slower.",
    .options = options,
    .option_count = COUNT_OF(options),
    .flags = COMMAND_RUNS_PROGRAM | COMMAND_TAKES_SETTINGS,
    .run = run,
};
