/*
 * Entries in a folder that any number of threads and processes share. No shader waits for a lock, and a
 * hit takes six system calls. Files appear whole, by renaming, and every read checks the checksum.
 */
#pragma once

#include "cache/entry.h"
#include "host/log.h"

struct disk_cache {
    const char *folder; /* NULL when the cache is off */
    uint64_t limit;
    const struct log *log;
    atomic_bool unwritable;
    atomic_intptr_t debt; /* bytes written less bytes charged to the ledger */
};

/* Borrows `folder`, which may be NULL, and `log`. The folder is not made until it is needed. */
void disk_cache_init(struct disk_cache *cache, const char *folder, uint64_t limit, const struct log *log);
void disk_cache_finish(struct disk_cache *cache);

/* Returns a new reference, or NULL. */
struct cache_entry *disk_cache_find(const struct disk_cache *cache, struct hash key);

/* Returns false if the cache is off. The first failure to write gives a warning, and ends the writing. */
bool disk_cache_add(struct disk_cache *cache, const struct cache_entry *entry);
