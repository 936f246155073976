/*
 * A cache folder as a whole. It holds a file for each entry, whose modification time is its last use,
 * and a ledger with an upper estimate of their total size, so that the folder is rarely listed.
 *
 * Files with other names are never counted or removed. Functions return 0 or an errno value.
 */
#pragma once

#include <stdint.h>

#define CACHE_ENTRY_SUFFIX ".entry"
#define CACHE_LEDGER_NAME "ledger"

struct cache_usage {
    uint64_t entries, bytes;
};

/* A folder that does not exist is empty. */
int cache_folder_usage(const char *folder, struct cache_usage *usage);
int cache_folder_clear(const char *folder, struct cache_usage *removed);

/*
 * Adds to the ledger, and if that passes `limit`, removes the least recently used entries. It never
 * waits: EWOULDBLOCK means that the ledger was in use, and the bytes are still to be charged.
 */
int cache_folder_charge(const char *folder, uint64_t bytes, uint64_t limit);
