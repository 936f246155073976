#include "diff/text/number_text.h"

#include "base/softfloat.h"
#include "spv/layout.h"

#include <float.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *integer_text(uint64_t bits, bool is_signed, char text[NUMBER_TEXT_SIZE]) {
    bool negative = is_signed && bits >> 63;
    snprintf(text, NUMBER_TEXT_SIZE, "%s%" PRIu64, negative ? "-" : "", negative ? -bits : bits);
    return text;
}

static double as_double(unsigned width, uint64_t bits) {
    uint64_t wide = softfloat_from_float(&(struct softfloat){.width = 64}, bits, width);
    double value;
    memcpy(&value, &wide, sizeof value);
    return value;
}

/* spirv-as reads a half as a float and cuts it short, so a half needs all the digits of a float. */
static bool reads_back(const char *text, unsigned width, double value) {
    return width == 64 ? strtod(text, NULL) == value : strtof(text, NULL) == (float)value;
}

/* Infinities and NaNs are hexadecimal floats with an exponent one beyond the largest. */
static void special_text(unsigned width, uint64_t bits, char text[NUMBER_TEXT_SIZE]) {
    uint64_t fraction = bits << (64 - softfloat_fraction_bits(width));
    char digits[sizeof ".0123456789abcdef"];
    int length = snprintf(digits, sizeof digits, ".%016" PRIx64, fraction);
    while (digits[length - 1] == '0')
        length--;
    snprintf(text, NUMBER_TEXT_SIZE, "%s0x1%.*sp+%d", bits & softfloat_sign_bit(width) ? "-" : "",
             fraction ? length : 0, digits, softfloat_bias(width) + 1);
}

const char *float_text(unsigned width, uint64_t bits, char text[NUMBER_TEXT_SIZE]) {
    enum softfloat_class class = softfloat_classify(width, bits);
    double value = as_double(width, bits);
    if (class == SOFTFLOAT_IS_INFINITE || class == SOFTFLOAT_IS_NAN) {
        special_text(width, bits, text);
    } else if (class == SOFTFLOAT_IS_DENORMAL) {
        snprintf(text, NUMBER_TEXT_SIZE, "%a", value);
    } else {
        int digits = width == 64 ? DBL_DIG : FLT_DIG;
        do
            snprintf(text, NUMBER_TEXT_SIZE, "%.*g", digits, value);
        while (!reads_back(text, width, value) && digits++ < DBL_DECIMAL_DIG);
    }
    return text;
}

bool number_text(const struct spv_inst *type, const uint32_t *words, uint32_t count,
                 char text[NUMBER_TEXT_SIZE]) {
    bool is_float = type->opcode == SpvOpTypeFloat && type->operand_count == 1;
    if (!is_float && type->opcode != SpvOpTypeInt)
        return false;
    uint32_t width = type->operands[SPV_NUMBER_WIDTH];
    if ((width != 16 && width != 32 && width != 64 && (is_float || width != 8)) || count != (width + 31) / 32)
        return false;

    /* The bits above a narrow literal repeat its sign if it is a signed integer, and are 0 otherwise. */
    bool is_signed = !is_float && type->operands[SPV_INT_SIGNED];
    uint64_t bits = width == 64 ? (uint64_t)words[1] << 32 | words[0]
                    : is_signed ? (uint64_t)(int64_t)(int32_t)words[0]
                                : words[0];
    uint64_t top = bits >> (width - 1);
    if (is_signed ? top != 0 && top != UINT64_MAX >> (width - 1) : top > 1)
        return false;
    if (is_float)
        float_text(width, bits, text);
    else
        integer_text(bits, is_signed, text);
    return true;
}
