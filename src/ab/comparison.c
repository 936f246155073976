/*
 * Pairs measurements and draws conclusions from them. The samples of one run share its luck (clock
 * speeds, memory placement, other programs), so a run counts as one measurement, however many commands it
 * timed. In a live run, neighbouring frames are merged into blocks for the same reason.
 *
 * The whole is the submitted time. It is summed from the pipelines and the rest, each weighed by its own
 * commands, because the two sides need not have run the same mix of them.
 */
#include "ab/comparison.h"

#include <math.h>
#include <stdlib.h>

enum {
    LATE_VERDICTS = 5,
    LIVE_BLOCKS = 30,
    LIVE_LEAST_COMMON_BLOCKS = 6, /* a minor pipeline with fewer stays out of the whole, not to coarsen it */
    TIGHT_LEAST_PAIRS = 6,        /* with fewer, an interval is too often tight by chance */
};

/*
 * Bonferroni's bound: the whole may err with this chance, and the pipelines share as much again. The rest
 * of the 5% pays for stopping when the intervals look tight, and for noise that is not normal.
 */
static const double half_risk = 0.015;

/* A pipeline with less of the time does not prolong the experiment. */
static const double notable_share = 0.01;

/* With this much of the time, a pipeline is in the whole however seldom it ran. */
static const double major_share = 0.1;

/* Clears and resolves take some of a pass's time, so its draws need not add up to all of it. */
static const double least_coverage = 0.5;

/* But they may not exceed it, or miss a difference between the sides, by more than this part of it. */
static const double most_disagreement = 0.2;

