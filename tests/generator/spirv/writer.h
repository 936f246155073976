/* The generator that writes SPIR-V directly, in the shapes that any compiler, or none, would give it. */
#pragma once

#include "generator/model.h"

enum {
    MAX_TYPES = 512,
    SLOPE_COUNT = 4,
};

/* A list of words, as the two arguments `count, words`. */
#define WORDS(...)                                                                                           \
    COUNT_OF(((uint32_t[]){__VA_ARGS__})), (uint32_t[]) {                                                    \
        __VA_ARGS__                                                                                          \
    }

struct edge {
    const struct edge *next;
    uint32_t block;
    const struct value *scope;
};

/* A block that is still to be written, and the branches to it so far. */
struct join {
    uint32_t label;
    const struct edge *edges;
};

/* Where the code at hand may branch to; NULL where it may not. */
struct exits {
    struct join *loop_merge, *loop_continue, *switch_merge, *selection_merge;
    bool in_continue_construct, is_divergent;
};

/* A vector whose lanes hold the counters of nested loops. Any statement may write its last lane. */
struct registers {
    struct value vector;
    uint32_t used;
};

/* A selection with one arm, which runs if a test holds. */
struct guard {
    uint32_t header;
    struct join merge;
    const struct value *scope;
};

struct image {
    uint32_t variable, type;
};

struct writer {
    struct model *model;
    u32_vector names, annotations, globals, functions, variables, body, interface;
    u32_vector interned; /* the offsets in `globals` of the instructions that must not repeat */
    uint32_t type_ids[MAX_TYPES];
    bool lays_out_everything; /* local arrays and structs have the types of those in buffers, as in naga */
    bool has_lines, has_variable_pointers, has_memory_model, has_shared_blocks;
    bool has_quads, demotes,
        is_from_hlsl; /* derivatives; OpDemoteToHelperInvocation; an OpKill that demotes */
    uint32_t glsl_set, file_name, entry_points[2];

    uint32_t block;            /* the label of the open block; 0 where no code can be reached */
    uint32_t last_instruction; /* its offset in `body` */
    struct exits exits;
    struct registers registers;

    struct value checksum, buffer, inputs, varying, output, shared, invocation;
    uint32_t image, image_type, sampler, sampler_type;
    struct image storage_image, fetched_image;
    struct value own_words[2];        /* one word of workgroup memory, as two blocks see it */
    struct value slopes[SLOPE_COUNT]; /* the outputs for derivatives */
    struct value addresses;           /* a block of references to the buffer */
    const struct type *reference;     /* NULL if the program has none; its one member is the block */
    uint32_t spec_length;             /* a specialization constant from 1 to 4, or 0 */
};

/* ---- module.c ---- */

void bind(struct writer *writer, uint32_t variable, uint32_t binding);
const struct type *block_type(struct writer *writer, struct type block, uint32_t decoration);
uint32_t declare_handle(struct writer *writer, uint32_t type, uint32_t binding);
struct value declare_located(struct writer *writer, uint32_t storage_class, const struct type *type,
                             uint32_t location);

/* ---- words.c ---- */

uint32_t new_id(struct writer *writer);
void put(struct writer *writer, u32_vector *section, uint32_t opcode, uint32_t count, const uint32_t *words);

/* The words are followed by a string, and then by `rest` unless that is NULL. */
void put_named(struct writer *writer, u32_vector *section, uint32_t opcode, uint32_t count,
               const uint32_t *words, const char *name, const u32_vector *rest);
void decorate(struct writer *writer, uint32_t count, const uint32_t *words);

/* Adds to the open block. The last two take the words after the result, and return its id. */
void emit(struct writer *writer, uint32_t opcode, uint32_t count, const uint32_t *words);
uint32_t emit_raw(struct writer *writer, uint32_t opcode, uint32_t type, uint32_t count,
                  const uint32_t *words);
uint32_t result(struct writer *writer, uint32_t opcode, const struct type *type, uint32_t count,
                const uint32_t *words);

/* A type (`type` is 0) or a constant. `intern` declares it only once. */
uint32_t declare(struct writer *writer, uint32_t opcode, uint32_t type, uint32_t count,
                 const uint32_t *words);
uint32_t intern(struct writer *writer, uint32_t opcode, uint32_t type, uint32_t count, const uint32_t *words);

uint32_t type_id(struct writer *writer, const struct type *type);
uint32_t pointer_type_id(struct writer *writer, uint32_t storage_class, const struct type *type);
const struct type *laid_out(struct writer *writer, const struct type *type);
uint32_t size_of(const struct type *type);

/* The words of a literal; returns how many. */
uint32_t literal_words(const struct type *scalar, uint64_t bits, uint32_t words[2]);

/* Has `bits` in every scalar. */
uint32_t constant(struct writer *writer, const struct type *type, uint64_t bits);
uint32_t word_constant(struct writer *writer, uint32_t value);
uint32_t choose_constant(struct writer *writer, const struct type *type);

/* ---- arithmetic.c ---- */

/* One operation that gives a scalar, vector or matrix; `depth` is that of its operands. */
uint32_t arithmetic(struct writer *writer, const struct type *type, uint32_t depth);
uint32_t extended(struct writer *writer, uint32_t function, const struct type *type, uint32_t count,
                  const uint32_t *arguments);

