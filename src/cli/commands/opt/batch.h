/* The work of `vkhone opt`: files through the optimizer, on several threads. */
#pragma once

#include "cli/commands/opt/spec_values.h"
#include "os/file.h"

struct opt_file {
    const char *input, *output;
};

struct opt_batch {
    struct opt_file *files;
    uint32_t file_count;
    unsigned thread_count;
    vkhone_options options; /* but for the specialization values, which depend on the module */
    bool optimizes;         /* the pass list has an optimization */
    const struct spec_request *spec_requests;
    size_t spec_request_count;
    const char *target;        /* the --target-env, or NULL */
    uint32_t target_version;   /* the newest SPIR-V that it allows */
    unsigned max_id_bound;     /* of the output, or 0 */
    const struct file *report; /* or NULL */
};

/* A file that fails does not stop the others. Returns the exit status. */
int opt_batch_run(const struct opt_batch *batch);
