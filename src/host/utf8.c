#include "host/utf8.h"

#include <stdbool.h>
#include <stdint.h>

static size_t decode(const unsigned char *text, size_t available, uint32_t *code) {
    *code = text[0];
    if (text[0] < 0x80)
        return 1;
    size_t length = text[0] >= 0xf0 ? 4 : text[0] >= 0xe0 ? 3 : 2;
    if (text[0] < 0xc2 || text[0] > 0xf4 || length > available)
        return 0;
    *code &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (text[i] & 0x3f);
    }
    bool overlong = (length == 3 && *code < 0x800) || (length == 4 && *code < 0x10000);
    bool surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return overlong || surrogate || *code > 0x10ffff ? 0 : length;
}

size_t utf8_length(const char *text, size_t available) {
    uint32_t code;
    return decode((const unsigned char *)text, available, &code);
}

size_t utf8_printable_length(const char *text, size_t available) {
    uint32_t code;
    size_t length = decode((const unsigned char *)text, available, &code);
    bool control = code < ' ' || (code >= 0x7f && code <= 0x9f);
    bool separates_or_directs = code == 0x61c || code == 0x200e || code == 0x200f ||
                                (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return control || separates_or_directs ? 0 : length;
}
