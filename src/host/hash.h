/* XXH3-128, which names shaders and cache entries. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct hash {
    uint64_t high, low;
};

enum {
    HASH_DIGITS = 32
};

struct hash_text {
    char digits[HASH_DIGITS + 1];
};

struct hash hash_bytes(const void *bytes, size_t size);

/* The hash of what `earlier` stands for, followed by a further item. */
struct hash hash_extend(struct hash earlier, const void *bytes, size_t size);
struct hash hash_extend_string(struct hash earlier, const char *string);

/* In lower case, as xxh128sum prints it. */
struct hash_text hash_text(struct hash hash);

static inline bool hash_equal(struct hash a, struct hash b) {
    return a.high == b.high && a.low == b.low;
}
