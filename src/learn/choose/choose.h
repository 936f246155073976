/* Chooses the variants that are worth having, from the samples of one shader. */
#pragma once

#include "learn/samples.h"

typedef VECTOR(struct sampled_word) word_values; /* by set, binding and offset */

/* What a variant would be like. Costs are in simple instructions, as often as they are expected to run. */
struct appraisal {
    double cost, general_cost; /* without the guard */
    uint32_t size, general_size;
    double straight_saving; /* the part of the general cost that it saves if no loop repeats */
};

/* Knows a shader's code. */
struct appraiser {
    /* Drops the values that the variant would not use, or may not. If none is left, the result means nothing.
     */
    struct appraisal (*appraise)(void *user, word_values *values);
    void *user;
    uint32_t most_calls;
};

enum {
    CHOICE_TEST_COST = 2, /* a comparison and an `and`: the load takes the place of the code's own */
    CHOICE_MAX_VARIANTS = 24,
    /* All variants together may be this many times the general code, and some instructions more. */
    CHOICE_GROWTH = 6,
    CHOICE_FREE_GROWTH = 2048,
};

struct chosen_variant {
    word_values values;
    double coverage; /* the part of the shader's work that it would have done, from 0 to 1 */
    struct appraisal appraisal;
};

struct choice {
    VECTOR(struct chosen_variant) variants; /* the commonest first */
    bool has_stable_words;
};

struct choice choose_variants(struct job *job, const struct sample *samples, uint32_t count,
                              const struct appraiser *appraiser);
