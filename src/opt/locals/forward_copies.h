#pragma once

#include "opt/locals/promote.h"

/* Reads a part of `aggregate` from the memory that it is a copy of. Returns 0 if there is none. */
ir_value forward_read(struct optimizer *opt, ir_value aggregate, struct indices indices, ir_value type);

/* Likewise for an OpCompositeExtract from an array or a struct that was loaded whole. */
ir_value forward_extract(struct optimizer *opt, const struct ir_inst *extract);

/* The memory operands that a new load takes over from those it replaces. */
struct load_options {
    bool is_non_private;
    uint32_t alignment; /* through a physical pointer: the most that it may claim */
};

/* The type of a part of a variable, or 0. */
ir_value forward_type_at(const struct optimizer *opt, ir_value variable, struct indices indices);

/* Loads a part of a variable. */
ir_value forward_load(struct optimizer *opt, ir_value variable, struct indices indices,
                      struct load_options options);

/* Whether a new access to memory of a class may have a dynamic index, as its outermost or as a later one. */
bool forward_may_index(struct optimizer *opt, uint32_t storage_class, bool is_outermost, ir_value index);

/* The index if it is below `count`, or else 0. A stray read of a local must not become one that faults. */
ir_value forward_clamp(struct optimizer *opt, ir_value index, uint32_t count);
