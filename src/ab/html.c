/* The report as one HTML page with inline SVG. */
#include "ab/page.h"
#include "ab/wording.h"

#include <math.h>

enum {
    SHOWN_PIPELINES = 60,
    ROW_HEIGHT = 32,
    STRIP_HEIGHT = 28,
    JITTER_STEPS = 5, /* samples are staggered, so that equal ones stay visible */
    JITTER_PIXELS = 3,
};

/* A logarithmic axis, drawn across a range of percentages of a plot's width. */
struct axis {
    double least, most;
    double left, right;
};

static double position(struct axis axis, double value) {
    double fraction = log(value / axis.least) / log(axis.most / axis.least);
    return axis.left + (axis.right - axis.left) * fmin(fmax(fraction, 0), 1);
}

/* Symmetric about 1. One wild interval does not squeeze the rest: it runs off the edge. */
static struct axis speedup_axis(pipeline_vector shown) {
    static const double reaches[] = {1.02, 1.05, 1.1, 1.2, 1.5, 2, 4, 10, 25, 100, 1000};
    double needed = 1;
    for (uint32_t i = 0; i < shown.count; i++) {
        struct estimate estimate = shown.items[i]->result.estimate;
        double effect = fmax(estimate.speedup, 1 / estimate.speedup);
        needed = fmax(needed, effect * fmin(estimate.high / estimate.speedup, 1.5));
    }
    size_t i = 0;
    while (reaches[i] < needed && i + 1 < COUNT_OF(reaches))
        i++;
    return (struct axis){1 / reaches[i], reaches[i], 0, 100};
}

static void write_axis_labels(FILE *stream, struct axis axis) {
    fputs("<svg height='18' aria-hidden='true'>", stream);
    const double marks[] = {axis.least, 1, axis.most};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        fprintf(stream, "<text x='%.2f%%' y='13' text-anchor='middle'>%.*gx</text>", position(axis, marks[i]),
                marks[i] < 1 ? 2 : 4, marks[i]);
    fputs("</svg>", stream);
}

static void write_interval_plot(struct job *job, FILE *stream, struct axis axis, struct estimate estimate) {
    fprintf(stream, "<svg class='%s' height='%d' role='img' aria-label='%s'>",
            verdict_name(estimate_verdict(estimate)), ROW_HEIGHT, estimate_text(job, estimate));
    fputs("<line class='grid' y2='100%'/><line class='grid' x1='100%' x2='100%' y2='100%'/>"
          "<line class='even' x1='50%' x2='50%' y2='100%'/>",
          stream);
    fprintf(stream,
            "<line class='interval' x1='%.2f%%' x2='%.2f%%' y1='50%%' y2='50%%'/>"
            "<circle cx='%.2f%%' cy='50%%' r='4'/></svg>",
            position(axis, estimate.low), position(axis, estimate.high), position(axis, estimate.speedup));
}

static void write_result_cells(struct job *job, FILE *stream, struct axis axis, const struct result *result,
                               double share) {
    struct estimate estimate = result->estimate;
    const char *verdict = verdict_name(estimate_verdict(estimate));
    fprintf(stream, "<td>%.1f%%<td>%s<td>%s<td>%sx<td>%s to %s<td class='plot'>", 100 * share,
            duration_text(job, result->nanoseconds[SIDE_A]), duration_text(job, result->nanoseconds[SIDE_B]),
            ratio_text(job, estimate.speedup), ratio_text(job, estimate.low), ratio_text(job, estimate.high));
    write_interval_plot(job, stream, axis, estimate);
    fprintf(stream, "<td class='%s'>%s\n", verdict, verdict);
}

static void write_speedups(const struct comparison *comparison, const struct shortlist *list, FILE *stream) {
    struct job *job = comparison->job;
    struct axis axis = speedup_axis(list->shown);
    fputs("<h2>Speed-up of B over A</h2>\n<p class='note'>A pipeline's times are for one draw or dispatch. "
          "The intervals hold together, with 95% confidence.</p>\n<div class='scroll'><table id='speedups'>"
          "<thead><tr><th>Pipeline<th>Shader<th>Share<th>A<th>B<th>Speed-up<th>Interval<th class='plot'>",
          stream);
    write_axis_labels(stream, axis);
    fputs("<th>Verdict<tbody>\n<tr class='whole'><th>The whole<td>", stream);
    write_result_cells(job, stream, axis, &comparison->whole, 1);
    for (uint32_t i = 0; i < list->shown.count; i++) {
        const struct pipeline *pipeline = list->shown.items[i];
        fprintf(stream, "<tr><th><a href='#pipeline-%u'>%s</a><td><code>%s</code>", i,
                escaped(job, pipeline_title(job, pipeline)),
                escaped(job, pipeline_short_hash(job, pipeline)));
        write_result_cells(job, stream, axis, &pipeline->result, comparison_share(comparison, pipeline));
    }
    fputs("</table></div>\n", stream);
    page_write_notes(job, stream, unlisted_time(comparison, list));
}

