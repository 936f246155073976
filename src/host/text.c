#include "host/text.h"

#include "base/job.h"
#include "host/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_FILE_SIZE = 64 << 20,
    MAX_UTF8_PER_BYTE = 3,

    DOS_END_OF_FILE = 0x1a,
    NO_BREAK_SPACE = 0xa0,
    ZERO_WIDTH_SPACE = 0x200b,
    RIGHT_TO_LEFT_MARK = 0x200f,
    LINE_SEPARATOR = 0x2028,
    PARAGRAPH_SEPARATOR = 0x2029,
    NARROW_NO_BREAK_SPACE = 0x202f,
    IDEOGRAPHIC_SPACE = 0x3000,
    HIGH_SURROGATES = 0xd800,
    LOW_SURROGATES = 0xdc00,
    SURROGATE_COUNT = 0x400,
    BYTE_ORDER_MARK = 0xfeff,
    REPLACEMENT_CHARACTER = 0xfffd,
    FIRST_SUPPLEMENTARY = 0x10000,
    LAST_CHARACTER = 0x10ffff,
};

/* ---- Decoding ---- */

struct source {
    const unsigned char *next, *end;
    size_t unit_size;
    bool big_endian;
};

static uint32_t peek_unit(const struct source *source) {
    uint32_t unit = 0;
    for (size_t i = 0; i < source->unit_size; i++)
        unit = unit << 8 | source->next[source->big_endian ? i : source->unit_size - 1 - i];
    return unit;
}

/* The first character is a byte-order mark or ASCII, so the widest reading that gives one is right. */
static struct source open_source(const unsigned char *bytes, size_t size) {
    for (size_t unit_size = 4; unit_size > 1; unit_size /= 2) {
        for (int big_endian = 0; big_endian <= 1 && size >= unit_size; big_endian++) {
            struct source source = {bytes, bytes + size - size % unit_size, unit_size, big_endian};
            uint32_t first = peek_unit(&source);
            if (first == BYTE_ORDER_MARK || (first > 0 && first < 0x80))
                return source;
        }
    }
    return (struct source){bytes, bytes + size, 1, false};
}

static uint32_t from_windows_1252(unsigned char byte) {
    static const uint16_t from_0x80[] = u"€\ufffd‚ƒ„…†‡ˆ‰Š‹Œ\ufffdŽ\ufffd\ufffd‘’“”•–—˜™š›œ\ufffdžŸ";
    return byte < NO_BREAK_SPACE ? from_0x80[byte - 0x80] : byte;
}

static uint32_t next_wide_character(struct source *source) {
    uint32_t unit = peek_unit(source);
    source->next += source->unit_size;
    if (unit - HIGH_SURROGATES < SURROGATE_COUNT && source->next < source->end &&
        peek_unit(source) - LOW_SURROGATES < SURROGATE_COUNT) {
        uint32_t low = peek_unit(source) - LOW_SURROGATES;
        source->next += source->unit_size;
        return FIRST_SUPPLEMENTARY + (unit - HIGH_SURROGATES) * SURROGATE_COUNT + low;
    }
    return unit - HIGH_SURROGATES < 2 * SURROGATE_COUNT || unit > LAST_CHARACTER ? REPLACEMENT_CHARACTER
                                                                                 : unit;
}

static uint32_t next_character(struct source *source) {
    if (source->unit_size > 1)
        return next_wide_character(source);
    uint32_t character = 0;
    size_t length = text_utf8_character(source->next, (size_t)(source->end - source->next), &character);
    if (length == 0)
        return from_windows_1252(*source->next++);
    source->next += length;
    return character;
}