struct pipeline *comparison_pipeline(struct comparison *comparison, const char *key) {
    pipeline_vector *pipelines = &comparison->pipelines;
    uint32_t low = 0;
    for (uint32_t high = pipelines->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        int order = strcmp(pipelines->items[middle]->key, key);
        if (order == 0)
            return pipelines->items[middle];
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    struct pipeline *pipeline = JOB_NEW(comparison->job, struct pipeline, 1);
    pipeline->key = job_string(comparison->job, key);
    VECTOR_PUSH(comparison->job, *pipelines, NULL);
    memmove(pipelines->items + low + 1, pipelines->items + low,
            (pipelines->count - 1 - low) * sizeof *pipelines->items);
    pipelines->items[low] = pipeline;
    return pipeline;
}

struct pipeline *comparison_rest(struct comparison *comparison, bool by_pass) {
    struct pipeline *rest =
        comparison_pipeline(comparison, by_pass ? "all but dispatches" : "all but shaders");
    rest->series = SERIES_REST;
    return rest;
}

/* For one draw: its share of the passes' time, and of what the timestamps inside them account for. */
struct draw_cost {
    double whole, covered;
};

static struct draw_cost draw_cost_of(const struct comparison *comparison, enum side side) {
    const struct coverage *of = &comparison->coverage[side];
    if (of->passes.commands <= 0)
        of = &comparison->first_use_coverage[side];
    if (of->passes.commands <= 0)
        return (struct draw_cost){0};
    return (struct draw_cost){of->passes.nanoseconds / of->passes.commands,
                              of->draw_nanoseconds / of->passes.commands};
}

double comparison_coverage(const struct comparison *comparison) {
    struct draw_cost a = draw_cost_of(comparison, SIDE_A);
    struct draw_cost b = draw_cost_of(comparison, SIDE_B);
    struct draw_cost longer = a.whole > b.whole ? a : b;
    return longer.whole > 0 ? longer.covered / longer.whole : 1;
}

bool comparison_misses_draws(const struct comparison *comparison) {
    double covered = comparison_coverage(comparison);
    if (covered < least_coverage || covered > 1 + most_disagreement)
        return true;
    struct draw_cost a = draw_cost_of(comparison, SIDE_A);
    struct draw_cost b = draw_cost_of(comparison, SIDE_B);
    double missed_difference = fabs((a.whole - a.covered) - (b.whole - b.covered));
    return a.whole > 0 && b.whole > 0 && missed_difference > most_disagreement * fmax(a.whole, b.whole);
}

static void add_time(struct gpu_time *sum, struct gpu_time time) {
    sum->nanoseconds += time.nanoseconds;
    sum->commands += time.commands;
}

static bool both_measured(const struct gpu_time times[SIDE_COUNT]) {
    return times[SIDE_A].nanoseconds > 0 && times[SIDE_B].nanoseconds > 0;
}

static void close_pair(struct comparison *comparison, struct pipeline *pipeline) {
    const struct gpu_time *times = pipeline->later_uses;
    struct pair pair = {comparison->pair_count, {times[SIDE_A], times[SIDE_B]}};
    if (both_measured(times))
        VECTOR_PUSH(comparison->job, pipeline->pairs, pair);
    memset(pipeline->later_uses, 0, sizeof pipeline->later_uses);
}

void comparison_add_time(struct comparison *comparison, struct pipeline *pipeline, enum side side,
                         struct gpu_time time, bool first_use, double window) {
    if (window < comparison->skip_seconds || time.commands <= 0)
        return;
    /* Ending a pair inside a window would favour the side whose record comes first. */
    if (comparison->live && window != pipeline->window && both_measured(pipeline->later_uses))
        close_pair(comparison, pipeline);
    pipeline->window = window;
    pipeline->was_used = true;
    add_time(first_use ? &pipeline->all_first_uses : &pipeline->all_later_uses, time);
    add_time(first_use ? &pipeline->first_use[side] : &pipeline->later_uses[side], time);
}

void comparison_end_pair(struct comparison *comparison) {
    for (uint32_t i = 0; i < comparison->pipelines.count; i++) {
        struct pipeline *pipeline = comparison->pipelines.items[i];
        if (!comparison->live && !both_measured(pipeline->later_uses))
            memcpy(pipeline->later_uses, pipeline->first_use, sizeof pipeline->first_use);
        close_pair(comparison, pipeline);
    }
    comparison_drop_pair(comparison);
    comparison->pair_count++;
}

void comparison_drop_pair(struct comparison *comparison) {
    for (uint32_t i = 0; i < comparison->pipelines.count; i++) {
        struct pipeline *pipeline = comparison->pipelines.items[i];
        memset(pipeline->first_use, 0, sizeof pipeline->first_use);
        memset(pipeline->later_uses, 0, sizeof pipeline->later_uses);
    }
}

/* The commands of the pair's unit. Both sides are weighed by it, as a faster one may get more work done. */
static double pair_commands(const struct comparison *comparison, const struct pair *pair) {
    double both = pair->times[SIDE_A].commands + pair->times[SIDE_B].commands;
    return comparison->live ? both : both / SIDE_COUNT;
}

static double commands_of(const struct comparison *comparison, pair_vector pairs) {
    double commands = 0;
    for (uint32_t i = 0; i < pairs.count; i++)
        commands += pair_commands(comparison, &pairs.items[i]);
    return commands;
}

/* The pipeline's independent pairs. A live run's are merged into up to `block_count` blocks of like size. */
static pair_vector independent_pairs(const struct comparison *comparison, const struct pipeline *pipeline,
                                     uint32_t block_count) {
    pair_vector frames = pipeline->pairs;
    if (!comparison->live)
        return frames;
    pair_vector blocks = {0};
    VECTOR_RESET_ZERO(comparison->job, blocks, frames.count < block_count ? frames.count : block_count);
    double all = commands_of(comparison, frames);
    double merged = 0;
    for (uint32_t i = 0, unit = 0; i < frames.count && unit < blocks.count; i++) {
        blocks.items[unit].unit = unit;
        for (enum side side = 0; side < SIDE_COUNT; side++)
            add_time(&blocks.items[unit].times[side], frames.items[i].times[side]);
        merged += pair_commands(comparison, &frames.items[i]);
        bool is_full = merged * blocks.count >= all * (unit + 1);
        unit += is_full || frames.count - i == blocks.count - unit;
    }
    return blocks;
}

static struct result result_of(const struct comparison *comparison, pair_vector pairs, double risk) {
    struct result result = {.pairs = pairs};
    if (!result_has_estimate(&result))
        return result;
    double *values = JOB_NEW(comparison->job, double, pairs.count);
    for (uint32_t i = 0; i < pairs.count; i++)
        values[i] =
            log(pair_nanoseconds(&pairs.items[i], SIDE_A) / pair_nanoseconds(&pairs.items[i], SIDE_B));
    result.estimate = estimate_speedup(values, pairs.count, risk);

