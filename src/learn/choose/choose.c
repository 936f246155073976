/*
 * Finds the sets of values that save a shader the most, as coverage times saving:
 *
 *     1. Each common mix of stable values is cut down to those that save more than their test costs.
 *     2. Each such set is widened, by leaving out the values that keep its nearest neighbours from matching.
 *     3. The set that adds the most to what the others save is taken, until none adds enough or room runs
 * out.
 *
 * So a word with few values gets a variant for each, and one with many is left out of the variant beside it.
 */
#include "learn/choose/choose.h"

#include "learn/choose/evidence.h"

enum {
    MAX_SEEDS = 64,
    MAX_CANDIDATES = 256,
    FLOAT_ONE = 0x3f800000,
};

/* As parts of the shader's whole cost: what one variant must add, and what all must save. */
static const double least_gain = 0.005, least_total_gain = 0.03;
/* A wider set is worth appraising once it covers this many times as much. */
static const double widening_step = 1.25;

struct candidate {
    u32_vector values; /* in the evidence, ascending */
    struct appraisal appraisal;
    float *chances; /* by row */
    double coverage;
    double saving; /* where it matches, as a part of the general code's cost */
    bool is_taken;
};

enum worth {
    WORTH_UNKNOWN,
    WORTH_A_TEST,
    WORTHLESS,
};

struct chooser {
    struct job *job;
    const struct appraiser *appraiser;
    uint32_t calls;
    struct evidence evidence;
    enum worth *worth; /* by value, in the first set that had it */
    VECTOR(struct candidate) candidates;
};

static bool contains(const u32_vector *values, uint32_t value) {
    for (uint32_t i = 0; i < values->count; i++)
        if (values->items[i] == value)
            return true;
    return false;
}

static u32_vector without(struct job *job, const u32_vector *values, const u32_vector *unwanted) {
    u32_vector rest = {0};
    for (uint32_t i = 0; i < values->count; i++)
        if (!contains(unwanted, values->items[i]))
            VECTOR_PUSH(job, rest, values->items[i]);
    return rest;
}

/* ---- What values save ---- */

static word_values spelled_out(const struct chooser *chooser, const u32_vector *values) {
    word_values words = {0};
    for (uint32_t i = 0; i < values->count; i++)
        VECTOR_PUSH(chooser->job, words, chooser->evidence.values.items[values->items[i]].sampled);
    return words;
}

static bool has_calls_left(const struct chooser *chooser) {
    return chooser->calls < chooser->appraiser->most_calls;
}

/* Keeps just the values that the variant uses. */
static struct candidate appraised(struct chooser *chooser, u32_vector values) {
    word_values used = spelled_out(chooser, &values);
    struct candidate candidate = {0};
    chooser->calls++;
    if (used.count)
        candidate.appraisal = chooser->appraiser->appraise(chooser->appraiser->user, &used);
    for (uint32_t i = 0; i < values.count && candidate.values.count < used.count; i++)
        if (frozen_same_word(chooser->evidence.values.items[values.items[i]].sampled.word,
                             used.items[candidate.values.count].word))
            VECTOR_PUSH(chooser->job, candidate.values, values.items[i]);
    VECTOR_RELEASE(chooser->job, used);
    return candidate;
}

static double cost_saved(const struct candidate *candidate) {
    return candidate->values.count ? candidate->appraisal.general_cost - candidate->appraisal.cost : 0;
}

/* Leaves out those of the suspects that save too little, by halving, since most go or stay in runs. */
/* NOLINTNEXTLINE(misc-no-recursion): each level halves at most FREEZE_MAX_WORDS suspects */
static void drop_worthless(struct chooser *chooser, struct candidate *candidate, u32_vector suspects) {
    u32_vector rest = without(chooser->job, &candidate->values, &suspects);
    if (rest.count == candidate->values.count || !has_calls_left(chooser))
        return;
    struct candidate trial = appraised(chooser, rest);
    uint32_t half = suspects.count / 2;
    if (cost_saved(candidate) - cost_saved(&trial) <= CHOICE_TEST_COST) {
        *candidate = trial;
    } else if (half) {
        drop_worthless(chooser, candidate, (u32_vector){suspects.items, half, 0});
        drop_worthless(chooser, candidate, (u32_vector){suspects.items + half, suspects.count - half, 0});
    }
}

