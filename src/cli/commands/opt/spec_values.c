#include "cli/commands/opt/spec_values.h"

#include "base/spelling.h"
#include "spv/layout.h"
#include "spv/module.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_hexadecimal(const char *text) {
    return spelling_matches(text, 2, "0x");
}

/* Decimal or 0x digits with no sign. A leading zero does not mean octal. */
static bool parse_magnitude(const char *text, uint64_t most, uint64_t *magnitude) {
    char *end;
    errno = 0;
    *magnitude = strtoull(text, &end, is_hexadecimal(text) ? 16 : 10);
    return isdigit((unsigned char)*text) && !*end && !errno && *magnitude <= most;
}

static uint64_t all_ones(uint32_t width) {
    return width < 64 ? (UINT64_C(1) << width) - 1 : UINT64_MAX;
}

static bool parse_boolean(const char *text, uint64_t *bits) {
    *bits = spelling_matches(text, strlen(text), "true");
    return *bits || spelling_matches(text, strlen(text), "false") || parse_magnitude(text, 1, bits);
}

static bool parse_integer(const char *text, uint32_t width, bool is_signed, uint64_t *bits) {
    uint64_t most = all_ones(width) >> is_signed;
    if (*text != '-')
        return parse_magnitude(text + (*text == '+'), most, bits);
    if (!parse_magnitude(text + 1, is_signed ? most + 1 : 0, bits))
        return false;
    *bits = -*bits & all_ones(width);
    return true;
}

struct narrow_format {
    int exponent_bits, fraction_bits;
    bool lacks_infinity; /* its highest exponent holds numbers too, and only all ones is NaN */
};

static const struct narrow_format half = {5, 10, false}, bfloat16 = {8, 7, false};
static const struct narrow_format e4m3 = {4, 3, true}, e5m2 = {5, 2, false};

/* Rounds to the nearest value of the format, ties to even. Returns false if that overflows. */
static bool encode_narrow(double value, struct narrow_format format, uint64_t *bits) {
    int fraction_bits = format.fraction_bits;
    int sign_bit = format.exponent_bits + fraction_bits;
    int bias = (1 << (format.exponent_bits - 1)) - 1;
    uint64_t past_finite =
        format.lacks_infinity ? all_ones((uint32_t)sign_bit) : (uint64_t)(2 * bias + 1) << fraction_bits;
    uint64_t magnitude = isnan(value) ? past_finite | UINT64_C(1) << (fraction_bits - 1) : past_finite;
    if (isfinite(value)) {
        int exponent = value != 0 && ilogb(value) > 1 - bias ? ilogb(value) : 1 - bias;
        /* The significand's leading one, which a subnormal lacks, carries into the exponent. */
        magnitude = ((uint64_t)(exponent + bias - 1) << fraction_bits) +
                    (uint64_t)nearbyint(ldexp(fabs(value), fraction_bits - exponent));
    }
    *bits = (uint64_t)(signbit(value) != 0) << sign_bit | magnitude;
    return magnitude < past_finite || isnan(value) || (isinf(value) && !format.lacks_infinity);
}

static bool encode_as(double value, uint32_t encoding, uint64_t *bits) {
    switch (encoding) {
    case SpvFPEncodingBFloat16KHR:
        return encode_narrow(value, bfloat16, bits);
    case SpvFPEncodingFloat8E4M3EXT:
        return encode_narrow(value, e4m3, bits);
    case SpvFPEncodingFloat8E5M2EXT:
        return encode_narrow(value, e5m2, bits);
    default:
        return false;
    }
}

static bool parse_float(const char *text, const struct spv_inst *type, uint64_t *bits) {
    char *end;
    errno = 0;
    double value = strtod(text, &end);
    if (end == text || *end || (errno && isinf(value)))
        return false;

    uint32_t width = type->operands[SPV_NUMBER_WIDTH];
    if (type->operand_count > SPV_FLOAT_ENCODING)
        return encode_as(value, type->operands[SPV_FLOAT_ENCODING], bits);
    if (width == 16)
        return encode_narrow(value, half, bits);
    if (width == 32) {
        float single = strtof(text, NULL);
        uint32_t word;
        memcpy(&word, &single, sizeof word);
        *bits = word;
        return !isinf(single) || isinf(value);
    }
    memcpy(bits, &value, sizeof value);
    return width == 64;
}

