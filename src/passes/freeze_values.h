/* Values to freeze: "push+0=4096, 0.1+552=0x10 | push+0=11008" as one set of words for each variant. */
#pragma once

#include "base/vector.h"

/* The `set` of the push constants, whose `binding` is 0. */
#define FREEZE_PUSH UINT32_MAX

enum {
    FREEZE_MAX_VARIANTS = 64,
    FREEZE_MAX_WORDS = 1024, /* in one variant */
    FREEZE_WORD_BYTES = 4,
};

/* 32 bits of the push constants or of a uniform buffer. */
struct frozen_word {
    uint32_t set, binding, offset;
};

/* What a decimal number means depends on the type that the shader gives its word. */
struct frozen_value {
    struct frozen_word word;
    uint32_t float_bits;
    uint32_t other_bits;
    bool is_fraction; /* so it fits only a 32-bit float */
};

typedef VECTOR(struct frozen_value) frozen_values;
typedef VECTOR(frozen_values) frozen_variants;

/* Fails the job with VKHONE_BAD_OPTIONS at the first fault. NULL and "" have no variant. */
frozen_variants freeze_values_parse(struct job *job, const char *text);

/* Reads a text that is just one value. Leaves its word alone. */
bool freeze_number_parse(const char *text, struct frozen_value *value);

static inline bool frozen_same_block(struct frozen_word a, struct frozen_word b) {
    return a.set == b.set && a.binding == b.binding;
}

static inline bool frozen_same_word(struct frozen_word a, struct frozen_word b) {
    return frozen_same_block(a, b) && a.offset == b.offset;
}

/* A word as it is written. */
struct frozen_word_text {
    char text[3 * sizeof "4294967295"];
};

struct frozen_word_text frozen_word_text(struct frozen_word word);
