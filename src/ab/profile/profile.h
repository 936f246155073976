/* Where the GPU time and the creation time of one run went, and the three forms of that report. */
#pragma once

#include "ab/comparison.h"

#include <stdio.h>

struct profile_row {
    const struct pipeline *pipeline;
    double commands, nanoseconds;
    double share;                 /* of the time in all rows of its kind */
    double first_use_nanoseconds; /* what first uses took beyond a later one; not in `nanoseconds` */
    bool has_only_first_uses;     /* so `nanoseconds` may hold the driver's compiling */
};

typedef VECTOR(struct profile_row) profile_rows;

struct profile {
    struct comparison run; /* read as side A */
    char *const *program;  /* ends with NULL */
    const char *failure;   /* how the program failed, or NULL */

    /* Set by profile_analyze. */
    profile_rows pipelines, passes; /* costliest first */
    profile_rows creations;         /* the pipelines again, slowest to get ready first */
    double pipeline_nanoseconds, whole_nanoseconds, creation_nanoseconds, first_use_nanoseconds;
};

void profile_analyze(struct profile *profile);

void profile_write_table(const struct profile *profile, FILE *stream);
void profile_write_json(const struct profile *profile, FILE *stream);
void profile_write_html(const struct profile *profile, FILE *stream);

/* ---- What the forms share ---- */

/* How many of the rows a report with room for `room` shows. Rows that never ran are left out. */
uint32_t profile_shown_count(profile_rows rows, uint32_t room);

/* Lines on the rows after those. */
string_vector profile_unlisted(struct job *job, profile_rows rows, uint32_t shown);

/* Its title, with a mark if it has only first uses. */
const char *profile_row_title(struct job *job, const struct profile_row *row);

/* One sentence each. */
const char *profile_time_summary(const struct profile *profile);
const char *profile_creation_summary(const struct profile *profile);

string_vector profile_caveats(const struct profile *profile);
