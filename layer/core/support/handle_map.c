#include "core/support/handle_map.h"

#include <stdlib.h>

struct handle_entry {
    uint64_t handle;
    void *value;
    uint32_t owners;
    struct handle_entry *next;
};

void handle_map_finish(struct handle_map *map, void (*release)(void *value)) {
    for (size_t i = 0; i < map->bucket_count; i++)
        for (struct handle_entry *entry; (entry = map->buckets[i]); free(entry)) {
            map->buckets[i] = entry->next;
            if (release)
                release(entry->value);
        }
    free(map->buckets);
}

/* The link that leads to the handle's entry, or the NULL that ends its bucket. There must be buckets. */
static struct handle_entry **link_to(const struct handle_map *map, uint64_t handle) {
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15; /* spreads handles that are aligned addresses */
    struct handle_entry **link = &map->buckets[(handle * golden_ratio >> 32) & (map->bucket_count - 1)];
    while (*link && (*link)->handle != handle)
        link = &(*link)->next;
    return link;
}

/* Without memory, the buckets only get longer. */
static void grow(struct handle_map *map) {
    struct handle_entry **old = map->buckets;
    size_t old_count = map->bucket_count;
    size_t count = old_count ? 2 * old_count : 64;
    struct handle_entry **buckets = calloc(count, sizeof *buckets);
    if (!buckets)
        return;
    map->buckets = buckets;
    map->bucket_count = count;
    for (size_t i = 0; i < old_count; i++)
        for (struct handle_entry *entry; (entry = old[i]);) {
            old[i] = entry->next;
            entry->next = NULL;
            *link_to(map, entry->handle) = entry;
        }
    free(old);
}

static bool add_locked(struct handle_map *map, uint64_t handle, void *value) {
    if (map->count >= map->bucket_count)
        grow(map);
    if (!map->buckets)
        return false;
    struct handle_entry **link = link_to(map, handle);
    if (*link) {
        (*link)->owners++;
        return false;
    }
    *link = malloc(sizeof **link);
    if (!*link)
        return false;
    **link = (struct handle_entry){.handle = handle, .value = value, .owners = 1};
    map->count++;
    return true;
}

bool handle_map_add(struct handle_map *map, uint64_t handle, void *value) {
    rwlock_lock_write(&map->lock);
    bool added = add_locked(map, handle, value);
    rwlock_unlock_write(&map->lock);
    return added;
}

void *handle_map_find(struct handle_map *map, uint64_t handle) {
    rwlock_lock_read(&map->lock);
    const struct handle_entry *entry = map->buckets ? *link_to(map, handle) : NULL;
    void *value = entry ? entry->value : NULL;
    rwlock_unlock_read(&map->lock);
    return value;
}

void *handle_map_remove(struct handle_map *map, uint64_t handle) {
    void *value = NULL;
    rwlock_lock_write(&map->lock);
    struct handle_entry **link = map->buckets ? link_to(map, handle) : NULL;
    struct handle_entry *entry = link ? *link : NULL;
    if (entry && --entry->owners == 0) {
        *link = entry->next;
        map->count--;
        value = entry->value;
        free(entry);
    }
    rwlock_unlock_write(&map->lock);
    return value;
}

void handle_map_visit(struct handle_map *map, void (*visit)(void *context, void *value), void *context) {
    rwlock_lock_read(&map->lock);
    for (size_t i = 0; i < map->bucket_count; i++)
        for (const struct handle_entry *entry = map->buckets[i]; entry; entry = entry->next)
            visit(context, entry->value);
    rwlock_unlock_read(&map->lock);
}
