/* Any bytes as a stored cache entry. They get a right checksum, which a fuzzer would never find. */
#include "support/fuzz.h"

#include "cache/entry.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct cache_entry *entry = cache_entry_allocate(size);
    FUZZ_REQUIRE(entry);
    memcpy(cache_entry_bytes(entry), data, size);
    if (size >= sizeof entry->header)
        cache_entry_seal(entry);
    if (cache_entry_is_intact(entry, entry->header.key)) {
        const char *end = cache_entry_bytes(entry) + size;
        FUZZ_REQUIRE(strchr(cache_entry_reason(entry), '\0') < cache_entry_warnings(entry));
        FUZZ_REQUIRE(strchr(cache_entry_warnings(entry), '\0') < end);
        cache_entry_bytes(entry)[size / 2] ^= 1;
        FUZZ_REQUIRE(!cache_entry_is_intact(entry, entry->header.key));
    }
    cache_entry_release(entry);
    return 0;
}
