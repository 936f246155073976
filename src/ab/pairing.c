/*
 * Two builds of a program need not have pipelines with the same keys. Of those that only one side used, two
 * are taken for one if nothing else has their shaders or, failing that, their name. Render passes are
 * paired by their pipelines. What is left over still counts in the whole.
 */
#include "ab/comparison.h"
#include "host/hash.h"

#include <math.h>
#include <stdlib.h>

enum trait {
    TRAIT_SHADERS = 1 << 0,
    TRAIT_NAME = 1 << 1,
    TRAIT_SPECIALIZATION = 1 << 2,
};

struct single {
    struct hash traits;
    enum side side;
    struct pipeline *pipeline;
};

static bool is_used(const struct pipeline *pipeline, enum side side) {
    return pipeline->first_use[side].commands > 0 || pipeline->later_uses[side].commands > 0;
}

static struct hash with_strings(struct hash hash, string_vector strings) {
    for (uint32_t i = 0; i < strings.count; i++)
        hash = hash_extend_string(hash, strings.items[i]);
    return hash;
}

static struct hash pipeline_traits(const struct pipeline *pipeline, unsigned traits) {
    struct hash hash = with_strings((struct hash){0}, pipeline->stages);
    if (traits & TRAIT_SHADERS)
        hash = with_strings(hash, pipeline->shaders);
    if (traits & TRAIT_NAME)
        hash = hash_extend_string(hash, pipeline->name);
    return traits & TRAIT_SPECIALIZATION ? with_strings(hash, pipeline->specialization) : hash;
}

/* A sum, as the order of the members is no trait. A member without a name goes by its shaders. */
static struct hash pass_traits(const struct pipeline *pass, unsigned traits) {
    struct hash sum = {.low = pass->member_count};
    for (uint32_t i = 0; i < pass->members.count; i++) {
        const struct pipeline *member = pass->members.items[i];
        struct hash hash = pipeline_traits(member, member->name ? traits : TRAIT_SHADERS);
        sum.high += hash.high;
        sum.low += hash.low;
    }
    return sum;
}

static bool is_single(const struct pipeline *pipeline) {
    return is_used(pipeline, SIDE_A) != is_used(pipeline, SIDE_B);
}

static bool has_traits(const struct pipeline *pipeline, unsigned traits) {
    if (pipeline->series == SERIES_PASS)
        return pipeline->members.count > 0;
    return pipeline->shaders.count && (!(traits & TRAIT_NAME) || pipeline->name);
}

static struct single single_of(struct pipeline *pipeline, unsigned traits) {
    return (struct single){pipeline->series == SERIES_PASS ? pass_traits(pipeline, traits)
                                                           : pipeline_traits(pipeline, traits),
                           is_used(pipeline, SIDE_A) ? SIDE_A : SIDE_B, pipeline};
}

static int by_traits_and_side(const void *left, const void *right) {
    const struct single *a = left, *b = right;
    int order = memcmp(&a->traits, &b->traits, sizeof a->traits);
    return order ? order : (int)a->side - (int)b->side;
}

static void add_statistics_of_b(struct pipeline *a, const struct pipeline *b) {
    for (uint32_t i = 0; i < a->statistics.count; i++)
        for (uint32_t j = 0; j < b->statistics.count; j++) {
            struct driver_statistic *ours = &a->statistics.items[i];
            const struct driver_statistic *theirs = &b->statistics.items[j];
            if (strcmp(ours->name, theirs->name) == 0 && strcmp(ours->executable, theirs->executable) == 0)
                ours->values[SIDE_B] = theirs->values[SIDE_B];
        }
}

/* A's pipeline stands for both. */
static void join(struct pipeline *a, struct pipeline *b) {
    a->first_use[SIDE_B] = b->first_use[SIDE_B];
    a->later_uses[SIDE_B] = b->later_uses[SIDE_B];
    a->creation_nanoseconds[SIDE_B] = b->creation_nanoseconds[SIDE_B];
    add_statistics_of_b(a, b);
    b->first_use[SIDE_B] = b->later_uses[SIDE_B] = (struct gpu_time){0};
    b->was_used = b->pairs.count > 0;
}

static void pair_by(struct comparison *comparison, unsigned traits) {
    VECTOR(struct single) singles = {0};
    for (uint32_t i = 0; i < comparison->pipelines.count; i++) {
        struct pipeline *pipeline = comparison->pipelines.items[i];
        if (is_single(pipeline) && has_traits(pipeline, traits))
            VECTOR_PUSH(comparison->job, singles, single_of(pipeline, traits));
    }
    if (singles.count)
        qsort(singles.items, singles.count, sizeof *singles.items, by_traits_and_side);
    for (uint32_t start = 0, end = 0; start < singles.count; start = end) {
        const struct single *alike = &singles.items[start];
        while (end < singles.count && hash_equal(singles.items[end].traits, alike->traits))
            end++;
        if (end - start == SIDE_COUNT && alike[SIDE_A].side != alike[SIDE_B].side)
            join(alike[SIDE_A].pipeline, alike[SIDE_B].pipeline);
    }
    VECTOR_RELEASE(comparison->job, singles);
}

/*
 * Work that only one build does has no ratio of its own, so it joins the rest of the submitted time. The
 * other side gets a nanosecond, since a rest of nothing would count as not measured.
 */
static void add_to_rest(struct pipeline *rest, const struct pipeline *single) {
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        if (rest->first_use[side].commands > 0)
            rest->first_use[side].nanoseconds += fmax(single->first_use[side].nanoseconds, 1);
        if (rest->later_uses[side].commands > 0)
            rest->later_uses[side].nanoseconds += fmax(single->later_uses[side].nanoseconds, 1);
    }
}

static void gather_leftovers(struct comparison *comparison, bool by_pass) {
    struct pipeline *rest = comparison_rest(comparison, by_pass);
    for (uint32_t i = 0; i < comparison->pipelines.count; i++) {
        const struct pipeline *pipeline = comparison->pipelines.items[i];
        if (pipeline->series == SERIES_PIPELINE && is_single(pipeline) &&
            !(by_pass && pipeline_draws(pipeline)))
            add_to_rest(rest, pipeline);
    }
}

void comparison_pair_across_builds(struct comparison *comparison) {
    static const unsigned surest_first[] = {TRAIT_SHADERS | TRAIT_NAME, TRAIT_SHADERS,
                                            TRAIT_NAME | TRAIT_SPECIALIZATION, TRAIT_NAME};
    for (size_t i = 0; i < COUNT_OF(surest_first); i++)
        pair_by(comparison, surest_first[i]);
    gather_leftovers(comparison, false);
    gather_leftovers(comparison, true);
}
