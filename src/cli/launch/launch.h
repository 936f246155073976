/* Runs a program under the layer that belongs with this vkhone, and reads what the layer reported. */
#pragma once

#include "ab/fields.h"
#include "cli/launch/installation.h"
#include "cli/support/command.h"
#include "host/report.h"
#include "os/process.h"

struct launch {
    char *const *program;                /* with its arguments; ends with NULL */
    const char *settings[SETTING_COUNT]; /* NULL leaves a setting to the environment and the settings file */
    const char *const *environment;      /* further "NAME=value", ending with NULL; or NULL */
    bool without_layer;
    bool unattended;             /* it gets no input, and its output is kept in the outcome */
    bool shares_output;          /* though unattended, it writes where vkhone does */
    const char *standard_output; /* a file that gets that part of an unattended output instead; or NULL */
    double timeout_seconds;      /* after which it is killed; 0 for never */
};

struct launch_outcome {
    int status;          /* as a shell gives it: 128 + the signal, or 126 or 127 if it could not start */
    process_cause cause; /* that cut it short, or 0 */
    process_cause orphan_crash; /* of a process that had outlived its parent, or 0 */
    bool timed_out;
    const char *lack_of_room;   /* why the layer's records may be incomplete, or NULL */
    process_cause interruption; /* by which the user asked vkhone itself to stop, or 0 */
    double seconds;
    cJSON *records;     /* an array of the report's records, from every process of the program */
    const char *output; /* of an unattended program */
};

/* The invocation's program and settings. */
struct launch launch_of(const struct invocation *invocation);

/* The settings that the layer will end up with, but for the program's own. Free them with settings_free. */
struct settings launch_settings(const struct launch *launch);

/* Has the layer read this file or folder after all other rules. */
void launch_add_rules(struct job *job, struct launch *launch, const char *path);

/* For starting the program oneself: its further environment, ending with NULL. The layer appends to `report`.
 */
const char *const *launch_variables(struct job *job, const struct launch *launch, const char *report);

/*
 * Waits for the program and all that it starts, and passes interrupts on. Nothing of it runs afterwards.
 * Returns false, having said why, if it could not start.
 */
bool launch_run(struct job *job, const struct launch *launch, struct launch_outcome *outcome);
void launch_outcome_free(struct launch_outcome *outcome);

static inline bool launch_loaded_layer(const struct launch_outcome *outcome) {
    return outcome->records->child != NULL;
}

/* Warns of the files in a folder of replacements that named none of the shaders, or several. */
void launch_warn_of_misses(struct job *job, const char *folder, const struct launch_outcome *outcome);

/* For a vkhone that another has launched: ends a record, adds it to that run's report, and frees it. */
void launch_send_record(struct buffer *record);

/* Says that the layer never loaded, and the likely cause. */
void launch_explain_absence(const struct launch *launch);

/* For exiting as a program did: returns `status`, unless there is a cause, which then ends vkhone too. */
int launch_exit_status(int status, process_cause cause);

/* A new private folder, or NULL after saying why not. It is for the caller to remove. */
const char *scratch_folder_make(struct job *job);

/* NULL if this file of JSON lines in a scratch folder can still grow, and so has lost none. Or else why not.
 */
const char *scratch_lack_of_room(struct job *job, const char *path);

#define FOR_EACH_RECORD(record, outcome, event)                                                              \
    for (const cJSON *(record) = (outcome)->records->child; (record); (record) = (record)->next)             \
        if (field_is(record, "event", event))
