#include "os/ticker.h"

#include "os/clock.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

struct ticker {
    uint32_t milliseconds;
    void (*tick)(void *context);
    void *context;
    atomic_bool is_stopping;
    pthread_t thread;
};

static void *keep_ticking(void *argument) {
    struct ticker *ticker = argument;
    for (; !ticker->is_stopping; clock_sleep(ticker->milliseconds))
        ticker->tick(ticker->context);
    return NULL;
}

struct ticker *ticker_start(uint32_t milliseconds, void (*tick)(void *context), void *context) {
    struct ticker *ticker = malloc(sizeof *ticker);
    if (!ticker)
        return NULL;
    *ticker = (struct ticker){.milliseconds = milliseconds, .tick = tick, .context = context};
    /* A thread starts with the mask of the one that creates it. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&ticker->thread, NULL, keep_ticking, ticker);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!error)
        return ticker;
    free(ticker);
    return NULL;
}

void ticker_stop(struct ticker *ticker) {
    if (!ticker)
        return;
    ticker->is_stopping = true;
    pthread_join(ticker->thread, NULL);
    free(ticker);
}
