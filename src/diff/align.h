/* Finds a long common subsequence of two sequences of keys, in time and memory linear in their length. */
#pragma once

#include "base/vector.h"

enum {
    NOT_ALIGNED = -1
};

/* Scratch memory, which a zeroed aligner allocates as it needs. */
struct aligner {
    struct job *job;
    VECTOR(int32_t) trace;
    VECTOR(struct window) windows;
    VECTOR(struct anchor) anchors;
    u32_vector heads;
};

struct alignment {
    const uint64_t *old, *new;
    int32_t old_count, new_count;
    int32_t *matches; /* for each of `old`, an index into `new` or NOT_ALIGNED; the indices ascend */
};

/* Keeps the matches that are there, and adds to them within the gaps that they leave. */
void align_gaps(struct aligner *aligner, const struct alignment *alignment);