/* Tries near-identities on a value that is one of two special ones, and observes the outcome. */
void identity_statement(struct writer *writer);

/* Observes (x * c + d) & m, with a mask that may or may not reach the bits of the product. */
void low_bits_statement(struct writer *writer);

/* Between scalars or vectors of numbers. */
uint32_t convert(struct writer *writer, const struct type *type, const struct type *from, uint32_t value);

/* A NaN's bits are not defined, so it must be replaced before they are looked at. */
uint32_t without_nan(struct writer *writer, uint32_t value, const struct type *type);

/* ---- expression.c ---- */

uint32_t expression(struct writer *writer, const struct type *type, uint32_t depth);
uint32_t condition(struct writer *writer);
uint32_t index_below(struct writer *writer, uint32_t length);
const struct value *remember_result(struct writer *writer, uint32_t id, const struct type *type);

/* A value in scope or a constant, which takes no instruction. */
uint32_t existing_value(struct writer *writer, const struct type *type);

/* Makes some of the value's bits count towards the program's result. */
void observe(struct writer *writer, uint32_t id, const struct type *type);

/* ---- memory.c ---- */

struct value new_variable(struct writer *writer, uint32_t storage_class, const struct type *type,
                          uint32_t initializer);
struct value pointer_to_element(struct writer *writer, struct value whole, uint32_t index);
struct value pointer_to_member(struct writer *writer, struct value whole, uint32_t index);
struct value pointer_to_part(struct writer *writer, struct value whole, const struct type *part);
uint32_t read_from(struct writer *writer, struct value pointer);
void write_to(struct writer *writer, struct value pointer, uint32_t value);
void copy(struct writer *writer, struct value target, struct value source);
void scatter(struct writer *writer, struct value target, uint32_t value, const struct type *type);
void observe_part(struct writer *writer, const struct value *pointer);
void observe_dynamically(struct writer *writer, struct value whole);
uint32_t call(struct writer *writer, const struct function *function);
void call_statement(struct writer *writer, const struct function *function);
void simple_statement(struct writer *writer);
void array_statement(struct writer *writer, uint32_t budget);

/* Reads and writes through two pointers that may lead to the same place. */
void alias_statement(struct writer *writer, struct value first, struct value second);

/* ---- references.c ---- */

void declare_references(struct writer *writer, struct type members);
uint32_t reference(struct writer *writer);
struct value referred_block(const struct writer *writer, uint32_t id);
void reference_statement(struct writer *writer, uint32_t budget);

/* ---- texels.c ---- */

void declare_images(struct writer *writer);
void texel_statement(struct writer *writer);

/* ---- workgroup.c ---- */

/* At the start of the entry point. */
void declare_workgroup(struct writer *writer);
uint32_t barrier_semantics(struct writer *writer);
void barrier(struct writer *writer);
void exchange_statement(struct writer *writer);

/* ---- quads.c ---- */

void declare_slopes(struct writer *writer);
void write_slope(struct writer *writer, uint32_t slope);
void quad_statement(struct writer *writer);

/* ---- long_array.c ---- */

void long_array_statement(struct writer *writer, uint32_t budget);

/* ---- flow.c ---- */

struct join new_join(struct writer *writer);
void open_block(struct writer *writer, uint32_t label);
void branch(struct writer *writer, struct join *join);
void branch_if(struct writer *writer, uint32_t test, struct join *if_true, struct join *if_false);
const struct type *choose_phi_type(struct model *model);
void statements(struct writer *writer, enum child child, uint32_t budget);
void emit_return(struct writer *writer);

/* Opens a join's block. Returns false, with the block still to be ended, if nothing branches to it. */
bool open_join(struct writer *writer, const struct join *join);

/* Opens a construct's merge block. `before` is the scope that the construct started from. */
void open_merge(struct writer *writer, const struct join *merge, const struct value *before);

/* The code between these two runs only if `test` holds, and what it defines goes out of scope. */
struct guard open_guard(struct writer *writer, uint32_t test);
void close_guard(struct writer *writer, struct guard *guard);

bool may_kill(const struct writer *writer);

/* Ends the block by a break, a continue, a return or a kill, if one is allowed here. */
void leave(struct writer *writer);

/* A conditional branch out, with no merge instruction or with one. */
void exit_if(struct writer *writer, uint32_t test, bool exits_on, struct join *target);

/* ---- loop.c ---- */

/* What a loop is for, beyond its random statements. */
struct loop_purpose {
    uint32_t trips;
    uint32_t limit;            /* if not 0, the id of a word, at most `trips`, to count up to */
    uint32_t start;            /* likewise, below `trips`, to count from */
    const struct value *array; /* if not NULL, it is indexed by the counter */
    bool fills;                /* it runs to its end, and writes each element or does only its work */

    /* If not NULL, what each round does with the array. */
    void (*work)(struct writer *writer, const struct value *array, uint32_t counter);
};

/* Returns the id of the counter, as the last round found it. */
uint32_t loop(struct writer *writer, struct loop_purpose purpose, uint32_t budget);
