/* The words and numbers that reports share. */
#include "ab/wording.h"

#include "host/buffer.h"
#include "host/job_text.h"

enum {
    SHOWN_HASH_DIGITS = 8,
    NAMED_MEMBERS = 3,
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

static const char *pass_title(struct job *job, const struct pipeline *pass) {
    if (pass->member_count == 0)
        return "other render passes";
    const char *title = job_printf(job, "render pass with %u pipelines:", pass->member_count);
    for (uint32_t i = 0; i < pass->members.count && i < NAMED_MEMBERS; i++) {
        const struct pipeline *member = pass->members.items[i];
        title = job_printf(job, "%s%s %s", title, i ? "," : "",
                           member->name ? printable(job, member->name) : pipeline_short_hash(job, member));
    }
    return pass->member_count > NAMED_MEMBERS ? job_printf(job, "%s, ...", title) : title;
}

const char *pipeline_title(struct job *job, const struct pipeline *pipeline) {
    if (pipeline->name && *pipeline->name)
        return printable(job, pipeline->name);
    if (pipeline->series == SERIES_PASS && pipeline->member_count != 1)
        return pass_title(job, pipeline);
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

string_vector unlisted_time(const struct comparison *comparison, const struct shortlist *list) {
    const double least_shown_share = 0.0005;
    struct job *job = comparison->job;
    string_vector lines = {0};
    if (list->other_count)
        VECTOR_PUSH(job, lines,
                    job_printf(job, "%5.1f%% in %u more, of which %u faster and %u slower: --json lists them",
                               100 * list->other_share, list->other_count,
                               list->other_verdicts[VERDICT_FASTER], list->other_verdicts[VERDICT_SLOWER]));
    if (comparison->unexplained_share >= least_shown_share)
        VECTOR_PUSH(job, lines,
                    job_printf(job, "%5.1f%% in other submitted work, such as copies, clears and barriers",
                               100 * comparison->unexplained_share));
    return lines;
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

void add_measuring_caveats(const struct comparison *comparison, string_vector *caveats) {
    struct job *job = comparison->job;
    if (comparison_misses_draws(comparison))
        VECTOR_PUSH(job, *caveats,
                    job_printf(job,
                               "Timestamps inside render passes account for %.0f%% of the passes' time, as on a "
                               "tiling GPU, so draws are reported by pass.",
                               100 * comparison_coverage(comparison)));
    if (comparison->was_cut_short)
        VECTOR_PUSH(job, *caveats,
                    "Some timings are lost, because a write was cut short. The usual cause is a full disk.");
    for (uint32_t i = 0; i < comparison->untimed.count; i++)
        VECTOR_PUSH(job, *caveats,
                    job_printf(job, "Commands not timed (%s): %.0f.",
                               printable(job, comparison->untimed.items[i].reason),
                               comparison->untimed.items[i].commands));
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
    add_measuring_caveats(comparison, &caveats);
    if (comparison->unpaired.count)
        VECTOR_PUSH(job, caveats,
                    job_printf(job, "Pipelines that ran too seldom on both sides to compare: %u.%s",
                               comparison->unpaired.count,
                               comparison->live
                                   ? " Those not bound anew each frame need a test without --live."
                                   : ""));
    return caveats;
}
