/* Recognizes the files that people give in place of a SPIR-V module. */
#pragma once

#include <stddef.h>

/* What the file is and what to do about it; NULL if it may be SPIR-V, or is nothing that we know. */
const char *file_kind_mistaken(const void *bytes, size_t size);
