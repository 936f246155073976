/* Numbers as text from which spirv-as gets the very same bits. */
#pragma once

#include "spv/module.h"

enum {
    NUMBER_TEXT_SIZE = 40
};

/* These return `text`. A signed integer comes sign-extended. */
const char *integer_text(uint64_t bits, bool is_signed, char text[NUMBER_TEXT_SIZE]);
const char *float_text(unsigned width, uint64_t bits, char text[NUMBER_TEXT_SIZE]);

/* A literal of a type. Returns false unless that is an integer or an IEEE float, and the words fit it. */
bool number_text(const struct spv_inst *type, const uint32_t *words, uint32_t count,
                 char text[NUMBER_TEXT_SIZE]);
