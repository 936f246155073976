/* What one run teaches: a rule for each shader that is worth freezing, and why the others have none. */
#pragma once

#include "host/job_text.h"
#include "learn/samples.h"

enum finding {
    FINDING_FROZEN,
    FINDING_UNOBSERVED,
    FINDING_UNUSED,   /* it did not run, or only in the time that is skipped */
    FINDING_UNSTABLE, /* no word keeps its values */
    FINDING_NO_GAIN,
    FINDING_COUNT
};

/* Of one shader, with one set of specialization values. */
struct shader_lesson {
    const struct sampled_shader *shader;
    enum finding finding;
    const char *title;  /* "3fa94c1e (compute, spec 0=64)" */
    const char *reason; /* why it is unobserved */

    /* If it is frozen. */
    uint32_t variant_count;
    double coverage;
    const char *comment, *keys; /* whole lines, for above and below the rule's heading */
};

typedef VECTOR(struct shader_lesson) lesson;

/* From a folder of samples, without the first `skip_seconds` of each device. The busiest shader comes first.
 */
lesson lesson_draw(struct job *job, const char *folder, double skip_seconds);

/* The rule of a frozen shader, with further `conditions` as whole lines. Its name starts with `prefix`. */
const char *lesson_rule(struct job *job, const struct shader_lesson *learned, const char *prefix,
                        const char *conditions);
