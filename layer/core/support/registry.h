/*
 * Finds the layer's state from a dispatchable handle. The loader starts each such object with a pointer
 * to its dispatch table, which an instance shares with its physical devices, and a device with its queues
 * and command buffers.
 *
 * It takes no lock, so a fork cannot leave it locked.
 */
#pragma once

struct registry_slot;

/*
 * Reserves a slot, so that nothing can fail once the object exists. Returns NULL without memory. `parent` is
 * the state of a device's instance, or NULL.
 */
struct registry_slot *registry_reserve(void *state, const void *parent);
void registry_bind(struct registry_slot *slot, const void *handle);
void registry_release(struct registry_slot *slot);

/* Returns NULL for a NULL or unknown handle. */
void *registry_find(const void *handle);

/* Any state that has this parent, or NULL. */
void *registry_find_child(const void *parent);
