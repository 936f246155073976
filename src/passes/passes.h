/* Pass lists: "default,-unroll,precise=total" as a set of passes with their arguments. */
#pragma once

#include "vkhone.h"

#include <stdbool.h>

enum pass {
#define PASS(identifier, ...) PASS_##identifier,
#include "passes/passes.def"
#undef PASS
    PASS_COUNT
};

struct pass_set {
    uint64_t enabled; /* bit n stands for pass n */
    bool for_size;    /* the last preset was `size` */
    /* The last one given. But seeds add up, so that of `precise` runs from its first to its last. */
    struct pass_argument {
        const char *text; /* points into the list, and is not terminated; NULL if none was given */
        uint32_t length;
        uint32_t number; /* N; the place of a chosen word, from 1; or a set of float_modes.h */
    } arguments[PASS_COUNT];
};

static inline bool pass_set_has(const struct pass_set *set, enum pass pass) {
    return set->enabled >> pass & 1;
}

/* Whether any optimization, clean-up or workaround is in the set. */
bool pass_set_optimizes(const struct pass_set *set);
bool pass_set_has_cleanups(const struct pass_set *set);
bool pass_set_has_workarounds(const struct pass_set *set);

/* On failure, returns false with a message as vkhone_check_passes describes it. NULL is "default". */
bool pass_set_parse(struct pass_set *set, const char *list, char *message, size_t capacity);

/* Writes the argument as one text, "a+b" for "precise=a,fold,precise=b". It needs length + 1 bytes. */
void pass_argument_text(enum pass pass, struct pass_argument argument, char *text);

/* The pass with this name, or PASS_COUNT. */
enum pass pass_named(const char *name, size_t length);

/*
 * For when there are values to freeze. A copy is pruned by the other optimizations, so a set that has none
 * gets the default ones. Returns false, and changes nothing, if the set lacks `freeze`.
 */
bool pass_set_prepare_freezing(struct pass_set *set);
