#include "base/vector.h"

enum {
    MIN_CAPACITY = 16,
    MAX_CAPACITY = 1 << 28
};

void *vector_grow(struct job *job, void *items, uint32_t count, uint32_t *capacity, size_t wanted,
                  size_t item_size) {
    if (wanted > MAX_CAPACITY)
        job_fail(job, VKHONE_OVER_LIMIT, "a table exceeds the limit of %d entries", MAX_CAPACITY);
    size_t grown = (size_t)*capacity * 2;
    if (grown < wanted)
        grown = wanted;
    if (grown < MIN_CAPACITY)
        grown = MIN_CAPACITY;

    void *moved = job_alloc(job, grown, item_size);
    if (items) {
        memcpy(moved, items, count * item_size);
        job_release(job, items, *capacity * item_size);
    }
    *capacity = (uint32_t)grown;
    return moved;
}

void vector_extend(struct job *job, u32_vector *vector, uint32_t length) {
    VECTOR_RESERVE(job, *vector, length);
    memset(vector->items + vector->count, 0, (length - vector->count) * sizeof *vector->items);
    vector->count = length;
}
