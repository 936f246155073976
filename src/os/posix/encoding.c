#include "os/encoding.h"

#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

struct decoder {
    iconv_t conversion;
    size_t unit_size;
};

int decoder_open(struct decoder **decoder, enum encoding encoding) {
    static const char *const names[] = {
        [ENCODING_UTF32_LITTLE] = "UTF-32LE", [ENCODING_UTF32_BIG] = "UTF-32BE",
        [ENCODING_UTF16_LITTLE] = "UTF-16LE", [ENCODING_UTF16_BIG] = "UTF-16BE",
        [ENCODING_WINDOWS_1252] = "CP1252",
    };
    *decoder = NULL;
    iconv_t conversion = iconv_open("UTF-8", names[encoding]);
    if ((intptr_t)conversion == -1)
        return errno == EINVAL ? ENOTSUP : errno;
    *decoder = malloc(sizeof **decoder);
    if (!*decoder) {
        iconv_close(conversion);
        return ENOMEM;
    }
    **decoder = (struct decoder){conversion, encoding_unit_size(encoding)};
    return 0;
}

void decoder_close(struct decoder *decoder) {
    if (decoder)
        iconv_close(decoder->conversion);
    free(decoder);
}

char *decoder_convert(struct decoder *decoder, const void *bytes, size_t size, char *out) {
    char *in = (char *)bytes;
    for (size_t left = size - size % decoder->unit_size; left;) {
        size_t room = MAX_UTF8_PER_BYTE * left;
        if (iconv(decoder->conversion, &in, &left, &out, &room) != (size_t)-1)
            break;
        out = mempcpy(out, REPLACEMENT_CHARACTER, strlen(REPLACEMENT_CHARACTER));
        in += decoder->unit_size;
        left -= decoder->unit_size;
    }
    return out;
}
