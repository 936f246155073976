/* A function's basic blocks as the input has them, found in one pass before their contents are read. */
#pragma once

#include "ir/read/reader.h"

/* How a branch to a block is read while the construct that the block belongs to is open. */
struct block_role {
    enum {
        ROLE_NONE,
        ROLE_END,       /* it follows `scope` */
        ROLE_NEXT,      /* it is the continue target or a case of `scope` */
        ROLE_BACK_EDGE, /* it is the header of `scope` */
    } kind;
    uint32_t scope;
};

/* Blocks are counted from 1, in the input's order. Offsets are in the input's words. */
struct block {
    uint32_t start;      /* the offset after its label */
    uint32_t merge;      /* the offset of its merge instruction, or 0 */
    uint32_t terminator; /* the offset of its last instruction */
    uint32_t first_phi, phi_count;
    uint32_t first_move; /* counted from 1 */

    /* What one attempt at reading the function learns for the next. */
    bool needs_block;     /* its selection is left from within another construct */
    bool falls_from_afar; /* its case falls through from within another construct */
    bool has_joins;       /* it is some block's `join_of` */
    uint32_t join_of;     /* paths that part at that block meet here, although this is no merge block */
    uint32_t falls_to;    /* the case that its case falls through to */
    uint32_t fallen_into;

    struct block_state {
        struct block_role role;
        uint32_t visited;       /* when it was read */
        uint32_t switch_serial; /* the latest switch that has it as a target */
        uint32_t first_literal; /* of that switch's literals for it, counted from 1 */
    } state;
};

/* One operand of a phi, listed under the block that it comes from. */
struct move {
    uint32_t phi; /* counted through the whole function; also the phi's slot */
    uint32_t id;
    uint32_t target;
    uint32_t next;
};

struct blocks {
    VECTOR(struct block) list;
    u32_vector phis; /* offsets */
    VECTOR(struct move) moves;
    uint32_t parameters_end;
    uint32_t inst_count;    /* roughly what the stream will take */
    uint32_t operand_count; /* at most */
};

/* Finds the blocks of the function that starts at `inst`, and leaves `inst` at its OpFunctionEnd. */
void find_blocks(struct reader *reader, struct spv_inst *inst, struct blocks *blocks);

/* The block that an id names. */
uint32_t block_of(const struct reader *reader, const struct spv_inst *user, uint32_t id);
