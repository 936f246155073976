/* The process that this code runs in. */
#pragma once

#include <stdint.h>

uint32_t self_id(void);

/* The name that the program was started under, which may have folders in it. */
const char *self_name(void);

/* The program's file, with links resolved, for the caller to free; NULL if it is not known. */
char *self_path(void);

/* Has `handler` called in each copy that is made of this process, on systems that make any. */
void self_on_fork(void (*handler)(void));
