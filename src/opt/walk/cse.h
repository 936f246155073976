#pragma once

#include "ir/ir.h"

struct optimizer;

struct cse_entry {
    ir_value position;
    uint32_t hash;
    uint32_t next; /* the older entry in its bucket, counted from 1 */
};

/* The instructions that dominate the end of the stream, oldest first. */
struct cse {
    VECTOR(struct cse_entry) entries;
    u32_vector buckets;
};

void cse_reset(struct optimizer *opt, uint32_t expected_count);

/* The first position whose value may stand in for an instruction's. */
uint32_t cse_oldest(const struct optimizer *opt, const struct ir_inst *inst);

/* Appends a pure instruction or a derivative, unless an equal one will do. */
ir_value cse_emit(struct optimizer *opt, const struct ir_inst *inst);

/* The latest load or store through a pointer that dominates the end of the stream, or 0. */
ir_value cse_latest_access(struct optimizer *opt, ir_value pointer);
void cse_add_access(struct optimizer *opt, ir_value pointer, ir_value position);
