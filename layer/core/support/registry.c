#include "core/support/registry.h"

#include <stdatomic.h>
#include <stdlib.h>

/* Slots are reused but never freed, so a search may run while others come and go. */
struct registry_slot {
    _Atomic(const void *) key, parent;
    _Atomic(void *) state; /* NULL if the slot is free */
    struct registry_slot *next;
};

static _Atomic(struct registry_slot *) slots;

static const void *key_of(const void *handle) {
    return *(const void *const *)handle;
}

static struct registry_slot *take_slot(void *state) {
    for (struct registry_slot *slot = atomic_load(&slots); slot; slot = slot->next) {
        void *none = NULL;
        if (atomic_compare_exchange_strong(&slot->state, &none, state))
            return slot;
    }
    struct registry_slot *slot = calloc(1, sizeof *slot);
    if (!slot)
        return NULL;
    atomic_init(&slot->state, state);
    while (!atomic_compare_exchange_weak(&slots, &slot->next, slot))
        continue;
    return slot;
}

struct registry_slot *registry_reserve(void *state, const void *parent) {
    struct registry_slot *slot = take_slot(state);
    if (slot)
        atomic_store(&slot->parent, parent);
    return slot;
}

void registry_bind(struct registry_slot *slot, const void *handle) {
    atomic_store(&slot->key, key_of(handle));
}

void registry_release(struct registry_slot *slot) {
    atomic_store(&slot->key, NULL);
    atomic_store(&slot->parent, NULL);
    atomic_store(&slot->state, NULL);
}

void *registry_find(const void *handle) {
    for (struct registry_slot *slot = atomic_load(&slots); handle && slot; slot = slot->next) {
        if (atomic_load(&slot->key) == key_of(handle))
            return atomic_load(&slot->state);
    }
    return NULL;
}

void *registry_find_child(const void *parent) {
    for (struct registry_slot *slot = atomic_load(&slots); slot; slot = slot->next) {
        if (atomic_load(&slot->parent) == parent)
            return atomic_load(&slot->state);
    }
    return NULL;
}
