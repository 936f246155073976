/* Work on several threads. Not for the layer. */
#pragma once

/* Calls `work` on this thread and on up to `count` - 1 new ones, and waits for them all. */
void threads_run(unsigned count, void (*work)(void *context), void *context);

/* How many processors this process may use; at least 1. */
unsigned processor_count(void);

/* Asks the C library to keep freed memory, which spares the page faults of using it again. */
void heap_keep_freed_memory(void);
