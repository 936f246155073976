/*
 * The keeper is a process between us and a program. It adopts whatever the program's processes leave behind,
 * so it ends only when all of them have, and its descendants are exactly those of the program.
 */
#pragma once

#include "os/process.h"

#include <signal.h>
#include <stdatomic.h>
#include <sys/types.h>

/* Orders to a keeper. Any other signal from its parent is for the program. */
#define KEEPER_KILL SIGRTMIN
#define KEEPER_DISMISS (SIGRTMIN + 1)

/* In memory that the keeper shares with its parent. */
struct keeper_news {
    atomic_bool first_has_ended;
    atomic_int first_status; /* as from waitpid */
    atomic_int orphan_crash; /* a signal */
};

/* The orders and the signals to pass on, which must be blocked, are `signals`. `first` is its only child. */
_Noreturn void keeper_serve(pid_t parent, pid_t first, const sigset_t *signals, struct keeper_news *news);

/* Fills in what the descendants of a keeper are doing. */
void keeper_survey(pid_t keeper, const char *library, struct process_remains *remains);
