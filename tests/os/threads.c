/* What every port of src/os must do with threads, and with locks that were only zeroed. */
#include "os/lock.h"
#include "os/thread.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

enum {
    THREADS = 4,
    STEPS = 20000,
};

struct counters {
    struct mutex mutex;
    struct rwlock rwlock;
    unsigned under_mutex, under_rwlock;
};

static void count(void *context) {
    struct counters *counters = context;
    for (int i = 0; i < STEPS; i++) {
        mutex_lock(&counters->mutex);
        counters->under_mutex++;
        mutex_unlock(&counters->mutex);
        rwlock_lock_write(&counters->rwlock);
        counters->under_rwlock++;
        rwlock_unlock_write(&counters->rwlock);
    }
}

static void every_thread_runs_and_no_update_is_lost(void **state) {
    (void)state;
    struct counters counters = {0};
    threads_run(THREADS, count, &counters);
    assert_int_equal(counters.under_mutex, THREADS * STEPS);
    assert_int_equal(counters.under_rwlock, THREADS * STEPS);
}

static void a_held_mutex_is_not_taken_again(void **state) {
    (void)state;
    struct mutex mutex = {0};
    assert_true(mutex_lock_within(&mutex, 1));
    assert_false(mutex_try_lock(&mutex));
    assert_false(mutex_lock_within(&mutex, 0));
    mutex_unlock(&mutex);
    assert_true(mutex_try_lock(&mutex));
    mutex_unlock(&mutex);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_thread_runs_and_no_update_is_lost),
        cmocka_unit_test(a_held_mutex_is_not_taken_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
