/* A slim lock is one pointer, which starts as zero. */
#include "os/lock.h"

#include <windows.h>

void mutex_lock(struct mutex *mutex) {
    AcquireSRWLockExclusive((SRWLOCK *)mutex);
}

void mutex_unlock(struct mutex *mutex) {
    ReleaseSRWLockExclusive((SRWLOCK *)mutex);
}

bool mutex_try_lock(struct mutex *mutex) {
    return TryAcquireSRWLockExclusive((SRWLOCK *)mutex);
}

bool mutex_lock_within(struct mutex *mutex, uint32_t seconds) {
    for (ULONGLONG deadline = GetTickCount64() + 1000ULL * seconds; !mutex_try_lock(mutex); Sleep(1))
        if (GetTickCount64() >= deadline)
            return false;
    return true;
}

void rwlock_lock_read(struct rwlock *lock) {
    AcquireSRWLockShared((SRWLOCK *)lock);
}

void rwlock_unlock_read(struct rwlock *lock) {
    ReleaseSRWLockShared((SRWLOCK *)lock);
}

void rwlock_lock_write(struct rwlock *lock) {
    AcquireSRWLockExclusive((SRWLOCK *)lock);
}

void rwlock_unlock_write(struct rwlock *lock) {
    ReleaseSRWLockExclusive((SRWLOCK *)lock);
}
