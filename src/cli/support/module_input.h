/* Reads a module that is named on the command line, for a step that decodes it. */
#pragma once

#include "base/job.h"

struct module_input {
    const void *code; /* in the job's memory */
    size_t size;
    void *context;
};

/* Runs `step` under job_try with a struct module_input. Says what went wrong, and returns false. */
bool module_input_decode(struct job *job, const char *path, void (*step)(struct job *job, void *input),
                         void *context);
