#include "base/word_map.h"

enum {
    MIN_CAPACITY = 64
};

struct word_map_slot {
    uint32_t hash;
    uint32_t key, length; /* a range of the map's keys; the length is 0 in a free slot */
    uint32_t value;
};

static uint32_t hash_of(const uint32_t *key, uint32_t length) {
    uint64_t hash = 0;
    for (uint32_t i = 0; i < length; i++)
        hash = (hash + key[i] + 1) * UINT64_C(0x9e3779b97f4a7c15);
    return (uint32_t)(hash >> 32);
}

/* The slot that holds the key, or the free one where it belongs. */
static struct word_map_slot *probe(struct job *job, const struct word_map *map, uint32_t hash,
                                   const uint32_t *key, uint32_t length) {
    for (uint32_t i = hash;; i++) {
        job_spend(job, 1);
        struct word_map_slot *slot = &map->slots[i & (map->capacity - 1)];
        if (slot->length == 0 || (slot->hash == hash && slot->length == length &&
                                  memcmp(map->keys.items + slot->key, key, length * sizeof *key) == 0))
            return slot;
    }
}

static void grow(struct job *job, struct word_map *map) {
    struct word_map_slot *old = map->slots;
    uint32_t old_capacity = map->capacity;
    map->capacity = old ? old_capacity * 2 : MIN_CAPACITY;
    map->slots = JOB_NEW(job, struct word_map_slot, map->capacity);
    if (!old)
        return;
    for (const struct word_map_slot *slot = old; slot < old + old_capacity; slot++)
        if (slot->length)
            *probe(job, map, slot->hash, map->keys.items + slot->key, slot->length) = *slot;
    job_release(job, old, old_capacity * sizeof *old);
}

uint32_t *word_map_value(struct job *job, struct word_map *map, const uint32_t *key, uint32_t length) {
    if (map->count >= map->capacity / 2)
        grow(job, map);
    uint32_t hash = hash_of(key, length);
    struct word_map_slot *slot = probe(job, map, hash, key, length);
    if (slot->length == 0) {
        *slot = (struct word_map_slot){hash, map->keys.count, length, 0};
        VECTOR_APPEND(job, map->keys, key, length);
        map->count++;
    }
    return &slot->value;
}
