#include "base/dominance.h"

void dominance_reset(struct job *job, struct dominance *dominance) {
    dominance->blocks.count = dominance->uses.count = 0;
    dominance_add_block(job, dominance, 0);
}

uint32_t dominance_add_block(struct job *job, struct dominance *dominance, uint32_t parent) {
    VECTOR_PUSH(job, dominance->blocks, (struct dominance_node){.parent = parent, .size = 1});
    return dominance->blocks.count - 1;
}

uint32_t dominance_common(struct job *job, const struct dominance *dominance, uint32_t a, uint32_t b) {
    if (!a || !b)
        return a | b;
    while (a != b) {
        uint32_t *later = a > b ? &a : &b;
        *later = dominance->blocks.items[*later].parent;
        job_spend(job, 1);
    }
    return a;
}

void dominance_finish(struct dominance *dominance) {
    struct dominance_node *blocks = dominance->blocks.items;
    for (uint32_t i = dominance->blocks.count - 1; i; i--)
        blocks[blocks[i].parent].size += blocks[i].size;
    for (uint32_t i = 1; i < dominance->blocks.count; i++) {
        struct dominance_node *parent = &blocks[blocks[i].parent];
        blocks[i].order = parent->next_order;
        blocks[i].next_order = blocks[i].order + 1;
        parent->next_order += blocks[i].size;
    }
}

bool dominance_holds(struct dominance *dominance) {
    dominance_finish(dominance);
    for (uint32_t i = 0; i < dominance->uses.count; i++) {
        struct dominance_use use = dominance->uses.items[i];
        if (!use.definition || !dominance_covers(dominance, use.definition, use.use))
            return false;
    }
    return true;
}
