/*
 * Aligns the code of two functions by what the lines look like. Each aligned pair of lines then votes for
 * pairing the ids that stand in the same places, and the ids with the most votes are paired first. So an
 * instruction that changed keeps its name, and those that use it do not show as changed.
 */
#include "diff/match.h"

#include <stdlib.h>

/* A use and a likeness together outweigh an alignment, which may be one of several equally good ones. */
enum {
    VOTES_FOR_USE = 2,
    VOTES_FOR_LIKENESS = 2,
    VOTES_FOR_ALIGNMENT = 1,
};

struct vote {
    struct line *old, *new;
    uint32_t weight;
};

static uint64_t literal_key(const struct line *line) {
    return line->literals;
}

static uint64_t key_with_uses(const struct line *line, line_key *key_of_unpaired) {
    uint64_t key = line->literals;
    FOR_EACH_LINE (use, line->uses)
        key = mix(key, use->partner ? identity(use) : key_of_unpaired(use));
    return key;
}

static uint64_t shallow_key(const struct line *line) {
    return key_with_uses(line, literal_key);
}

static uint64_t cached_shallow_key(const struct line *line) {
    return line->role == ROLE_CODE ? line->colour : line->literals;
}

static uint64_t deep_key(const struct line *line) {
    return key_with_uses(line, cached_shallow_key);
}

static uint64_t opcode_key(const struct line *line) {
    return line->inst.opcode;
}

static void vote(struct matcher *matcher, struct line *old, struct line *new, uint32_t weight) {
    if (!old->partner && !new->partner && old->inst.result)
        VECTOR_PUSH(matcher->pairing.aligner.job, matcher->votes, (struct vote){old, new, weight});
}

static int compare_candidates(const void *left, const void *right) {
    const struct vote *a = left;
    const struct vote *b = right;
    if (a->old != b->old)
        return a->old->number < b->old->number ? -1 : 1;
    return (a->new->number > b->new->number) - (a->new->number < b->new->number);
}

static int compare_weights(const void *left, const void *right) {
    const struct vote *a = left;
    const struct vote *b = right;
    return a->weight == b->weight ? compare_candidates(a, b) : a->weight > b->weight ? -1 : 1;
}

/* If both are aligned with other lines, then their use has changed, and not their place. */
static bool could_be_aligned(const struct line *old, const struct line *new) {
    return cached_shallow_key(old) == cached_shallow_key(new) &&
           (old->link == new || !old->link || !new->link);
}

/* Leaves one vote for each pair of candidates, the heaviest first. */
static void tally(struct matcher *matcher) {
    struct vote *votes = matcher->votes.items;
    if (!votes)
        return;
    qsort(votes, matcher->votes.count, sizeof *votes, compare_candidates);
    uint32_t count = 0;
    for (uint32_t i = 0; i < matcher->votes.count; i++) {
        if (count && compare_candidates(&votes[count - 1], &votes[i]) == 0) {
            votes[count - 1].weight += votes[i].weight;
        } else {
            votes[count] = votes[i];
            votes[count++].weight += could_be_aligned(votes[i].old, votes[i].new) ? VOTES_FOR_LIKENESS : 0;
        }
    }
    matcher->votes.count = count;
    qsort(votes, count, sizeof *votes, compare_weights);
}

static void prepare(const struct line *function) {
    FOR_EACH_LINE (line, function->body) {
        line->colour = shallow_key(line);
        line->link = NULL;
    }
}

static void align_and_vote(struct matcher *matcher, const struct line *old, const struct line *new,
                           bool for_code) {
    prepare(old);
    prepare(new);
    pair_code(&matcher->pairing, old, new,
              (line_key *const[]){deep_key, cached_shallow_key, opcode_key, NULL});
    link_pairs(&matcher->pairing);

    matcher->votes.count = 0;
    for (uint32_t i = 0; i < matcher->pairing.pairs.count; i++) {
        struct line_pair pair = matcher->pairing.pairs.items[i];
        if (for_code)
            vote(matcher, pair.old, pair.new, VOTES_FOR_ALIGNMENT);
        for (uint32_t k = 0; k < pair.old->uses.count && k < pair.new->uses.count; k++)
            if (for_code || pair.old->uses.items[k]->role != ROLE_CODE)
                vote(matcher, pair.old->uses.items[k], pair.new->uses.items[k], VOTES_FOR_USE);
    }
    tally(matcher);
    for (uint32_t i = 0; i < matcher->votes.count; i++)
        match_pair(matcher, matcher->votes.items[i].old, matcher->votes.items[i].new);
}

void match_bodies(struct matcher *matcher, const struct line *old, const struct line *new) {
    match_by_name(matcher, &old->body, &new->body);
    /* Knowing which variable is which makes the second alignment the better one. */
    align_and_vote(matcher, old, new, false);
    align_and_vote(matcher, old, new, true);
}
