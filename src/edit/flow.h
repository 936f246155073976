/*
 * The control flow of a module that is being edited, one function at a time:
 *
 *     for (struct flow flow = {.edit = edit}; flow_next_function(&flow);) {
 *         ...
 *         flow_jump(&flow, block, block->loop->merge);
 *         ...
 *         flow_repair(&flow);
 *     }
 */
#pragma once

#include "edit/edit.h"

struct flow_block {
    struct edit_node *label, *terminator;
    struct edit_node *ending; /* its merge instruction, or else its terminator: new code goes before this */
    struct flow_block *merge; /* NULL unless it is a header */

    /* The headers of the innermost construct and loop around it, or NULL. A header is outside its own. */
    struct flow_block *construct, *loop;
    bool in_structure; /* branches, merges or continue targets lead to it; if not, the above are NULL */
    bool continuing;   /* it is in the continue construct of `loop` */

    u32_vector new_parents; /* the labels of blocks that have gained a branch to it */
};

struct flow {
    struct edit *edit;
    struct edit_node *function;
    VECTOR(struct flow_block) blocks; /* in the module's order */

    u32_vector block_numbers; /* for each id, one more than the index of the block that defines it */
    u32_vector positions;
    bool has_new_edges;
};

typedef VECTOR(struct flow_block *) flow_block_vector;

/* Steps to the next function. Blocks of the previous one must not be used any more. */
bool flow_next_function(struct flow *flow);

/* Reads the function anew after blocks were added and branches changed, so that flow_repair sees them. */
void flow_read_again(struct flow *flow);

/* The block of this function that defines an id, or NULL. */
struct flow_block *flow_block_of(const struct flow *flow, uint32_t id);
void flow_set_block_of(struct flow *flow, uint32_t id, const struct flow_block *block);

/* Sets `targets` to where the block's terminator may branch. A block may be listed twice. */
void flow_successors(struct flow *flow, const struct flow_block *block, flow_block_vector *targets);

static inline bool flow_is_loop(const struct flow_block *block) {
    return block->merge && block->ending->opcode == SpvOpLoopMerge;
}

struct flow_block *flow_continue_target(const struct flow *flow, const struct flow_block *loop);

/* Whether the block branches back to the header of `loop`, which may be any block or NULL. */
bool flow_repeats(const struct edit *edit, const struct flow_block *block, const struct flow_block *loop);

/* Removes controls, with their operands, from an OpLoopMerge. They must be those of core SPIR-V. */
void flow_drop_loop_controls(const struct edit *edit, struct edit_node *merge, uint32_t controls);

/* Records that the caller has made `from` branch to `to`, which it did not before. */
void flow_add_edge(struct flow *flow, const struct flow_block *from, struct flow_block *to);

/* Makes a block that had no successor branch to `to`. */
void flow_jump(struct flow *flow, struct flow_block *from, struct flow_block *to);

/*
 * Makes a block go to `to` whenever the condition holds. It must have one other successor, and no switch. New
 * code goes to the cursor.
 */
void flow_also_branch_if(struct flow *flow, const struct flow_block *from, struct flow_block *to,
                         uint32_t condition);

/* What a value is on a path that never computed it: zero if it is a scalar or vector, otherwise undefined. */
uint32_t flow_filler(struct edit *edit, uint32_t type);

/* Makes the function valid again after edges were added (edit_repair.c). */
void flow_repair(struct flow *flow);
