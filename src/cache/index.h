/*
 * The file that says which segments there are, and where each entry lies. A header is followed by the
 * buckets of a hash table, which grows by one bucket at a time (linear hashing). So no operation reads or
 * writes more than a few of them.
 *
 * A slot is only a hint, since the entry has its own key and checksum. Readers therefore take no lock.
 * Functions that return int give 0 or an errno value.
 */
#pragma once

#include "host/hash.h"
#include "os/private_file.h"

enum {
    INDEX_BUCKET_SIZE = 2048, /* also the room for the header */
    INDEX_MIN_SIZE = 2 * INDEX_BUCKET_SIZE,
};

struct index_header {
    uint64_t checksum;
    uint32_t oldest, newest; /* segments; see store.h */
    uint64_t sweep_position; /* see cache_folder_sweep */
    uint32_t is_sweeping, sweep_has_removed;
};

struct index_slot {
    uint32_t tag[2]; /* half of the key */
    uint32_t segment, offset;
    uint32_t size; /* 0 in a free slot */
};

struct index_slot index_slot_for(struct hash key, uint32_t segment, uint32_t offset, uint32_t size);
bool index_slot_is_for(const struct index_slot *slot, struct hash key);

/* Numbers wrap around. */
static inline bool index_has_segment(const struct index_header *header, uint32_t segment) {
    return segment - header->oldest <= header->newest - header->oldest;
}

/* Fails for a file that is new or damaged. */
bool index_read_header(const struct private_file *index, struct index_header *header);
int index_write_header(struct private_file *index, struct index_header *header);

/* Begins again without any segment. */
int index_reset(struct private_file *index, struct index_header *header);

bool index_find(const struct private_file *index, struct hash key, struct index_slot *slot);

/* Grows the file by at most one bucket, and not past `max_size`. A full bucket loses its oldest slot. */
int index_add(struct private_file *index, const struct index_header *header, const struct index_slot *slot,
              uint64_t max_size);

/* Visits each slot that a lookup could find, and whose segment has not been evicted. */
void index_visit(const struct private_file *index, const struct index_header *header,
                 void (*visit)(void *context, const struct index_slot *slot), void *context);
