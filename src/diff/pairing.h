/* The two ways to pair lines by keys: as sets, and as sequences. */
#pragma once

#include "diff/align.h"
#include "diff/listing.h"

typedef uint64_t line_key(const struct line *line);

enum {
    NO_KEY = 0 /* keeps a line out of a set */
};

struct line_pair {
    struct line *old, *new;
    uint32_t rivals; /* the other lines, on either side, that have their key */
};

/* Results, which the next call replaces, and scratch memory. Starts zeroed but for `aligner.job`. */
struct pairing {
    VECTOR(struct line_pair) pairs;
    struct aligner aligner;
    VECTOR(struct keyed_line) keyed;
    line_vector code[2];
    VECTOR(uint64_t) keys[2];
    VECTOR(int32_t) matches;
};

/* Among the lines with one key, pairs the first old with the first new, and so on. */
void pair_sets(struct pairing *pairing, const line_vector *old, const line_vector *new, line_key *key);

/* Aligns the code of two functions by the first key, then what is left by the next, until a NULL. */
void pair_code(struct pairing *pairing, const struct line *old, const struct line *new,
               line_key *const keys[]);

/* Sets `link` in the lines of the latest pairs. */
void link_pairs(const struct pairing *pairing);

/* The same for partners, and different for any other two lines. */
static inline uint32_t identity(const struct line *line) {
    return line->partner && line->partner->number < line->number ? line->partner->number : line->number;
}
