/* One run of the user's test under a trial rule, and what the runs have shown. */
#pragma once

#include "cli/commands/bisect/search.h"
#include "cli/launch/launch.h"
#include "cli/support/string_set.h"

struct trials {
    struct job *job;
    struct launch launch;
    const char *rule_file; /* the last that the layer loads */
    unsigned run_count;
    process_cause interruption; /* by which the user stopped a run, or 0 */

    /* Gathered from every run, without repeats. */
    bool layer_loaded;
    struct string_set shaders, replaced_shaders;
    string_vector drivers, driver_versions, applications, executables;

    /* Of the last run under the layer: for each of `shaders`, the most bytes that the driver got, or 0. */
    u32_vector sent;

    const char *failure_output; /* of the last run that failed */
};

/*
 * Runs the test under the layer with `rule` added, or without the layer if that is NULL, and shows the
 * verdict beside `label`. Returns whether it passed. Fails the job if it is interrupted or cannot run.
 */
bool trial_passes(struct trials *trials, const char *rule, const char *label);

/* The same several times over. Fails the job, saying that the test is flaky, unless all agree. */
bool trial_passes_steadily(struct trials *trials, const char *rule, const char *label, unsigned times);

_Noreturn void trial_fail_as_flaky(struct trials *trials, const char *label);

/* Runs the test once more, and saves these shaders as given and as sent to the driver. */
void trial_save_shaders(struct trials *trials, const string_vector *hashes, const char *folder);

/* The shaders that the last run sent to the driver in another size than they have in `sent_before`. */
string_vector trial_changed_shaders(const struct trials *trials, const u32_vector *sent_before);

/* The conditions that tie a rule to the driver and the application that the runs have shown. */
const char *trial_binding(const struct trials *trials);

/* The names with `before` ahead of each and `between` between them. */
const char *names_joined(struct job *job, const string_vector *names, const char *before,
                         const char *between);
