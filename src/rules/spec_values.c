#include "rules/spec_values.h"

#include "passes/freeze_values.h"

#include <errno.h>
#include <stdlib.h>

#define DIGITS "0123456789"

/* strtoull alone would take a sign or a space too. */
static bool read_whole(const char *text, const char **end, uint64_t *number) {
    bool is_hexadecimal = text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
    char *after;
    errno = 0;
    *number = strtoull(text, &after, is_hexadecimal ? 16 : 10);
    *end = after + strspn(after, " \t");
    return strspn(text, DIGITS) && !errno;
}

static bool read_value(const char *text, struct spec_term *term) {
    if (name_matches(text, "true") || name_matches(text, "false"))
        text = name_matches(text, "true") ? "1" : "0";
    struct frozen_value number = {0};
    term->fits_float = freeze_number_parse(text, &number);
    term->float_bits = number.float_bits;

    const char *end;
    bool has_sign = *text == '-';
    term->is_whole = read_whole(text + has_sign, &end, &term->bits) && !*end &&
                     (!has_sign || term->bits <= (uint64_t)INT64_MIN);
    term->is_negative = has_sign && term->bits;
    term->bits = has_sign ? -term->bits : term->bits;
    return term->is_whole || term->fits_float;
}

union term spec_term_parse(struct job *job, const char *text) {
    union term term = {.spec.id = 0};
    const char *end;
    uint64_t id;
    if (!read_whole(text, &end, &id) || id > UINT32_MAX || *end != '=' ||
        !read_value(end + 1 + strspn(end + 1, " \t"), &term.spec))
        job_fail(job, VKHONE_BAD_OPTIONS,
                 "'%.80s' is not ID=VALUE; write a constant's id and a number, true or false, like 0=64",
                 text);
    term.spec.id = (uint32_t)id;
    return term;
}

static bool is_same_float(const struct spec_term *term, struct spec_constant constant) {
    if (!term->fits_float || constant.width < 32)
        return false;
    if (constant.width == 32)
        return constant.bits == term->float_bits;
    double wide;
    float wanted;
    memcpy(&wide, &constant.bits, sizeof wide);
    memcpy(&wanted, &term->float_bits, sizeof wanted);
    return (float)wide == wanted;
}

static bool is_same(const struct spec_term *term, struct spec_constant constant) {
    if (constant.type == SpvOpTypeBool)
        return term->is_whole && !term->bits == !constant.bits;
    uint64_t mask = constant.width < 64 ? ~(UINT64_MAX << constant.width) : UINT64_MAX;
    constant.bits &= mask;
    bool is_float = constant.type == SpvOpTypeFloat;
    if (is_float && is_same_float(term, constant))
        return true;
    bool fits = term->is_negative ? !is_float && ~term->bits <= mask >> 1 : term->bits <= mask;
    return term->is_whole && fits && (term->bits & mask) == constant.bits;
}

/* A pipeline may give values to constants that its module lacks. They count, as integers. */
static bool term_holds(const struct spec_term *term, const struct shader_traits *traits,
                       struct spec_values values) {
    struct spec_constant constant = shader_spec_constant(traits, term->id);
    for (size_t i = 0; i < values.count; i++) {
        if (values.items[i].id != term->id)
            continue;
        if (!constant.type)
            constant = (struct spec_constant){.type = SpvOpTypeInt, .width = 8 * values.items[i].size};
        constant.bits = values.items[i].bits;
    }
    return constant.type && is_same(term, constant);
}

bool spec_clause_holds(const struct clause *clause, const struct shader_traits *traits,
                       struct spec_values values) {
    for (uint32_t i = 0; i < clause->term_count; i++)
        if (!term_holds(&clause->terms[i].spec, traits, values))
            return false;
    return true;
}
