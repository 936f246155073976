#include "cli/launch/launch.h"

#include "cli/sources/sources.h"
#include "cli/support/console.h"
#include "cli/support/user_file.h"
#include "os/clock.h"
#include "os/environment.h"
#include "os/file.h"
#include "os/folder.h"
#include "os/loader.h"
#include "os/path.h"
#include "os/strings.h"
#include "rules/modules/module_file.h"
#include "rules/modules/replace_dir.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

enum {
    STATUS_NOT_EXECUTABLE = 126,
    STATUS_NOT_FOUND = 127,
    MAX_REPORT_SIZE = 1 << 30,
    SPARE_ROOM = 1 << 16, /* more than a block, of which a full disk may have left a part */
    /* How long the processes that a program left may idle: before any has used Vulkan, and after. */
    PATIENCE_FOR_START_SECONDS = 30,
    PATIENCE_FOR_END_SECONDS = 4,
};

static const double survey_interval_seconds = 0.5;

/* Processes that use less of a processor than this are idle. */
static const double busy_share = 0.1;

/* What the program is started with. */
struct start {
    const struct launch *launch;
    string_vector variables; /* "NAME=value" */
    const char *report, *output;
};

const char *scratch_folder_make(struct job *job) {
    char *folder;
    int error = folder_make_temporary(&folder);
    if (!error)
        return job_adopt_string(job, folder);
    say_error("cannot make a temporary folder: %s; set %s to a writable one", error_text(error),
              temporary_folder_variable);
    return NULL;
}

const char *scratch_lack_of_room(struct job *job, const char *path) {
    static char blank_line[SPARE_ROOM];
    memset(blank_line, ' ', sizeof blank_line);
    blank_line[sizeof blank_line - 1] = '\n';
    int error = file_append(path, blank_line, sizeof blank_line);
    if (!error)
        return NULL;
    return job_printf(job, "cannot write %s: %s; set %s to a folder with room", path, error_text(error),
                      temporary_folder_variable);
}

struct launch launch_of(const struct invocation *invocation) {
    struct launch launch = {.program = invocation->operands};
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++)
        launch.settings[setting] = option_setting(invocation, setting);
    return launch;
}

/* ---- The environment ---- */

struct settings launch_settings(const struct launch *launch) {
    struct settings settings = {0};
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++)
        if (launch->settings[setting])
            settings_offer(&settings, setting, launch->settings[setting], "the command line");
    settings_offer_environment(&settings);
    settings_offer_file(&settings);
    settings_finish(&settings);
    return settings;
}

void launch_add_rules(struct job *job, struct launch *launch, const char *path) {
    const char *item = job_adopt_string(job, path_list_item(path));
    struct settings settings = launch_settings(launch);
    const char *earlier = settings.values[SETTING_RULES];
    launch->settings[SETTING_RULES] =
        earlier ? job_printf(job, "%s%s%s", earlier, path_list_separator, item) : item;
    settings_free(&settings);
}

static bool reports_to_standard_output(const struct launch *launch) {
    return launch->settings[SETTING_REPORT] && strcmp(launch->settings[SETTING_REPORT], "-") == 0;
}

/* The program may change its working folder before the layer loads, so paths are made absolute here. */
static void pass_settings_on(struct job *job, struct start *start) {
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
        const char *given = start->launch->settings[setting];
        struct settings settings = {0};
        if (!given)
            continue;
        if (setting == SETTING_REPORT && reports_to_standard_output(start->launch))
            given = null_device_path; /* the program's output is its own until it ends */
        settings_offer(&settings, setting, given, "the command line");
        set_variable(job, &start->variables, setting_table[setting].variable,
                     settings.values[setting] ? settings.values[setting] : given);
        settings_free(&settings);
    }
}

