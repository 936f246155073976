#include "cache/disk.h"

#include "cache/folder.h"
#include "cache/store.h"
#include "os/clock.h"
#include "os/strings.h"

#include <errno.h>
#include <string.h>

enum {
    /* Over time there is one write in each interval, but a burst of them may come at once. */
    WRITE_INTERVAL_NANOSECONDS = 100 * 1000 * 1000,
    WRITE_BURST = 16,
    MAX_QUEUE_SIZE = 4 << 20, /* it fills only while another process has the store */
    TIDYING_NANOSECONDS = 400 * 1000,
    FLUSH_ATTEMPTS = 50,
    FLUSH_PAUSE_MILLISECONDS = 1,
};

void disk_cache_init(struct disk_cache *cache, const char *folder, uint64_t limit, const struct log *log) {
    memset(cache, 0, sizeof *cache);
    cache->folder = limit ? folder : NULL;
    cache->limit = limit;
    cache->log = log;
    cache->is_untidy = cache->folder != NULL; /* the limit may be lower than the last run's */
}

/* ---- Reading ---- */

static bool find_slot(struct disk_cache *cache, struct hash key, struct index_slot *slot) {
    mutex_lock(&cache->reading);
    cache->has_index = (cache->has_index && private_file_revisit(&cache->index)) ||
                       cache_index_open(&cache->index, cache->folder, PRIVATE_READ) == 0;
    bool is_found = cache->has_index && index_find(&cache->index, key, slot);
    mutex_unlock(&cache->reading);
    return is_found;
}

static void close_index(struct disk_cache *cache) {
    if (cache->has_index && private_file_revisit(&cache->index))
        private_file_close(&cache->index);
    cache->has_index = false;
}

static struct cache_entry *read_entry(const char *folder, const struct index_slot *slot, struct hash key) {
    struct private_file segment;
    if (cache_segment_open(&segment, folder, slot->segment, PRIVATE_READ) != 0)
        return NULL;
    struct cache_entry *entry = slot->size <= segment.size ? cache_entry_allocate(slot->size) : NULL;
    bool is_read = entry && private_file_read(&segment, slot->offset, cache_entry_bytes(entry), entry->size);
    private_file_close(&segment);
    if (is_read && cache_entry_is_intact(entry, key))
        return entry;
    cache_entry_release(entry);
    return NULL;
}

struct cache_entry *disk_cache_find(struct disk_cache *cache, struct hash key) {
    struct index_slot slot;
    if (!cache->folder || !find_slot(cache, key, &slot))
        return NULL;
    struct cache_entry *entry = read_entry(cache->folder, &slot, key);
    /* Segments go in the order of their writing, so what is still in use moves to the newest. */
    if (entry && cache->knows_newest && !cache->is_failing &&
        store_is_aging(cache->limit, cache->newest_segment, slot.segment))
        (void)disk_cache_add(cache, entry);
    return entry;
}

/* ---- Writing ---- */

/* ENOENT comes while the folder is being cleared. */
static bool is_passing(int error) {
    return error == EAGAIN || error == ENOMEM || error == EMFILE || error == ENFILE || error == ENOENT;
}

static void close_store(struct disk_cache *cache, struct store *store) {
    cache->newest_segment = store->header.newest;
    cache->knows_newest = true;
    if (store->header.is_sweeping)
        cache->is_untidy = true;
    /* The folder may have been moved away, with the index that is open for reading. */
    if (mutex_try_lock(&cache->reading)) {
        if (memcmp(&cache->index.identity, &store->index.identity, sizeof store->index.identity) != 0)
            close_index(cache);
        mutex_unlock(&cache->reading);
    }
    store_close(store);
}

