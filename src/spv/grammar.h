/* The layout of every SPIR-V instruction. scripts/generate-grammar writes the tables. */
#pragma once

#include "spv/enums.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum spv_quantity {
    SPV_ONE,
    SPV_OPTIONAL,
    SPV_ANY,
};

enum spv_category {
    SPV_CATEGORY_ID,
    SPV_CATEGORY_LITERAL,
    SPV_CATEGORY_COMPOSITE,
    SPV_CATEGORY_VALUE_ENUM,
    SPV_CATEGORY_BIT_ENUM,
};

struct spv_operand_spec {
    uint8_t kind;     /* enum spv_kind */
    uint8_t quantity; /* enum spv_quantity */
};

/* A summary of an opcode's operands that is enough to decode most instructions. */
struct spv_outline {
    int16_t ids;   /* bit n is set if operand n is an id; the sign speaks for all later ones too */
    uint8_t fixed; /* how many required one-word operands come first */
    uint8_t most;  /* an instruction with more operands takes the full grammar to read */
};

struct spv_opcode {
    const char *name;
    const struct spv_operand_spec *operands; /* those after the result type and the result */
    uint8_t operand_count;
    uint8_t required; /* those that are not optional */
    bool has_type, has_result;
    struct spv_outline outline;
};

struct spv_enumerant {
    const char *name;
    const struct spv_operand_spec *parameters;
    uint8_t parameter_count;
    uint32_t value;
};

/* An operand kind, or an extended instruction set with its instructions as enumerants. */
struct spv_kind_info {
    const char *name;
    const struct spv_enumerant *enumerants; /* sorted by value */
    uint16_t enumerant_count;
    uint8_t category; /* enum spv_category */
    /*
     * Of the values below 64, those that take no parameter and those that take one number. A search for the
     * enumerant itself would mostly miss the processor's caches.
     */
    uint64_t bare, numbered;
};

/* The name that an opcode had before a wider extension, or the core, took it over. */
struct spv_opcode_alias {
    const char *name;
    uint32_t opcode;
};

extern const struct spv_opcode spv_opcodes[];
extern const uint16_t spv_opcode_rows[SPV_OPCODE_LIMIT];
extern const struct spv_opcode_alias spv_opcode_aliases[];
extern const unsigned spv_opcode_alias_count;
extern const struct spv_kind_info spv_kinds[]; /* indexed by enum spv_kind */
extern const struct spv_kind_info spv_instruction_sets[];
extern const unsigned spv_instruction_set_count;

static inline bool spv_is_among(uint64_t mask, uint32_t value) {
    return value < 64 && mask >> value & 1;
}

/* These return NULL for what the grammar does not know. */
static inline const struct spv_opcode *spv_opcode(uint32_t opcode) {
    return opcode < SPV_OPCODE_LIMIT && spv_opcode_rows[opcode] ? &spv_opcodes[spv_opcode_rows[opcode]]
                                                                : NULL;
}
const struct spv_enumerant *spv_enumerant(const struct spv_kind_info *kind, uint32_t value);
const struct spv_kind_info *spv_instruction_set(const char *name);
