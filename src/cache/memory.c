#include "cache/memory.h"

#include <string.h>

void memory_cache_init(struct memory_cache *cache, size_t limit) {
    memset(cache, 0, sizeof *cache);
    cache->limit = limit;
}

/* The link that leads to the key's entry, or the NULL that ends its bucket. */
static struct cache_entry **link_to(struct memory_cache *cache, struct hash key) {
    struct cache_entry **link = &cache->buckets[key.low % MEMORY_CACHE_BUCKETS];
    while (*link && !hash_equal((*link)->header.key, key))
        link = &(*link)->next_in_bucket;
    return link;
}

static void leave_order(struct memory_cache *cache, struct cache_entry *entry) {
    *(entry->newer ? &entry->newer->older : &cache->newest) = entry->older;
    *(entry->older ? &entry->older->newer : &cache->oldest) = entry->newer;
}

static void become_newest(struct memory_cache *cache, struct cache_entry *entry) {
    entry->newer = NULL;
    entry->older = cache->newest;
    *(cache->newest ? &cache->newest->newer : &cache->oldest) = entry;
    cache->newest = entry;
}

static void shrink(struct memory_cache *cache, size_t size) {
    for (struct cache_entry *entry = cache->oldest, *newer = NULL; entry && cache->size > size;
         entry = newer) {
        newer = entry->newer;
        leave_order(cache, entry);
        *link_to(cache, entry->header.key) = entry->next_in_bucket;
        cache->size -= entry->size;
        cache_entry_release(entry);
    }
}

void memory_cache_finish(struct memory_cache *cache) {
    shrink(cache, 0);
}

struct cache_entry *memory_cache_find(struct memory_cache *cache, struct hash key) {
    mutex_lock(&cache->lock);
    struct cache_entry *entry = *link_to(cache, key);
    if (entry) {
        atomic_fetch_add(&entry->references, 1);
        leave_order(cache, entry);
        become_newest(cache, entry);
    }
    mutex_unlock(&cache->lock);
    return entry;
}

void memory_cache_add(struct memory_cache *cache, struct cache_entry *entry) {
    mutex_lock(&cache->lock);
    struct cache_entry **link = link_to(cache, entry->header.key);
    if (!*link && entry->size <= cache->limit) {
        atomic_fetch_add(&entry->references, 1);
        entry->next_in_bucket = NULL;
        *link = entry;
        become_newest(cache, entry);
        cache->size += entry->size;
        shrink(cache, cache->limit);
    }
    mutex_unlock(&cache->lock);
}
