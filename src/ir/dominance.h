/* Checks, as a function's blocks are written, that each value's definition dominates its uses. */
#pragma once

#include "base/vector.h"

struct dominance_node {
    uint32_t parent; /* the immediate dominator; 0 for the entry and for unreachable blocks */
    uint32_t size;   /* of its subtree */
    uint32_t order;  /* in a preorder walk of the tree */
    uint32_t next_order;
};

struct dominance_use {
    uint32_t definition, use;
};

/* Blocks are counted from 1 in the order of writing, so a block comes after its dominators. */
struct dominance {
    VECTOR(struct dominance_node) blocks;
    VECTOR(struct dominance_use) uses;
};

void dominance_reset(struct job *job, struct dominance *dominance);

/* Adds a block and returns it. `parent` is the common dominator of its predecessors. */
uint32_t dominance_add_block(struct job *job, struct dominance *dominance, uint32_t parent);

/* The nearest block that dominates both; if one is 0, the other. */
uint32_t dominance_common(struct job *job, const struct dominance *dominance, uint32_t a, uint32_t b);

static inline void dominance_note_use(struct job *job, struct dominance *dominance, uint32_t definition,
                                      uint32_t use) {
    VECTOR_PUSH(job, dominance->uses, (struct dominance_use){definition, use});
}

bool dominance_holds(struct dominance *dominance);
