/*
 * What the grammar says an opcode or an enumerant depends on. scripts/generate-grammar writes the tables.
 * They stand apart from the grammar's, which every load reads.
 */
#pragma once

#include "spv/grammar.h"

enum {
    SPV_KIND_OPCODE = UINT8_MAX /* stands for an enum spv_kind where the value is an opcode */
};

/* Several rows for one value are alternatives. Those for a capability are what it declares implicitly. */
struct spv_capability_requirement {
    uint8_t kind;
    uint16_t capability;
    uint32_t value;
};

struct spv_extension_requirement {
    uint8_t kind;
    uint16_t extension; /* an index into spv_extension_names */
    uint32_t value;
};

enum {
    SPV_EXTENSION_NAME_SIZE = 64
};

extern const struct spv_capability_requirement spv_capability_requirements[];
extern const struct spv_extension_requirement spv_extension_requirements[];
extern const char spv_extension_names[][SPV_EXTENSION_NAME_SIZE];
extern const unsigned spv_capability_requirement_count, spv_extension_requirement_count;
