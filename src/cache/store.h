/*
 * A cache folder that is locked for writing. Entries are appended to the newest of a row of *segment* files,
 * and room is made by removing the oldest.
 *
 * A segment's number is that of the one before, plus the blocks that this one takes. So the index's two
 * numbers give the space in use, and there is no sum that a killed process could leave wrong. An entry is
 * written before its slot, and a file is removed before it is forgotten.
 *
 * Functions that return int give 0 or an errno value.
 */
#pragma once

#include "cache/entry.h"
#include "cache/index.h"

enum {
    /* A batch takes a fraction of a millisecond to write. */
    STORE_BATCH_ENTRIES = 64,
    STORE_BATCH_SIZE = 256 << 10,
};

struct store {
    const char *folder;
    uint64_t limit;
    struct private_file index, newest;
    struct index_header header;
};

/* Whether a store with this limit can hold an entry of this size. */
bool store_can_hold(uint64_t limit, size_t size);

/* Whether a segment has gone three quarters of the way to being evicted. */
bool store_is_aging(uint64_t limit, uint32_t newest, uint32_t segment);

/* Never waits: EWOULDBLOCK means that another has it. Unless it `creates`, ENOENT means there is none. */
int store_open(struct store *store, const char *folder, uint64_t limit, bool creates);
void store_close(struct store *store);

/*
 * Adds the first few entries, at least one, and sets `*count` to their number. It evicts only as much as it
 * adds, so a store that is over its limit stays so, but does not grow.
 */
int store_add(struct store *store, struct cache_entry *const *entries, size_t *count);

/* Evicts and sweeps until the deadline on clock_nanoseconds. EAGAIN means that there is more to do. */
int store_tidy(struct store *store, uint64_t deadline);
