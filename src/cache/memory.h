/* The entries that a process has used most recently, up to a size. Safe on any thread. */
#pragma once

#include "cache/entry.h"
#include "os/lock.h"

enum {
    MEMORY_CACHE_BUCKETS = 8192
};

struct memory_cache {
    struct mutex lock;
    size_t size, limit;
    struct cache_entry *newest, *oldest;
    struct cache_entry *buckets[MEMORY_CACHE_BUCKETS];
};

void memory_cache_init(struct memory_cache *cache, size_t limit);
void memory_cache_finish(struct memory_cache *cache);

/* Returns a new reference, or NULL. */
struct cache_entry *memory_cache_find(struct memory_cache *cache, struct hash key);

/* Takes a reference of its own. */
void memory_cache_add(struct memory_cache *cache, struct cache_entry *entry);