static struct axis time_axis(pair_vector pairs) {
    const double margin = 1.01;
    struct axis axis = {INFINITY, 0, 7, 98};
    for (uint32_t i = 0; i < pairs.count; i++)
        for (enum side side = 0; side < SIDE_COUNT; side++) {
            axis.least = fmin(axis.least, pair_nanoseconds(&pairs.items[i], side) / margin);
            axis.most = fmax(axis.most, pair_nanoseconds(&pairs.items[i], side) * margin);
        }
    return axis;
}

static void write_distribution(struct job *job, FILE *stream, const struct result *result) {
    struct axis axis = time_axis(result->pairs);
    int bottom = SIDE_COUNT * STRIP_HEIGHT;
    fprintf(stream, "<svg height='%d' role='img' aria-label='The times of A and B'>", bottom + 18);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        int middle = (int)side * STRIP_HEIGHT + STRIP_HEIGHT / 2;
        double median_at = position(axis, result->nanoseconds[side]);
        fprintf(stream, "<g class='%s'><text y='%d'>%s</text><line x1='%.2f%%' x2='%.2f%%' y1='%d' y2='%d'/>",
                side_name(side), middle + 4, side_name(side), median_at, median_at, middle - 12, middle + 12);
        for (uint32_t i = 0; i < result->pairs.count; i++) {
            double time = pair_nanoseconds(&result->pairs.items[i], side);
            int jitter = ((int)(i % JITTER_STEPS) - JITTER_STEPS / 2) * JITTER_PIXELS;
            fprintf(stream, "<circle class='sample' cx='%.2f%%' cy='%d' r='3'><title>%s</title></circle>",
                    position(axis, time), middle + jitter, duration_text(job, time));
        }
        fputs("</g>", stream);
    }
    fprintf(stream,
            "<line class='grid' x1='%.0f%%' x2='%.0f%%' y1='%d' y2='%d'/><text x='%.0f%%' y='%d'>%s</text>"
            "<text x='%.0f%%' y='%d' text-anchor='end'>%s</text></svg>\n",
            axis.left, axis.right, bottom, bottom, axis.left, bottom + 14, duration_text(job, axis.least),
            axis.right, bottom + 14, duration_text(job, axis.most));
}

static void write_compilation(struct job *job, FILE *stream, const struct pipeline *pipeline) {
    fputs("<table><thead><tr><th><th>A<th>B<tbody><tr><th>Creation", stream);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        fprintf(stream, "<td>%s", optional_duration_text(job, pipeline_creation_time(pipeline, side)));
    for (uint32_t i = 0; i < pipeline->statistics.count; i++) {
        const struct driver_statistic *statistic = &pipeline->statistics.items[i];
        fprintf(stream, "<tr><th>%s: %s", escaped(job, statistic->executable), escaped(job, statistic->name));
        for (enum side side = 0; side < SIDE_COUNT; side++)
            fprintf(stream, "<td>%s", escaped(job, statistic_value(statistic, side)));
    }
    fputs("</table>\n", stream);
}

static void write_card(struct job *job, FILE *stream, const struct pipeline *pipeline, uint32_t index) {
    fprintf(stream, "<section id='pipeline-%u'><h3>%s</h3>\n", index,
            escaped(job, pipeline_title(job, pipeline)));
    write_distribution(job, stream, &pipeline->result);
    write_compilation(job, stream, pipeline);
    page_write_shaders(job, stream, pipeline);
    fputs("</section>\n", stream);
}

static void write_distributions(const struct comparison *comparison, const struct shortlist *list,
                                FILE *stream) {
    fprintf(stream,
            "<h2>Distributions</h2>\n<p class='note'>Each dot is one %s, on a logarithmic scale. The bar is "
            "the time in the table.</p>\n<div class='cards'>\n",
            comparison->live ? "block of frames" : "run");
    for (uint32_t i = 0; i < list->shown.count; i++)
        write_card(comparison->job, stream, list->shown.items[i], i);
    fputs("</div>\n", stream);
}

static void write_summary(const struct ab_report *report, FILE *stream) {
    const struct comparison *comparison = &report->comparison;
    struct job *job = comparison->job;
    fprintf(stream, "<h1>%s</h1>\n<dl>", report_conclusion(report));
    page_write_program(job, stream, report->program);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        fprintf(stream, "<dt>%s<dd>%s", side_name(side), escaped(job, report->labels[side]));
    page_write_device(job, stream, &comparison->device);
    fprintf(stream, "<dt>Basis<dd>%s%s</dl>\n", report_basis(report),
            report->output == OUTPUT_SAME ? "<dt>Output<dd>the same from A and B" : "");
    page_write_caveats(job, stream, report_caveats(report));
}

void report_write_html(const struct ab_report *report, FILE *stream) {
    page_begin(stream, "vkhone A/B report");
    write_summary(report, stream);
    if (result_has_estimate(&report->comparison.whole)) {
        struct shortlist list = comparison_shortlist(&report->comparison, SHOWN_PIPELINES);
        write_speedups(&report->comparison, &list, stream);
        write_distributions(&report->comparison, &list, stream);
    }
    fputs("</html>\n", stream);
}
