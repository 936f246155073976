/*
 * An allocator for a series of jobs, which lends each the same large block. With malloc alone the block
 * wanders about the heap or goes back to the system, and fresh pages cost as much as optimizing.
 */
#pragma once

#include "vkhone.h"

#include <stdatomic.h>

/* Starts zeroed. Threads may share one: while it is lent, the others' jobs use malloc. */
struct workspace {
    atomic_bool is_lent;
    void *_Atomic block;
};

vkhone_allocator workspace_allocator(struct workspace *workspace);

/* Everything that came from its allocator must have been released. */
void workspace_finish(struct workspace *workspace);