size_t text_utf8_character(const unsigned char *text, size_t available, uint32_t *character) {
    *character = text[0];
    if (text[0] < 0x80)
        return 1;
    size_t length = text[0] >= 0xf0 ? 4 : text[0] >= 0xe0 ? 3 : 2;
    if (text[0] < 0xc2 || text[0] > 0xf4 || length > available)
        return 0;
    uint32_t code = text[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    *character = code;
    bool overlong = (length == 3 && code < 0x800) || (length == 4 && code < FIRST_SUPPLEMENTARY);
    return overlong || code - HIGH_SURROGATES < 2 * SURROGATE_COUNT || code > LAST_CHARACTER ? 0 : length;
}

size_t text_printable_length(const char *text, size_t available) {
    uint32_t code;
    size_t length = text_utf8_character((const unsigned char *)text, available, &code);
    bool control = code < ' ' || (code >= 0x7f && code < NO_BREAK_SPACE);
    bool breaks_or_overrides = code >= LINE_SEPARATOR && code < NARROW_NO_BREAK_SPACE;
    bool isolates = code >= 0x2066 && code <= 0x2069;
    return control || breaks_or_overrides || isolates ? 0 : length;
}

size_t text_make_printable(char *text) {
    char *out = text;
    for (const char *next = text, *end = text + strlen(text); next < end;) {
        uint32_t character;
        size_t length = text_utf8_character((const unsigned char *)next, (size_t)(end - next), &character);
        if (text_printable_length(next, (size_t)(end - next)))
            out = (char *)memmove(out, next, length) + length;
        else
            *out++ = '?';
        next += length ? length : 1;
    }
    *out = '\0';
    return (size_t)(out - text);
}

static char *put_utf8(char *out, uint32_t character) {
    if (character < 0x80) {
        *out++ = (char)character;
        return out;
    }
    int continuations = 1 + (character >= 0x800) + (character >= FIRST_SUPPLEMENTARY);
    *out++ = (char)(0xff80 >> continuations | character >> 6 * continuations);
    while (continuations--)
        *out++ = (char)(0x80 | (character >> 6 * continuations & 0x3f));
    return out;
}

/* What a reader of the file sees in place of a character; 0 if nothing. */
static uint32_t as_seen(uint32_t character) {
    switch (character) {
    case '\r':
    case LINE_SEPARATOR:
    case PARAGRAPH_SEPARATOR:
        return '\n';
    case '\t':
    case '\f':
    case NO_BREAK_SPACE:
    case NARROW_NO_BREAK_SPACE:
    case IDEOGRAPHIC_SPACE:
        return ' ';
    case DOS_END_OF_FILE:
    case BYTE_ORDER_MARK:
        return 0;
    default:
        return character >= ZERO_WIDTH_SPACE && character <= RIGHT_TO_LEFT_MARK ? 0 : character;
    }
}

char *text_decode(const void *bytes, size_t size) {
    char *text = size < SIZE_MAX / MAX_UTF8_PER_BYTE ? malloc(MAX_UTF8_PER_BYTE * size + 1) : NULL;
    if (!text)
        return NULL;
    char *out = text;
    uint32_t previous = 0;
    for (struct source source = open_source(bytes, size); source.next < source.end;) {
        uint32_t character = next_character(&source);
        uint32_t seen = as_seen(character);
        if (seen && !(previous == '\r' && character == '\n'))
            out = put_utf8(out, seen);
        previous = seen ? character : previous;
    }
    *out = '\0';
    return text;
}

int text_read_file(const char *path, char **text) {
    struct file_contents contents;
    int error = file_read(path, MAX_FILE_SIZE, &contents);
    *text = error ? NULL : text_decode(contents.bytes, contents.size);
    free(contents.bytes);
    return error || *text ? error : ENOMEM;
}

/* ---- Lines ---- */

static const struct quotes {
    const char *opening, *closing;
} quotes[] = {{"\"", "\""}, {"'", "'"}, {"“", "”"}, {"‘", "’"}, {"„", "“"}, {"«", "»"}};

static const struct quotes *quotes_opening(const char *text) {
    for (size_t i = 0; i < COUNT_OF(quotes); i++)
        if (*text == *quotes[i].opening && strncmp(text, quotes[i].opening, strlen(quotes[i].opening)) == 0)
            return &quotes[i];
    return NULL;
}

bool text_starts_quoted(const char *text) {
    return quotes_opening(text) != NULL;
}

/* Where the closing mark lies, if the text starts with a quotation that has one. */
static char *closing_mark(char *text) {
    const struct quotes *marks = quotes_opening(text);
    return marks ? strstr(text + strlen(marks->opening), marks->closing) : NULL;
}

static char *trimmed(char *text) {
    text += strspn(text, " ");
    for (char *end = text + strlen(text); end > text && end[-1] == ' ';)
        *--end = '\0';
    return text;
}

static char *unquoted(char *text) {
    text = trimmed(text);
    const struct quotes *marks = quotes_opening(text);
    char *closing = closing_mark(text);
    if (!closing || strcmp(closing, marks->closing) != 0)
        return text;
    *closing = '\0';
    return trimmed(text + strlen(marks->opening));
}

/* A quotation can only open a value, so an apostrophe inside one hides no comment. */
static void cut_comment(char *line) {
    bool in_value = false;
    char *start = *line == '[' && strchr(line, ']') ? strchr(line, ']') + 1 : line;
    for (char *c = start; *c; c++) {
        if ((*c == '#' || *c == ';') && (c == start || c[-1] == ' ')) {
            *c = '\0';
            return;
        }
        if (*c == '=' && !in_value) {
            char *closing = closing_mark(c + 1 + strspn(c + 1, " "));
            c = closing ? closing : c;
            in_value = true;
        }
    }
}

static struct text_line take_apart(char *text, unsigned number) {
    char *last = text + strlen(text) - 1;
    char *equals = strchr(text, '=');
    if (*text == '[' && *last == ']') {
        *last = '\0';
        return (struct text_line){TEXT_SECTION, number, unquoted(text + 1), last};
    }
    if (*text == '[' || (*last == ']' && !equals))
        return (struct text_line){TEXT_BROKEN_SECTION, number, text, last + 1};
    if (!equals)
        return (struct text_line){TEXT_OTHER, number, text, last + 1};
    *equals = '\0';
    return (struct text_line){TEXT_ASSIGNMENT, number, unquoted(text), unquoted(equals + 1)};
}

bool text_next_line(struct text_reader *reader, struct text_line *line) {
    while (reader->rest) {
        char *text = trimmed(strsep(&reader->rest, "\n"));
        reader->line_number++;
        cut_comment(text);
        if (*trimmed(text) && strncmp(text, "//", 2) != 0) {
            *line = take_apart(text, reader->line_number);
            return true;
        }
    }
    return false;
}

char *text_next_item(char **list) {
    while (*list) {
        char *item = unquoted(strsep(list, ","));
        if (*item)
            return item;
    }
    return NULL;
}
