/* The words and numbers that reports share. */
#include "ab/wording.h"

#include "host/buffer.h"
#include "host/job_text.h"

enum {
    SHOWN_HASH_DIGITS = 8
};

const char *side_name(enum side side) {
    static const char *const names[] = {[SIDE_A] = "A", [SIDE_B] = "B", [SIDE_COUNT] = "A and B"};
    return names[side];
}

static int decimals_for_three_digits(double value) {
    return (value < 9.995) + (value < 99.95);
}

const char *duration_text(struct job *job, double nanoseconds) {
    static const char *const units[] = {"ns", "us", "ms", "s"};
    size_t unit = 0;
    double value = nanoseconds;
    for (; value >= 999.5 && unit + 1 < COUNT_OF(units); unit++)
        value /= 1000;
    return job_printf(job, "%.*f %s", decimals_for_three_digits(value), value, units[unit]);
}

const char *ratio_text(struct job *job, double ratio) {
    if (ratio < 0.001 || ratio >= 10000) /* the end of an interval from too few pairs */
        return ratio < 1 ? "0" : "inf";
    return job_printf(job, "%.*f", ratio < 2 ? 3 : decimals_for_three_digits(ratio), ratio);
}

const char *estimate_text(struct job *job, struct estimate estimate) {
    return job_printf(job, "%sx (%s to %s)", ratio_text(job, estimate.speedup), ratio_text(job, estimate.low),
                      ratio_text(job, estimate.high));
}

const char *pipeline_title(struct job *job, const struct pipeline *pipeline) {
    if (pipeline->name && *pipeline->name)
        return printable(job, pipeline->name);
    struct buffer title = {0};
    for (uint32_t i = 0; i < pipeline->shaders.count; i++)
        buffer_printf(&title, "%s%s", i ? " + " : "", pipeline->stages.items[i]);
    /* The key tells apart the pipelines of one main shader. */
    buffer_printf(&title, "%s#%.4s", title.length ? " " : "", pipeline->key);
    return printable(job, job_adopt_string(job, buffer_take(&title)));
}

const char *pipeline_short_hash(struct job *job, const struct pipeline *pipeline) {
    return printable(job, job_printf(job, "%.*s", SHOWN_HASH_DIGITS, pipeline_main_shader(pipeline)));
}

double pipeline_creation_time(const struct pipeline *pipeline, enum side side) {
    uint32_t count = pipeline->creation_nanoseconds[side].count;
    return count ? median(pipeline->creation_nanoseconds[side].items, count) : -1;
}

const char *report_basis(const struct ab_report *report) {
    const struct comparison *comparison = &report->comparison;
    if (comparison->live)
        return job_printf(comparison->job, "one live run, in %u blocks of frames",
                          comparison->whole.pairs.count);
    return job_printf(comparison->job, "%u pairs of runs; stopped because %s", comparison->pair_count,
                      report->stop_reason);
}

const char *report_conclusion(const struct ab_report *report) {
    const struct result *whole = &report->comparison.whole;
    if (!result_has_estimate(whole))
        return "Nothing was measured often enough on both sides to compare them.";
    static const char *const openings[] = {
        [VERDICT_INCONCLUSIVE] = "Inconclusive on the whole",
        [VERDICT_FASTER] = "B is faster on the whole",
        [VERDICT_SLOWER] = "B is slower on the whole",
    };
    struct job *job = report->comparison.job;
    return job_printf(job, "%s: %s.", openings[estimate_verdict(whole->estimate)],
                      estimate_text(job, whole->estimate));
}

string_vector report_caveats(const struct ab_report *report) {
    const struct comparison *comparison = &report->comparison;
    struct job *job = comparison->job;
    string_vector caveats = {0};
    if (report->output == OUTPUT_DIFFERENT)
        VECTOR_PUSH(job, caveats, "The output of A and B differs.");
    if (report->output == OUTPUT_UNSTABLE)
        VECTOR_PUSH(job, caveats, "The output differs between runs of the same side, so it proves nothing.");
    for (uint32_t i = 0; i < report->failures.count; i++)
        VECTOR_PUSH(job, caveats,
                    job_printf(job, "A run of %s failed and is left out: %s.",
                               side_name(report->failures.items[i].side),
                               printable(job, report->failures.items[i].reason)));
    for (uint32_t i = 0; i < comparison->untimed.count; i++)
        VECTOR_PUSH(job, caveats,
                    job_printf(job, "Commands not timed (%s): %.0f.",
                               printable(job, comparison->untimed.items[i].reason),
                               comparison->untimed.items[i].commands));
    if (comparison->unpaired.count)
        VECTOR_PUSH(job, caveats,
                    job_printf(job, "Pipelines that ran too seldom on both sides to compare: %u.%s",
                               comparison->unpaired.count,
                               comparison->live
                                   ? " Those not bound anew each frame need a test without --live."
                                   : ""));
    return caveats;
}
