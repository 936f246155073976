#pragma once

#include "ir/builder.h"
#include "opt/freeze/early_exits.h"
#include "opt/freeze/variant.h"

/* The copies of an entry point's code. Each runs from the top to the end, and its exits are legal in SPIR-V.
 */
struct copies {
    struct early_exits exits;
    struct ir_body leaving[MAX_EARLY_EXITS];
    VECTOR(struct variant *) variants; /* each has a test */
    struct ir_body general;
};

/* In instructions. */
static inline uint32_t copy_size(const struct ir_body *body) {
    uint32_t size = 0;
    for (uint32_t i = 1; i < body->insts.count; i++)
        size += !ir_is_removed(&body->insts.items[i]);
    return size;
}

/* Replaces the body that they were made from by one that chooses among them. */
void guard_copies(struct ir_builder *builder, struct ir_module *module, struct copies *copies,
                  struct ir_body *body);
