#include "cache/entry.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static_assert(sizeof(struct cache_entry_header) == 48, "32-bit and 64-bit processes share entries");

static struct hash checksum(const struct cache_entry *entry) {
    size_t start = sizeof entry->header.checksum;
    return hash_bytes(cache_entry_bytes(entry) + start, entry->size - start);
}

void cache_entry_seal(struct cache_entry *entry) {
    entry->header.checksum = checksum(entry);
}

struct cache_entry *cache_entry_allocate(size_t size) {
    struct cache_entry *entry = malloc(sizeof *entry + size);
    if (entry)
        *entry = (struct cache_entry){.references = 1, .size = size};
    return entry;
}

struct cache_entry *cache_entry_assemble(struct hash key, const struct cache_contents *contents) {
    size_t code_size = contents->code_size;
    const char *reason = contents->reason, *warnings = contents->warnings;
    size_t reason_size = strlen(reason) + 1;
    size_t warnings_size = strlen(warnings) + 1;

    struct cache_entry *entry =
        cache_entry_allocate(sizeof entry->header + code_size + reason_size + warnings_size);
    if (!entry)
        return NULL;
    entry->header = (struct cache_entry_header){
        .key = key,
        .status = contents->status,
        .code_size = (uint32_t)code_size,
        .reason_size = (uint32_t)reason_size,
        .warnings_size = (uint32_t)warnings_size,
    };
    char *body = (char *)entry->code;
    if (code_size)
        memcpy(body, contents->code, code_size);
    memcpy(body + code_size, reason, reason_size);
    memcpy(body + code_size + reason_size, warnings, warnings_size);
    cache_entry_seal(entry);
    return entry;
}

struct cache_entry *cache_entry_create(struct hash key, const vkhone_result *result) {
    struct cache_contents contents = {.status = vkhone_result_status(result),
                                      .reason = vkhone_result_reason(result),
                                      .warnings = vkhone_result_warnings(result)};
    contents.code = vkhone_result_code(result, &contents.code_size);
    return cache_entry_assemble(key, &contents);
}

static bool is_terminated(const char *text, size_t size) {
    return size != 0 && text[size - 1] == '\0';
}

bool cache_entry_is_intact(const struct cache_entry *entry, struct hash key) {
    const struct cache_entry_header *header = &entry->header;
    return (uint64_t)sizeof *header + header->code_size + header->reason_size + header->warnings_size ==
               entry->size &&
           hash_equal(header->key, key) && hash_equal(header->checksum, checksum(entry)) &&
           (header->status == VKHONE_OK) == (header->code_size != 0) &&
           header->code_size % sizeof(uint32_t) == 0 &&
           is_terminated(cache_entry_reason(entry), header->reason_size) &&
           is_terminated(cache_entry_warnings(entry), header->warnings_size);
}

void cache_entry_release(struct cache_entry *entry) {
    if (entry && atomic_fetch_sub(&entry->references, 1) == 1)
        free(entry);
}
