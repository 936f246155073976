/* What both languages' generators share: choices, types, the values in scope, and loop counters. */
#pragma once

#include "generator/generator.h"

#include "spv/module.h"

enum {
    MAX_MEMBERS = 12,
    MAX_PALETTE = 10,
    MAX_PARAMETERS = 3,
    MAX_FUNCTIONS = 3,
    MAX_COST = 600, /* roughly, the statements that one call may execute */
    GROUP_SIZE = 4,
    EXPRESSION_DEPTH = 2,
    NOT_A_POINTER = INT32_MAX,
};

/* Names for children that keep their stream wherever their parent puts them. */
enum child {
    NEXT_CHILD,
    FIRST_BODY = 1000,
    SECOND_BODY,
};

struct node {
    uint64_t key, draws;
    uint32_t children;
};

struct type {
    struct type *next;
    uint32_t opcode, width, length;
    bool is_signed;
    bool has_layout, is_block, has_spec_length;
    const struct type *element, *members[MAX_MEMBERS];
    const struct type *scalar; /* of a scalar, vector or matrix */
    const struct type *plain;  /* the same type without a layout */
    uint32_t scalar_count, number;
};

/* Something in scope. The chain of `outer` links is all that dominates it. */
struct value {
    const struct value *outer;
    uint32_t depth;
    uint64_t key;
    uint32_t id;
    const struct type *type; /* for a pointer, what it points to */
    uint32_t storage_class;
    bool is_writable, is_variable;
    uint32_t bound;      /* if not 0, the value is known to be below it */
    uint32_t definition; /* if not 0, where its instruction is, which may be repeated */
};

struct function {
    uint64_t key;
    uint32_t id, cost, parameter_count;
    const struct type *result; /* NULL for void */
    struct value parameters[MAX_PARAMETERS];
};

enum stage {
    STAGE_SINGLE,    /* a compute shader with one invocation */
    STAGE_WORKGROUP, /* several, which share workgroup memory and only read the buffer */
    STAGE_FRAGMENT,
    STAGE_VERTEX,
};

enum steered_stage_kind {
    STEERED_VERTEX,
    STEERED_CONTROL,
    STEERED_EVALUATION,
    STEERED_GEOMETRY,
    STEERED_FRAGMENT,
    STEERED_COMPUTE,
    STEERED_STAGE_COUNT,
};

struct model {
    struct job *job;
    struct program *program;
    const struct recipe *recipe;
    struct node node;

    enum stage stage;
    enum steered_stage_kind steered_stage; /* in its place, for a steered program */
    uint32_t version, constant_percent, next_id;
    struct type *types;
    const struct type *boolean, *word, *single, *palette[MAX_PALETTE];
    uint32_t palette_count;
    const struct type *long_array, *rows; /* words, and vectors that hold as many; both may be NULL */

    const struct value *scope;
    const struct value *focus[2]; /* pointers that the statements at hand should favour */
    struct function functions[MAX_FUNCTIONS], *function; /* the latter is NULL in the entry point */
    uint32_t function_count;
    uint32_t repeats, cost; /* how often the code at hand may run; the function's total so far */
};

/* ---- choices.c ---- */

uint64_t scramble(uint64_t a, uint64_t b);
uint64_t draw(struct model *model);
uint32_t below(struct model *model, uint32_t limit);
bool chance(struct model *model, uint32_t percent);

#define ONE_OF(model, array) ((array)[below(model, COUNT_OF(array))])

/* Starts a child node, and returns false if it is cut. Either way, restore `parent` afterwards. */
bool enter_node(struct model *model, enum child child, struct node *parent);

/* True, unless the shrinker has cut this choice. */
bool is_kept(struct model *model);
bool has_feature(struct model *model, uint32_t percent);

/* Calls `make` up to `most` times, each in a node of its own. */
void make_some(struct model *model, uint32_t most, uint32_t percent,
               void (*make)(void *context, uint32_t index), void *context);

/* A budget counts statements. It is split among those of a block, `left` of which are still to come. */
uint32_t choose_statement_count(struct model *model, uint32_t budget);
uint32_t take_share(struct model *model, uint32_t *budget, uint32_t left);

/* Bits for a constant, biased towards identities and extremes. */
uint64_t choose_bits(struct model *model, const struct type *scalar);
void choose_spec_value(struct model *model, uint32_t id, const struct type *scalar);

/* for (i = start; i COMPARISON limit; i = i STEP_OPCODE step), with `trips` passes through the body. */
struct counter {
    uint64_t start, step, limit;
    uint32_t step_opcode, comparison;
    uint32_t trips, bound; /* the bound holds in the body; 0 if it is large */
};

struct counter choose_counter(struct model *model, uint32_t width, uint32_t trips, bool tests_first);

/* ---- model.c ---- */

void choose_program_shape(struct model *model);

const struct type *intern_type(struct model *model, struct type wanted);
const struct type *scalar_type(struct model *model, uint32_t opcode, uint32_t width, bool is_signed);
const struct type *sequence_type(struct model *model, uint32_t opcode, const struct type *element,
                                 uint32_t length);

/* A scalar or a vector of `scalar`, with as many components as `shape`. */
const struct type *shaped_like(struct model *model, const struct type *shape, const struct type *scalar);
const struct type *choose_type(struct model *model);
const struct type *choose_scalar(struct model *model, uint32_t opcode);
const struct type *choose_aggregate(struct model *model);
const struct type *choose_array(struct model *model);
const struct type *choose_part_type(struct model *model, const struct type *whole);

/* The index of a member of a struct that is `part` or contains it. */
uint32_t choose_member(struct model *model, const struct type *whole, const struct type *part);

static inline const struct type *part_of(const struct type *type, uint32_t index) {
    return type->element ? type->element : type->members[index];
}

static inline bool is_aggregate(const struct type *type) {
    return !type->scalar;
}

const struct value *remember(struct model *model, struct value value);

/* What to look for in scope. Fields left zero allow anything. */
struct wanted {
    bool pointer, writable, variable, repeatable;
    const struct type *type, *containing;
    uint32_t max_bound;
    const struct value *newer_than;
};

/* These return NULL if nothing fits. A choice changes only if what was chosen goes away. */
const struct value *choose_value(struct model *model, struct wanted wanted);
const struct function *choose_function(struct model *model, const struct type *result);

/* Chooses a signature, and makes the function the current one. */
struct function *begin_function(struct model *model);
void end_function(struct model *model);

/* ---- The generators ---- */

void generate_spirv(struct model *model);
void generate_glsl(struct model *model);
void generate_steered_glsl(struct model *model);
void compile_glsl(struct model *model);
