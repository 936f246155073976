/* What is known of memory at the end of the stream being built. */
#pragma once

#include "opt/analysis/alias.h"

struct optimizer;

struct memory {
    uint32_t last_write[REGION_COUNT]; /* the position of the latest write, or of a loop that holds one */
    uint32_t last_wide_write[2];       /* likewise to all shared regions, and to all regions */
    regions unread;                    /* whose latest write is a store that nothing has read */
};

/* How things stood at the start of an arm. */
struct memory_mark {
    uint32_t edge_count, last_buffer_write;
};

/* The position of the latest write to the first of some regions, of which there must be one. */
static inline uint32_t memory_last_write(const struct memory *memory, regions some) {
    return memory->last_write[__builtin_ctzll(some)];
}

void memory_reset(struct optimizer *opt);

/* Notes a write at the end of the stream. A loop's writes count from its head. */
void memory_note_write(struct optimizer *opt, regions written);
void memory_note_effects(struct optimizer *opt, uint32_t effects);

/* An arm without an exit can only return, so what follows it does not see its stores to buffers. */
struct memory_mark memory_mark_arm(const struct optimizer *opt);
void memory_leave_arm(struct optimizer *opt, struct memory_mark mark);

/* Whether what a pointer leads to has stayed the same since a position in the stream being built. */
bool memory_is_unwritten(const struct optimizer *opt, ir_value pointer, uint32_t since);

/* Whether a load of the stream being built may be made again at its end, and gives the same value there. */
bool memory_may_reload(const struct optimizer *opt, ir_value load);

ir_value memory_emit_load(struct optimizer *opt, struct ir_inst *load);
ir_value memory_emit_store(struct optimizer *opt, struct ir_inst *store);
