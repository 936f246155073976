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

uint64_t clock_processor_nanoseconds(void) {
    FILETIME unused, kernel = {0}, user = {0};
    GetProcessTimes(GetCurrentProcess(), &unused, &unused, &kernel, &user);
    return nanoseconds_of(joined(kernel.dwHighDateTime, kernel.dwLowDateTime) +
                          joined(user.dwHighDateTime, user.dwLowDateTime));
}

void clock_sleep(uint32_t milliseconds) {
    Sleep(milliseconds);
}
