/* Turns text in other encodings into UTF-8. */
#pragma once

#include <stddef.h>

enum encoding {
    ENCODING_UTF32_LITTLE,
    ENCODING_UTF32_BIG,
    ENCODING_UTF16_LITTLE,
    ENCODING_UTF16_BIG,
    ENCODING_WINDOWS_1252,
};

enum {
    MAX_UTF8_PER_BYTE = 3
};

static inline size_t encoding_unit_size(enum encoding encoding) {
    return encoding <= ENCODING_UTF32_BIG ? 4 : encoding <= ENCODING_UTF16_BIG ? 2 : 1;
}

struct decoder;

/* Returns 0 or an errno value, which is ENOTSUP if the system lacks the encoding. */
int decoder_open(struct decoder **decoder, enum encoding encoding);
void decoder_close(struct decoder *decoder); /* may be NULL */

/*
 * Writes at most MAX_UTF8_PER_BYTE bytes for each one given, and returns where they end. A unit that is no
 * character becomes U+FFFD, and a part of one at the end is dropped.
 */
char *decoder_convert(struct decoder *decoder, const void *bytes, size_t size, char *out);
