#include "cli/commands/bisect/trial.h"

#include "cli/support/console.h"
#include "cli/support/user_file.h"
#include "host/standard_paths.h"
#include "os/folder.h"
#include "os/path.h"
#include "rules/facts.h"

#include <stdlib.h>

const char *names_joined(struct job *job, const string_vector *names, const char *before,
                         const char *between) {
    struct buffer text = {0};
    buffer_append(&text, "", 0);
    for (uint32_t i = 0; i < names->count; i++)
        buffer_printf(&text, "%s%s%s", i ? between : "", before, names->items[i]);
    return job_adopt_string(job, buffer_take(&text));
}

static void gather(struct trials *trials, const struct launch_outcome *outcome) {
    struct job *job = trials->job;
    trials->sent = (u32_vector){0};
    VECTOR_RESET_ZERO(job, trials->sent, trials->shaders.strings.count);
    FOR_EACH_RECORD(record, outcome, "shader") {
        uint32_t index = string_set_add(job, &trials->shaders, field_text(record, "hash"));
        uint32_t size = (uint32_t)field_number(record, "bytes_out");
        if (index == trials->sent.count)
            VECTOR_PUSH(job, trials->sent, size);
        else if (size > trials->sent.items[index])
            trials->sent.items[index] = size;
        if (field_is(record, "result", "replaced"))
            string_set_add(job, &trials->replaced_shaders, field_text(record, "hash"));
    }
    FOR_EACH_RECORD(record, outcome, "device") {
        strings_add_new(job, &trials->drivers, field_text(record, "driver"));
        strings_add_new(job, &trials->driver_versions, field_text(record, "driver_version"));
        strings_add_new(job, &trials->applications, field_text(record, "application"));
        strings_add_new(job, &trials->executables, field_text(record, "executable"));
    }
    trials->layer_loaded |= launch_loaded_layer(outcome);
}

static const char *verdict_of(struct job *job, const struct launch_outcome *outcome) {
    if (outcome->timed_out)
        return "fails (timed out)";
    if (outcome->cause)
        return job_printf(job, "fails (%s)", process_cause_text(outcome->cause));
    if (outcome->orphan_crash)
        return job_printf(job, "fails (%s in a process that it started)",
                          process_cause_text(outcome->orphan_crash));
    return outcome->status ? job_printf(job, "fails (exit status %d)", outcome->status) : "passes";
}

bool trial_passes(struct trials *trials, const char *rule, const char *label) {
    struct launch_outcome outcome;
    trials->launch.without_layer = !rule;
    progress_show("run %u: %s ...", ++trials->run_count, label);
    if ((rule && !user_file_write(trials->rule_file, rule, strlen(rule))) ||
        !launch_run(trials->job, &trials->launch, &outcome))
        job_fail(trials->job, VKHONE_UNSUPPORTED, "the test could not be run");
    if (rule)
        gather(trials, &outcome);
    launch_outcome_free(&outcome);
    trials->interruption = outcome.interruption;
    if (outcome.interruption)
        job_fail(trials->job, VKHONE_UNSUPPORTED, "interrupted");
    if (outcome.lack_of_room)
        job_fail(trials->job, VKHONE_UNSUPPORTED, "%s", outcome.lack_of_room);
    say("run %u: %s: %s", trials->run_count, label, verdict_of(trials->job, &outcome));
    bool passes = !outcome.status && !outcome.timed_out && !outcome.orphan_crash;
    if (!passes)
        trials->failure_output = outcome.output;
    return passes;
}

void trial_fail_as_flaky(struct trials *trials, const char *label) {
    job_fail(trials->job, VKHONE_UNSUPPORTED,
             "the test is flaky: it both passed and failed %s, so no search can be trusted. Make it steady, "
             "for example by looping until it fails",
             label);
}

bool trial_passes_steadily(struct trials *trials, const char *rule, const char *label, unsigned times) {
    bool passes = trial_passes(trials, rule, label);
    while (--times)
        if (trial_passes(trials, rule, label) != passes)
            trial_fail_as_flaky(trials, label);
    return passes;
}

string_vector trial_changed_shaders(const struct trials *trials, const u32_vector *sent_before) {
    string_vector changed = {0};
    for (uint32_t i = 0; i < trials->sent.count; i++) {
        uint32_t size = trials->sent.items[i];
        if (size && (i >= sent_before->count || size != sent_before->items[i]))
            VECTOR_PUSH(trials->job, changed, trials->shaders.strings.items[i]);
    }
    return changed;
}

static void save_dump(struct job *job, const char *dumps, const char *name, const char *folder) {
    const char *path = job_printf(job, "%s/%s", folder, name);
    struct file_contents module;
    if (!user_file_read(job_printf(job, "%s/%s", dumps, name), &module))
        return;
    (void)folder_make(folder, FILE_SHARED); /* writing says what is wrong */
    if (user_file_write(path, module.bytes, module.size))
        say("saved %s, %s", path, strstr(name, ".out.") ? "as sent to the driver" : "as the program gave it");
    free(module.bytes);
}

void trial_save_shaders(struct trials *trials, const string_vector *hashes, const char *folder) {
    /* The dumps go beside the rule file, and are removed with it. */
    const char *file = trials->rule_file;
    const char *dumps = job_printf(trials->job, "%.*s", (int)(path_name(file) - file - 1), file);
    trials->launch.settings[SETTING_DUMP_DIR] = dumps;
    (void)trial_passes(trials, "", "to save the modules");

    string_vector names;
    if (job_list_folder(trials->job, dumps, &names) != 0)
        return;
    for (uint32_t name = 0; name < names.count; name++)
        for (uint32_t i = 0; i < hashes->count; i++)
            if (strncmp(names.items[name], hashes->items[i], strlen(hashes->items[i])) == 0)
                save_dump(trials->job, dumps, names.items[name], folder);
}

const char *trial_binding(const struct trials *trials) {
    struct job *job = trials->job;
    if (trials->drivers.count == 0)
        return "";
    const char *text = job_printf(job, "driver = %s\n", names_joined(job, &trials->drivers, "", ", "));
    if (trials->driver_versions.count == 1)
        text = job_printf(job, "%s# driver_version = %s\n", text, trials->driver_versions.items[0]);
    if (trials->applications.count == 1 && *trials->applications.items[0])
        return job_printf(job, "%sapplication = %s\n", text,
                          glob_for_text(job, trials->applications.items[0]));
    if (trials->executables.count == 1 && *trials->executables.items[0])
        return job_printf(job, "%sexecutable = %s\n", text, glob_for_text(job, trials->executables.items[0]));
    return job_printf(job, "%s# The test runs several applications, so this rule names none.\n", text);
}
