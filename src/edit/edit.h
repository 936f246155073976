/*
 * Edits a module as lists of instructions, one list for each section:
 *
 *     struct edit *edit = edit_open(job, &module);
 *     for (struct edit_node *node = edit_first(edit, EDIT_CODE); node; node = node->next) {
 *         edit_place_before(edit, node);
 *         uint32_t sum = EDIT_EMIT(edit, SpvOpFAdd, node->type, x, y);
 *         EDIT_REPLACE(edit, node, SpvOpCopyObject, sum);
 *     }
 *     module = edit_write(edit);
 *
 * Whatever a replacement does not touch stays as it was, and ids are never renumbered, so there are no
 * use lists to keep. Every accessor checks what it reads and fails the job, which makes any edit safe on
 * malformed input. The original words are never written to.
 */
#pragma once

#include "base/word_map.h"
#include "spv/layout.h"
#include "spv/module.h"

enum edit_section {
    EDIT_CAPABILITIES,
    EDIT_EXTENSIONS,
    EDIT_IMPORTS,
    EDIT_MEMORY_MODEL,
    EDIT_ENTRY_POINTS,
    EDIT_MODES,
    EDIT_DEBUG,
    EDIT_DECORATIONS,
    EDIT_GLOBALS,
    EDIT_CODE,
    EDIT_SECTION_COUNT,
};

enum {
    EDIT_MAX_COMPONENTS = 16
};

struct edit_node {
    struct edit_node *previous, *next; /* `next` is NULL at the end of a section */
    struct edit_node *next_annotation; /* the next name or decoration of the same id */
    uint32_t *operands;                /* those after the result type and the result */
    uint32_t type, result;             /* 0 if the opcode has none */
    uint32_t offset;                   /* its place in the original words, for messages */
    uint16_t opcode, operand_count;
    uint8_t section;
};

struct edit_id {
    struct edit_node *definition, *annotations;
};

struct edit {
    struct job *job;
    struct spv_module original;
    struct edit_node heads[EDIT_SECTION_COUNT], *tails[EDIT_SECTION_COUNT];
    struct edit_node *cursor;   /* new instructions follow this one */
    VECTOR(struct edit_id) ids; /* its count is the id bound */
    struct word_map declared;   /* from a type's or a constant's words to its id */
    uint32_t glsl;              /* the id of GLSL.std.450, or 0 */

    struct edit_node *original_nodes;
    uint32_t original_node_count;
    uint32_t *words;
};

struct edit_words {
    const uint32_t *words;
    uint32_t count;
};

#define EDIT_WORDS(...)                                                                                      \
    ((struct edit_words){(const uint32_t[]){__VA_ARGS__}, COUNT_OF(((const uint32_t[]){__VA_ARGS__}))})
#define EDIT_VECTOR(vector) ((struct edit_words){(vector).items, (vector).count})

/* ---- Opening and writing (edit.c) ---- */

/* Decoration groups are replaced by plain decorations, so that no edit has to know of them. */
struct edit *edit_open(struct job *job, const struct spv_module *module);
struct spv_module edit_write(struct edit *edit);
/* Gives most of the editor's memory back. */
void edit_close(struct edit *edit);

static inline struct edit_node *edit_first(const struct edit *edit, enum edit_section section) {
    return edit->heads[section].next;
}

/* ---- Changing instructions (edit.c) ---- */

static inline void edit_place_before(struct edit *edit, const struct edit_node *node) {
    edit->cursor = node->previous;
}

static inline void edit_place_after(struct edit *edit, struct edit_node *node) {
    edit->cursor = node;
}

uint32_t edit_new_id(struct edit *edit);

/*
 * Both take the opcode, the result type if the opcode has one, and the operands. They add the instruction
 * at the cursor or at the end of a section, and return its new result id if it has one.
 */
uint32_t edit_emit(struct edit *edit, struct edit_words instruction);
uint32_t edit_append(struct edit *edit, enum edit_section section, struct edit_words instruction);
#define EDIT_EMIT(edit, ...) edit_emit(edit, EDIT_WORDS(__VA_ARGS__))

/* Like edit_emit, for a result id that edit_new_id has already given out. */
void edit_emit_as(struct edit *edit, uint32_t result, struct edit_words instruction);

/* Takes the opcode and the operands. The node keeps its type, result and decorations. */
void edit_replace(struct edit *edit, struct edit_node *node, struct edit_words instruction);
#define EDIT_REPLACE(edit, node, ...) edit_replace(edit, node, EDIT_WORDS(__VA_ARGS__))

void edit_add_operands(struct edit *edit, struct edit_node *node, struct edit_words operands);

/* The node's `next` stays usable. A removed name or decoration reads as OpNop to those who still hold it. */
void edit_remove(struct edit *edit, struct edit_node *node);

/* ---- Reading instructions (edit_query.c) ---- */

struct edit_node *edit_definition(const struct edit *edit, uint32_t id);
uint32_t edit_word(const struct edit *edit, const struct edit_node *node, uint32_t position);
const char *edit_string(const struct edit *edit, const struct edit_node *node, uint32_t position);

/* The definition of the id at `position`. */
struct edit_node *edit_operand(const struct edit *edit, const struct edit_node *node, uint32_t position);

/* Sets `positions` to those of the operands that are ids. */
void edit_id_positions(const struct edit *edit, const struct edit_node *node, u32_vector *positions);

