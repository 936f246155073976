/* Watches the files that the runs of an experiment write, to tell whether A and B compute the same. */
#pragma once

#include "ab/report.h"
#include "cli/launch/likeness.h"

struct watched_file {
    const char *path, *name;
    uint64_t changed;                       /* before the run */
    struct file_contents first[SIDE_COUNT]; /* of each side's first run; without a tolerance, its hash */
};

struct witness {
    struct job *job;
    struct tolerance tolerance;
    VECTOR(struct watched_file) files;
    enum output_check verdict;
    const char *difference; /* behind that verdict, or NULL */
};

void witness_before_run(struct witness *witness);

/* Returns NULL, or why the output cannot be judged. A file left by an earlier run would prove nothing. */
const char *witness_after_run(struct witness *witness, enum side side);
