/*
 * Colour refinement: a line starts with the colour of its literals, and takes in those of its neighbours
 * round after round. A paired line keeps a colour that only its partner shares. Neither ids nor the order of
 * declarations enter, so a renumbered and reordered module gets the same colours.
 */
#include "diff/match.h"

enum {
    ROUNDS = 6
};

/* A use in an entry point's interface has no place of its own. */
static uint32_t place_of_use(const struct line *line, uint32_t index) {
    return index < ordered_use_count(line) ? index : UINT32_MAX;
}

static uint64_t colour_of(const struct line *line) {
    return line->partner ? identity(line) : line->colour;
}

/* Contributions are summed, so that their order does not count. */
static void spread(struct line *line, enum depth depth) {
    enum {
        FROM_USE = 1,
        FROM_USER,
        FROM_PART,
        FROM_OWNER
    };
    for (uint32_t i = 0; i < line->uses.count; i++) {
        struct line *use = line->uses.items[i];
        line->next_colour += mix(mix(FROM_USE, place_of_use(line, i)), colour_of(use));
        if (depth == DEPTH_CONTEXT)
            use->next_colour += mix(mix(FROM_USER, place_of_use(line, i)), line->colour);
    }
    if (line->owner && (line->role != ROLE_ATTACHMENT || depth != DEPTH_CONTENT))
        line->owner->next_colour += mix(mix(FROM_PART, line->position), line->colour);
    if (line->owner && (line->role == ROLE_LOCAL || depth == DEPTH_CONTEXT))
        line->next_colour += mix(FROM_OWNER, colour_of(line->owner));
}

void colour_lines(const line_vector *lines, enum depth depth) {
    FOR_EACH_LINE (line, *lines)
        line->colour = mix(line->literals, line->position);
    for (unsigned round = 0; round < ROUNDS; round++) {
        FOR_EACH_LINE (line, *lines)
            line->next_colour = 0;
        FOR_EACH_LINE (line, *lines)
            spread(line, depth);
        FOR_EACH_LINE (line, *lines)
            line->colour = mix(line->colour, line->next_colour);
    }
}

struct line *island_of(struct line *line) {
    for (; line->island != line; line = line->island)
        line->island = line->island->island;
    return line;
}

static void join(struct line *line, struct line *neighbour) {
    if (neighbour && !neighbour->partner)
        island_of(line)->island = island_of(neighbour);
}

void colour_islands(const struct listing *listing, const line_vector *lines) {
    FOR_EACH_LINE (line, listing->lines) {
        line->island = line;
        line->next_colour = 0;
    }
    FOR_EACH_LINE (line, *lines) {
        join(line, line->owner);
        for (uint32_t i = 0; i < ordered_use_count(line); i++)
            join(line, line->uses.items[i]);
    }
    FOR_EACH_LINE (line, *lines)
        island_of(line)->next_colour += line->colour;
    FOR_EACH_LINE (line, *lines)
        line->colour = mix(line->colour, island_of(line)->next_colour);
}
