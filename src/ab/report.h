/* The three forms of an A/B report. The application's names are plain text in each. */
#pragma once

#include "ab/comparison.h"

#include <stdio.h>

struct failed_run {
    enum side side; /* SIDE_COUNT for a live run */
    const char *reason;
};

/* From the best to the worst. */
enum output_check {
    OUTPUT_UNCHECKED,
    OUTPUT_SAME,
    OUTPUT_DIFFERENT, /* each side repeats itself, and they disagree */
    OUTPUT_UNSTABLE,  /* a side disagrees with itself */
};

struct ab_report {
    struct comparison comparison; /* analyzed */
    char *const *program;         /* ends with NULL */
    const char *labels[SIDE_COUNT];
    const char *stop_reason; /* completes "stopped because" */
    VECTOR(struct failed_run) failures;
    enum output_check output;
    const char *output_difference; /* the first that was found, or NULL */
    bool has_same_code;            /* both sides sent it to the driver */
};

void report_write_table(const struct ab_report *report, FILE *stream);
void report_write_json(const struct ab_report *report, FILE *stream);
void report_write_html(const struct ab_report *report, FILE *stream);
