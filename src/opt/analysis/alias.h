/* Which accesses may touch the same memory. The answers depend on the pointers alone, not on their order. */
#pragma once

#include "ir/ir.h"

/*
 * Memory is divided into 64 regions, and accesses to different regions never alias. A set of regions is a
 * mask; read-only memory is the empty one.
 */
typedef uint64_t regions;

/* All buffers and images may alias. Variables of the other classes are spread in the order of their
 * declarations. */
enum {
    REGION_BUFFERS,
    REGION_WORKGROUP,
    REGION_OTHER,
    REGION_FIRST_OUTPUT,
    REGION_INPUTS = 16, /* only a call into another shader stage changes these */
    REGION_FIRST_OWN,
    REGION_COUNT = 64,
};

#define ALL_REGIONS UINT64_MAX
#define REGION(index) (UINT64_C(1) << (index))
#define SHARED_REGIONS (REGION(REGION_INPUTS) - 1)
#define OUTPUT_REGIONS (REGION(REGION_INPUTS) - REGION(REGION_FIRST_OUTPUT))
#define OWN_REGIONS (~(REGION(REGION_FIRST_OWN) - 1))

/* What an instruction with these effects may write, whatever its operands are. */
static inline regions alias_written_by_effects(uint32_t effects) {
    /* Whatever comes later in the stream runs only if a terminator did not. */
    if (effects & SPV_TERMINATES)
        return 0;
    return effects & SPV_WRITES_ANY ? ALL_REGIONS : effects & SPV_WRITES_SHARED ? SHARED_REGIONS : 0;
}

/* The pointer that an access chain, or a series of them, starts from. */
static inline ir_value alias_root(const struct ir_body *body, ir_value pointer) {
    while (!ir_is_global(pointer) && ir_is_chain(body->insts.items[pointer].op))
        pointer = body->insts.items[pointer].operands[SPV_POINTER];
    return pointer;
}

/* The regions that a pointer may lead into. */
regions alias_regions(const struct ir_module *module, const struct ir_body *body, ir_value pointer);

/* What an instruction may write. A volatile access counts as a write to all that is shared. */
regions alias_written_by(const struct ir_module *module, const struct ir_body *body,
                         const struct ir_inst *inst);

/* Whether a load or a store must stay as and where it is. */
bool alias_is_volatile(const struct ir_module *module, const struct ir_body *body,
                       const struct ir_inst *access);
