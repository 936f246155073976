#include "cache/folder.h"

#include "cache/entry.h"
#include "os/clock.h"
#include "os/folder.h"
#include "os/path.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define VERSION_1_SUFFIX ".entry"
#define VERSION_1_LEDGER "ledger"

enum {
    SEGMENT_DIGITS = 8
};

/* ---- Names ---- */

enum name_kind {
    NAME_FOREIGN,
    NAME_INDEX,
    NAME_SEGMENT,
    NAME_VERSION_1_ENTRY,
    NAME_VERSION_1_TEMPORARY,
    NAME_VERSION_1_LEDGER,
};

static enum name_kind kind_of(const char *name) {
    static const char temporary[] = VERSION_1_SUFFIX FILE_TEMPORARY_MARK;
    size_t digits = strspn(name, "0123456789abcdef");
    if (digits == SEGMENT_DIGITS && strcmp(name + digits, CACHE_SEGMENT_SUFFIX) == 0)
        return NAME_SEGMENT;
    if (digits == HASH_DIGITS && strcmp(name + digits, VERSION_1_SUFFIX) == 0)
        return NAME_VERSION_1_ENTRY;
    if (digits == HASH_DIGITS && strncmp(name + digits, temporary, sizeof temporary - 1) == 0)
        return NAME_VERSION_1_TEMPORARY;
    if (strcmp(name, VERSION_1_LEDGER) == 0)
        return NAME_VERSION_1_LEDGER;
    return strcmp(name, CACHE_INDEX_NAME) == 0 ? NAME_INDEX : NAME_FOREIGN;
}

char *cache_segment_path(const char *folder, uint32_t segment) {
    return string_printf("%s/%0*" PRIx32 CACHE_SEGMENT_SUFFIX, folder, SEGMENT_DIGITS, segment);
}

/* Frees the path. Anyone can compute a checksum, so another user's file is never trusted, only replaced. */
static int open_own(struct private_file *file, char *path, enum private_use use) {
    int error = path ? private_file_open(file, path, use) : ENOMEM;
    if (error == EACCES && use == PRIVATE_UPDATE_OR_CREATE && file_remove(path) == 0)
        error = private_file_open(file, path, use);
    free(path);
    return error;
}

int cache_index_open(struct private_file *file, const char *folder, enum private_use use) {
    return open_own(file, path_join(folder, CACHE_INDEX_NAME), use);
}

int cache_segment_open(struct private_file *file, const char *folder, uint32_t segment,
                       enum private_use use) {
    return open_own(file, cache_segment_path(folder, segment), use);
}

/* Returns false unless there is something other than a folder. */
static bool examine(const char *folder, const char *name, struct file_status *status) {
    char *path = path_join(folder, name);
    bool exists = path && file_examine_link(path, status) == 0 && status->kind != FILE_KIND_FOLDER;
    free(path);
    return exists;
}

static int remove_from(const char *folder, const char *name) {
    char *path = path_join(folder, name);
    int error = path ? file_remove(path) : ENOMEM;
    free(path);
    return error == ENOENT ? 0 : error;
}

/* ---- Sweeping ---- */

bool cache_folder_has_version_1(const char *folder) {
    struct file_status status;
    return examine(folder, VERSION_1_LEDGER, &status);
}

struct sweep {
    const char *folder;
    struct index_header *header;
    uint64_t deadline;
};

static bool sweep_file(void *context, const char *name) {
    const struct sweep *sweep = context;
    enum name_kind kind = kind_of(name);
    bool stays = kind == NAME_SEGMENT ? index_has_segment(sweep->header, (uint32_t)strtoul(name, NULL, 16))
                                      : kind == NAME_FOREIGN || kind == NAME_INDEX;
    if (!stays && remove_from(sweep->folder, name) == 0)
        sweep->header->sweep_has_removed = true;
    return clock_nanoseconds() < sweep->deadline;
}

int cache_folder_sweep(const char *folder, struct index_header *header, uint64_t deadline) {
    struct sweep sweep = {folder, header, deadline};
    int error = folder_visit(folder, &header->sweep_position, sweep_file, &sweep);
    if (error || header->sweep_position)
        return error;
    /* On some file systems a removal shifts the positions, so only a round without any has seen all. */
    header->is_sweeping = header->sweep_has_removed;
    header->sweep_has_removed = false;
    return 0;
}

/* ---- Counting and clearing ---- */

struct census {
    const char *folder;
    struct cache_usage *usage;
};

static void count_entry(void *context, const struct index_slot *slot) {
    const struct census *census = context;
    struct private_file segment;
    if (cache_segment_open(&segment, census->folder, slot->segment, PRIVATE_READ) != 0)
        return;
    struct cache_entry_header header;
    census->usage->entries += (uint64_t)slot->offset + slot->size <= segment.size &&
                              private_file_read(&segment, slot->offset, &header, sizeof header) &&
                              index_slot_is_for(slot, header.key);
    private_file_close(&segment);
}

static void count_entries(const char *folder, struct cache_usage *usage) {
    struct private_file index;
    if (cache_index_open(&index, folder, PRIVATE_READ) != 0)
        return;
    struct index_header header;
    if (index_read_header(&index, &header))
        index_visit(&index, &header, count_entry, &(struct census){folder, usage});
    private_file_close(&index);
}

static int count_files(const char *folder, bool removes, struct cache_usage *usage) {
    struct string_list names;
    int error = folder_list(folder, &names);
    for (size_t i = 0; !error && i < names.count; i++) {
        enum name_kind kind = kind_of(names.items[i]);
        struct file_status status;
        if (kind == NAME_FOREIGN || !examine(folder, names.items[i], &status))
            continue;
        usage->entries += kind == NAME_VERSION_1_ENTRY;
        usage->bytes += cache_blocks(status.size) * CACHE_BLOCK_SIZE;
        if (removes)
            error = remove_from(folder, names.items[i]);
    }
    string_list_free(&names);
    return error == ENOENT ? 0 : error;
}

int cache_folder_usage(const char *folder, struct cache_usage *usage) {
    *usage = (struct cache_usage){0};
    count_entries(folder, usage);
    return count_files(folder, false, usage);
}

/* The index sorts last. Whoever makes the next one sweeps away any segment that was begun meanwhile. */
int cache_folder_clear(const char *folder, struct cache_usage *removed) {
    *removed = (struct cache_usage){0};
    count_entries(folder, removed);
    return count_files(folder, true, removed);
}
