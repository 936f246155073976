/* A module as lines that point at the lines they use, so that nothing further depends on ids. */
#pragma once

#include "base/vector.h"
#include "spv/layout.h"
#include "spv/operands.h"

typedef VECTOR(struct line *) line_vector;

/* Neither `break` nor a push to the same vector belongs in this loop's body. */
#define FOR_EACH_LINE(name, vector)                                                                          \
    for (uint32_t name##_index = 0; name##_index < (vector).count; name##_index++)                           \
        for (struct line * (name) = (vector).items[name##_index]; (name); (name) = NULL)

enum role {
    ROLE_PREAMBLE,    /* the version, a capability, the memory model... */
    ROLE_DECLARATION, /* anything else with an id outside functions */
    ROLE_FUNCTION,
    ROLE_LOCAL,      /* a variable of a function */
    ROLE_CODE,       /* any other line of a function; only these have an order that matters */
    ROLE_ATTACHMENT, /* a name, a decoration, an entry point...: it says something of its owner */
};

enum form {
    FORM_INSTRUCTION,
    FORM_VERSION,   /* the header's version, as the only operand */
    FORM_UNDEFINED, /* stands for the definition of an id that has none */
};

struct line {
    struct spv_inst inst;
    enum form form;
    uint64_t literals; /* a hash of all but the ids */
    line_vector uses;  /* the result type, then the ids among the operands */

    /* From listing_outline. */
    enum role role;
    struct line *owner;      /* an attachment's subject, or the function that holds the line */
    line_vector attachments; /* in the module's order */
    line_vector body;        /* a function's lines, blocks in the order of control flow */
    uint32_t position;       /* among its function's code */

    /* From match_modules. Only lines with a result have partners. */
    struct line *partner;
    struct line *link; /* the line of the other module that stands beside this one */
    uint32_t number;   /* differs between any two lines of the two modules */
    uint64_t colour, next_colour;
    struct line *island;

    /* From script_between. */
    bool shown;   /* it has its place in the script */
    bool differs; /* it is removed or added */

    const char *name; /* from name_ids; NULL leaves the id as its number */
};

struct listing {
    struct spv_module module;
    line_vector lines; /* the version, the instructions, and the ids that they leave undefined */

    /* From listing_outline. */
    line_vector preamble, declarations, functions;
};

struct listing *listing_read(struct job *job, const void *code, size_t size);
void listing_outline(struct job *job, struct listing *listing);

/* The operands of a line whose `uses` are known, as they must be to tell the width of a switch's cases. */
struct spv_operands line_operands(struct job *job, const struct line *line);

/* The name of the instruction set of an extended instruction, or NULL for any other line. */
const char *line_instruction_set(const struct line *line);

bool line_is_non_semantic(const struct line *line);

/* Whether an extended instruction belongs to a set whose ids cannot be told from its literals. */
bool line_is_opaque(const struct line *line);

/* Whether the operand is one of `uses`. */
bool line_operand_is_use(const struct line *line, struct spv_operand operand);

/* The first operand word of a decoration that the line's id has, or NULL. Needs the outline. */
const uint32_t *line_decoration(const struct line *line, uint32_t decoration);

/* The text of an OpName, or NULL for any other line. */
const char *line_debug_name(const struct line *line);

static inline bool is_instruction(const struct line *line) {
    return line->form == FORM_INSTRUCTION;
}

static inline bool is_variable(const struct line *line) {
    return line->inst.opcode == SpvOpVariable || line->inst.opcode == SpvOpUntypedVariableKHR;
}

/* How many of `uses` have a place of their own. The rest, an entry point's interface, are a set. */
static inline uint32_t ordered_use_count(const struct line *line) {
    return line->inst.opcode == SpvOpEntryPoint ? 1 : line->uses.count;
}

/* Folds a value into a hash. */
static inline uint64_t mix(uint64_t hash, uint64_t value) {
    hash = (hash * 0x9e3779b97f4a7c15U + value + 1) * 0xbf58476d1ce4e5b9U;
    return hash ^ hash >> 29;
}

static inline uint64_t mix_string(uint64_t hash, const char *string) {
    while (*string)
        hash = mix(hash, (unsigned char)*string++);
    return hash;
}