    /* A median for each side would be a second estimate of the ratio, and could contradict the first. */
    for (uint32_t i = 0; i < pairs.count; i++)
        values[i] =
            sqrt(pair_nanoseconds(&pairs.items[i], SIDE_A) * pair_nanoseconds(&pairs.items[i], SIDE_B));
    double middle = median(values, pairs.count);
    result.nanoseconds[SIDE_A] = middle * sqrt(result.estimate.speedup);
    result.nanoseconds[SIDE_B] = middle / sqrt(result.estimate.speedup);
    return result;
}

static double stake_of(const struct comparison *comparison, const struct result *result) {
    double commands = commands_of(comparison, result->pairs);
    return fmax(result->nanoseconds[SIDE_A], result->nanoseconds[SIDE_B]) * commands / comparison->pair_count;
}

static double stake_of_group(pipeline_vector group) {
    double stake = 0;
    for (uint32_t i = 0; i < group.count; i++)
        stake += group.items[i]->result.stake;
    return stake;
}

/* How many blocks the live pipelines of a group have in common. */
static uint32_t common_block_count(pipeline_vector group) {
    double stake = stake_of_group(group);
    uint32_t most = 0;
    uint32_t common = LIVE_BLOCKS;
    for (uint32_t i = 0; i < group.count; i++) {
        uint32_t count = group.items[i]->pairs.count;
        if (count > most)
            most = count;
        bool is_major = group.items[i]->result.stake >= major_share * stake;
        if ((count >= LIVE_LEAST_COMMON_BLOCKS || is_major) && count < common)
            common = count;
    }
    return most < common ? most : common;
}

/* For each unit, the time that each side would take over all the group's commands in it. */
static pair_vector summed_pairs(const struct comparison *comparison, pipeline_vector group) {
    uint32_t unit_count = comparison->live ? common_block_count(group) : comparison->pair_count;
    struct pair *sums = JOB_NEW(comparison->job, struct pair, unit_count + 1);
    for (uint32_t i = 0; i < group.count; i++) {
        pair_vector pairs = independent_pairs(comparison, group.items[i], unit_count);
        if (comparison->live && pairs.count < unit_count)
            continue;
        for (const struct pair *pair = pairs.items; pair != pairs.items + pairs.count; pair++)
            for (enum side side = 0; side < SIDE_COUNT; side++) {
                struct gpu_time *sum = &sums[pair->unit].times[side];
                sum->nanoseconds += pair_nanoseconds(pair, side) * pair_commands(comparison, pair);
                sum->commands = 1;
            }
    }
    pair_vector measured = {0};
    for (uint32_t unit = 0; unit < unit_count; unit++)
        if (both_measured(sums[unit].times))
            VECTOR_PUSH(comparison->job, measured, sums[unit]);
    return measured;
}

struct result comparison_of_group(const struct comparison *comparison, pipeline_vector group, double risk) {
    struct result result = result_of(comparison, summed_pairs(comparison, group), risk);
    result.stake = stake_of_group(group);
    return result;
}

static int by_falling_stake(const void *left, const void *right) {
    const struct pipeline *a = *(struct pipeline *const *)left;
    const struct pipeline *b = *(struct pipeline *const *)right;
    if (a->result.stake != b->result.stake)
        return a->result.stake < b->result.stake ? 1 : -1;
    return strcmp(a->key, b->key);
}

static bool is_reported(const struct comparison *comparison, const struct pipeline *pipeline) {
    if (pipeline->series == SERIES_PIPELINE)
        return !comparison->is_by_pass || !pipeline_draws(pipeline);
    return pipeline->series == SERIES_PASS && comparison->is_by_pass;
}

static void analyze_pipeline(const struct comparison *comparison, struct pipeline *pipeline, double risk) {
    pipeline->result = result_of(comparison, independent_pairs(comparison, pipeline, LIVE_BLOCKS), risk);
    pipeline->result.stake = stake_of(comparison, &pipeline->result);
}

/* Passes come and go as a scene changes, so the whole takes their time from the submissions. */
static void analyze_whole(struct comparison *comparison) {
    pipeline_vector parts = {0};
    comparison->compared_stake = stake_of_group(comparison->compared);
    for (uint32_t i = 0; i < comparison->compared.count; i++) {
        struct pipeline *pipeline = comparison->compared.items[i];
        if (pipeline->series == SERIES_PIPELINE)
            VECTOR_PUSH(comparison->job, parts, pipeline);
    }
    struct pipeline *rest = comparison_rest(comparison, comparison->is_by_pass);
    if ((comparison->compared.count || comparison->is_by_pass) && rest->pairs.count >= ESTIMATE_LEAST_PAIRS) {
        analyze_pipeline(comparison, rest, half_risk);
        VECTOR_PUSH(comparison->job, parts, rest);
    }
    comparison->whole = comparison_of_group(comparison, parts, half_risk);
}

void comparison_analyze(struct comparison *comparison) {
    comparison->is_by_pass = comparison_misses_draws(comparison);
    pipeline_vector *compared = &comparison->compared;
    compared->count = comparison->unpaired.count = 0;
    for (uint32_t i = 0; i < comparison->pipelines.count; i++) {
        struct pipeline *pipeline = comparison->pipelines.items[i];
        if (!is_reported(comparison, pipeline))
            continue;
        if (pipeline->pairs.count >= ESTIMATE_LEAST_PAIRS)
            VECTOR_PUSH(comparison->job, *compared, pipeline);
        else if (pipeline->was_used)
            VECTOR_PUSH(comparison->job, comparison->unpaired, pipeline);
    }
    for (uint32_t i = 0; i < compared->count; i++)
        analyze_pipeline(comparison, compared->items[i], half_risk / compared->count);
    if (compared->count)
        qsort(compared->items, compared->count, sizeof *compared->items, by_falling_stake);
    analyze_whole(comparison);
}

struct shortlist comparison_shortlist(const struct comparison *comparison, uint32_t length) {
    struct shortlist list = {0};
    uint32_t late_verdicts[VERDICT_SLOWER + 1] = {0};
    for (uint32_t i = 0; i < comparison->compared.count; i++) {
        struct pipeline *pipeline = comparison->compared.items[i];
        enum verdict verdict = estimate_verdict(pipeline->result.estimate);
        if (i < length || (verdict != VERDICT_INCONCLUSIVE && late_verdicts[verdict]++ < LATE_VERDICTS)) {
            VECTOR_PUSH(comparison->job, list.shown, pipeline);
        } else {
            list.other_count++;
            list.other_verdicts[verdict]++;
            list.other_share += comparison_share(comparison, pipeline);
        }
    }
    return list;
}

double comparison_share(const struct comparison *comparison, const struct pipeline *pipeline) {
    return pipeline->result.stake / comparison->compared_stake;
}

bool comparison_is_tight(const struct comparison *comparison, double precision) {
    if (comparison->whole.pairs.count < TIGHT_LEAST_PAIRS)
        return false;
    for (uint32_t i = 0; i < comparison->compared.count; i++) {
        const struct pipeline *pipeline = comparison->compared.items[i];
        if (comparison_share(comparison, pipeline) >= notable_share &&
            !estimate_is_tight(pipeline->result.estimate, precision))
            return false;
    }
    return estimate_is_tight(comparison->whole.estimate, precision);
}
