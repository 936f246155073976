/*
 * What the optimizer answered to one request. An entry never changes, and lives while it has references.
 *
 * On disk it is the header, then the code, the reason and the warnings. The two texts are terminated.
 */
#pragma once

#include "host/hash.h"
#include "vkhone.h"

#include <stdatomic.h>

struct cache_entry_header {
    struct hash checksum; /* of all that follows */
    struct hash key;
    uint32_t status; /* a vkhone_status */
    uint32_t code_size, reason_size, warnings_size;
};

struct cache_entry {
    atomic_uint references;
    struct cache_entry *next_in_bucket, *newer, *older; /* these belong to the memory cache */
    size_t size;
    struct cache_entry_header header; /* the stored bytes start here */
    uint32_t code[];
};

/* These return an entry with one reference, or NULL without memory. */
struct cache_entry *cache_entry_create(struct hash key, const vkhone_result *result);
struct cache_entry *cache_entry_allocate(size_t size); /* for stored bytes to be read into */

/* Whether the bytes read into an entry are whole and unaltered, and for this key. */
bool cache_entry_is_intact(const struct cache_entry *entry, struct hash key);

/* For keeping something other than a vkhone_result. Only VKHONE_OK goes with code, in whole words. */
struct cache_contents {
    uint32_t status;
    const void *code;
    size_t code_size;
    const char *reason, *warnings;
};

struct cache_entry *cache_entry_assemble(struct hash key, const struct cache_contents *contents);

/* Makes the checksum fit the contents. */
void cache_entry_seal(struct cache_entry *entry);

/* Accepts NULL. */
void cache_entry_release(struct cache_entry *entry);

static inline char *cache_entry_bytes(const struct cache_entry *entry) {
    return (char *)entry + offsetof(struct cache_entry, header);
}

static inline const char *cache_entry_reason(const struct cache_entry *entry) {
    return (const char *)entry->code + entry->header.code_size;
}

static inline const char *cache_entry_warnings(const struct cache_entry *entry) {
    return cache_entry_reason(entry) + entry->header.reason_size;
}
