/* A dominator tree that is built block by block, and a check that definitions dominate their uses. */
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

/* Blocks are counted from 1 as they are added, and each must come after its dominators. */
struct dominance {
    VECTOR(struct dominance_node) blocks;
    VECTOR(struct dominance_use) uses;
};

void dominance_reset(struct job *job, struct dominance *dominance);

/* Adds a block and returns it. `parent` is the common dominator of its predecessors. */
uint32_t dominance_add_block(struct job *job, struct dominance *dominance, uint32_t parent);

/* The nearest block that dominates both; if one is 0, the other. */
uint32_t dominance_common(struct job *job, const struct dominance *dominance, uint32_t a, uint32_t b);

/* Call it once, after the last block, and before dominance_covers. */
void dominance_finish(struct dominance *dominance);

/* Whether `a` dominates `b`: in preorder, those are exactly the `size` blocks that start with itself. */
static inline bool dominance_covers(const struct dominance *dominance, uint32_t a, uint32_t b) {
    const struct dominance_node *blocks = dominance->blocks.items;
    return blocks[b].order - blocks[a].order < blocks[a].size;
}

static inline void dominance_note_use(struct job *job, struct dominance *dominance, uint32_t definition,
                                      uint32_t use) {
    VECTOR_PUSH(job, dominance->uses, (struct dominance_use){definition, use});
}

/* Finishes the tree, and checks the uses that were noted. */
bool dominance_holds(struct dominance *dominance);
