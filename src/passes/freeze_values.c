#include "passes/freeze_values.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define DIGITS "0123456789"
#define BLANKS " \t"

enum {
    MAX_ITEM_LENGTH = 96,
    MAX_EXPONENT = 9999,
    EXACT_IN_FLOAT = 1 << 24, /* floats hold every whole number up to this */
};

struct frozen_word_text frozen_word_text(struct frozen_word word) {
    struct frozen_word_text result;
    if (word.set == FREEZE_PUSH)
        (void)snprintf(result.text, sizeof result.text, "push+%u", word.offset);
    else
        (void)snprintf(result.text, sizeof result.text, "%u.%u+%u", word.set, word.binding, word.offset);
    return result;
}

/* Each of these steps past what it reads, and returns false if that is not there. */
static bool take(const char **text, const char *expected) {
    *text += strspn(*text, BLANKS);
    bool is_there = strncmp(*text, expected, strlen(expected)) == 0;
    *text += is_there ? strlen(expected) : 0;
    return is_there;
}

static bool take_number(const char **text, int base, uint32_t *number) {
    *text += base == 10 ? strspn(*text, BLANKS) : 0;
    size_t length = strspn(*text, base == 10 ? DIGITS : DIGITS "abcdefABCDEF");
    unsigned long long wide = strtoull(*text, NULL, base);
    *text += length;
    *number = (uint32_t)wide;
    return length && wide <= UINT32_MAX;
}

static bool take_word(const char **text, struct frozen_word *word) {
    *word = (struct frozen_word){.set = FREEZE_PUSH};
    bool has_block = take(text, "push") || (take_number(text, 10, &word->set) && word->set != FREEZE_PUSH &&
                                            take(text, ".") && take_number(text, 10, &word->binding));
    return has_block && take(text, "+") && take_number(text, 10, &word->offset);
}

static uint32_t bits_of(float number) {
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

/* strtof wants the application's own decimal point, so 1.5e3 goes to it as 15e2. */
static bool take_fraction(const char **text, float *number) {
    const char *whole = *text;
    int whole_length = (int)strspn(whole, DIGITS);
    const char *fraction = whole + whole_length + (whole[whole_length] == '.');
    int fraction_length = (int)strspn(fraction, DIGITS);
    *text = fraction + fraction_length;
    uint32_t exponent = 0;
    bool is_small = false;
    if (take(text, "e") || take(text, "E")) {
        is_small = !take(text, "+") && take(text, "-");
        if (!take_number(text, 10, &exponent) || exponent > MAX_EXPONENT)
            return false;
    }
    char plain[2 * MAX_ITEM_LENGTH];
    (void)snprintf(plain, sizeof plain, "%.*s%.*se%d", whole_length, whole, fraction_length, fraction,
                   (is_small ? -(int)exponent : (int)exponent) - fraction_length);
    *number = strtof(plain, NULL);
    return whole_length + fraction_length > 0 && isfinite(*number);
}

static bool take_value(const char **text, struct frozen_value *value) {
    if (take(text, "0x") || take(text, "0X")) {
        bool fits = take_number(text, 16, &value->other_bits);
        value->float_bits = value->other_bits;
        return fits;
    }
    bool is_negative = take(text, "-");
    uint32_t sign = is_negative ? bits_of(-0.0F) : 0;
    value->is_fraction = strpbrk(*text, ".eE");
    if (value->is_fraction) {
        float number = 0;
        bool fits = take_fraction(text, &number);
        value->float_bits = bits_of(number) | sign;
        return fits;
    }
    uint32_t magnitude;
    if (!take_number(text, 10, &magnitude) || (is_negative && magnitude > (uint32_t)INT32_MIN))
        return false;
    value->other_bits = is_negative ? -magnitude : magnitude;
    value->float_bits = magnitude <= EXACT_IN_FLOAT ? bits_of((float)magnitude) | sign : value->other_bits;
    return true;
}

bool freeze_number_parse(const char *text, struct frozen_value *value) {
    return strlen(text) <= MAX_ITEM_LENGTH && take_value(&text, value) && !text[strspn(text, BLANKS)];
}

static struct frozen_value parse_item(struct job *job, const char *start, size_t length) {
    char item[MAX_ITEM_LENGTH + 1];
    (void)snprintf(item, sizeof item, "%.*s", (int)(length < sizeof item ? length : sizeof item), start);
    const char *text = item;
    struct frozen_value value = {0};
    if (length > MAX_ITEM_LENGTH || !take_word(&text, &value.word) || !take(&text, "="))
        job_fail(
            job, VKHONE_BAD_OPTIONS,
            "'%s' is not WORD=VALUE: write push+16=1 for a byte offset in the push constants, or 0.1+552=1 "
            "for one in the uniform buffer at set 0, binding 1",
            item);
    if (value.word.offset % FREEZE_WORD_BYTES)
        job_fail(job, VKHONE_BAD_OPTIONS, "'%s': a word's offset is a multiple of %d bytes", item,
                 FREEZE_WORD_BYTES);
    if (!freeze_number_parse(text, &value))
        job_fail(job, VKHONE_BAD_OPTIONS,
                 "'%s' has a bad value: write a decimal number of 32 bits, or 0x and its bits", item);
    return value;
}

static void add_value(struct job *job, frozen_values *values, struct frozen_value value) {
    if (values->count == FREEZE_MAX_WORDS)
        job_fail(job, VKHONE_BAD_OPTIONS, "a variant exceeds the limit of %d words", FREEZE_MAX_WORDS);
    for (uint32_t i = 0; i < values->count; i++)
        if (frozen_same_word(values->items[i].word, value.word))
            job_fail(job, VKHONE_BAD_OPTIONS, "%s is given twice in one variant",
                     frozen_word_text(value.word).text);
    VECTOR_PUSH(job, *values, value);
}

frozen_variants freeze_values_parse(struct job *job, const char *text) {
    frozen_variants variants = {0};
    for (char separator = text && *text ? '|' : '\0'; separator; separator = *text++) {
        if (separator == '|' && variants.count == FREEZE_MAX_VARIANTS)
            job_fail(job, VKHONE_BAD_OPTIONS, "the values exceed the limit of %d variants",
                     FREEZE_MAX_VARIANTS);
        if (separator == '|')
            VECTOR_PUSH(job, variants, (frozen_values){0});
        text += strspn(text, BLANKS);
        size_t length = strcspn(text, ",|");
        add_value(job, &VECTOR_LAST(variants), parse_item(job, text, length));
        text += length;
    }
    return variants;
}

static void check(struct job *job, void *text) {
    freeze_values_parse(job, text);
}

vkhone_status vkhone_check_values(const char *values, char *message, size_t capacity) {
    struct job job;
    job_init(&job, NULL);
    job_try(&job, check, (void *)values);
    if (capacity)
        (void)snprintf(message, capacity, "%s", job.reason);
    job_finish(&job);
    return job.status;
}
