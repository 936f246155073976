#include "cache/index.h"

#include "os/clock.h"

#include <assert.h>
#include <string.h>

enum {
    BUCKET_SLOTS = INDEX_BUCKET_SIZE / sizeof(struct index_slot),
    /* Buckets split in turn, not when they are full, so the table must grow well before any is. */
    CROWDED_SLOTS = BUCKET_SLOTS * 3 / 5,
};

static_assert(sizeof(struct index_header) == 32 && sizeof(struct index_slot) == 20,
              "32-bit and 64-bit processes share the index");

union bucket {
    struct index_slot slots[BUCKET_SLOTS];
    char bytes[INDEX_BUCKET_SIZE];
};

struct table {
    uint32_t bucket_count;
    uint32_t round; /* the greatest power of two that is at most the count */
};

static struct table table_of(const struct private_file *index) {
    struct table table = {.bucket_count = 1, .round = 1};
    if (index->size >= INDEX_MIN_SIZE)
        table.bucket_count = (uint32_t)(index->size / INDEX_BUCKET_SIZE - 1);
    while (table.round <= table.bucket_count / 2)
        table.round *= 2;
    return table;
}

static uint32_t home_of(struct table table, const struct index_slot *slot) {
    uint32_t number = slot->tag[0] & (2 * table.round - 1);
    return number < table.bucket_count ? number : number - table.round;
}

static uint64_t offset_of(uint32_t number) {
    return ((uint64_t)number + 1) * INDEX_BUCKET_SIZE;
}

static void read_bucket(const struct private_file *index, uint32_t number, union bucket *bucket) {
    if (!private_file_read(index, offset_of(number), bucket, sizeof *bucket))
        memset(bucket, 0, sizeof *bucket);
}

static bool tags_equal(const struct index_slot *a, const struct index_slot *b) {
    return a->tag[0] == b->tag[0] && a->tag[1] == b->tag[1];
}

struct index_slot index_slot_for(struct hash key, uint32_t segment, uint32_t offset, uint32_t size) {
    return (struct index_slot){{(uint32_t)key.low, (uint32_t)(key.low >> 32)}, segment, offset, size};
}

bool index_slot_is_for(const struct index_slot *slot, struct hash key) {
    struct index_slot wanted = index_slot_for(key, 0, 0, 0);
    return tags_equal(slot, &wanted);
}

static uint64_t checksum_of(struct index_header header) {
    header.checksum = 0;
    return hash_bytes(&header, sizeof header).low;
}

bool index_read_header(const struct private_file *index, struct index_header *header) {
    return index->size >= INDEX_MIN_SIZE && private_file_read(index, 0, header, sizeof *header) &&
           header->checksum == checksum_of(*header);
}

int index_write_header(struct private_file *index, struct index_header *header) {
    header->checksum = checksum_of(*header);
    return private_file_write(index, 0, header, sizeof *header);
}

int index_reset(struct private_file *index, struct index_header *header) {
    /* Numbering starts anywhere, so that what an earlier index left is not taken for part of this one. */
    uint64_t now = clock_nanoseconds();
    uint32_t first = (uint32_t)hash_bytes(&now, sizeof now).low;
    *header = (struct index_header){.oldest = first, .newest = first, .is_sweeping = true};
    static const union bucket empty;
    int error = index->size ? private_file_truncate(index, 0) : 0;
    if (!error)
        error = private_file_write(index, offset_of(0), &empty, sizeof empty);
    return error ? error : index_write_header(index, header);
}

bool index_find(const struct private_file *index, struct hash key, struct index_slot *slot) {
    *slot = index_slot_for(key, 0, 0, 0);
    union bucket bucket;
    read_bucket(index, home_of(table_of(index), slot), &bucket);
    for (size_t i = 0; i < BUCKET_SLOTS; i++) {
        if (tags_equal(&bucket.slots[i], slot)) {
            *slot = bucket.slots[i];
            return slot->size != 0;
        }
    }
    return false;
}

/* Neither splitting nor evicting clears a slot. It merely ceases to count. */
static bool is_live(const struct index_slot *slot, const struct index_header *header, struct table table,
                    uint32_t number) {
    return slot->size && index_has_segment(header, slot->segment) && home_of(table, slot) == number;
}

/* Each half then counts only its own slots, so one write does it, and readers miss nothing. */
static int split_next_bucket(struct private_file *index, struct table table) {
    union bucket bucket;
    read_bucket(index, table.bucket_count - table.round, &bucket);
    return private_file_write(index, offset_of(table.bucket_count), &bucket, sizeof bucket);
}

int index_add(struct private_file *index, const struct index_header *header, const struct index_slot *slot,
              uint64_t max_size) {
    struct table table = table_of(index);
    uint32_t number = home_of(table, slot);
    union bucket bucket;
    read_bucket(index, number, &bucket);

    /* The key's own slot serves best, then a free one, then the oldest. */
    size_t chosen = 0, live_count = 0;
    uint32_t best = 0;
    for (size_t i = 0; i < BUCKET_SLOTS; i++) {
        const struct index_slot *old = &bucket.slots[i];
        bool is_taken = is_live(old, header, table, number);
        uint32_t fitness = is_taken ? header->newest - old->segment : UINT32_MAX - 1;
        if (tags_equal(old, slot))
            fitness = UINT32_MAX;
        if (fitness > best) {
            best = fitness;
            chosen = i;
        }
        live_count += is_taken;
    }
    int error = private_file_write(index, offset_of(number) + chosen * sizeof *slot, slot, sizeof *slot);
    if (!error && live_count >= CROWDED_SLOTS && offset_of(table.bucket_count + 1) <= max_size)
        error = split_next_bucket(index, table);
    return error;
}

void index_visit(const struct private_file *index, const struct index_header *header,
                 void (*visit)(void *context, const struct index_slot *slot), void *context) {
    struct table table = table_of(index);
    for (uint32_t number = 0; number < table.bucket_count; number++) {
        union bucket bucket;
        read_bucket(index, number, &bucket);
        for (size_t i = 0; i < BUCKET_SLOTS; i++)
            if (is_live(&bucket.slots[i], header, table, number))
                visit(context, &bucket.slots[i]);
    }
}