/* The parameter that follows an OpFunction or another parameter. Fails the job if there is none. */
struct edit_node *edit_next_parameter(const struct edit *edit, const struct edit_node *node);

/* The node's GLSL.std.450 instruction, or 0 if it is something else. */
uint32_t edit_glsl_instruction(const struct edit *edit, const struct edit_node *node);

/* Whether the node is an extended instruction that changes no result, such as debug information. */
bool edit_is_nonsemantic(const struct edit *edit, const struct edit_node *node);

/* The node's set of `enum spv_effect`. */
uint16_t edit_effects(const struct edit *edit, const struct edit_node *node);

/* Whether the id is an integer that specialization cannot change. `bits` gets it, zero-extended. */
bool edit_integer_constant(const struct edit *edit, uint32_t id, uint64_t *bits);

/* Whether the id is a constant of any kind, which all invocations share. */
bool edit_is_constant(const struct edit *edit, uint32_t id);

/* The operand of an OpVariable, or of an OpTypePointer. */
uint32_t edit_storage_class(const struct edit *edit, const struct edit_node *node);

/* ---- Reading types (edit_query.c) ---- */

struct edit_node *edit_type_of(const struct edit *edit, uint32_t value);
/* The type that a pointer points to, or NULL if the value is no typed pointer. */
struct edit_node *edit_pointee(const struct edit *edit, uint32_t value);
/* The storage class that a value points into, or EDIT_NONE if it is no pointer. */
uint32_t edit_pointer_class(const struct edit *edit, uint32_t value);
/* The member of a struct that an id selects. */
uint32_t edit_member_index(const struct edit *edit, const struct edit_node *type, uint32_t index);
/* The number of components in a vector type; 1 for any other type. Fails the job if that is an id. */
uint32_t edit_component_count(const struct edit *edit, const struct edit_node *type);
/* The type without its array dimensions. */
struct edit_node *edit_without_arrays(const struct edit *edit, struct edit_node *type);
/* The component type of a vector or matrix type; any other type is its own. */
struct edit_node *edit_scalar_type(const struct edit *edit, struct edit_node *type);
/* The bits in each component of a numeric type. */
uint32_t edit_width(const struct edit *edit, struct edit_node *type);
/* Whether indexing this type, in this storage class, chooses among descriptors. */
bool edit_is_descriptor_array(const struct edit *edit, uint32_t storage_class, struct edit_node *type);

static inline bool edit_is_array(const struct edit_node *type) {
    return type->opcode == SpvOpTypeArray || type->opcode == SpvOpTypeRuntimeArray;
}

static inline bool edit_is_access_chain(const struct edit_node *node) {
    return node->opcode == SpvOpAccessChain || node->opcode == SpvOpInBoundsAccessChain;
}

/* ---- Names and decorations (edit_annotate.c) ---- */

/* The `member` that stands for the id itself. It is also the value of a decoration that is absent. */
#define EDIT_NONE UINT32_MAX

/* These return NULL, EDIT_NONE and "" where there is none. */
struct edit_node *edit_decoration(const struct edit *edit, uint32_t id, uint32_t member, uint32_t decoration);
uint32_t edit_decoration_value(const struct edit *edit, uint32_t id, uint32_t member, uint32_t decoration);
const char *edit_name(const struct edit *edit, uint32_t id, uint32_t member);

/* Adds a decoration that has no value. Returns false if it was already there. */
bool edit_decorate(struct edit *edit, uint32_t id, uint32_t member, uint32_t decoration);
void edit_copy_decorations(struct edit *edit, uint32_t from, uint32_t to);
void edit_expand_groups(struct edit *edit);

/* ---- Finding or adding declarations (edit_declare.c) ---- */

bool edit_has_capability(const struct edit *edit, uint32_t capability);
void edit_require_capability(struct edit *edit, uint32_t capability);
/* Does nothing in modules of `core_version` or later. */
void edit_require_extension(struct edit *edit, const char *name, uint32_t core_version);
uint32_t edit_require_glsl(struct edit *edit);
#define EDIT_EMIT_GLSL(edit, name, type, ...)                                                                \
    EDIT_EMIT(edit, SpvOpExtInst, type, edit_require_glsl(edit), GLSLstd450##name, __VA_ARGS__)

/* The id of a type or a constant that is written as for edit_emit. Not for structs and arrays. */
uint32_t edit_declare(struct edit *edit, struct edit_words instruction);
#define EDIT_DECLARE(edit, ...) edit_declare(edit, EDIT_WORDS(__VA_ARGS__))

/* Scalar types for a count of 1, and vector types otherwise. Numbers are 32 bits wide. */
uint32_t edit_vector_type(struct edit *edit, uint32_t scalar_type, uint32_t count);
uint32_t edit_bool_type(struct edit *edit, uint32_t count);
uint32_t edit_uint_type(struct edit *edit, uint32_t count);
uint32_t edit_float_type(struct edit *edit, uint32_t count);

/* A constant of an integer or float scalar or vector type, with these bits in each component. */
uint32_t edit_splat(struct edit *edit, uint32_t type, uint64_t bits);
uint32_t edit_uint(struct edit *edit, uint32_t value);
/* The same, for a type whose components are 32-bit floats. */
uint32_t edit_float(struct edit *edit, uint32_t type, float value);

/* Emits what it takes to have a non-negative integer as a 32-bit unsigned one. */
uint32_t edit_as_uint(struct edit *edit, uint32_t value);
