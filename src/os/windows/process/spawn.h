/* Turns a request into a process, which has not yet begun to run. */
#pragma once

#include "os/process.h"
#include "os/windows/convert.h"

/* Returns 0 or an errno value. */
int spawn_suspended(const struct process_request *request, PROCESS_INFORMATION *started);
