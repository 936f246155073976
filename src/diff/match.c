/*
 * Pairs ids by the strongest evidence first. Keys that occur once on each side give the first pairs, and
 * each pair is followed to what it uses; that tells identical declarations apart by their use. Up to
 * break_ties, no step can mispair two modules that differ only in ids and order.
 */
#include "diff/match.h"

#include <stdlib.h>

enum {
    /* Rounds of colouring may visit each line so often in all, and a small module's more often. */
    VISITS_PER_LINE = 6,
    SPARE_VISITS = 1 << 18,
};

struct sides {
    const struct listing *listings[2];
    line_vector open[2]; /* the lines that colours are for */
    int64_t visits_left;
};

/* To pair two different ones would hide their difference from each line that uses them. */
static bool is_its_literals(const struct line *line) {
    switch (line->inst.opcode) {
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
    case SpvOpConstant:
    case SpvOpConstantTrue:
    case SpvOpConstantFalse:
    case SpvOpExtInstImport:
        return true;
    default:
        return false;
    }
}

static bool are_of_a_kind(const struct line *old, const struct line *new) {
    if (old->role != new->role || !old->inst.result || !new->inst.result ||
        !old->inst.type != !new->inst.type)
        return false;
    if (old->owner)
        return old->owner->partner == new->owner;
    return is_variable(old) == is_variable(new) &&
           (old->literals == new->literals || !(is_its_literals(old) || is_its_literals(new)));
}

void match_pair(struct matcher *matcher, struct line *old, struct line *new) {
    if (old->partner || new->partner || !are_of_a_kind(old, new))
        return;
    old->partner = new;
    new->partner = old;
    matcher->pair_count++;
    VECTOR_PUSH(matcher->pairing.aligner.job, matcher->queue, old);
}

static void follow_pairs(struct matcher *matcher) {
    for (uint32_t next = 0; next < matcher->queue.count; next++) {
        const struct line *old = matcher->queue.items[next];
        const struct line *new = old->partner;
        if (old->role == ROLE_FUNCTION)
            match_bodies(matcher, old, new);
        for (uint32_t i = 0; old->role != ROLE_CODE && i < old->uses.count && i < new->uses.count; i++)
            match_pair(matcher, old->uses.items[i], new->uses.items[i]);
    }
    matcher->queue.count = 0;
}

static bool is_candidate(const struct line *line) {
    if (line->role == ROLE_LOCAL)
        return !line->partner && line->owner->partner;
    return !line->partner && (line->role == ROLE_DECLARATION || line->role == ROLE_FUNCTION);
}

static uint64_t colour_key(const struct line *line) {
    return is_candidate(line) ? line->colour : NO_KEY;
}

static uint64_t name_key(const struct line *line) {
    uint64_t key = NO_KEY;
    FOR_EACH_LINE (attachment, line->attachments) {
        const char *name = line_debug_name(attachment);
        key += name && *name ? mix_string(line->inst.opcode, name) : 0;
    }
    return line->partner ? NO_KEY : key;
}

static uint64_t entry_point_key(const struct line *line) {
    uint64_t key = NO_KEY;
    FOR_EACH_LINE (attachment, line->attachments)
        key += attachment->inst.opcode == SpvOpEntryPoint ? attachment->literals : 0;
    return line->partner ? NO_KEY : key;
}

/* How the application or the next stage refers to a declaration. */
static uint64_t interface_key(const struct line *line) {
    static const uint32_t addresses[] = {SpvDecorationBuiltIn,   SpvDecorationLocation,
                                         SpvDecorationComponent, SpvDecorationDescriptorSet,
                                         SpvDecorationBinding,   SpvDecorationSpecId};
    uint64_t key = NO_KEY;
    for (size_t i = 0; i < COUNT_OF(addresses) && !line->partner; i++) {
        const uint32_t *value = line_decoration(line, addresses[i]);
        if (value)
            key += mix(mix(is_variable(line) ? line->literals : 0, addresses[i]), *value);
    }
    return key;
}

/* A function's type, or a declaration with no regard to what it uses that is still unpaired. */
static uint64_t outward_key(const struct line *line) {
    uint64_t key = mix(line->literals, line->owner ? identity(line->owner) : 0);
    FOR_EACH_LINE (use, line->uses)
        key = mix(key, use->partner ? identity(use) : use->inst.opcode);
    return is_candidate(line) ? key : NO_KEY;
}

static void match_sets(struct matcher *matcher, const line_vector *old, const line_vector *new, line_key *key,
                       bool only_unique) {
    pair_sets(&matcher->pairing, old, new, key);
    for (uint32_t i = 0; i < matcher->pairing.pairs.count; i++) {
        struct line_pair pair = matcher->pairing.pairs.items[i];
        if (pair.rivals == 0 || !only_unique)
            match_pair(matcher, pair.old, pair.new);
    }
}