static void prepare_variables(struct job *job, struct start *start) {
    for (const char *const *extra = start->launch->environment; extra && *extra; extra++)
        VECTOR_PUSH(job, start->variables, job_string(job, *extra));
    if (start->launch->without_layer) {
        set_variable(job, &start->variables, "DISABLE_VKHONE", "1");
        return;
    }
    installation_show_to_loader(job, &start->variables);
    set_variable(job, &start->variables, "ENABLE_VKHONE", "1");
    set_variable(job, &start->variables, RUN_REPORT_VARIABLE, start->report);
    pass_settings_on(job, start);
}

const char *const *launch_variables(struct job *job, const struct launch *launch, const char *report) {
    struct start start = {.launch = launch, .report = report};
    prepare_variables(job, &start);
    VECTOR_PUSH(job, start.variables, NULL);
    return start.variables.items;
}

/* ---- The process ---- */

static double seconds_since(uint64_t nanoseconds) {
    return (double)(clock_nanoseconds() - nanoseconds) * 1e-9;
}

/* The processes that go on after the program itself, as a launcher's do. */
struct aftermath {
    double processor_seconds;
    unsigned idle_surveys;
    bool was_announced, was_dismissed;
};

/* A game has Vulkan loaded or is busy starting. What does neither is a daemon, and might never end. */
static void watch_aftermath(const struct start *start, struct process *process, struct aftermath *aftermath) {
    struct process_remains remains = process_remains(process, loader_facts.library);
    if (!remains.count || aftermath->was_dismissed)
        return;
    const char *name = start->launch->program[0], *ending = remains.count == 1 ? "" : "es";
    bool is_busy =
        remains.processor_seconds > aftermath->processor_seconds + busy_share * survey_interval_seconds;
    aftermath->processor_seconds = remains.processor_seconds;
    aftermath->idle_surveys = is_busy || remains.uses_library ? 0 : aftermath->idle_surveys + 1;
    int patience = file_exists(start->report) ? PATIENCE_FOR_END_SECONDS : PATIENCE_FOR_START_SECONDS;
    if (remains.was_interrupted || aftermath->idle_surveys * survey_interval_seconds >= patience) {
        say("ending %u process%s that %s left behind", remains.count, ending, name);
        process_dismiss(process);
        aftermath->was_dismissed = true;
    } else if (!start->launch->unattended && !aftermath->was_announced) {
        say("%s has ended; waiting for %u process%s that it started", name, remains.count, ending);
        aftermath->was_announced = true;
    }
}

/* Returns whether the program's time ran out. */
static bool await_program(const struct start *start, struct process *process, uint64_t began) {
    double limit = start->launch->timeout_seconds > 0 ? start->launch->timeout_seconds : INFINITY;
    struct aftermath aftermath = {0};
    for (double left; (left = limit - seconds_since(began)) > 0;) {
        if (process_wait(process, fmin(left, survey_interval_seconds)))
            return false;
        watch_aftermath(start, process, &aftermath);
    }
    process_kill(process);
    return !aftermath.idle_surveys; /* or it was done, but for a daemon */
}

/* Returns 0 or an errno value. */
static int run_program(const struct start *start, struct launch_outcome *outcome) {
    const struct launch *launch = start->launch;
    struct process_request request = {.arguments = launch->program, .variables = start->variables.items};
    if (launch->unattended) {
        request.unattended = true;
        request.input = null_device_path;
    }
    if (launch->unattended && !launch->shares_output) {
        request.output = launch->standard_output ? launch->standard_output : start->output;
        request.errors = start->output;
    }
    uint64_t began = clock_nanoseconds();
    struct process *process;
    int error = process_start(&request, &process);
    if (error)
        return error;
    outcome->timed_out = await_program(start, process, began);
    struct process_outcome end = process_finish(process);
    outcome->seconds = seconds_since(began);
    outcome->orphan_crash = end.orphan_crash;
    outcome->status = end.status;
    outcome->cause = end.cause;
    outcome->interruption = end.interruption;
    return 0;
}

void launch_send_record(struct buffer *record) {
    const char *report = environment_get(RUN_REPORT_VARIABLE);
    record_end(record);
    if (report && !record->failed)
        (void)file_append(report, record->text, record->length);
    buffer_free(record);
}

