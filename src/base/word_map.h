/* A hash table from short runs of words to one word, in a job's memory. A zeroed map is empty. */
#pragma once

#include "base/vector.h"

struct word_map {
    struct word_map_slot *slots;
    uint32_t count, capacity;
    u32_vector keys;
};

/* The value for a key of at least one word; it is 0 if the key is new. The next call may move it. */
uint32_t *word_map_value(struct job *job, struct word_map *map, const uint32_t *key, uint32_t length);
