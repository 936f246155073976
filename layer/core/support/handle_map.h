/* A map from 64-bit handles to pointers, which grows as needed. Safe on any thread. Zero is empty. */
#pragma once

#include "os/lock.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct handle_map {
    struct rwlock lock;
    struct handle_entry **buckets;
    size_t bucket_count, count;
};

/* Gives each value to `release`, unless that is NULL. */
void handle_map_finish(struct handle_map *map, void (*release)(void *value));

/*
 * A driver may give equal objects one handle, so a handle may be added again, and then has to be removed
 * as often. Returns false if the map did not take the value: for that reason, or for lack of memory.
 */
bool handle_map_add(struct handle_map *map, uint64_t handle, void *value);

void *handle_map_find(struct handle_map *map, uint64_t handle);

/* Returns the value if the map has now let go of it, or else NULL. */
void *handle_map_remove(struct handle_map *map, uint64_t handle);

/* `visit` must not use the map. */
void handle_map_visit(struct handle_map *map, void (*visit)(void *context, void *value), void *context);
