/* What `vkhone stats` is asked, and what it finds. Everything lives in the job's memory. */
#pragma once

#include "ab/comparison.h"
#include "cli/launch/launch.h"

struct statistic {
    const char *name, *text;
    double value;
};

/* What one side made of a shader. */
struct build {
    const char *error; /* why it could not be built, or NULL */
    double nanoseconds;
    VECTOR(struct statistic) statistics;
    const char *skipped; /* why the layer sent the original, or NULL */
    string_vector rules; /* that fired */
};

/* An entry point of a module, with one set of specialization values. */
struct subject {
    const char *file;
    const char *title;       /* the file, and whatever tells it from the file's other subjects; printable */
    const char *source;      /* where the workers find the module; NULL if there is nothing to compile */
    const char *entry_point; /* NULL if the module could not be read */
    const char *stage_name;
    uint32_t stage;
    const char *specialization; /* a JSON array, as in the dump */
    struct build builds[SIDE_COUNT];
};

struct study {
    struct job *job;
    struct launch sides[SIDE_COUNT];
    const char *device_wanted, *application, *engine;
    unsigned worker_count, timeout_seconds;
    const char *scratch;

    VECTOR(struct subject) subjects;
    const char *device, *driver;
    bool has_statistics;
    process_cause interruption;
};

static inline bool subject_is_built(const struct subject *subject) {
    return !subject->builds[SIDE_A].error && !subject->builds[SIDE_B].error;
}

/* Adds the subjects of a module, or of all below a folder. Returns false, having said why, if it finds none.
 */
bool study_add_path(struct study *study, const char *path);

/* Compiles every subject on both sides. Returns false after an interruption, or having said why it cannot. */
bool study_compile(struct study *study);