/* Returns whether it is time to write. A full queue takes no more. */
static bool enqueue(struct disk_cache *cache, struct cache_entry *entry) {
    const uint64_t now = clock_nanoseconds(), burst = (uint64_t)WRITE_BURST * WRITE_INTERVAL_NANOSECONDS;
    mutex_lock(&cache->queueing);
    if (cache->queue_count < DISK_CACHE_QUEUE_ENTRIES && cache->queue_size < MAX_QUEUE_SIZE) {
        atomic_fetch_add(&entry->references, 1);
        cache->queue[cache->queue_count++] = entry;
        cache->queue_size += entry->size;
    }
    if (cache->next_write + burst < now)
        cache->next_write = now - burst;
    bool is_due = cache->next_write <= now;
    if (is_due)
        cache->next_write += WRITE_INTERVAL_NANOSECONDS;
    is_due |= cache->queue_count >= STORE_BATCH_ENTRIES || cache->queue_size >= STORE_BATCH_SIZE;
    mutex_unlock(&cache->queueing);
    return is_due;
}

static size_t queue_length(struct disk_cache *cache) {
    mutex_lock(&cache->queueing);
    size_t count = cache->queue_count;
    mutex_unlock(&cache->queueing);
    return count;
}

static void dequeue(struct disk_cache *cache, size_t count) {
    mutex_lock(&cache->queueing);
    for (size_t i = 0; i < count; i++) {
        cache->queue_size -= cache->queue[i]->size;
        cache_entry_release(cache->queue[i]);
    }
    cache->queue_count -= count;
    memmove(cache->queue, cache->queue + count, cache->queue_count * sizeof *cache->queue);
    mutex_unlock(&cache->queueing);
}

/*
 * Only the holder of `writing` takes from the queue, so it can read the front without a lock. Returns false
 * if another has the store. After any other failure the batch is lost, and the next entry tries again.
 */
static bool write_batch(struct disk_cache *cache) {
    size_t count = queue_length(cache);
    if (count == 0)
        return true;
    struct store store;
    int error = store_open(&store, cache->folder, cache->limit, true);
    if (error == EWOULDBLOCK)
        return false;
    if (!error) {
        error = store_add(&store, cache->queue, &count);
        close_store(cache, &store);
    }
    dequeue(cache, count);
    cache->is_failing = error != 0;
    if (error && !is_passing(error) && !atomic_exchange(&cache->has_warned, true))
        log_warn(cache->log, "cannot write to the cache folder %s (%s); set cache_dir, or cache_size to 0",
                 cache->folder, error_text(error));
    return true;
}

bool disk_cache_add(struct disk_cache *cache, struct cache_entry *entry) {
    if (!cache->folder)
        return false;
    if (!store_can_hold(cache->limit, entry->size))
        return true;
    if ((enqueue(cache, entry) || cache->is_failing) && mutex_try_lock(&cache->writing)) {
        (void)write_batch(cache);
        mutex_unlock(&cache->writing);
    }
    return !cache->is_failing;
}

void disk_cache_flush(struct disk_cache *cache) {
    /* A signal handler may have called exit on a thread that holds either lock. */
    if (!mutex_try_lock(&cache->queueing))
        return;
    mutex_unlock(&cache->queueing);
    if (!mutex_try_lock(&cache->writing))
        return;
    for (int i = 0; i < FLUSH_ATTEMPTS && queue_length(cache); i++)
        if (!write_batch(cache))
            clock_sleep(FLUSH_PAUSE_MILLISECONDS);
    mutex_unlock(&cache->writing);
}

void disk_cache_tidy(struct disk_cache *cache) {
    if (!cache->is_untidy || !mutex_try_lock(&cache->writing))
        return;
    uint64_t deadline = clock_nanoseconds() + TIDYING_NANOSECONDS;
    struct store store;
    int error = store_open(&store, cache->folder, cache->limit, false);
    if (!error) {
        error = store_tidy(&store, deadline);
        close_store(cache, &store);
    }
    cache->is_untidy = error == EWOULDBLOCK || (is_passing(error) && error != ENOENT);
    mutex_unlock(&cache->writing);
}

void disk_cache_finish(struct disk_cache *cache) {
    disk_cache_flush(cache);
    disk_cache_tidy(cache);
    dequeue(cache, cache->queue_count);
    close_index(cache);
}
