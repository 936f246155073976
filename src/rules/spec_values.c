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
    term->is_bits = strpbrk(text, "xX") != NULL;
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

static uint64_t mask_of(struct spec_constant constant) {
    return constant.width < 64 ? ~(UINT64_MAX << constant.width) : UINT64_MAX;
}

/* Whether the term is an integer, or a bit pattern, that the constant can hold. */
static bool fits_as_bits(const struct spec_term *term, struct spec_constant constant) {
    uint64_t mask = mask_of(constant);
    return term->is_whole && (term->is_negative ? constant.type != SpvOpTypeFloat && ~term->bits <= mask >> 1
                                                : term->bits <= mask);
}

static bool is_same(const struct spec_term *term, struct spec_constant constant) {
    if (constant.type == SpvOpTypeBool)
        return term->is_whole && !term->bits == !constant.bits;
    constant.bits &= mask_of(constant);
    if (constant.type == SpvOpTypeFloat && is_same_float(term, constant))
        return true;
    return fits_as_bits(term, constant) && (term->bits & mask_of(constant)) == constant.bits;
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

/* ---- Overriding ---- */

/* A fraction has the precision of 32 bits. Of the narrower floats, only zero can be written as a number. */
static bool as_float(const struct spec_term *term, uint32_t width, uint64_t *bits) {
    float narrow;
    memcpy(&narrow, &term->float_bits, sizeof narrow);
    double wide = narrow;
    if (term->is_whole) {
        wide = term->is_negative ? (double)(int64_t)term->bits : (double)term->bits;
        narrow = (float)wide;
    }
    *bits = 0;
    if (width == 64)
        memcpy(bits, &wide, sizeof wide);
    else
        memcpy(bits, &narrow, sizeof narrow);
    return width >= 32 || *bits == 0;
}

static bool value_for(const struct spec_term *term, struct spec_constant constant, vkhone_spec_value *value) {
    bool is_bool = constant.type == SpvOpTypeBool;
    *value = (vkhone_spec_value){term->id, is_bool ? sizeof(uint32_t) : constant.width / 8,
                                 term->bits & mask_of(constant)};
    if (is_bool)
        return term->is_whole && term->bits <= 1;
    if (value->size == 0 || value->size > sizeof value->bits)
        return false;
    return constant.type == SpvOpTypeFloat && !term->is_bits ? as_float(term, constant.width, &value->bits)
                                                             : fits_as_bits(term, constant);
}

static void override(struct job *job, spec_value_vector *values, const struct spec_term *term,
                     const struct shader_traits *traits) {
    struct spec_constant constant = shader_spec_constant(traits, term->id);
    vkhone_spec_value value;
    if (!constant.type) {
        job_warn(job, "set_spec is ignored for constant %u, which the shader lacks", term->id);
    } else if (!value_for(term, constant, &value)) {
        job_warn(job, "set_spec is ignored for constant %u: a %u-bit %s cannot take the value%s", term->id,
                 constant.width,
                 constant.type == SpvOpTypeFloat ? "float"
                 : constant.type == SpvOpTypeInt ? "integer"
                                                 : "boolean",
                 constant.type == SpvOpTypeFloat ? "; write 0x and its bits" : "");
    } else {
        uint32_t kept = 0;
        for (uint32_t i = 0; i < values->count; i++)
            if (values->items[i].id != value.id)
                values->items[kept++] = values->items[i];
        values->count = kept;
        VECTOR_PUSH(job, *values, value);
    }
}

spec_value_vector spec_values_override(struct job *job, const struct rule_decision *decision,
                                       const struct shader_traits *traits, struct spec_values given) {
    spec_value_vector values = {0};
    VECTOR_APPEND(job, values, given.items, given.count);
    for (size_t i = 0; i < decision->set_spec_count; i++)
        for (uint32_t j = 0; j < decision->set_spec[i]->term_count; j++)
            override(job, &values, &decision->set_spec[i]->terms[j].spec, traits);
    return values;
}
