/* The words and numbers that reports share. Strings live in the job's memory. */
#pragma once

#include "ab/report.h"

const char *side_name(enum side side);

/* Three digits and a unit: "41.3 us". */
const char *duration_text(struct job *job, double nanoseconds);

/* The same, but "" for none. */
const char *optional_duration_text(struct job *job, double nanoseconds);

/* "1.104", "12.5": more digits near 1, where they decide. */
const char *ratio_text(struct job *job, double ratio);

/* "1.104x (1.081 to 1.127)" */
const char *estimate_text(struct job *job, struct estimate estimate);

/* "vertex + fragment" */
const char *pipeline_stages_text(struct job *job, const struct pipeline *pipeline);

/* The name made printable, or else the stages. */
const char *pipeline_title(struct job *job, const struct pipeline *pipeline);

/* The start of its main shader's hash: enough for a rule. */
const char *pipeline_short_hash(struct job *job, const struct pipeline *pipeline);

/* The median, or a negative number if the side never made the pipeline. */
double pipeline_creation_time(const struct pipeline *pipeline, enum side side);

/* Adds a line on what the whole has beyond the time of the rows, if that is worth one. */
void add_other_work(struct job *job, string_vector *lines, double listed, double whole);

/* Lines on the time that is in none of the shown rows. */
string_vector unlisted_time(const struct comparison *comparison, const struct shortlist *list);

/* "12 pairs of runs; stopped because the intervals were tight" */
const char *report_basis(const struct ab_report *report);

/* One sentence on the whole. */
const char *report_conclusion(const struct ab_report *report);

/* Adds sentences on what the timestamps missed. */
void add_measuring_caveats(const struct comparison *comparison, string_vector *caveats);

/* Sentences on all that the figures leave out: failed runs, differing output, untimed work. */
string_vector report_caveats(const struct ab_report *report);
