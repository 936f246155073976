/* A thread that calls a function again and again. It takes none of the signals of the process. */
#pragma once

#include <stdint.h>

/* Waits for `milliseconds` between two calls. Returns NULL if no thread could be started. */
struct ticker *ticker_start(uint32_t milliseconds, void (*tick)(void *context), void *context);

/* Waits for the thread to end. Accepts NULL. */
void ticker_stop(struct ticker *ticker);
