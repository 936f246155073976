/* The static initializers of glibc and musl are all zeros, and their locks own no other memory. */
#include "os/lock.h"

#include <pthread.h>
#include <time.h>

_Static_assert(sizeof(pthread_mutex_t) <= sizeof(struct mutex), "a mutex needs more room");
_Static_assert(sizeof(pthread_rwlock_t) <= sizeof(struct rwlock), "a read-write lock needs more room");

void mutex_lock(struct mutex *mutex) {
    pthread_mutex_lock((pthread_mutex_t *)mutex);
}

void mutex_unlock(struct mutex *mutex) {
    pthread_mutex_unlock((pthread_mutex_t *)mutex);
}

bool mutex_try_lock(struct mutex *mutex) {
    return pthread_mutex_trylock((pthread_mutex_t *)mutex) == 0;
}

bool mutex_lock_within(struct mutex *mutex, uint32_t seconds) {
    struct timespec limit;
    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec += (time_t)seconds;
    return pthread_mutex_timedlock((pthread_mutex_t *)mutex, &limit) == 0;
}

void rwlock_lock_read(struct rwlock *lock) {
    pthread_rwlock_rdlock((pthread_rwlock_t *)lock);
}

void rwlock_unlock_read(struct rwlock *lock) {
    pthread_rwlock_unlock((pthread_rwlock_t *)lock);
}

void rwlock_lock_write(struct rwlock *lock) {
    pthread_rwlock_wrlock((pthread_rwlock_t *)lock);
}

void rwlock_unlock_write(struct rwlock *lock) {
    pthread_rwlock_unlock((pthread_rwlock_t *)lock);
}
