#include "cache/folder.h"

#include "host/buffer.h"
#include "host/file.h"
#include "host/hash.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    NAME_SIZE = 80,
    /* Eviction frees this fraction of the limit, so that it is not needed again at once. */
    HEADROOM_DIVISOR = 10,
};

struct ledger {
    uint64_t bytes, complement;
};

struct listed_file {
    struct timespec used;
    uint64_t size;
    bool is_entry; /* otherwise it is being written, or its writer was killed */
    char name[NAME_SIZE];
};

struct listing {
    DIR *folder;
    struct listed_file *files;
    size_t count, capacity;
    struct cache_usage usage;
};

static int list_file(struct listing *listing, const char *name) {
    static const char temporary[] = CACHE_ENTRY_SUFFIX FILE_TEMPORARY_MARK;
    size_t length = strlen(name);
    if (length >= NAME_SIZE || strspn(name, "0123456789abcdef") != HASH_DIGITS)
        return 0;
    bool is_entry = strcmp(name + HASH_DIGITS, CACHE_ENTRY_SUFFIX) == 0;
    if (!is_entry && strncmp(name + HASH_DIGITS, temporary, sizeof temporary - 1) != 0)
        return 0;
    struct stat status;
    if (fstatat(dirfd(listing->folder), name, &status, AT_SYMLINK_NOFOLLOW) != 0 || S_ISDIR(status.st_mode))
        return 0;

    if (listing->count == listing->capacity) {
        listing->capacity = 2 * listing->capacity + 1;
        struct listed_file *files = reallocarray(listing->files, listing->capacity, sizeof *files);
        if (!files)
            return ENOMEM;
        listing->files = files;
    }
    struct listed_file *file = &listing->files[listing->count++];
    *file = (struct listed_file){status.st_mtim, (uint64_t)status.st_size, is_entry, ""};
    memcpy(file->name, name, length + 1);
    listing->usage.entries += is_entry;
    listing->usage.bytes += file->size;
    return 0;
}

/* The listing must be closed even if this fails. */
static int listing_open(struct listing *listing, const char *folder) {
    *listing = (struct listing){.folder = opendir(folder)};
    if (!listing->folder)
        return errno == ENOENT ? 0 : errno;
    int error = 0;
    for (const struct dirent *item = NULL; !error && (item = readdir(listing->folder));)
        error = list_file(listing, item->d_name);
    return error;
}

static void listing_close(struct listing *listing) {
    if (listing->folder)
        closedir(listing->folder);
    free(listing->files);
}

static int listing_remove(struct listing *listing, const struct listed_file *file) {
    if (unlinkat(dirfd(listing->folder), file->name, 0) != 0 && errno != ENOENT)
        return errno;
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
    if (listing.folder)
        unlinkat(dirfd(listing.folder), CACHE_LEDGER_NAME, 0);
    *removed =
        (struct cache_usage){before.entries - listing.usage.entries, before.bytes - listing.usage.bytes};
    listing_close(&listing);
    return error;
}

static int compare_use(const void *left, const void *right) {
    struct timespec a = ((const struct listed_file *)left)->used;
    struct timespec b = ((const struct listed_file *)right)->used;
    if (a.tv_sec != b.tv_sec)
        return a.tv_sec < b.tv_sec ? -1 : 1;
    return (a.tv_nsec > b.tv_nsec) - (a.tv_nsec < b.tv_nsec);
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
static int update_ledger(int descriptor, const char *folder, uint64_t bytes, uint64_t limit) {
    struct ledger ledger;
    bool valid =
        pread(descriptor, &ledger, sizeof ledger, 0) == sizeof ledger && ledger.complement == ~ledger.bytes;
    int error = 0;
    if (valid && ledger.bytes <= limit && bytes <= limit - ledger.bytes)
        ledger.bytes += bytes;
    else
        error = evict(folder, limit, &ledger.bytes);
    ledger.complement = ~ledger.bytes;
    return error ? error : file_write_descriptor(descriptor, &ledger, sizeof ledger);
}

int cache_folder_charge(const char *folder, uint64_t bytes, uint64_t limit) {
    char *path = string_printf("%s/" CACHE_LEDGER_NAME, folder);
    if (!path)
        return ENOMEM;
    int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, S_IRUSR | S_IWUSR);
    int error = descriptor < 0 ? errno : 0;
    free(path);
    if (descriptor < 0)
        return error;
    /* Where the file system has no locks, an estimate that may lose updates is the best there is. */
    if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        error = EWOULDBLOCK;
    else
        error = update_ledger(descriptor, folder, bytes, limit);
    flock(descriptor, LOCK_UN); /* closing is not enough, if another thread has forked meanwhile */
    close(descriptor);
    return error;
}
