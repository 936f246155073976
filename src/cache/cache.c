#include "cache/cache.h"

enum {
    MEMORY_LIMIT = 8 << 20,
    ENTRY_FORMAT = 1,
};

void cache_init(struct cache *cache, const char *folder, uint64_t disk_limit, const struct log *log) {
    memory_cache_init(&cache->memory, MEMORY_LIMIT);
    disk_cache_init(&cache->disk, folder, disk_limit, log);
}

void cache_finish(struct cache *cache) {
    memory_cache_finish(&cache->memory);
    disk_cache_finish(&cache->disk);
}

struct hash cache_key(struct hash code, const vkhone_options *options) {
    const uint32_t numbers[] = {ENTRY_FORMAT,
                                options->flags,
                                options->missing_features,
                                (uint32_t)options->entry_point_stage,
                                options->entry_point != NULL,
                                (uint32_t)options->missing_capabilities};
    struct hash key = hash_extend(code, numbers, sizeof numbers);
    key = hash_extend_string(key, vkhone_build_id());
    key = hash_extend_string(key, options->passes ? options->passes : "default");
    key = hash_extend_string(key, options->freeze ? options->freeze : "");
    key = hash_extend_string(key, options->assume ? options->assume : "");
    if (options->entry_point)
        key = hash_extend_string(key, options->entry_point);
    if (options->spec_value_count)
        key =
            hash_extend(key, options->spec_values, options->spec_value_count * sizeof *options->spec_values);
    for (size_t i = 0; i < options->substitute_count; i++) {
        key = hash_extend(key, options->substitutes[i].code, options->substitutes[i].size);
        key = hash_extend_string(key, options->substitutes[i].name ? options->substitutes[i].name : "");
    }
    return key;
}

struct cache_entry *cache_find(struct cache *cache, struct hash key) {
    struct cache_entry *entry = memory_cache_find(&cache->memory, key);
    if (!entry && (entry = disk_cache_find(&cache->disk, key)))
        memory_cache_add(&cache->memory, entry);
    return entry;
}

bool cache_add(struct cache *cache, struct cache_entry *entry) {
    memory_cache_add(&cache->memory, entry);
    return disk_cache_add(&cache->disk, entry);
}
