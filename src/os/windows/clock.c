#include "os/clock.h"

#include "os/windows/convert.h"

uint64_t clock_nanoseconds(void) {
    const uint64_t second = 1000000000;
    LARGE_INTEGER now, rate;
    QueryPerformanceCounter(&now);
    QueryPerformanceFrequency(&rate);
    uint64_t ticks = (uint64_t)now.QuadPart, per_second = (uint64_t)rate.QuadPart;
    return ticks / per_second * second + ticks % per_second * second / per_second;
}

/* Windows counts a process's time in steps of 16 ms, which is longer than most of what we time. */
uint64_t clock_processor_nanoseconds(void) {
    return clock_nanoseconds();
}

void clock_sleep(uint32_t milliseconds) {
    Sleep(milliseconds);
}
