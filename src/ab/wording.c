/* The words and numbers that reports share. */
#include "ab/wording.h"

#include "host/buffer.h"
#include "host/job_text.h"
#include "host/text.h"

enum {
    SHOWN_HASH_DIGITS = 8,
    NAMED_MEMBERS = 3,
    LONGEST_NAME = 300,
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

const char *optional_duration_text(struct job *job, double nanoseconds) {
    return nanoseconds > 0 ? duration_text(job, nanoseconds) : "";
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

/* Printable, and cut short between two characters if it is very long. */
static const char *shown_name(struct job *job, const char *name) {
    name = printable(job, name);
    size_t length = 0;
    while (name[length] && length < LONGEST_NAME)
        length += text_printable_length(name + length, string_length_up_to(name + length, sizeof(uint32_t)));
    return name[length] ? job_printf(job, "%.*s...", (int)length, name) : name;
}

static const char *pass_title(struct job *job, const struct pipeline *pass) {
    if (pass->member_count == 0)
        return "other render passes";
    const char *title = job_printf(job, "render pass with %u pipelines:", pass->member_count);
    for (uint32_t i = 0; i < pass->members.count && i < NAMED_MEMBERS; i++) {
        const struct pipeline *member = pass->members.items[i];
        title = job_printf(job, "%s%s %s", title, i ? "," : "",
                           member->name ? shown_name(job, member->name) : pipeline_short_hash(job, member));
    }
    return pass->member_count > NAMED_MEMBERS ? job_printf(job, "%s, ...", title) : title;
}

const char *pipeline_stages_text(struct job *job, const struct pipeline *pipeline) {
    const char *const *stages = pipeline->stages.items;
    struct buffer text = {0};
    for (uint32_t i = 0; i < pipeline->stages.count; i++)
        if (i == 0 || strcmp(stages[i], stages[i - 1]) != 0)
            buffer_printf(&text, "%s%s", i ? " + " : "", stages[i]);
    return text.text ? printable(job, job_adopt_string(job, buffer_take(&text))) : "";
}

const char *pipeline_title(struct job *job, const struct pipeline *pipeline) {
    if (pipeline->name && *pipeline->name)
        return shown_name(job, pipeline->name);
    if (pipeline->series == SERIES_PASS && pipeline->member_count != 1)
        return pass_title(job, pipeline);
    const char *stages = pipeline_stages_text(job, pipeline);
    /* The key tells apart the pipelines of one main shader. */
    return printable(job, job_printf(job, "%s%s#%.4s", stages, *stages ? " " : "", pipeline->key));
}

const char *pipeline_short_hash(struct job *job, const struct pipeline *pipeline) {
    return printable(job, job_printf(job, "%.*s", SHOWN_HASH_DIGITS, pipeline_main_shader(pipeline)));
}

double pipeline_creation_time(const struct pipeline *pipeline, enum side side) {
    uint32_t count = pipeline->creation_nanoseconds[side].count;
    return count ? median(pipeline->creation_nanoseconds[side].items, count) : -1;
}

void add_other_work(struct job *job, string_vector *lines, double listed, double whole) {
    const double least_shown_share = 0.01;
    if (whole > 0 && 1 - listed / whole >= least_shown_share)
        VECTOR_PUSH(job, *lines,
                    job_printf(job,
                               "Other work, such as copies, clears and barriers, is %.0f%% of the whole.",
                               100 * (1 - listed / whole)));
}

string_vector unlisted_time(const struct comparison *comparison, const struct shortlist *list) {
    struct job *job = comparison->job;
    string_vector lines = {0};
    if (list->other_count)
        VECTOR_PUSH(job, lines,
                    job_printf(job, "%5.1f%% in %u more, of which %u faster and %u slower: --json lists them",
                               100 * list->other_share, list->other_count,
                               list->other_verdicts[VERDICT_FASTER], list->other_verdicts[VERDICT_SLOWER]));
    add_other_work(job, &lines, comparison->compared_stake, comparison->whole.stake);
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
        VECTOR_PUSH(
            job, *caveats,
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
    if (report->has_same_code)
        VECTOR_PUSH(job, caveats, "A and B sent the driver the same code for every shader.");
    if (report->output == OUTPUT_DIFFERENT)
        VECTOR_PUSH(job, caveats, "The output of A and B differs.");
    if (report->output == OUTPUT_UNSTABLE)
        VECTOR_PUSH(job, caveats, "The output differs between runs of the same side, so it proves nothing.");
    if (report->output_difference)
        VECTOR_PUSH(job, caveats, job_printf(job, "In %s.", printable(job, report->output_difference)));
    for (uint32_t i = 0; i < report->failures.count; i++)
        VECTOR_PUSH(
            job, caveats,
            job_printf(job, "A run of %s failed%s: %s.", side_name(report->failures.items[i].side),
                       comparison->live ? ", so only the frames until then count" : " and is left out",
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
