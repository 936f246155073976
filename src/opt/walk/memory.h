/* What is known of memory at the end of the stream being built. */
#pragma once

#include "ir/ir.h"

struct optimizer;

/*
 * Memory is divided into 64 regions, and accesses to different regions never alias. A set of regions is a
 * mask; read-only memory is the empty one.
 */
typedef uint64_t regions;

enum {
    REGION_COUNT = 64
};

#define ALL_REGIONS UINT64_MAX

struct memory {
    uint32_t last_write[REGION_COUNT]; /* the position of the latest write, or of a loop that holds one */
    uint32_t last_wide_write[2];       /* likewise to all shared regions, and to all regions */
    regions unread;                    /* whose latest write is a store that nothing has read */
};

/* How things stood at the start of an arm. */
struct memory_mark {
    uint32_t edge_count, last_buffer_write;
};

/* The pointer that an access chain, or a series of them, starts from. */
static inline ir_value memory_root(const struct ir_body *body, ir_value pointer) {
    while (!ir_is_global(pointer) && ir_is_chain(body->insts.items[pointer].op))
        pointer = body->insts.items[pointer].operands[SPV_POINTER];
    return pointer;
}

regions memory_regions(const struct ir_module *module, const struct ir_body *body, ir_value pointer);

/* What an instruction may write. A volatile access counts as a write to all that is shared. */
regions memory_written_by(const struct ir_module *module, const struct ir_body *body,
                          const struct ir_inst *inst);

/* Whether a load or a store must stay as and where it is. */
bool memory_is_volatile(const struct ir_module *module, const struct ir_body *body,
                        const struct ir_inst *access);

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
