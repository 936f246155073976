/* A shader's stages, opcodes and constants, each read only when first asked for. Malformed code shows fewer.
 */
#pragma once

#include "rules/rule.h"

/* Set `code` and `size`, and leave the rest zero. */
struct shader_traits {
    const void *code;
    size_t size;
    bool knows_stages, knows_uses;
    uint32_t stages;
    uint32_t uses[USE_LIMIT / 32 + 1];
};

/* The stage_bit of each entry point. */
uint32_t shader_stages(struct shader_traits *traits);
bool shader_uses(struct shader_traits *traits, uint32_t use);

struct spec_constant {
    uint32_t type; /* the opcode of its type, or 0 if the module has no such constant */
    uint32_t width;
    uint64_t bits; /* its default */
};

struct spec_constant shader_spec_constant(const struct shader_traits *traits, uint32_t spec_id);
