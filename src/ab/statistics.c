/*
 * The speed-up is the trimmed mean of the pairs' log ratios, and its interval Tukey and McLaughlin's:
 * Student's t on the winsorized variance. Logarithms make "twice as fast" and "half as fast" equally far
 * from no change. Trimming keeps a run that another program disturbed from deciding the outcome.
 */
#include "ab/statistics.h"

#include <math.h>
#include <stdlib.h>

#define HALF_PI 1.57079632679489661923

enum {
    UNTRIMMED_PAIRS = 4, /* too few to spare any */
    PAIRS_PER_TRIM = 5,  /* beyond those, a fifth goes at each end */
    BISECTION_STEPS = 32,
};

/* Two pairs among many pipelines can give an interval too wide for a double. */
static const double widest_factor = 1e6;

/* An effect is known well enough once it is this many half-widths from no change. */
static const double clear_effect = 4;

static int by_value(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

double median(double *values, size_t count) {
    qsort(values, count, sizeof *values, by_value);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

/* P(|T| < t), where t = sqrt(degrees) * tan(angle). For whole degrees of freedom the series is finite. */
static double student_central_probability(size_t degrees, double angle) {
    bool odd = degrees % 2;
    double cosine = cos(angle);
    double term = odd ? cosine : 1;
    double sum = 0;
    for (size_t power = odd; power + 2 <= degrees; power += 2) {
        sum += term;
        term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
    }
    return odd ? (angle + sin(angle) * sum) / HALF_PI : sin(angle) * sum;
}

double student_critical_value(size_t degrees_of_freedom, double risk) {
    double low = 0;
    double high = HALF_PI;
    for (int step = 0; step < BISECTION_STEPS; step++) {
        double middle = (low + high) / 2;
        if (student_central_probability(degrees_of_freedom, middle) < 1 - risk)
            low = middle;
        else
            high = middle;
    }
    return sqrt((double)degrees_of_freedom) * tan(high);
}

/* The sum of squared deviations, with the `trim` values at each end moved in to their neighbour. */
static double winsorized_squares(const double *sorted, size_t count, size_t trim) {
    double mean = 0;
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        double value = fmin(fmax(sorted[i], sorted[trim]), sorted[count - 1 - trim]);
        double deviation = value - mean;
        mean += deviation / (double)(i + 1);
        squares += deviation * (value - mean);
    }
    return squares;
}

struct estimate estimate_speedup(double *log_ratios, size_t count, double risk) {
    qsort(log_ratios, count, sizeof *log_ratios, by_value);
    size_t trim = count > UNTRIMMED_PAIRS ? (count - UNTRIMMED_PAIRS) / PAIRS_PER_TRIM : 0;
    size_t kept = count - 2 * trim;
    double mean = 0;
    for (size_t i = trim; i < count - trim; i++)
        mean += log_ratios[i] / (double)kept;

    double error = sqrt(winsorized_squares(log_ratios, count, trim) / (double)kept / (double)(kept - 1));
    double half_width = fmin(student_critical_value(kept - 1, risk) * error, log(widest_factor));
    return (struct estimate){exp(mean), exp(mean - half_width), exp(mean + half_width)};
}

enum verdict estimate_verdict(struct estimate estimate) {
    if (estimate.low > 1)
        return VERDICT_FASTER;
    return estimate.high < 1 ? VERDICT_SLOWER : VERDICT_INCONCLUSIVE;
}

const char *verdict_name(enum verdict verdict) {
    static const char *const names[] = {
        [VERDICT_INCONCLUSIVE] = "inconclusive", [VERDICT_FASTER] = "faster", [VERDICT_SLOWER] = "slower"};
    return names[verdict];
}

bool estimate_is_tight(struct estimate estimate, double precision) {
    double half_width = log(estimate.high / estimate.speedup);
    return half_width <= fmax(log1p(precision), fabs(log(estimate.speedup)) / clear_effect);
}
