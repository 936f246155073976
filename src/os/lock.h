/* Locks between threads. A zeroed lock is ready, and needs no destroying. None is recursive. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct mutex {
    _Alignas(uint64_t) unsigned char storage[48];
};

void mutex_lock(struct mutex *mutex);
void mutex_unlock(struct mutex *mutex);

/* These return whether they took the lock. */
bool mutex_try_lock(struct mutex *mutex);
bool mutex_lock_within(struct mutex *mutex, uint32_t seconds);

/* For many readers or one writer. */
struct rwlock {
    _Alignas(uint64_t) unsigned char storage[56];
};

void rwlock_lock_read(struct rwlock *lock);
void rwlock_unlock_read(struct rwlock *lock);
void rwlock_lock_write(struct rwlock *lock);
void rwlock_unlock_write(struct rwlock *lock);
