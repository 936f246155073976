/* What rules ask of a shader's code, each read only when first asked for. Malformed code shows less. */
#pragma once

#include "rules/rule.h"
#include "rules/rules.h"

/* Set `code` and `size`, and leave the rest zero. */
struct shader_traits {
    const void *code;
    size_t size;
    bool knows_stages, knows_uses;
    uint32_t stages;
    uint32_t uses[USE_LIMIT / 32 + 1];
};

/* The stage_bit of each entry point. They are also Vulkan's bits for the stages. */
uint32_t shader_stages(struct shader_traits *traits);
bool shader_uses(struct shader_traits *traits, uint32_t use);
bool shader_declares(const struct shader_traits *traits, uint32_t capability);

struct name_count {
    uint32_t matching, others;
};

/* Tests the text of each OpString, or of each OpEntryPoint. */
struct name_count shader_count_names(const struct shader_traits *traits, uint32_t opcode,
                                     bool (*matches)(const char *text, const char *glob), const char *glob);

struct spec_constant {
    uint32_t type; /* the opcode of its type, or 0 if the module has no such constant */
    uint32_t width;
    uint64_t bits; /* its default */
};

struct spec_constant shader_spec_constant(const struct shader_traits *traits, uint32_t spec_id);

enum {
    WORKGROUP_DIMENSIONS = 3
};

struct workgroup_size {
    uint32_t sizes[WORKGROUP_DIMENSIONS]; /* 0 where it is not known, as when an expression gives it */
};

struct workgroup_size shader_workgroup_size(const struct shader_traits *traits, const struct rule_use *use);
