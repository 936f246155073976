/* Measuring how long something takes, and waiting. */
#pragma once

#include <stdint.h>

/* Counts from an arbitrary start, and never goes back. */
uint64_t clock_nanoseconds(void);

/* The processor time that all threads of this process have used. On Windows it is the time that has passed.
 */
uint64_t clock_processor_nanoseconds(void);

/* May return early. */
void clock_sleep(uint32_t milliseconds);
