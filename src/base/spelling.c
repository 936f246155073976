#include "base/spelling.h"

#include <stdint.h>
#include <string.h>

enum {
    MAX_COMPARED = 64
};

static int lower(char c) {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

bool spelling_matches(const char *word, size_t length, const char *name) {
    for (size_t i = 0; i < length; i++)
        if (!name[i] || lower(word[i]) != lower(name[i]))
            return false;
    return !name[length];
}

/* Levenshtein's distance, one row at a time. It gives up with `bound` once the result cannot be less. */
static size_t edit_distance(const char *word, size_t length, const char *name, size_t bound) {
    size_t name_length = strlen(name);
    if ((length > name_length ? length - name_length : name_length - length) >= bound)
        return bound;
    /* A common start adds nothing, and all opcodes have one. */
    for (; length && *name && lower(*word) == lower(*name); length--) {
        word++;
        name++;
    }
    size_t row[MAX_COMPARED + 1];
    for (size_t i = 0; i <= length; i++)
        row[i] = i;
    for (; *name; name++) {
        size_t diagonal = row[0]++, lowest = row[0];
        for (size_t i = 1; i <= length; i++) {
            size_t replaced = diagonal + (lower(word[i - 1]) != lower(*name));
            diagonal = row[i];
            row[i] = least(replaced, least(row[i - 1], row[i]) + 1);
            lowest = least(lowest, row[i]);
        }
        if (lowest >= bound)
            return bound;
    }
    return row[length];
}

void spelling_consider(struct spelling_guess *guess, const char *name) {
    size_t bound = guess->nearest ? guess->distance : SIZE_MAX;
    size_t distance = edit_distance(guess->word, least(guess->length, MAX_COMPARED), name, bound);
    if (distance < bound) {
        guess->nearest = name;
        guess->distance = distance;
    }
}
