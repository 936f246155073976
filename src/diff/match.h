/* Decides which id of one module stands for which of the other. */
#pragma once

#include "diff/pairing.h"

/* Sets `partner` and `number` in the lines of two outlined listings. */
void match_modules(struct job *job, const struct listing *old, const struct listing *new);

/* The parts of match_modules. */

struct matcher {
    struct pairing pairing;
    line_vector queue; /* old lines whose pairing has yet to be followed to what they use */
    VECTOR(struct vote) votes;
    uint32_t pair_count;
};

/* Pairs an old line with a new one if both are free and of a kind. */
void match_pair(struct matcher *matcher, struct line *old, struct line *new);

/* Pairs the lines of two paired functions, and whatever those use in the same places. */
void match_bodies(struct matcher *matcher, const struct line *old, const struct line *new);

/* Pairs the lines that have a debug name which occurs once on each side. */
void match_by_name(struct matcher *matcher, const line_vector *old, const line_vector *new);

/* How much of a line's surroundings goes into its colour. */
enum depth {
    DEPTH_CONTENT,   /* what it uses, and a function's body */
    DEPTH_DECORATED, /* and its attachments */
    DEPTH_CONTEXT,   /* and what uses it */
};

/* Colours the lines so that those which could stand for each other get the same colour. */
void colour_lines(const line_vector *lines, enum depth depth);

/*
 * Groups those of a listing's lines that are joined other than through paired ones, and mixes the colours
 * of each such island into those of its lines.
 */
void colour_islands(const struct listing *listing, const line_vector *lines);
struct line *island_of(struct line *line);