static u32_vector those_of_worth(const struct chooser *chooser, const u32_vector *values, enum worth worth) {
    u32_vector found = {0};
    for (uint32_t i = 0; i < values->count; i++)
        if (chooser->worth[values->items[i]] == worth)
            VECTOR_PUSH(chooser->job, found, values->items[i]);
    return found;
}

static struct candidate trimmed(struct chooser *chooser, u32_vector values) {
    struct candidate candidate = appraised(chooser, values);
    u32_vector used = candidate.values;
    drop_worthless(chooser, &candidate, those_of_worth(chooser, &used, WORTHLESS));
    drop_worthless(chooser, &candidate, those_of_worth(chooser, &used, WORTH_UNKNOWN));
    for (uint32_t i = 0; i < values.count; i++)
        if (chooser->worth[values.items[i]] == WORTH_UNKNOWN)
            chooser->worth[values.items[i]] =
                contains(&candidate.values, values.items[i]) ? WORTH_A_TEST : WORTHLESS;
    return candidate;
}

/* ---- Candidates ---- */

static bool is_candidate(const struct chooser *chooser, const u32_vector *values) {
    for (uint32_t i = 0; i < chooser->candidates.count; i++) {
        const u32_vector *other = &chooser->candidates.items[i].values;
        if (other->count == values->count &&
            (!values->count || memcmp(other->items, values->items, values->count * sizeof(uint32_t)) == 0))
            return true;
    }
    return false;
}

static void weigh(const struct chooser *chooser, struct candidate *candidate) {
    candidate->chances = JOB_NEW(chooser->job, float, chooser->evidence.rows.count);
    candidate->coverage =
        evidence_match(chooser->job, &chooser->evidence, &candidate->values, candidate->chances);
    double saved = cost_saved(candidate) - (double)CHOICE_TEST_COST * candidate->values.count;
    candidate->saving = saved > 0 ? saved / candidate->appraisal.general_cost : 0;
    /* How long loops run is a guess, which must not hide a saving in the code around them. */
    if (saved > 0 && candidate->appraisal.straight_saving > candidate->saving)
        candidate->saving = candidate->appraisal.straight_saving;
}

static void add_candidate(struct chooser *chooser, struct candidate candidate) {
    if (is_candidate(chooser, &candidate.values))
        return;
    weigh(chooser, &candidate);
    VECTOR_PUSH(chooser->job, chooser->candidates, candidate);
}

static bool cells_agree(const uint32_t *cells, const uint32_t *others, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (cells[i] >= CELL_FIRST_VALUE && others[i] != CELL_UNREAD && others[i] != cells[i])
            return false;
    return true;
}

/* A row's values, and those that invocations like it read on other paths. */
static u32_vector values_around(const struct chooser *chooser, const struct row *row) {
    const struct evidence *evidence = &chooser->evidence;
    uint32_t *cells = job_copy_words(chooser->job, row->cells, evidence->column_count);
    for (uint32_t i = 0; i < evidence->rows.count; i++) {
        const uint32_t *others = evidence->rows.items[i].cells;
        if (cells_agree(cells, others, evidence->column_count))
            for (uint32_t j = 0; j < evidence->column_count; j++)
                cells[j] = cells[j] == CELL_UNREAD ? others[j] : cells[j];
    }
    u32_vector values = {0};
    for (uint32_t i = 0; i < evidence->column_count; i++)
        if (cells[i] >= CELL_FIRST_VALUE)
            VECTOR_PUSH(chooser->job, values, cells[i]);
    return values;
}

/* Whether a row may lead to a new set: it fits none, or has an untried 0 or 1, which save where others do
 * not. */