static void pass_records_on(const struct launch *launch, struct file_contents report) {
    const char *outer_report = environment_get(RUN_REPORT_VARIABLE); /* of a vkhone that runs this one */
    if (outer_report && report.size)
        (void)file_append(outer_report, report.bytes, report.size);
    if (reports_to_standard_output(launch))
        (void)user_file_write("-", report.bytes, report.size);
}

/* A process that was killed may have left half a line, which is dropped. */
static cJSON *read_records(const struct launch *launch, const char *path) {
    cJSON *records = cJSON_CreateArray();
    struct file_contents report;
    (void)file_read(path, MAX_REPORT_SIZE, &report);
    pass_records_on(launch, report);
    for (char *rest = report.bytes, *line; records && (line = string_cut(&rest, "\n"));)
        cJSON_AddItemToArray(records, cJSON_Parse(line));
    free(report.bytes);
    return records;
}

static bool compile_sources(struct job *job, struct start *start, const char *folder) {
    if (start->launch->without_layer)
        return true;
    struct settings settings = launch_settings(start->launch);
    bool compiled = sources_compile(job, &settings, folder);
    settings_free(&settings);
    set_variable(job, &start->variables, RUN_COMPILED_VARIABLE, folder);
    return compiled;
}

bool launch_run(struct job *job, const struct launch *launch, struct launch_outcome *outcome) {
    *outcome = (struct launch_outcome){.status = STATUS_NOT_EXECUTABLE, .output = ""};
    const char *folder = scratch_folder_make(job);
    if (!folder)
        return false;
    struct start start = {.launch = launch,
                          .report = job_printf(job, "%s/report.jsonl", folder),
                          .output = job_printf(job, "%s/output", folder)};
    if (!compile_sources(job, &start, folder)) {
        (void)folder_remove(folder);
        outcome->status = EXIT_FAILURE;
        return false;
    }
    prepare_variables(job, &start);
    VECTOR_PUSH(job, start.variables, NULL);
    int error = run_program(&start, outcome);

    struct file_contents output;
    (void)file_read(start.output, MAX_REPORT_SIZE, &output);
    outcome->records = error ? NULL : read_records(launch, start.report);
    outcome->lack_of_room = scratch_lack_of_room(job, start.report);
    (void)folder_remove(folder);
    if (output.bytes)
        outcome->output = job_adopt_string(job, output.bytes);
    if (error) {
        say_error("cannot run %s: %s", launch->program[0], error_text(error));
        outcome->status = error == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_EXECUTABLE;
    } else if (!outcome->records) {
        job_fail(job, VKHONE_NO_MEMORY, "out of memory");
    }
    return !error;
}

void launch_outcome_free(struct launch_outcome *outcome) {
    cJSON_Delete(outcome->records);
    outcome->records = NULL;
}

void launch_warn_of_misses(struct job *job, const char *folder, const struct launch_outcome *outcome) {
    replace_dir files;
    string_vector hashes = {0};
    (void)replace_dir_read(job, folder, &files);
    FOR_EACH_RECORD(record, outcome, "shader")
    VECTOR_PUSH(job, hashes, field_text(record, "hash"));
    string_vector messages = replace_dir_misses(job, &files, hashes);
    for (uint32_t i = 0; i < messages.count; i++)
        say_warning("%s", messages.items[i]);
}

void launch_explain_absence(const struct launch *launch) {
    if (environment_get("DISABLE_VKHONE"))
        say("the layer never loaded, because DISABLE_VKHONE is set");
    else if (environment_get("VK_LOADER_LAYERS_DISABLE"))
        say("the layer never loaded; VK_LOADER_LAYERS_DISABLE is set, and may be the cause");
    else if (loader_facts.has_registry && loader_distrusts_user())
        say("the layer never loaded; as administrator, it only does after 'vkhone register --machine'");
    else
        say("the layer never loaded: %s made no Vulkan instance, or its loader cannot find the layer "
            "('vkhone doctor' checks that)",
            launch->program[0]);
}

int launch_exit_status(int status, process_cause cause) {
    if (cause)
        process_end_self(cause);
    return status;
}
