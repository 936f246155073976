/* The sides of an experiment, and the checks that keep one from being compared with itself unawares. */
#pragma once

#include "ab/comparison.h"
#include "cli/launch/launch.h"
#include "cli/support/string_set.h"

/* One way to run the program. */
struct contender {
    const char *label;
    const char *passes;
    char *const *program;            /* NULL for the experiment's */
    const char *replace_dir, *rules; /* NULL leaves them as they are set up */
    string_vector rule_names;        /* of which one must fire, if there are any */
    unsigned patience_seconds;       /* after which a run has failed; 0 for never */
};

/* Reads its rules, for their names, and looks into its folder. Says why and returns false if either is unfit.
 */
bool contender_load(struct job *job, struct contender *contender);

/* Names the faults in the rules that every side gets. Returns false if the command line asked for any. */
bool contender_check_shared_rules(struct job *job, const struct launch *launch);

/*
 * Fails the job if a run shows that the contender's rules or replacements did not reach the driver.
 * `of_twins` picks the records of a live run's twins.
 */
void contender_require_effect(struct job *job, const struct contender *contender, enum side side,
                              const struct launch_outcome *outcome, bool of_twins);

/* What the driver got from a contender, over all its runs. A zeroed one is empty. */
struct sent_code {
    struct string_set rewrites; /* "HASH HASH_OUT SUBGROUP_SIZE" */
    struct string_set given;
};

void sent_code_add(struct job *job, struct sent_code *sent, const struct launch_outcome *outcome,
                   bool of_twins);

/* With one program, a shader that only one side came to load makes no difference. */
bool sent_code_is_same(struct job *job, struct sent_code *a, struct sent_code *b, bool is_one_program);

/* Whether `sent` has a rewrite of one of the shaders that `other` lacks. */
bool sent_code_changes(struct job *job, const struct sent_code *sent, struct sent_code *other,
                       const string_vector *shaders);
