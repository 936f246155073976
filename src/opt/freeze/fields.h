/* The scalars of push constants and uniform buffers that frozen words hold, and how code reaches them. */
#pragma once

#include "base/word_map.h"
#include "ir/globals.h"
#include "passes/freeze_values.h"

#define PATH_ANY UINT32_MAX

enum {
    PATH_MAX_DEPTH = 12
};

/* A part of a block. An index that is not a constant is PATH_ANY. */
struct path {
    uint32_t depth;
    ir_value variable;
    uint32_t indices[PATH_MAX_DEPTH];
};

struct field {
    struct path path;
    ir_value type;
    struct frozen_word word; /* its offset is the field's own, so not always a word's */
};

struct fields {
    struct ir_module *module;
    struct word_map decorations; /* from an id, a member and a decoration to its value plus 1 */
    struct word_map by_path;     /* to a field, counted from 1 */
    VECTOR(struct field) list;
    u32_vector blocks; /* the variables whose contents are the same throughout a draw or a dispatch */
};

/* What one variant knows of a field. */
struct field_value {
    uint64_t bits;
    uint8_t known_words; /* a bit for each of the one or two that it lies in */
};

typedef VECTOR(struct field_value) field_values;

void fields_start(struct fields *fields, struct ir_module *module);

/* Adds the fields that the words hold, and returns their values by field. Fails at a word that holds none. */
field_values fields_add(struct fields *fields, const frozen_values *values);

bool field_is_known(const struct fields *fields, const field_values *values, uint32_t field);

/* Where a pointer leads. Returns false unless that is into one of the blocks. */
bool fields_path_of(const struct fields *fields, const struct ir_body *body, ir_value pointer,
                    struct path *path);

/* The field at just this path, counted from 1, or 0. */
uint32_t fields_find(struct fields *fields, const struct path *path);

/* The least offset that a path may have. */
struct frozen_word fields_start_of(struct fields *fields, const struct path *path);

/* Whether a part of a block may hold a field. */
bool path_may_cover(const struct path *path, const struct field *field);

/* Puts an index in front of a path that is being found from its end. Returns false if it is too deep. */
bool path_prepend(struct path *path, uint32_t index);
