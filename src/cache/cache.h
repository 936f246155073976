/* The optimizer's answers by key: in memory first, then on disk. Safe on any thread. */
#pragma once

#include "cache/disk.h"
#include "cache/memory.h"

struct cache {
    struct memory_cache memory;
    struct disk_cache disk;
};

/* Borrows `folder`, which may be NULL, and `log`. A limit of 0 turns the disk cache off. */
void cache_init(struct cache *cache, const char *folder, uint64_t disk_limit, const struct log *log);
void cache_finish(struct cache *cache);

/* Covers all that the answer depends on: the code, the options and the optimizer's build. */
struct hash cache_key(struct hash code, const vkhone_options *options);

/* Returns a new reference, or NULL. */
struct cache_entry *cache_find(struct cache *cache, struct hash key);

/* The caller keeps its reference. Returns false if the disk cache is off, or failing. */
bool cache_add(struct cache *cache, struct cache_entry *entry);
