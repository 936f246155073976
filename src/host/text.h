/*
 * Reads "key = value" files as people really save them:
 *
 *     struct text_reader reader = {text};
 *     for (struct text_line line; text_next_line(&reader, &line);)
 *         ...
 *
 * The text may be UTF-8, UTF-16, UTF-32 or Windows-1252, with any line ends. Spaces around things and
 * quotes around a value mean nothing. '#' and ';' start a comment at the start of a line or after a
 * space, outside quotes; "//" does so at the start of a line.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* UTF-8 with '\n' for line ends, for the caller to free; NULL if memory or the encoding is lacking. */
char *text_decode(const void *bytes, size_t size);

/* The length of the well-formed UTF-8 sequence that starts the text, or 0. */
size_t text_utf8_character(const unsigned char *text, size_t available, uint32_t *character);

/* The same, but also 0 for a character that could steer a terminal or reorder its neighbours. */
size_t text_printable_length(const char *text, size_t available);

/* Puts '?' in the place of each such character, and of each stray byte. Returns the new length. */
size_t text_make_printable(char *text);

/* Reads a file and decodes it. Returns 0 or an errno value. */
int text_read_file(const char *path, char **text);

struct text_reader {
    char *rest; /* the decoded text, which reading cuts into pieces */
    unsigned line_number;
};

enum text_line_kind {
    TEXT_SECTION,        /* [key] */
    TEXT_ASSIGNMENT,     /* key = value */
    TEXT_BROKEN_SECTION, /* a bracket is missing, or something follows it */
    TEXT_OTHER,
};

struct text_line {
    enum text_line_kind kind;
    unsigned number; /* counted from 1 */
    char *key;       /* the whole line, if it is neither a section nor an assignment */
    char *value;
};

/* Steps to the next line that is not blank or a comment. Returns false at the end. */
bool text_next_line(struct text_reader *reader, struct text_line *line);

/* Cuts the next item, without its quotes, off a list with commas. Skips empty ones; NULL at the end. */
char *text_next_item(char **list);

/* Whether the text starts with a quotation mark. In a value, that is one that did not enclose it. */
bool text_starts_quoted(const char *text);
