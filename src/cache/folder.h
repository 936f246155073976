/*
 * A cache folder as a whole. It holds an index and its segments (store.h). Version 1 of the layout had a
 * file for each entry and a ledger; those are never read, only counted and removed.
 *
 * Files with other names are left alone. Functions that return int give 0 or an errno value.
 */
#pragma once

#include "cache/index.h"

#define CACHE_INDEX_NAME "vkhone-2.index"
#define CACHE_SEGMENT_SUFFIX ".vkhone-2"

enum {
    CACHE_BLOCK_SIZE = 4096 /* a file takes a whole number of these */
};

static inline uint64_t cache_blocks(uint64_t bytes) {
    return (bytes + CACHE_BLOCK_SIZE - 1) / CACHE_BLOCK_SIZE;
}

/* For the caller to free; NULL without memory. */
char *cache_segment_path(const char *folder, uint32_t segment);

int cache_index_open(struct private_file *file, const char *folder, enum private_use use);
int cache_segment_open(struct private_file *file, const char *folder, uint32_t segment, enum private_use use);

bool cache_folder_has_version_1(const char *folder);

/*
 * Goes on removing the files of version 1, and segments that the header does not know, until the deadline
 * on clock_nanoseconds. The header notes how far that got, and when it is done.
 */
int cache_folder_sweep(const char *folder, struct index_header *header, uint64_t deadline);

struct cache_usage {
    uint64_t entries;
    uint64_t bytes; /* in whole blocks */
};

/* A folder that does not exist is empty. */
int cache_folder_usage(const char *folder, struct cache_usage *usage);
int cache_folder_clear(const char *folder, struct cache_usage *removed);
