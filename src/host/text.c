#include "host/text.h"

#include "base/job.h"
#include "os/encoding.h"
#include "os/file.h"
#include "os/strings.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_FILE_SIZE = 64 << 20,

    DOS_END_OF_FILE = 0x1a,
    NO_BREAK_SPACE = 0xa0,
    ZERO_WIDTH_SPACE = 0x200b,
    RIGHT_TO_LEFT_MARK = 0x200f,
    LINE_SEPARATOR = 0x2028,
    PARAGRAPH_SEPARATOR = 0x2029,
    NARROW_NO_BREAK_SPACE = 0x202f,
    IDEOGRAPHIC_SPACE = 0x3000,
    FIRST_SURROGATE = 0xd800,
    SURROGATE_COUNT = 0x800,
    BYTE_ORDER_MARK = 0xfeff,
    FIRST_SUPPLEMENTARY = 0x10000,
    LAST_CHARACTER = 0x10ffff,
};

/* ---- UTF-8 ---- */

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
    return overlong || code - FIRST_SURROGATE < SURROGATE_COUNT || code > LAST_CHARACTER ? 0 : length;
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

/* ---- Decoding ---- */

/* The first character is a byte-order mark or ASCII, so the widest reading that gives one is right. */
static enum encoding encoding_of(const unsigned char *bytes, size_t size) {
    for (enum encoding encoding = 0; encoding < ENCODING_WINDOWS_1252; encoding++) {
        size_t unit_size = encoding_unit_size(encoding);
        bool big_endian = encoding == ENCODING_UTF32_BIG || encoding == ENCODING_UTF16_BIG;
        uint32_t first = 0;
        for (size_t i = 0; i < unit_size && unit_size <= size; i++)
            first = first << 8 | bytes[big_endian ? i : unit_size - 1 - i];
        if (first == BYTE_ORDER_MARK || (first > 0 && first < 0x80))
            return encoding;
    }
    return ENCODING_WINDOWS_1252;
}

/* Advances `out`. In text of single bytes, what is UTF-8 stays, and only the rest is Windows-1252. */
static int convert(const unsigned char *bytes, size_t size, char **out) {
    enum encoding encoding = encoding_of(bytes, size);
    bool is_wide = encoding != ENCODING_WINDOWS_1252;
    struct decoder *decoder = NULL;
    int error = 0;
    for (size_t length; size && !error; bytes += length, size -= length) {
        uint32_t character;
        length = is_wide ? 0 : text_utf8_character(bytes, size, &character);
        if (length) {
            *out = (char *)memcpy(*out, bytes, length) + length;
        } else if (decoder || (error = decoder_open(&decoder, encoding)) == 0) {
            length = is_wide ? size : 1;
            *out = decoder_convert(decoder, bytes, length, *out);
        }
    }
    decoder_close(decoder);
    return error;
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

/* Rewrites well-formed UTF-8 as it is seen, and terminates it. */
static void make_plain(char *text, const char *end) {
    char *out = text;
    uint32_t previous = 0;
    for (size_t length; text < end; text += length) {
        uint32_t character;
        length = text_utf8_character((const unsigned char *)text, (size_t)(end - text), &character);
        uint32_t seen = as_seen(character);
        if (!seen)
            continue;
        if (seen != character)
            *out++ = (char)seen;
        else if (previous != '\r' || character != '\n')
            out = (char *)memmove(out, text, length) + length;
        previous = character;
    }
    *out = '\0';
}

static int decode(const void *bytes, size_t size, char **text) {
    char *start = size < SIZE_MAX / MAX_UTF8_PER_BYTE ? malloc(MAX_UTF8_PER_BYTE * size + 1) : NULL;
    char *end = start;
    int error = start ? convert(bytes, size, &end) : ENOMEM;
    *text = error ? NULL : start;
    if (error)
        free(start);
    else
        make_plain(start, end);
    return error;
}

char *text_decode(const void *bytes, size_t size) {
    char *text;
    (void)decode(bytes, size, &text);
    return text;
}

int text_read_file(const char *path, char **text) {
    *text = NULL;
    struct file_contents contents;
    int error = file_read(path, MAX_FILE_SIZE, &contents);
    error = error ? error : decode(contents.bytes, contents.size, text);
    free(contents.bytes);
    return error;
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
        char *text = trimmed(string_cut(&reader->rest, "\n"));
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
        char *item = unquoted(string_cut(list, ","));
        if (*item)
            return item;
    }
    return NULL;
}
