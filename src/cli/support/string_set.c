#include "cli/support/string_set.h"

#include "host/hash.h"

static uint32_t *place_of(struct job *job, struct string_set *set, const char *string) {
    struct hash hash = hash_bytes(string, strlen(string));
    uint32_t key[sizeof hash / sizeof(uint32_t)];
    memcpy(key, &hash, sizeof key);
    return word_map_value(job, &set->places, key, COUNT_OF(key));
}

uint32_t string_set_add(struct job *job, struct string_set *set, const char *string) {
    uint32_t *place = place_of(job, set, string);
    if (!*place) {
        const char *copy = job_string(job, string);
        VECTOR_PUSH(job, set->strings, copy);
        *place = set->strings.count;
    }
    return *place - 1;
}

bool string_set_has(struct job *job, struct string_set *set, const char *string) {
    return *place_of(job, set, string) != 0;
}
