#include "cache/folder.h"

#include "host/hash.h"
#include "os/folder.h"
#include "os/path.h"
#include "os/private_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Eviction frees this fraction of the limit, so that it is not needed again at once. */
    HEADROOM_DIVISOR = 10,
};

struct ledger {
    uint64_t bytes, complement;
};

struct listed_file {
    const char *name;
    uint64_t used, size;
    bool is_entry; /* otherwise it is being written, or its writer was killed */
};

struct listing {
    const char *folder;
    struct string_list names;
    struct listed_file *files; /* those of the names that are ours */
    size_t count;
    struct cache_usage usage;
};

static int list_file(struct listing *listing, const char *name) {
    static const char temporary[] = CACHE_ENTRY_SUFFIX FILE_TEMPORARY_MARK;
    if (strspn(name, "0123456789abcdef") != HASH_DIGITS)
        return 0;
    bool is_entry = strcmp(name + HASH_DIGITS, CACHE_ENTRY_SUFFIX) == 0;
    if (!is_entry && strncmp(name + HASH_DIGITS, temporary, sizeof temporary - 1) != 0)
        return 0;
    char *path = path_join(listing->folder, name);
    if (!path)
        return ENOMEM;
    struct file_status status;
    if (file_examine_link(path, &status) == 0 && status.kind != FILE_KIND_FOLDER) {
        listing->files[listing->count++] = (struct listed_file){name, status.modified, status.size, is_entry};
        listing->usage.entries += is_entry;
        listing->usage.bytes += status.size;
    }
    free(path);
    return 0;
}

/* The listing must be closed even if this fails. */
static int listing_open(struct listing *listing, const char *folder) {
    *listing = (struct listing){.folder = folder};
    int error = folder_list(folder, &listing->names);
    if (listing->names.count == 0)
        return error == ENOENT ? 0 : error;
    listing->files = calloc(listing->names.count, sizeof *listing->files);
    if (!listing->files)
        return ENOMEM;
    for (size_t i = 0; !error && i < listing->names.count; i++)
        error = list_file(listing, listing->names.items[i]);
    return error;
}

static void listing_close(struct listing *listing) {
    string_list_free(&listing->names);
    free(listing->files);
}

static int remove_from(const char *folder, const char *name) {
    char *path = path_join(folder, name);
    int error = path ? file_remove(path) : ENOMEM;
    free(path);
    return error == ENOENT ? 0 : error;
}

static int listing_remove(struct listing *listing, const struct listed_file *file) {
    int error = remove_from(listing->folder, file->name);
    if (error)
        return error;
    listing->usage.entries -= file->is_entry;
    listing->usage.bytes -= file->size;
    return 0;
}

int cache_folder_usage(const char *folder, struct cache_usage *usage) {
    struct listing listing;
    int error = listing_open(&listing, folder);
    *usage = listing.usage;
    listing_close(&listing);
    return error;
}

int cache_folder_clear(const char *folder, struct cache_usage *removed) {
    struct listing listing;
    int error = listing_open(&listing, folder);
    struct cache_usage before = listing.usage;
    for (size_t i = 0; !error && i < listing.count; i++)
        error = listing_remove(&listing, &listing.files[i]);
    (void)remove_from(folder, CACHE_LEDGER_NAME);
    *removed =
        (struct cache_usage){before.entries - listing.usage.entries, before.bytes - listing.usage.bytes};
    listing_close(&listing);
    return error;
}

static int compare_use(const void *left, const void *right) {
    const struct listed_file *a = left, *b = right;
    return (a->used > b->used) - (a->used < b->used);
}

static int evict(const char *folder, uint64_t limit, uint64_t *bytes_left) {
    struct listing listing;
    int error = listing_open(&listing, folder);
    listing.usage.bytes += sizeof(struct ledger);
    if (listing.count)
        qsort(listing.files, listing.count, sizeof *listing.files, compare_use);
    uint64_t target = limit - limit / HEADROOM_DIVISOR;
    for (size_t i = 0; !error && i < listing.count && listing.usage.bytes > target; i++)
        error = listing_remove(&listing, &listing.files[i]);
    *bytes_left = listing.usage.bytes;
    listing_close(&listing);
    return error;
}

/* A new or damaged ledger is mended by counting the files. */
static int update_ledger(struct file file, const char *folder, uint64_t bytes, uint64_t limit) {
    struct ledger ledger;
    bool valid = private_file_read_start(file, &ledger, sizeof ledger) && ledger.complement == ~ledger.bytes;
    int error = 0;
    if (valid && ledger.bytes <= limit && bytes <= limit - ledger.bytes)
        ledger.bytes += bytes;
    else
        error = evict(folder, limit, &ledger.bytes);
    ledger.complement = ~ledger.bytes;
    return error ? error : file_write(file, &ledger, sizeof ledger);
}

int cache_folder_charge(const char *folder, uint64_t bytes, uint64_t limit) {
    char *path = path_join(folder, CACHE_LEDGER_NAME);
    struct file file;
    /* Where the file system has no locks, an estimate that may lose updates is the best there is. */
    int error = path ? private_file_open_locked(&file, path) : ENOMEM;
    free(path);
    if (error)
        return error;
    error = update_ledger(file, folder, bytes, limit);
    private_file_close_locked(file);
    return error;
}
