/* Whether two outputs of a program are alike, when floats may differ a little. */
#pragma once

#include "base/job.h"
#include "os/file.h"

struct tolerance {
    double amount;       /* of the larger number, or of 1 if both are smaller; 0 asks for the same bytes */
    unsigned float_bits; /* of the floats in an output that is not text: 16, 32 or 64 */
};

/* Returns NULL, or the first difference. In text, numbers with a point or an exponent count as floats. */
const char *first_difference(struct job *job, struct file_contents a, struct file_contents b,
                             struct tolerance tolerance);
