/*
 * Entries in a folder that any number of threads and processes share. No shader waits for another process,
 * and every read checks the entry's checksum.
 *
 * Writing one entry costs as much as optimizing a small shader, so those that come in a long and rapid
 * series are written in batches. A process that is killed loses the last batch.
 */
#pragma once

#include "cache/entry.h"
#include "host/log.h"
#include "os/lock.h"
#include "os/private_file.h"

enum {
    DISK_CACHE_QUEUE_ENTRIES = 2048
};

struct disk_cache {
    const char *folder; /* NULL when the cache is off */
    uint64_t limit;
    const struct log *log;
    atomic_bool is_untidy, is_failing, has_warned, knows_newest;
    atomic_uint newest_segment; /* when the store was last open */

    struct mutex reading;
    bool has_index;
    struct private_file index; /* stays open, since opening it would double the cost of a lookup */

    struct mutex writing; /* held while the store is open */

    struct mutex queueing;
    uint64_t next_write; /* on clock_nanoseconds */
    size_t queue_count, queue_size;
    struct cache_entry *queue[DISK_CACHE_QUEUE_ENTRIES];
};

/* Borrows `folder`, which may be NULL, and `log`. The folder is not made until it is needed. */
void disk_cache_init(struct disk_cache *cache, const char *folder, uint64_t limit, const struct log *log);
void disk_cache_finish(struct disk_cache *cache);

/* Returns a new reference, or NULL. */
struct cache_entry *disk_cache_find(struct disk_cache *cache, struct hash key);

/* Returns false if the cache is off, or writing fails. The first failure gives a warning. */
bool disk_cache_add(struct disk_cache *cache, struct cache_entry *entry);

/* Writes the entries that still wait for their batch. Safe while the process exits. */
void disk_cache_flush(struct disk_cache *cache);

/* Spends about half a millisecond on a folder that is over its limit, or holds files that are of no use. */
void disk_cache_tidy(struct disk_cache *cache);