static vkhone_spec_value parse_value(struct job *job, struct spec_request request,
                                     const struct spv_inst *type) {
    vkhone_spec_value value = {.id = request.id};
    const char *text = request.value;
    if (type->opcode == SpvOpTypeBool) {
        if (!parse_boolean(text, &value.bits))
            job_fail(job, VKHONE_BAD_OPTIONS, "constant %u takes true or false, not '%s'", request.id, text);
        return value;
    }
    uint32_t width = type->operands[SPV_NUMBER_WIDTH];
    if (is_hexadecimal(text) && parse_magnitude(text, UINT64_MAX, &value.bits)) {
        if (value.bits > all_ones(width))
            job_fail(job, VKHONE_BAD_OPTIONS, "constant %u has %u bits, too few for %s", request.id, width,
                     text);
    } else if (type->opcode == SpvOpTypeFloat) {
        if (!parse_float(text, type, &value.bits))
            job_fail(job, VKHONE_BAD_OPTIONS, "constant %u is a %u-bit float, which cannot hold '%s'",
                     request.id, width, text);
    } else {
        bool is_signed = type->operands[SPV_INT_SIGNED];
        if (!parse_integer(text, width, is_signed, &value.bits))
            job_fail(job, VKHONE_BAD_OPTIONS, "constant %u is %s %u-bit integer, which cannot hold '%s'",
                     request.id, is_signed ? "a signed" : "an unsigned", width, text);
    }
    return value;
}

/* The instruction that defines `id` before the first function; its opcode is OpNop if there is none. */
static struct spv_inst find_declaration(struct job *job, const struct spv_module *module, uint32_t id) {
    for (struct spv_inst inst = {0}; id && spv_next(job, module, &inst) && inst.opcode != SpvOpFunction;)
        if (inst.result == id)
            return inst;
    return (struct spv_inst){0};
}

static uint32_t find_constant(struct job *job, const struct spv_module *module, uint32_t spec_id) {
    for (struct spv_inst inst = {0}; spv_next(job, module, &inst) && inst.opcode != SpvOpFunction;)
        if (inst.opcode == SpvOpDecorate && inst.operand_count > SPV_DECORATE_VALUE &&
            inst.operands[SPV_DECORATE_KIND] == SpvDecorationSpecId &&
            inst.operands[SPV_DECORATE_VALUE] == spec_id)
            return inst.operands[SPV_TARGET];
    return 0;
}

vkhone_spec_value *spec_values_resolve(struct job *job, const void *code, size_t size,
                                       const struct spec_request *requests, size_t count) {
    struct spv_module module = spv_open(job, code, size);
    vkhone_spec_value *values = JOB_NEW(job, vkhone_spec_value, count);
    for (size_t i = 0; i < count; i++) {
        struct spv_inst constant =
            find_declaration(job, &module, find_constant(job, &module, requests[i].id));
        struct spv_inst type = find_declaration(job, &module, constant.type);
        values[i].id = requests[i].id;
        if (type.opcode == SpvOpTypeBool || type.opcode == SpvOpTypeInt || type.opcode == SpvOpTypeFloat)
            values[i] = parse_value(job, requests[i], &type);
        else
            job_warn(job, "no specialization constant has the id %u", requests[i].id);
    }
    return values;
}

bool spec_request_parse(const char *text, struct spec_request *request) {
    char *end;
    unsigned long long id = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end != '=' || id > UINT32_MAX)
        return false;
    *request = (struct spec_request){(uint32_t)id, end + 1};
    uint64_t truth;
    (void)strtod(request->value, &end);
    return (end != request->value && !*end) || parse_boolean(request->value, &truth);
}
