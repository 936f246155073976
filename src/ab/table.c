/* The report as a table for a terminal. */
#include "ab/wording.h"

enum {
    SHOWN_PIPELINES = 30
};

#define ROW_FORMAT "%6s %9s %9s %9s  %-17s %-13s %-8s  %s\n"

static void write_row(struct job *job, FILE *stream, double share, const struct pipeline *pipeline) {
    const struct result *result = &pipeline->result;
    char percent[16];
    char speedup[32];
    char interval[64];
    struct estimate estimate = result->estimate;
    snprintf(percent, sizeof percent, "%.1f%%", 100 * share);
    snprintf(speedup, sizeof speedup, "%sx", ratio_text(job, estimate.speedup));
    snprintf(interval, sizeof interval, "%s to %s", ratio_text(job, estimate.low),
             ratio_text(job, estimate.high));
    fprintf(stream, ROW_FORMAT, percent, duration_text(job, result->nanoseconds[SIDE_A]),
            duration_text(job, result->nanoseconds[SIDE_B]), speedup, interval,
            verdict_name(estimate_verdict(estimate)), pipeline_short_hash(job, pipeline),
            pipeline_title(job, pipeline));
}

static void write_rows(const struct comparison *comparison, FILE *stream) {
    fprintf(stream, ROW_FORMAT, "share", "A", "B", "speed-up", "95% interval", "verdict", "shader",
            "pipeline");
    struct shortlist list = comparison_shortlist(comparison, SHOWN_PIPELINES);
    for (uint32_t i = 0; i < list.shown.count; i++)
        write_row(comparison->job, stream, comparison_share(comparison, list.shown.items[i]),
                  list.shown.items[i]);
    string_vector unlisted = unlisted_time(comparison, &list);
    for (uint32_t i = 0; i < unlisted.count; i++)
        fprintf(stream, "%s\n", unlisted.items[i]);
    fputc('\n', stream);
}

void report_write_table(const struct ab_report *report, FILE *stream) {
    const struct comparison *comparison = &report->comparison;
    struct job *job = comparison->job;
    for (enum side side = 0; side < SIDE_COUNT; side++)
        fprintf(stream, "%s: %s\n", side_name(side), printable(job, report->labels[side]));
    if (comparison->device.name)
        fprintf(stream, "On %s\n", printable(job, comparison->device.name));
    fprintf(stream, "From %s\n\n", report_basis(report));
    if (comparison->compared.count)
        write_rows(comparison, stream);
    fprintf(stream, "%s\n", report_conclusion(report));
    if (report->output == OUTPUT_SAME)
        fputs("A and B gave the same output.\n", stream);
    string_vector caveats = report_caveats(report);
    for (uint32_t i = 0; i < caveats.count; i++)
        fprintf(stream, "%s\n", caveats.items[i]);
}
