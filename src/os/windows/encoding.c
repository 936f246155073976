/* Windows converts to and from UTF-16 in its own byte order, so each character is first made that. */
#include "os/encoding.h"

#include "os/windows/convert.h"

enum {
    REPLACEMENT_CHARACTER = 0xfffd,
    FIRST_PAIRED = 0x10000,
    LAST_CHARACTER = 0x10ffff,
    BITS_PER_SURROGATE = 10,
    WESTERN_CODE_PAGE = 1252,
    MAX_UTF8_LENGTH = 4,
};

struct decoder {
    enum encoding encoding;
};

int decoder_open(struct decoder **decoder, enum encoding encoding) {
    *decoder = malloc(sizeof **decoder);
    if (!*decoder)
        return ENOMEM;
    (*decoder)->encoding = encoding;
    return 0;
}

void decoder_close(struct decoder *decoder) {
    free(decoder);
}

static uint32_t unit_at(enum encoding encoding, const unsigned char *bytes) {
    size_t size = encoding_unit_size(encoding);
    bool is_big = encoding == ENCODING_UTF32_BIG || encoding == ENCODING_UTF16_BIG;
    uint32_t unit = 0;
    for (size_t i = 0; i < size; i++)
        unit = unit << 8 | bytes[is_big ? i : size - 1 - i];
    return unit;
}

/* Returns how many units of UTF-16 the next character has, and moves `*in` past it. */
static int next_character(enum encoding encoding, const unsigned char **in, const unsigned char *end,
                          wchar_t wide[2]) {
    size_t size = encoding_unit_size(encoding);
    uint32_t unit = unit_at(encoding, *in);
    *in += size;
    if (encoding == ENCODING_WINDOWS_1252)
        return MultiByteToWideChar(WESTERN_CODE_PAGE, 0, &(char){(char)unit}, 1, wide, 1);
    if (unit >= FIRST_PAIRED && unit <= LAST_CHARACTER) {
        wide[0] = (wchar_t)(HIGH_SURROGATE_START + ((unit - FIRST_PAIRED) >> BITS_PER_SURROGATE));
        wide[1] = (wchar_t)(LOW_SURROGATE_START + unit % (1 << BITS_PER_SURROGATE));
        return 2;
    }
    wide[0] = (wchar_t)(unit > LAST_CHARACTER ? REPLACEMENT_CHARACTER : unit);
    wide[1] = (wchar_t)(size == sizeof *wide && *in < end ? unit_at(encoding, *in) : 0);
    if (!IS_SURROGATE_PAIR(wide[0], wide[1]))
        return 1;
    *in += size;
    return 2;
}

char *decoder_convert(struct decoder *decoder, const void *bytes, size_t size, char *out) {
    const unsigned char *in = bytes, *end = in + size - size % encoding_unit_size(decoder->encoding);
    while (in < end) {
        wchar_t wide[2];
        int length = next_character(decoder->encoding, &in, end, wide);
        out += WideCharToMultiByte(CP_UTF8, 0, wide, length, out, MAX_UTF8_LENGTH, NULL, NULL);
    }
    return out;
}
