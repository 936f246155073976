/* Compares the names that people type, ignoring ASCII letter case whatever the locale. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

bool spelling_matches(const char *word, size_t length, const char *name);

/* Finds the name nearest to a mistyped word. Set `word` and `length`, then offer each valid name. */
struct spelling_guess {
    const char *word;
    size_t length;
    const char *nearest;
    size_t distance;
};

void spelling_consider(struct spelling_guess *guess, const char *name);
