/* One copy of a function's code, with what it takes for granted. */
#pragma once

#include "opt/freeze/fields.h"

/* A field that the guard compares. It may be read once all tests of earlier stages have passed. */
struct field_test {
    uint32_t field;
    uint32_t stage;
    bool is_emitted;
};

typedef VECTOR(struct frozen_word)
    buffer_reach; /* for each buffer, the furthest offset that is surely read */

struct variant {
    struct fields *fields;
    field_values values;
    const bool *is_pinned; /* by field */
    bool is_assumed;       /* no guard has to read its fields */
    bool may_unroll;       /* for the sake of its fields */
    bool is_used;

    struct ir_body body;
    VECTOR(struct field_test) tests; /* in the order in which the code came to need them */
    uint32_t stage;                  /* of the latest test */
    buffer_reach reach;              /* once the stages before that have passed */
    uint32_t unsure;                 /* a field, counted from 1, that the code reads but a guard could not */
};

/*
 * Turns the reads of known fields into constants, as far as a guard can follow, and returns how many. With
 * `is_patient` it takes only the outermost, since pruning may spare the guard the others.
 */
uint32_t variant_replace_reads(struct variant *variant, struct ir_body *body, bool is_patient);

/* How many known fields a load may read, depending on an index that is not yet a constant. */
uint32_t variant_fields_in_reach(const struct variant *variant, const struct ir_body *body,
                                 const struct ir_inst *load);
