/* Judges text that comes from shaders and applications, one character at a time. */
#pragma once

#include <stddef.h>

/* The length of the well-formed UTF-8 sequence that starts the text, or 0. `available` is at least 1. */
size_t utf8_length(const char *text, size_t available);

/* The same, but also 0 for a character that could steer a terminal or reorder its neighbours. */
size_t utf8_printable_length(const char *text, size_t available);