static bool is_promising(const struct chooser *chooser, uint32_t row) {
    const struct evidence *evidence = &chooser->evidence;
    const uint32_t *cells = evidence->rows.items[row].cells;
    bool is_untried = false;
    for (uint32_t i = 0; i < evidence->column_count; i++) {
        uint32_t bits = evidence->values.items[cells[i]].sampled.bits;
        if (cells[i] < CELL_FIRST_VALUE || chooser->worth[cells[i]] != WORTH_UNKNOWN)
            continue;
        if (bits <= 1 || bits == FLOAT_ONE)
            return true;
        is_untried = true;
    }
    for (uint32_t i = 0; i < chooser->candidates.count; i++) {
        const struct candidate *candidate = &chooser->candidates.items[i];
        if (candidate->chances[row] > 0 &&
            !(is_untried && evidence->rows.items[row].share >= least_total_gain))
            return false;
    }
    return true;
}

/* A third of the calls is kept for what follows. */
static void add_seeds(struct chooser *chooser) {
    uint32_t most_calls = chooser->appraiser->most_calls / 3 * 2;
    for (uint32_t i = 0, seeds = 0;
         i < chooser->evidence.rows.count && seeds < MAX_SEEDS && chooser->calls < most_calls; i++) {
        if (!is_promising(chooser, i))
            continue;
        struct candidate seed = trimmed(chooser, values_around(chooser, &chooser->evidence.rows.items[i]));
        if (seed.values.count)
            add_candidate(chooser, seed);
        seeds++;
    }
}

/* The values of a set against which its nearest row speaks. Empty if all rows fit. */
static u32_vector nearest_obstacles(const struct chooser *chooser, const u32_vector *values) {
    const struct evidence *evidence = &chooser->evidence;
    u32_vector fewest = {0}, found = {0};
    for (uint32_t i = 0; i < evidence->rows.count && fewest.count != 1; i++) {
        found.count = 0;
        for (uint32_t j = 0; j < values->count; j++)
            if (evidence_contradicts(evidence, &evidence->rows.items[i], values->items[j]))
                VECTOR_PUSH(chooser->job, found, values->items[j]);
        if (found.count && (!fewest.count || found.count < fewest.count)) {
            fewest.count = 0;
            VECTOR_APPEND(chooser->job, fewest, found.items, found.count);
        }
    }
    return fewest;
}

static void add_wider(struct chooser *chooser, struct candidate narrow, float *chances) {
    u32_vector values = narrow.values;
    for (u32_vector obstacles; (obstacles = nearest_obstacles(chooser, &values)).count;) {
        values = without(chooser->job, &values, &obstacles);
        if (!values.count || is_candidate(chooser, &values))
            return;
        if (evidence_match(chooser->job, &chooser->evidence, &values, chances) >=
            widening_step * narrow.coverage)
            break;
    }
    struct candidate wide = values.count < narrow.values.count ? appraised(chooser, values) : narrow;
    if (wide.values.count)
        add_candidate(chooser, wide);
}

/* What is added is widened in its turn. */
static void widen_all(struct chooser *chooser) {
    float *chances = JOB_NEW(chooser->job, float, chooser->evidence.rows.count);
    for (uint32_t i = 0; i < chooser->candidates.count && chooser->candidates.count < MAX_CANDIDATES &&
                         has_calls_left(chooser);
         i++)
        add_wider(chooser, chooser->candidates.items[i], chances);
}

/* ---- Taking the best ---- */

/* What the candidate saves beyond all others that are taken, and on which share of the work it is the best.
 */
struct gain {
    double saving, share;
};

static struct gain gain_of(const struct chooser *chooser, const struct candidate *candidate,
                           const u32_vector *taken) {
    struct gain gain = {0};
    for (uint32_t i = 0; i < chooser->evidence.rows.count; i++) {
        if (candidate->chances[i] == 0)
            continue;
        /* Of those that fit a row by chance, each takes its own part of it. */
        double left = 1, fallback = 0;
        for (uint32_t j = 0; j < taken->count; j++) {
            const struct candidate *rival = &chooser->candidates.items[taken->items[j]];
            if (rival != candidate && rival->saving >= candidate->saving)
                left -= rival->chances[i];
            else if (rival != candidate && rival->chances[i] >= candidate->chances[i] &&
                     rival->saving > fallback)
                fallback = rival->saving;
        }
        double share =
            chooser->evidence.rows.items[i].share * (left < 0                       ? 0
                                                     : left < candidate->chances[i] ? left
                                                                                    : candidate->chances[i]);
        gain.share += share;
        gain.saving += share * (candidate->saving - fallback);
    }
    return gain;
}

