/*
 * Hiding the final copy to the screen hides everything, so the earlier half is always tried first: the later
 * one comes into question only once the earlier is cleared.
 *
 * Halving can be misled. If the draw that clears the screen is hidden together with the thing, the thing
 * stays from an earlier frame. So a candidate is named only after it was hidden alone.
 */
#include "cli/commands/find/narrow.h"

enum {
    MAX_HALVINGS = 32
};

struct range {
    uint32_t first, count;
};

static enum sighting look_at(const struct narrowing *narrowing, struct range hidden, uint32_t suspects) {
    narrowing->was_alone[hidden.first] |= hidden.count == 1;
    return narrowing->look(narrowing->context, hidden.first, hidden.count, suspects);
}

static uint32_t halve(const struct narrowing *narrowing) {
    struct range ranges[MAX_HALVINGS + 1] = {{0, narrowing->count}};
    for (uint32_t depth = narrowing->count != 0; depth > 0;) {
        const struct range range = ranges[--depth];
        const struct range earlier = {range.first, (range.count + 1) / 2};
        const struct range later = {range.first + earlier.count, range.count - earlier.count};
        enum sighting sighting = look_at(narrowing, earlier, range.count);
        if (sighting == SIGHTING_GONE && earlier.count == 1)
            return earlier.first;
        /* What seemed gone may have been a spoilt picture, so the later half is put off, and never dropped.
         */
        if (later.count)
            ranges[depth++] = later;
        if (sighting != SIGHTING_THERE && earlier.count > 1)
            ranges[depth++] = earlier;
    }
    return narrowing->count;
}

uint32_t narrow_down(const struct narrowing *narrowing) {
    uint32_t found = halve(narrowing), left = 0;
    for (uint32_t i = 0; found == narrowing->count && i < narrowing->count; i++)
        left += !narrowing->was_alone[i];
    if (left)
        narrowing->starts_again(narrowing->context);
    for (uint32_t i = 0; left; i++)
        if (!narrowing->was_alone[i] && look_at(narrowing, (struct range){i, 1}, left--) == SIGHTING_GONE)
            return i;
    return found;
}
