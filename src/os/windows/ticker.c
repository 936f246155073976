#include "os/ticker.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <windows.h>

struct ticker {
    uint32_t milliseconds;
    void (*tick)(void *context);
    void *context;
    atomic_bool is_stopping, has_stopped;
    HANDLE thread;
};

static DWORD WINAPI keep_ticking(void *argument) {
    struct ticker *ticker = argument;
    for (; !ticker->is_stopping; Sleep(ticker->milliseconds))
        ticker->tick(ticker->context);
    ticker->has_stopped = true;
    return 0;
}

struct ticker *ticker_start(uint32_t milliseconds, void (*tick)(void *context), void *context) {
    struct ticker *ticker = malloc(sizeof *ticker);
    if (!ticker)
        return NULL;
    *ticker = (struct ticker){.milliseconds = milliseconds, .tick = tick, .context = context};
    ticker->thread = CreateThread(NULL, 0, keep_ticking, ticker, 0, NULL);
    if (ticker->thread)
        return ticker;
    free(ticker);
    return NULL;
}

/*
 * A thread cannot end while a library is being unloaded, which is when some programs destroy their device.
 * And at the program's exit it has been ended already, without a word.
 */
void ticker_stop(struct ticker *ticker) {
    if (!ticker)
        return;
    ticker->is_stopping = true;
    while (!ticker->has_stopped && WaitForSingleObject(ticker->thread, 1) == WAIT_TIMEOUT)
        continue;
    CloseHandle(ticker->thread);
    free(ticker);
}
