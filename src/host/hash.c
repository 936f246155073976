#include "host/hash.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

struct hash hash_bytes(const void *bytes, size_t size) {
    XXH128_hash_t hash = XXH3_128bits(bytes, size);
    return (struct hash){hash.high64, hash.low64};
}

struct hash hash_extend(struct hash earlier, const void *bytes, size_t size) {
    struct hash pair[] = {earlier, hash_bytes(bytes, size)};
    return hash_bytes(pair, sizeof pair);
}

struct hash hash_extend_string(struct hash earlier, const char *string) {
    return hash_extend(earlier, string, strlen(string));
}

struct hash_text hash_text(struct hash hash) {
    struct hash_text text = {{0}};
    for (int i = 0; i < HASH_DIGITS / 2; i++) {
        int shift = 60 - 4 * i;
        text.digits[i] = "0123456789abcdef"[hash.high >> shift & 0xf];
        text.digits[i + HASH_DIGITS / 2] = "0123456789abcdef"[hash.low >> shift & 0xf];
    }
    return text;
}