static uint64_t size_of(const struct chooser *chooser, const u32_vector *taken) {
    uint64_t size = 0;
    for (uint32_t i = 0; i < taken->count; i++)
        size += chooser->candidates.items[taken->items[i]].appraisal.size;
    return size;
}

static bool take_best(struct chooser *chooser, u32_vector *taken) {
    uint64_t size = size_of(chooser, taken);
    uint32_t best = UINT32_MAX;
    double most = least_gain;
    for (uint32_t i = 0; i < chooser->candidates.count; i++) {
        const struct candidate *candidate = &chooser->candidates.items[i];
        uint64_t room = (uint64_t)CHOICE_GROWTH * candidate->appraisal.general_size + CHOICE_FREE_GROWTH;
        if (candidate->is_taken || size + candidate->appraisal.size > room)
            continue;
        double gain = gain_of(chooser, candidate, taken).saving;
        best = gain > most ? i : best;
        most = gain > most ? gain : most;
    }
    if (best == UINT32_MAX)
        return false;
    chooser->candidates.items[best].is_taken = true;
    VECTOR_PUSH(chooser->job, *taken, best);
    return true;
}

/* A wide set that was taken early has no work left once narrower ones share it out. It is not taken again. */
static void drop_superseded(const struct chooser *chooser, u32_vector *taken) {
    for (uint32_t i = taken->count; i--;)
        if (gain_of(chooser, &chooser->candidates.items[taken->items[i]], taken).saving < least_gain)
            *taken = without(chooser->job, taken, &(u32_vector){&taken->items[i], 1, 0});
}

/* A value may have been worth its test only in another set, or only beside one that has since been left out.
 */
static void trim_again(struct chooser *chooser, const u32_vector *taken) {
    for (uint32_t i = 0; i < taken->count; i++) {
        struct candidate *candidate = &chooser->candidates.items[taken->items[i]];
        drop_worthless(chooser, candidate, candidate->values);
        weigh(chooser, candidate);
    }
}

static struct choice listed(const struct chooser *chooser, const u32_vector *taken) {
    struct choice choice = {.has_stable_words = true};
    double total = 0;
    for (uint32_t i = 0; i < taken->count; i++) {
        const struct candidate *candidate = &chooser->candidates.items[taken->items[i]];
        struct chosen_variant variant = {spelled_out(chooser, &candidate->values),
                                         gain_of(chooser, candidate, taken).share, candidate->appraisal};
        total += variant.coverage * candidate->saving;
        VECTOR_PUSH(chooser->job, choice.variants, variant);
        struct chosen_variant *place = &VECTOR_LAST(choice.variants);
        for (; place > choice.variants.items && place[-1].coverage < variant.coverage; place--)
            *place = place[-1];
        *place = variant;
    }
    if (total < least_total_gain)
        choice.variants.count = 0;
    return choice;
}

struct choice choose_variants(struct job *job, const struct sample *samples, uint32_t count,
                              const struct appraiser *appraiser) {
    struct chooser chooser = {job, appraiser, .evidence = evidence_gather(job, samples, count)};
    if (!chooser.evidence.column_count)
        return (struct choice){0};
    chooser.worth = JOB_NEW(job, enum worth, chooser.evidence.values.count);
    add_seeds(&chooser);
    widen_all(&chooser);

    u32_vector taken = {0};
    while (taken.count < CHOICE_MAX_VARIANTS && take_best(&chooser, &taken))
        drop_superseded(&chooser, &taken);
    trim_again(&chooser, &taken);
    drop_superseded(&chooser, &taken);
    return listed(&chooser, &taken);
}
