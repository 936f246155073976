/* The estimate of a speed-up from independent pairs of measurements. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum verdict {
    VERDICT_INCONCLUSIVE,
    VERDICT_FASTER,
    VERDICT_SLOWER,
};

/* A's time over B's, with its confidence interval. */
struct estimate {
    double speedup, low, high;
};

enum {
    ESTIMATE_LEAST_PAIRS = 2
};

/*
 * Takes log(A / B) of at least ESTIMATE_LEAST_PAIRS pairs, and sorts them. `risk` is the chance that the
 * interval misses the truth.
 */
struct estimate estimate_speedup(double *log_ratios, size_t count, double risk);

/* Said of B. */
enum verdict estimate_verdict(struct estimate estimate);
const char *verdict_name(enum verdict verdict);

/* Whether the interval is within the fraction `precision` of the speed-up, or small beside a large effect. */
bool estimate_is_tight(struct estimate estimate, double precision);

/* The t that Student's |T| exceeds with probability `risk`. */
double student_critical_value(size_t degrees_of_freedom, double risk);

/* Sorts the values, of which there must be one. */
double median(double *values, size_t count);
