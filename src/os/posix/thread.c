#include "os/thread.h"

#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

enum {
    KEPT_HEAP_SIZE = 1 << 30,
    LARGEST_HEAP_BLOCK = 4 * 1024 * 1024 * sizeof(long), /* the most that glibc allows */
};

struct call {
    void (*work)(void *context);
    void *context;
};

static void *make_call(void *argument) {
    const struct call *call = argument;
    call->work(call->context);
    return NULL;
}

void threads_run(unsigned count, void (*work)(void *context), void *context) {
    struct call call = {work, context};
    pthread_t *threads = count > 1 ? calloc(count - 1, sizeof *threads) : NULL;
    unsigned started = 0;
    while (threads && started + 1 < count && pthread_create(&threads[started], NULL, make_call, &call) == 0)
        started++;
    work(context);
    while (started)
        pthread_join(threads[--started], NULL);
    free(threads);
}

unsigned processor_count(void) {
    cpu_set_t processors;
    return sched_getaffinity(0, sizeof processors, &processors) == 0 ? (unsigned)CPU_COUNT(&processors) : 1;
}

void heap_keep_freed_memory(void) {
#ifdef __GLIBC__
    mallopt(M_TRIM_THRESHOLD, KEPT_HEAP_SIZE);
    mallopt(M_MMAP_THRESHOLD, LARGEST_HEAP_BLOCK);
#endif
}
