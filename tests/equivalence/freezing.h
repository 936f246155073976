/* Values to freeze for any module, and the inputs that match them, miss them narrowly, or match none. */
#pragma once

#include "base/job.h"
#include "interpreter/interpreter.h"

enum freezing {
    FREEZES_NOTHING,
    FREEZES_VARIANTS,
    FREEZES_ASSUMED,
};

enum {
    MAX_VARIANTS = 3,
    MAX_VARIANT_WORDS = 96,
};

struct word_set {
    uint32_t count;
    struct uniform_word words[MAX_VARIANT_WORDS];
};

struct frozen_sets {
    uint64_t seed;
    bool is_assumed;
    uint32_t count; /* 0 if the module has no words */
    struct word_set variants[MAX_VARIANTS];
    char text[sizeof ",4294967295.4294967295+4294967295=0xffffffff" * MAX_VARIANTS * MAX_VARIANT_WORDS];
};

/* Chooses among the words of a run's module. With `takes_any_value`, extremes and noise are among the values.
 */
void frozen_sets_choose(struct frozen_sets *sets, struct run *run, enum freezing freezing, uint64_t seed,
                        bool takes_any_value);

/* Gives the words of one of the inputs to try. Returns false past the last. */
bool frozen_sets_input(const struct frozen_sets *sets, uint32_t index, struct word_set *input);
