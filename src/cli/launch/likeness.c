#include "cli/launch/likeness.h"

#include "host/job_text.h"
#include "host/text.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

enum {
    HALF_FRACTION_BITS = 10,
    HALF_EXPONENT_MASK = 0x1f,
    HALF_LEAST_EXPONENT = -24,
    HALF_SIGN = 0x8000,
};

static bool are_close(double a, double b, struct tolerance tolerance) {
    if (!isfinite(a) || !isfinite(b))
        return a == b || (isnan(a) && isnan(b));
    return fabs(a - b) <= tolerance.amount * fmax(1, fmax(fabs(a), fabs(b)));
}

/* ---- Arrays of floats ---- */

static double half_value(uint16_t bits) {
    int fraction = bits & ((1 << HALF_FRACTION_BITS) - 1);
    int exponent = bits >> HALF_FRACTION_BITS & HALF_EXPONENT_MASK;
    if (exponent == HALF_EXPONENT_MASK && fraction)
        return NAN;
    double size = exponent ? ldexp(fraction + (1 << HALF_FRACTION_BITS), HALF_LEAST_EXPONENT + exponent - 1)
                           : ldexp(fraction, HALF_LEAST_EXPONENT);
    return copysign(exponent == HALF_EXPONENT_MASK ? INFINITY : size, bits & HALF_SIGN ? -1 : 1);
}

static double float_at(const char *bytes, size_t size) {
    union {
        uint16_t half;
        float single;
        double full;
    } value = {0};
    memcpy(&value, bytes, size);
    return size == sizeof value.half     ? half_value(value.half)
           : size == sizeof value.single ? value.single
                                         : value.full;
}

static const char *difference_in_floats(struct job *job, struct file_contents a, struct file_contents b,
                                        struct tolerance tolerance) {
    size_t step = tolerance.float_bits / CHAR_BIT, place = 0;
    if (a.size != b.size)
        return job_printf(job, "%zu bytes against %zu", a.size, b.size);
    for (; place + step <= a.size; place += step) {
        double left = float_at(a.bytes + place, step), right = float_at(b.bytes + place, step);
        if (!are_close(left, right, tolerance))
            return job_printf(job, "%.9g against %.9g at byte %zu", left, right, place);
    }
    return memcmp(a.bytes + place, b.bytes + place, a.size - place) == 0 ? NULL : "the last bytes differ";
}

/* ---- Text ---- */

static bool is_text(struct file_contents output) {
    for (size_t place = 0, length; place < output.size; place += length) {
        const char *next = output.bytes + place;
        length = *next && strchr("\t\n\r", *next) ? 1 : text_printable_length(next, output.size - place);
        if (!length)
            return false;
    }
    return true;
}

struct number {
    size_t length; /* 0 if there is none */
    bool is_float;
    double value;
};

/* Only decimals count, so that a word such as "0x1e" or "info" is compared as it is written. */
static struct number number_at(const char *text) {
    char digits[64] = "", *end = digits;
    size_t length = 0;
    for (; length + 1 < sizeof digits && text[length] && strchr("+-.0123456789eE", text[length]); length++)
        digits[length] = text[length];
    double value = length ? strtod(digits, &end) : 0;
    *end = '\0';
    return (struct number){(size_t)(end - digits), strpbrk(digits, ".eE") != NULL, value};
}

/* A double cannot tell long integers apart, so their digits decide. "-0" is a float that was printed short.
 */
static bool are_same_integer(const char *a, struct number left, const char *b, struct number right) {
    return (left.value == 0 && right.value == 0) ||
           (left.length == right.length && memcmp(a, b, left.length) == 0);
}

static const char *difference_in_text(struct job *job, const char *a, const char *b,
                                      struct tolerance tolerance) {
    for (size_t line = 1; *a || *b;) {
        struct number left = number_at(a), right = number_at(b);
        if (left.length && right.length) {
            bool agree = left.is_float || right.is_float ? are_close(left.value, right.value, tolerance)
                                                         : are_same_integer(a, left, b, right);
            if (!agree)
                return job_printf(job, "%.*s against %.*s in line %zu", (int)left.length, a,
                                  (int)right.length, b, line);
            a += left.length;
            b += right.length;
        } else if (*a == *b++) {
            line += *a++ == '\n';
        } else {
            return job_printf(job, "line %zu differs", line);
        }
    }
    return NULL;
}

const char *first_difference(struct job *job, struct file_contents a, struct file_contents b,
                             struct tolerance tolerance) {
    if (a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0)
        return NULL;
    if (tolerance.amount == 0)
        return "the bytes differ";
    return is_text(a) && is_text(b) ? difference_in_text(job, a.bytes, b.bytes, tolerance)
                                    : difference_in_floats(job, a, b, tolerance);
}
