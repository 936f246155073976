/* What the files of this folder share. */
#pragma once

#include "edit/flow.h"
#include "spv/effects.h"
#include "substitute/substitute.h"

/* An operation is an opcode, SPV_GLSL(name), or a built-in plus this. */
enum {
    FIRST_BUILT_IN = SPV_OPERATION_LIMIT,
    MAX_PARAMETERS = 8,
    MAX_RESULTS = 2, /* as in the struct that OpIAddCarry gives */
};

/* A number or a boolean, or a vector or a matrix of them, in terms that hold across modules. */
struct form {
    uint32_t opcode; /* that of its scalar type; 0 for any other type */
    uint32_t width, encoding, lanes, columns;
    bool is_signed;
};

struct signature {
    struct form results[MAX_RESULTS], parameters[MAX_PARAMETERS];
    uint32_t result_count, parameter_count;
};

struct user_function {
    const char *name, *source; /* "replace_OpSRem", and the name of its module */
    struct spv_module module;
    uint32_t id, operation;
    struct signature signature;

    struct edit *body; /* see function_body; NULL until then */
    uint32_t *ids;     /* the shader's id for each of the body's; NULL until it is linked */
};

struct substitutes {
    struct job *job;
    VECTOR(struct user_function) functions;
    size_t missing_capabilities;
    VECTOR(u32_vector) shielded; /* see shield.c */
};

/* An instruction of the shader that some function is named after. */
struct site {
    struct edit_node *node;
    uint32_t operation;
    struct signature signature;
    struct argument {
        uint32_t word; /* an id, unless it is a literal */
        bool is_literal;
    } arguments[MAX_PARAMETERS];

    struct user_function *function; /* the one that fits best, or NULL */
    bool by_lane;
};

/* The shader that functions go into, and the place in it. */
struct host {
    struct substitutes *substitutes;
    struct edit *edit;
    bool all_precise;
    struct word_map reached; /* whether an entry point's function leads to a function */

    struct flow flow;
    struct flow_block *block; /* as it was read */
    uint32_t label;           /* of the last of the blocks that it has become */
    struct word_map last_labels;
};

/* ---- operations.c ---- */

/* For a name without "replace_". Fails the job, with the nearest name, if there is none. */
uint32_t operation_named(struct job *job, const char *name);
const char *operation_name(uint32_t operation);

/* Fails the job, saying why, if no valid instruction could have this signature. */
void operation_check(struct job *job, uint32_t operation, const struct signature *signature);

/* Whether each lane of its result comes from that lane of its operands alone. */
bool operation_works_by_lane(uint32_t operation);

/* ---- signature.c ---- */

struct form form_of(const struct edit *edit, struct edit_node *type);
bool forms_agree(struct form a, struct form b); /* in all but their signedness */
void signature_set_result(struct signature *signature, const struct edit *edit, struct edit_node *type);

/* Writes "ivec2 (ivec2, uint)". */
const char *signature_text(struct job *job, const struct signature *signature);

/* ---- match.c ---- */

/* Returns false if no function is named after what the instruction does. */
bool site_find(const struct substitutes *substitutes, const struct edit *edit, struct edit_node *node,
               struct site *site);

/* The built-in input that a pointer leads to or into, as its variable; or NULL. */
struct edit_node *built_in_variable(const struct edit *edit, uint32_t pointer);

/* ---- read.c ---- */

/* Fails the job with VKHONE_BAD_OPTIONS for the reason that the job has, unless memory ran out. */
_Noreturn void blame(struct job *job, const char *source, const char *function);

/* ---- body.c ---- */

/*
 * A module that has only what the function needs. Its one function takes values, calls nothing, and returns
 * once, at its end.
 */
struct edit *function_body(struct job *job, struct user_function *function, uint32_t version);

/* ---- link.c ---- */

/* Why the function cannot run at the site, or NULL. */
const char *link_obstacle(struct host *host, const struct site *site);

/* Gives the shader the function's capabilities, types and constants, and sets `ids` for them. */
void link_function(struct host *host, struct user_function *function);

/* ---- stages.c ---- */

const char *stage_obstacle(struct host *host, const struct site *site);

/* Emits a load of the built-in, in the signedness that the shader has it in, or else in `type`. */
uint32_t stage_load_built_in(struct host *host, uint32_t built_in, uint32_t type);

/* ---- splice.c ---- */

/* Emits what it takes to have a value in a type that may differ in signedness. */
uint32_t emit_as_type(struct edit *edit, uint32_t value, uint32_t type);

/* Puts a copy of the function's body before the site, and returns its result. */
uint32_t splice_body(struct host *host, const struct site *site, const uint32_t *arguments);

/* Makes the current function valid again, if bodies have split its blocks. */
void splice_finish(struct host *host);
