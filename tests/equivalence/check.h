/* Holds the optimizer to one module: whatever the passes, the output must be valid and compute the same. */
#pragma once

#include "equivalence/freezing.h"
#include "generator/generator.h"
#include "interpreter/interpreter.h"

enum {
    LIST_SIZE = 1024,
    MAX_PASSES = 64,
    MAX_TRIALS = 128,
    INPUT_SETS = 2,
    SPECIALIZED_SET = 1, /* the one that is run with the specialization values */
};

/* One way to optimize. */
struct trial {
    char passes[LIST_SIZE];
    bool specializes;
    enum freezing freezing;
};

/* Makes all the trials for a seed, `default` first, and returns how many there are. */
uint32_t list_trials(struct trial trials[MAX_TRIALS], uint64_t seed);

/* The same for the trials that have values to freeze. */
uint32_t list_freezing_trials(struct trial trials[MAX_TRIALS], uint64_t seed);

struct tally {
    uint64_t subjects, through_glslang, invalid, unfinished, declined, without_results, failed;
    uint64_t words, steps, optimizations, outputs, frozen_runs;
    uint64_t fired[MAX_PASSES]; /* the subjects in which each pass made a rewrite */
};

/* A module, and what it computes. The caller fills in the first group of fields. */
struct subject {
    const uint32_t *words;
    size_t size;
    uint64_t seed;
    bool is_generated; /* its storage buffers are bound to one with generated contents */
    const vkhone_spec_value *spec_values;
    size_t spec_value_count;

    bool validates; /* a module from elsewhere may be newer than the validator, and is still compared */
    uint32_t buffers[INPUT_SETS][PROGRAM_BUFFER_WORDS];
    struct run_inputs inputs[INPUT_SETS];
    struct run *runs[INPUT_SETS];
    uint64_t checked[MAX_TRIALS]; /* hashes of the modules known to be right */
    uint32_t checked_count;
    uint64_t fired;
    char note[JOB_REASON_SIZE]; /* why it cannot be run, or what the last failure was */
};

enum fitness {
    SUBJECT_RUNS,
    SUBJECT_INVALID,
    SUBJECT_UNFINISHED, /* its outputs can still be validated */
};

enum verdict {
    VERDICT_SAME,
    VERDICT_CRASHED,
    VERDICT_DECLINED, /* as using something that vkhone does not know */
    VERDICT_REFUSED,  /* for any other reason */
    VERDICT_INVALID,
    VERDICT_DIFFERENT,
};

enum fitness subject_open(struct subject *subject, struct tally *tally);
enum verdict subject_check(struct subject *subject, const struct trial *trial, struct tally *tally);
void subject_close(struct subject *subject, struct tally *tally);

/* The options of `equivalence` that repeat a trial, but for its pass list. */
const char *trial_options(const struct trial *trial);
const char *verdict_name(enum verdict verdict);
struct subject subject_of_program(const struct program *program, uint64_t seed);

/* Shrinks the list and the program of a failure, saves it in `folder`, and prints how to repeat it. */
void report_failure(const struct recipe *recipe, struct trial trial, enum verdict verdict,
                    const char *folder);
