/* The process that this code runs in. */
#pragma once

#include "os/strings.h"

#include <stdint.h>

uint32_t self_id(void);

/* The name that the program was started under, which may have folders in it. */
const char *self_name(void);

/* The program's file, with links resolved, for the caller to free; NULL if it is not known. */
char *self_path(void);

/*
 * The words that start this program again: its file, after the dynamic loader and the loader's options if
 * it was started through those. Returns 0, or an errno value and an empty list.
 */
int self_command(struct string_list *words);

/* Asks the C library to give the pages of freed memory back to the system. */
void self_return_freed_memory(void);

/* Has `handler` called in each copy that is made of this process, on systems that make any. */
void self_on_fork(void (*handler)(void));
