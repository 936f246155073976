/* The report as one HTML page with inline SVG. It has no script and fetches nothing. */
#include "ab/wording.h"

#include <math.h>

static const char head[] =
    "<!DOCTYPE html>\n<html lang='en'>\n<meta charset='utf-8'>\n"
    "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
    "<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
    "<title>vkhone A/B report</title>\n<style>\n"
    ":root { color-scheme: light dark; --page: #fff; --ink: #1c2128; --soft: #59636e; --rule: #d8dee4;\n"
    "  --faster: #0a7a55; --slower: #c2410c; --a: #59636e; --b: #1d5fd0 }\n"
    "@media (prefers-color-scheme: dark) { :root { --page: #12161c; --ink: #e6edf3; --soft: #9aa5b1;\n"
    "  --rule: #303844; --faster: #45d19e; --slower: #ff9461; --a: #9aa5b1; --b: #74aaff } }\n"
    "body { font: 15px/1.45 system-ui, sans-serif; color: var(--ink); background: var(--page);\n"
    "  max-width: 70rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }\n"
    "h1 { font-size: 1.5rem } h2 { font-size: 1.15rem; margin: 2rem 0 .3rem }\n"
    "h3 { font-size: 1rem; margin: 0 0 .4rem } a { color: inherit; text-decoration-color: var(--rule) }\n"
    "dl { display: grid; grid-template-columns: max-content 1fr; gap: .1rem 1rem } dd { margin: 0 }\n"
    "dt, thead, .note { color: var(--soft) } .note { margin-top: 0 } code { font-size: .85em }\n"
    ".caveats { border-left: 3px solid var(--slower); padding: .3rem 0 .3rem 1.8rem }\n"
    ".scroll { overflow-x: auto } table { border-collapse: collapse; width: 100% }\n"
    "th, td { padding: .3rem .6rem; border-bottom: 1px solid var(--rule); text-align: right;\n"
    "  font-weight: normal; font-variant-numeric: tabular-nums; white-space: nowrap }\n"
    "th:first-child { text-align: left; white-space: normal; min-width: 8rem; padding-left: 0 }\n"
    ".whole > * { font-weight: 600 } .plot { width: 30%; min-width: 14rem; padding: 0 1.4rem }\n"
    "svg { display: block; width: 100%; overflow: visible; fill: currentColor }\n"
    "svg line { stroke: currentColor } svg text { font-size: 12px; fill: var(--soft) }\n"
    ".grid { color: var(--rule) } .even, .inconclusive { color: var(--soft) } .interval { stroke-width: 3 }\n"
    ".faster { color: var(--faster) } .slower { color: var(--slower) }\n"
    ".A { color: var(--a) } .B { color: var(--b) } .sample { opacity: .55 }\n"
    ".cards { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(20rem, 100%), 1fr));\n"
    "  gap: 1rem } section { border: 1px solid var(--rule); border-radius: 6px; padding: .8rem 1rem }\n"
    "section:target { border-color: var(--b) } section table, section dl { font-size: .87rem }\n"
    "</style>\n";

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

/* Text that is safe in an element and in a quoted attribute. */
static const char *escaped(struct job *job, const char *text) {
    text = printable(job, text);
    char *safe = JOB_NEW(job, char, strlen(text) * strlen("&#00;") + 1);
    for (char *end = safe; *text; text++)
        end += sprintf(end, strchr("<>&\"'", *text) ? "&#%d;" : "%c", *text);
    return safe;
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
    string_vector unlisted = unlisted_time(comparison, list);
    for (uint32_t i = 0; i < unlisted.count; i++)
        fprintf(stream, "<p class='note'>%s</p>\n", unlisted.items[i]);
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
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        double time = pipeline_creation_time(pipeline, side);
        fprintf(stream, "<td>%s", time < 0 ? "" : duration_text(job, time));
    }
    for (uint32_t i = 0; i < pipeline->statistics.count; i++) {
        const struct driver_statistic *statistic = &pipeline->statistics.items[i];
        fprintf(stream, "<tr><th>%s: %s", escaped(job, statistic->executable), escaped(job, statistic->name));
        for (enum side side = 0; side < SIDE_COUNT; side++)
            fprintf(stream, "<td>%s", statistic->values[side] ? escaped(job, statistic->values[side]) : "");
    }
    fputs("</table>\n", stream);
}

static void write_card(struct job *job, FILE *stream, const struct pipeline *pipeline, uint32_t index) {
    fprintf(stream, "<section id='pipeline-%u'><h3>%s</h3>\n", index,
            escaped(job, pipeline_title(job, pipeline)));
    write_distribution(job, stream, &pipeline->result);
    write_compilation(job, stream, pipeline);
    fputs("<dl>", stream);
    for (uint32_t i = 0; i < pipeline->shaders.count; i++)
        fprintf(stream, "<dt>%s<dd><code>%s</code>", escaped(job, pipeline->stages.items[i]),
                escaped(job, pipeline->shaders.items[i]));
    if (pipeline->specialization.count)
        fputs("<dt>values<dd>", stream);
    for (uint32_t i = 0; i < pipeline->specialization.count; i++)
        fprintf(stream, "<code>%s</code> ", escaped(job, pipeline->specialization.items[i]));
    fputs("</dl></section>\n", stream);
}

static void write_distributions(const struct comparison *comparison, const struct shortlist *list, FILE *stream) {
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
    fprintf(stream, "<h1>%s</h1>\n<dl><dt>Program<dd>", report_conclusion(report));
    for (char *const *word = report->program; *word; word++)
        fprintf(stream, "%s ", escaped(job, *word));
    for (enum side side = 0; side < SIDE_COUNT; side++)
        fprintf(stream, "<dt>%s<dd>%s", side_name(side), escaped(job, report->labels[side]));
    if (comparison->device.name)
        fprintf(stream, "<dt>Device<dd>%s; %s", escaped(job, comparison->device.name),
                escaped(job, comparison->device.driver_info));
    fprintf(stream, "<dt>Basis<dd>%s%s</dl>\n", report_basis(report),
            report->output == OUTPUT_SAME ? "<dt>Output<dd>the same from A and B" : "");

    string_vector caveats = report_caveats(report);
    if (caveats.count == 0)
        return;
    fputs("<ul class='caveats'>", stream);
    for (uint32_t i = 0; i < caveats.count; i++)
        fprintf(stream, "<li>%s", escaped(job, caveats.items[i]));
    fputs("</ul>\n", stream);
}

void report_write_html(const struct ab_report *report, FILE *stream) {
    fputs(head, stream);
    write_summary(report, stream);
    if (result_has_estimate(&report->comparison.whole)) {
        struct shortlist list = comparison_shortlist(&report->comparison, SHOWN_PIPELINES);
        write_speedups(&report->comparison, &list, stream);
        write_distributions(&report->comparison, &list, stream);
    }
    fputs("</html>\n", stream);
}
