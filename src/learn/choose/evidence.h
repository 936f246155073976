/* The samples of one shader as a table: a column for each word that has a stable value, a row for each mix.
 */
#pragma once

#include "learn/samples.h"

/* What a cell holds, unless it is the index of a stable value. */
enum {
    CELL_UNREAD,
    CELL_PASSING, /* a value that another run is unlikely to see much of */
    CELL_FIRST_VALUE,
};

struct stable_value {
    struct sampled_word sampled;
    uint32_t column;
};

struct row {
    const uint32_t *cells;
    double share; /* of the shader's work */
};

struct evidence {
    VECTOR(struct stable_value) values; /* from CELL_FIRST_VALUE on, by word */
    uint32_t column_count;
    VECTOR(struct row) rows; /* the commonest first */
};

struct evidence evidence_gather(struct job *job, const struct sample *samples, uint32_t count);

/* Sets `chances`, by row, to how likely its invocations had all these values, and returns the share that did.
 */
double evidence_match(struct job *job, const struct evidence *evidence, const u32_vector *values,
                      float *chances);

static inline uint32_t evidence_cell(const struct evidence *evidence, const struct row *row, uint32_t value) {
    return row->cells[evidence->values.items[value].column];
}

static inline bool evidence_contradicts(const struct evidence *evidence, const struct row *row,
                                        uint32_t value) {
    uint32_t cell = evidence_cell(evidence, row, value);
    return cell != CELL_UNREAD && cell != value;
}
