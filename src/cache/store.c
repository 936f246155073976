#include "cache/store.h"

#include "cache/folder.h"
#include "os/clock.h"
#include "os/folder.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_SEGMENT_SIZE = 1 << 20, /* takes a fraction of a millisecond to remove */
    MAX_ENTRY_SIZE = 256 << 20,
    MAX_BLOCKS = 1 << 30, /* keeps segment numbers from meeting when they wrap around */

    /* The parts of the limit that go to one segment, the index, and the file system's own records. */
    SEGMENT_DIVISOR = 16,
    INDEX_DIVISOR = 8,
    OVERHEAD_DIVISOR = 128,
};

static uint64_t least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static uint64_t greatest(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

/* ---- Space ---- */

/* The folder itself takes a block too. */
static uint64_t allowed_blocks(uint64_t limit) {
    uint64_t blocks = least(limit / CACHE_BLOCK_SIZE, MAX_BLOCKS);
    return blocks ? blocks - blocks / OVERHEAD_DIVISOR - 1 : 0;
}

static uint64_t max_index_size(uint64_t limit) {
    return greatest(allowed_blocks(limit) / INDEX_DIVISOR * CACHE_BLOCK_SIZE, INDEX_MIN_SIZE);
}

static uint64_t max_segment_size(uint64_t limit) {
    return least(cache_blocks(limit / SEGMENT_DIVISOR) * CACHE_BLOCK_SIZE, MAX_SEGMENT_SIZE);
}

bool store_can_hold(uint64_t limit, size_t size) {
    return size <= MAX_ENTRY_SIZE &&
           cache_blocks(size) + cache_blocks(max_index_size(limit)) <= allowed_blocks(limit);
}

bool store_is_aging(uint64_t limit, uint32_t newest, uint32_t segment) {
    uint32_t age = newest - segment;
    return age > allowed_blocks(limit) / 4 * 3 && age <= MAX_BLOCKS;
}

/* What the store would take with more bytes in its newest segment, and with more slots. */
static uint64_t blocks_with(const struct store *store, size_t bytes, size_t slots) {
    uint64_t index_size = least(store->index.size + slots * INDEX_BUCKET_SIZE,
                                greatest(store->index.size, max_index_size(store->limit)));
    return (uint32_t)(store->header.newest - store->header.oldest) +
           cache_blocks(store->newest.size + bytes) + cache_blocks(index_size);
}

/* ---- Opening ---- */

static int open_index(struct store *store, bool creates) {
    enum private_use use = creates ? PRIVATE_UPDATE_OR_CREATE : PRIVATE_UPDATE;
    int error = cache_index_open(&store->index, store->folder, use);
    if (error == ENOENT && creates && (error = folder_make(store->folder, FILE_PRIVATE)) == 0)
        error = cache_index_open(&store->index, store->folder, use);
    if (!error && (error = private_file_lock(&store->index)))
        private_file_close(&store->index);
    return error;
}

static void close_index(const struct store *store) {
    private_file_unlock(&store->index);
    private_file_close(&store->index);
}

int store_open(struct store *store, const char *folder, uint64_t limit, bool creates) {
    *store = (struct store){.folder = folder, .limit = limit};
    int error = open_index(store, creates);
    if (error)
        return error;
    if (!index_read_header(&store->index, &store->header))
        error = index_reset(&store->index, &store->header);
    if (!error)
        error = cache_segment_open(&store->newest, folder, store->header.newest, PRIVATE_UPDATE_OR_CREATE);
    if (error)
        close_index(store);
    return error;
}

void store_close(struct store *store) {
    private_file_close(&store->newest);
    close_index(store);
}

/* ---- Segments ---- */

/* If this is cut short, the next writer arrives at the same number. */
static int begin_segment(struct store *store) {
    uint32_t number = store->header.newest + (uint32_t)greatest(cache_blocks(store->newest.size), 1);
    struct private_file next;
    int error = cache_segment_open(&next, store->folder, number, PRIVATE_UPDATE_OR_CREATE);
    if (error)
        return error;
    private_file_close(&store->newest);
    store->newest = next;
    store->header.newest = number;
    return index_write_header(&store->index, &store->header);
}

/* Where a segment is missing or has been cut, this goes on block by block until it meets the next. */
static int evict_oldest(struct store *store) {
    struct index_header *header = &store->header;
    int error = header->oldest == header->newest ? begin_segment(store) : 0;
    if (error)
        return error;
    char *path = cache_segment_path(store->folder, header->oldest);
    struct file_status status;
    error = path ? file_examine_link(path, &status) : ENOMEM;
    if (!error)
        error = file_remove(path);
    free(path);
    if (error && error != ENOENT)
        return error;
    /* A file that something else has lengthened hides its successors, which only a sweep can then find. */
    uint64_t blocks = greatest(cache_blocks(status.size), 1);
    header->is_sweeping |= error || blocks > header->newest - header->oldest;
    header->oldest += (uint32_t)least(blocks, header->newest - header->oldest);
    return index_write_header(&store->index, header);
}

static bool is_empty(const struct store *store) {
    return store->header.oldest == store->header.newest && store->newest.size == 0;
}

/* ---- Adding ---- */

static int make_room(struct store *store, size_t size, size_t count) {
    uint64_t allowed = greatest(allowed_blocks(store->limit), blocks_with(store, 0, 0));
    int error = 0;
    while (!error && store->newest.size && store->newest.size + size > max_segment_size(store->limit))
        error = begin_segment(store);
    while (!error && blocks_with(store, size, count) > allowed)
        error = is_empty(store) ? EAGAIN : evict_oldest(store);
    return error;
}

static int append(struct store *store, struct cache_entry *const *entries, size_t count, size_t size) {
    if (count == 1)
        return private_file_write(&store->newest, store->newest.size, cache_entry_bytes(entries[0]), size);
    char *batch = malloc(size), *end = batch;
    if (!batch)
        return ENOMEM;
    for (size_t i = 0; i < count; end += entries[i++]->size)
        memcpy(end, cache_entry_bytes(entries[i]), entries[i]->size);
    int error = private_file_write(&store->newest, store->newest.size, batch, size);
    free(batch);
    return error;
}

int store_add(struct store *store, struct cache_entry *const *entries, size_t *count) {
    uint64_t max_size = least(STORE_BATCH_SIZE, max_segment_size(store->limit));
    size_t taken = 1, size = entries[0]->size;
    while (taken < least(*count, STORE_BATCH_ENTRIES) && size + entries[taken]->size <= max_size)
        size += entries[taken++]->size;
    *count = taken;

    int error = make_room(store, size, taken);
    uint32_t offset = (uint32_t)store->newest.size;
    if (!error && (error = append(store, entries, taken, size)))
        (void)private_file_truncate(&store->newest, offset);
    for (size_t i = 0; !error && i < taken; i++) {
        struct index_slot slot =
            index_slot_for(entries[i]->header.key, store->header.newest, offset, (uint32_t)entries[i]->size);
        error = index_add(&store->index, &store->header, &slot, max_index_size(store->limit));
        offset += slot.size;
    }
    return error;
}

/* ---- Tidying ---- */

/* The table stays sound without its last buckets. Their entries are lost. */
static int shrink_index(struct store *store) {
    uint64_t excess = store->index.size - max_index_size(store->limit);
    return private_file_truncate(&store->index, store->index.size - least(excess, MAX_SEGMENT_SIZE));
}

int store_tidy(struct store *store, uint64_t deadline) {
    store->header.is_sweeping |= cache_folder_has_version_1(store->folder);
    int error = 0;
    do {
        if (store->index.size > max_index_size(store->limit)) {
            error = shrink_index(store);
        } else if (blocks_with(store, 0, 0) > allowed_blocks(store->limit) && !is_empty(store)) {
            error = evict_oldest(store);
        } else if (store->header.is_sweeping) {
            error = cache_folder_sweep(store->folder, &store->header, deadline);
            error = error ? error : index_write_header(&store->index, &store->header);
        } else {
            return 0;
        }
    } while (!error && clock_nanoseconds() < deadline);
    return error ? error : EAGAIN;
}
