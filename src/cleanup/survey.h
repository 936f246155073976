/* What a module holds that may call for a capability or an extension. */
#pragma once

#include "edit/edit.h"

/* What the grammar does not tie to a capability. In doubt, a module has the trait. */
enum trait {
    INT_8 = 1 << 0,
    INT_16 = 1 << 1,
    INT_64 = 1 << 2,
    FLOAT_16 = 1 << 3,
    FLOAT_64 = 1 << 4,
    BITS_8 = 1 << 5, /* a number of any kind */
    BITS_16 = 1 << 6,
    NARROW_PUSH_CONSTANT = 1 << 7, /* of 8 or 16 bits */
    NARROW_INTERFACE = 1 << 8,
    ATOMIC_64 = 1 << 9,
    IMAGE_1D = 1 << 10,
    IMAGE_BUFFER = 1 << 11,
    CUBE_ARRAY = 1 << 12,
    MULTISAMPLED = 1 << 13,
    UNKNOWN_FORMAT = 1 << 14,
    IMAGE_READ = 1 << 15,
    IMAGE_WRITE = 1 << 16,
    GATHER = 1 << 17,
    DESCRIPTOR_ARRAY = 1 << 18,
    SUBGROUP_SCOPE = 1 << 19,
    INTERPOLATION = 1 << 20,
    DOT_PRODUCT = 1 << 21,
    DISCARD = 1 << 22,       /* drivers may choose by the capability what becomes of a discarded pixel */
    RAY_EXTENSION = 1 << 23, /* one that needs either ray queries or ray tracing */
    NO_ENTRY_POINT = 1 << 24,
    GRAMMAR_ONLY = 1 << 25, /* no module has this one */
};

struct survey {
    struct edit *edit;
    struct word_map used; /* from a kind and a value to whether the module has it */
    uint32_t traits;
    uint32_t *numbers; /* for each id, the traits of the number types within it */
};

/* Looks at all but the module's OpCapability instructions. */
struct survey survey_module(struct edit *edit);

/* Whether the module has an enumerant of this kind, or an opcode for SPV_KIND_OPCODE. It may be set. */
uint32_t *survey_entry(struct survey *survey, uint32_t kind, uint32_t value);
