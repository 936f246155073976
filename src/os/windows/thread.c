#include "os/thread.h"

#include <process.h>
#include <stdlib.h>
#include <windows.h>

struct call {
    void (*work)(void *context);
    void *context;
};

static unsigned __stdcall make_call(void *argument) {
    const struct call *call = argument;
    call->work(call->context);
    return 0;
}

void threads_run(unsigned count, void (*work)(void *context), void *context) {
    struct call call = {work, context};
    uintptr_t *threads = count > 1 ? calloc(count - 1, sizeof *threads) : NULL;
    unsigned started = 0;
    while (threads && started + 1 < count &&
           (threads[started] = _beginthreadex(NULL, 0, make_call, &call, 0, NULL)))
        started++;
    work(context);
    while (started) {
        HANDLE thread = (HANDLE)threads[--started]; /* NOLINT(performance-no-int-to-ptr) */
        WaitForSingleObject(thread, INFINITE);
        CloseHandle(thread);
    }
    free(threads);
}

unsigned processor_count(void) {
    DWORD_PTR allowed = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &(DWORD_PTR){0});
    return allowed ? (unsigned)__builtin_popcountll(allowed) : 1;
}

/* Windows's heap has no such setting. */
void heap_keep_freed_memory(void) {
}
