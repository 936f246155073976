#include "cache/disk.h"

#include "cache/folder.h"
#include "os/clock.h"
#include "os/folder.h"
#include "os/private_file.h"

#include <errno.h>
#include <stdlib.h>

enum {
    MAX_FILE_SIZE = 256 << 20,
    /* The ledger is charged in advance, so that most writes need not open it. */
    ADVANCE_DIVISOR = 1024,
    MAX_ADVANCE = 1 << 20,
    FINAL_ATTEMPTS = 100,
    FINAL_PAUSE_MILLISECONDS = 2,
};

void disk_cache_init(struct disk_cache *cache, const char *folder, uint64_t limit, const struct log *log) {
    *cache = (struct disk_cache){.folder = limit ? folder : NULL, .limit = limit, .log = log};
}

static char *entry_path(const struct disk_cache *cache, struct hash key) {
    return string_printf("%s/%s" CACHE_ENTRY_SUFFIX, cache->folder, hash_text(key).digits);
}

static struct cache_entry *read_entry(struct file file, uint64_t size, struct hash key) {
    struct cache_entry *entry = size <= MAX_FILE_SIZE ? cache_entry_allocate((size_t)size) : NULL;
    if (entry && private_file_read_start(file, cache_entry_file(entry), entry->file_size) &&
        cache_entry_is_intact(entry, key))
        return entry;
    cache_entry_release(entry);
    return NULL;
}

struct cache_entry *disk_cache_find(const struct disk_cache *cache, struct hash key) {
    char *path = cache->folder ? entry_path(cache, key) : NULL;
    struct file file;
    uint64_t size;
    /* Anyone can compute a checksum, so another user's file is never trusted. */
    bool is_open = path && private_file_open(&file, path, &size) == 0;
    free(path);
    if (!is_open)
        return NULL;
    struct cache_entry *entry = read_entry(file, size, key);
    if (entry)
        private_file_touch(file);
    (void)file_close(file);
    return entry;
}

/* Charging comes after writing: a count of the files in between then errs on the high side. */
static int pay_debt(struct disk_cache *cache) {
    intptr_t debt = atomic_load(&cache->debt);
    intptr_t advance = cache->limit / ADVANCE_DIVISOR < MAX_ADVANCE
                           ? (intptr_t)(cache->limit / ADVANCE_DIVISOR)
                           : MAX_ADVANCE;
    while (debt > 0 && !atomic_compare_exchange_weak(&cache->debt, &debt, -advance))
        continue;
    if (debt <= 0)
        return 0;
    int error = cache_folder_charge(cache->folder, (uint64_t)debt + (uint64_t)advance, cache->limit);
    if (error)
        atomic_fetch_add(&cache->debt, debt + advance);
    return error;
}

static int write_entry(const struct disk_cache *cache, const struct cache_entry *entry) {
    char *path = entry_path(cache, entry->header.key);
    if (!path)
        return ENOMEM;
    int error = file_replace(path, cache_entry_file(entry), entry->file_size, FILE_PRIVATE);
    if (error == ENOENT && (error = folder_make(cache->folder, FILE_PRIVATE)) == 0) {
        error = file_replace(path, cache_entry_file(entry), entry->file_size, FILE_PRIVATE);
        if (error == ENOENT)
            error = EAGAIN; /* another process evicted the file before it had its name */
    }
    free(path);
    return error;
}

bool disk_cache_add(struct disk_cache *cache, const struct cache_entry *entry) {
    if (!cache->folder || atomic_load(&cache->unwritable))
        return false;
    if (entry->file_size > cache->limit || entry->file_size > MAX_FILE_SIZE)
        return true;
    int error = write_entry(cache, entry);
    if (!error) {
        atomic_fetch_add(&cache->debt, (intptr_t)entry->file_size);
        error = pay_debt(cache);
    }
    if (!error || error == EAGAIN || error == ENOMEM)
        return true;
    if (!atomic_exchange(&cache->unwritable, true))
        log_warn(cache->log, "cannot write to the cache folder %s (%s); set cache_dir, or cache_size to 0",
                 cache->folder, error_text(error));
    return false;
}

void disk_cache_finish(struct disk_cache *cache) {
    /* A run that wrote nothing may still have been given a lower limit than the last. */
    if (cache->folder && atomic_load(&cache->debt) == 0)
        (void)cache_folder_charge(cache->folder, 0, cache->limit);
    for (int i = 0; i < FINAL_ATTEMPTS && pay_debt(cache) == EWOULDBLOCK; i++)
        clock_sleep(FINAL_PAUSE_MILLISECONDS);
}
