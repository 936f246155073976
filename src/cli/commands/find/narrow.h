/* Narrows candidates, which are in the order of drawing, down to the one whose absence hides a thing. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum sighting {
    SIGHTING_THERE,
    SIGHTING_GONE,
    SIGHTING_UNCLEAR, /* the whole picture is gone or spoilt */
};

struct narrowing {
    /* Hides just these candidates, and looks. `suspects` is how many are still in question. */
    enum sighting (*look)(void *context, uint32_t first, uint32_t count, uint32_t suspects);
    /* Halving has found nothing, and the candidates are now tried one by one. */
    void (*starts_again)(void *context);
    void *context;
    uint32_t count;
    bool *was_alone; /* for each candidate; starts as false */
};

/* The index of a candidate that was hidden alone when the thing was gone, or `count`. */
uint32_t narrow_down(const struct narrowing *narrowing);