void match_by_name(struct matcher *matcher, const line_vector *old, const line_vector *new) {
    match_sets(matcher, old, new, name_key, true);
}

/* Whether a line can still tell anything about an unpaired declaration, function or local variable. */
static bool is_open(const struct line *line) {
    const struct line *subject = line->role == ROLE_ATTACHMENT ? line->owner : line;
    if (line->role == ROLE_ATTACHMENT)
        FOR_EACH_LINE (use, line->uses)
            if (!use->partner)
                return true;
    return !subject->partner && !(subject->role == ROLE_CODE && subject->owner->partner);
}

static void colour_open_lines(struct job *job, struct sides *sides, enum depth depth) {
    for (int side = 0; side < 2; side++) {
        sides->open[side].count = 0;
        FOR_EACH_LINE (line, sides->listings[side]->lines)
            if (is_open(line))
                VECTOR_PUSH(job, sides->open[side], line);
        colour_lines(&sides->open[side], depth);
        sides->visits_left -= sides->listings[side]->lines.count;
    }
}

static void match_by_colour(struct matcher *matcher, struct sides *sides, enum depth depth,
                            bool only_unique) {
    colour_open_lines(matcher->pairing.aligner.job, sides, depth);
    match_sets(matcher, &sides->open[0], &sides->open[1], colour_key, only_unique);
}

static int compare_rivals(const void *left, const void *right) {
    const struct line_pair *a = left;
    const struct line_pair *b = right;
    if (a->rivals != b->rivals)
        return a->rivals < b->rivals ? -1 : 1;
    return (a->old->number > b->old->number) - (a->old->number < b->old->number);
}

/*
 * Lines that even their context cannot tell apart may be paired in any way, but each choice binds the others
 * on its island. So there is one choice for each island, and then the colours are taken anew. Colours see
 * only so far, and the middle of one long chain looks like that of any other: so the islands must be alike
 * as wholes, and the choice falls on their rarest colour.
 */
static void break_ties(struct matcher *matcher, const struct sides *sides) {
    for (int side = 0; side < 2; side++)
        colour_islands(sides->listings[side], &sides->open[side]);
    pair_sets(&matcher->pairing, &sides->open[0], &sides->open[1], colour_key);
    if (matcher->pairing.pairs.count)
        qsort(matcher->pairing.pairs.items, matcher->pairing.pairs.count, sizeof(struct line_pair),
              compare_rivals);
    for (uint32_t i = 0; i < matcher->pairing.pairs.count; i++) {
        struct line_pair pair = matcher->pairing.pairs.items[i];
        struct line *old_island = island_of(pair.old);
        struct line *new_island = island_of(pair.new);
        if (old_island->colour != NO_KEY && new_island->colour != NO_KEY) {
            old_island->colour = new_island->colour = NO_KEY; /* they have had their choice */
            match_pair(matcher, pair.old, pair.new);
        }
    }
}

/* What no entry point leads to. */
static void match_unused(struct matcher *matcher, struct sides *sides) {
    for (uint32_t before = UINT32_MAX; before != matcher->pair_count && sides->visits_left > 0;) {
        before = matcher->pair_count;
        match_by_colour(matcher, sides, DEPTH_CONTEXT, true);
        if (before == matcher->pair_count)
            break_ties(matcher, sides);
        follow_pairs(matcher);
    }
}

/* What has changed, and has neither a name nor a use to go by. */
static void match_alike(struct matcher *matcher, struct sides *sides) {
    for (enum depth depth = DEPTH_CONTEXT; depth-- > DEPTH_CONTENT;) {
        match_by_colour(matcher, sides, depth, false);
        follow_pairs(matcher);
    }
    match_sets(matcher, &sides->open[0], &sides->open[1], outward_key, false);
    follow_pairs(matcher);
}

void match_modules(struct job *job, const struct listing *old, const struct listing *new) {
    struct matcher matcher = {.pairing.aligner.job = job};
    struct sides sides = {.listings = {old, new}};
    uint32_t line_count = 0;
    for (int side = 0; side < 2; side++)
        FOR_EACH_LINE (line, sides.listings[side]->lines)
            line->number = ++line_count;

    match_by_colour(&matcher, &sides, DEPTH_DECORATED, true);
    match_by_name(&matcher, &old->functions, &new->functions);
    match_by_name(&matcher, &old->declarations, &new->declarations);
    match_sets(&matcher, &old->declarations, &new->declarations, interface_key, true);
    match_by_colour(&matcher, &sides, DEPTH_CONTENT, true);
    /* Last, because an entry point may have become a wrapper around the function that it was. */
    match_sets(&matcher, &old->functions, &new->functions, entry_point_key, true);
    follow_pairs(&matcher);

    sides.visits_left = (int64_t)line_count * VISITS_PER_LINE + SPARE_VISITS;
    match_unused(&matcher, &sides);
    match_alike(&matcher, &sides);
}
