/* Any bytes as a text file: they decode to well-formed UTF-8, whose lines are numbered in order. */
#include "support/fuzz.h"

#include "host/text.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = text_decode(data, size);
    FUZZ_REQUIRE(text && !strchr(text, '\r'));
    for (size_t i = 0, length = strlen(text), step; i < length; i += step) {
        uint32_t character;
        step = text_utf8_character((const unsigned char *)text + i, length - i, &character);
        FUZZ_REQUIRE(step > 0);
    }

    unsigned previous = 0;
    struct text_reader reader = {.rest = text};
    for (struct text_line line; text_next_line(&reader, &line); previous = line.number) {
        FUZZ_REQUIRE(line.number > previous);
        for (const char *item; (item = text_next_item(&line.value));)
            FUZZ_REQUIRE(*item && *item != ' ');
    }
    free(text);
    return 0;
}
