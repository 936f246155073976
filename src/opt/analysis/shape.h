/* One pass over a stream's scopes that finds how the next walk can simplify them, or must repair them. */
#pragma once

#include "ir/ir.h"

enum {
    MAX_GUARDS = 24 /* in one block; each nests what follows it one level deeper */
};

enum note {
    /* A block that some exit reaches from a place that guard clauses cannot turn into its end. */
    NOTE_STAYS = 1 << 0,
    /* An `if` with an exit to a block. If that dissolves, what follows moves into an arm. */
    NOTE_GUARD = 1 << 1,
    /* A loop that is replayed. */
    NOTE_UNROLLED = 1 << 2,
    /* A scope whose end will get edges that it does not have now. */
    NOTE_GAINS_EDGES = 1 << 3,
    /* A value that is used after such a scope. */
    NOTE_ESCAPES = 1 << 4,
    /* A switch that stands between an exit and its block, and becomes guard clauses. */
    NOTE_SPLIT = 1 << 5,
    /* The first of some guards that the legalizer puts a block around, with the test of a flag after it. */
    NOTE_WRAPPED = 1 << 6,
    /* A replayed loop, and its test that the second round fails. */
    NOTE_ONE_ROUND = 1 << 7,
};

union shape_detail {
    uint32_t block;    /* NOTE_GUARD: the opener of the block that it exits */
    uint32_t rounds;   /* NOTE_UNROLLED: at most */
    uint32_t last_use; /* NOTE_ESCAPES */
    uint32_t edges;    /* a label */
    uint32_t guards;   /* a block */
    uint32_t wrap_end; /* the IR_ELSE of a NOTE_WRAPPED guard: the end of the last guard in the new block */
    bool leaves; /* the IR_ELSE of a NOTE_ONE_ROUND test: whether this is the arm that leaves the loop */
};

struct shape_scope {
    uint32_t opener;
    uint32_t loop, breakable; /* the openers of the innermost ones, this scope included */
};

/* Set `module` and `folds` before the first use. */
struct shape {
    const struct ir_module *module;
    bool folds; /* whether the walk may split switches and undo loops that never repeat */

    VECTOR(uint8_t) notes;              /* by position */
    VECTOR(union shape_detail) details; /* likewise */
    VECTOR(struct shape_scope) scopes;
    u32_vector nests; /* the openers of the outermost loops */
    u32_vector last_uses;
    u32_vector ends; /* of the open scopes that gain edges */
    bool can_simplify;
    bool has_escapes;
    bool has_guards_to_wrap;
    bool has_far_exits; /* which SPIR-V does not allow */
};

/* Whether a block at this depth can dissolve without the risk of nesting too deeply. */
static inline bool shape_has_room_for_guards(const struct ir_body *body, uint32_t depth) {
    return depth + body->depth + MAX_GUARDS < SPV_MAX_NESTING;
}

void shape_body(struct shape *shape, const struct ir_body *body);

/* Marks the scopes that far exits cross as NOTE_GAINS_EDGES. */
void shape_mark_crossed(struct shape *shape, const struct ir_body *body);

/* Marks the guards that keep their block from dissolving as NOTE_WRAPPED. Returns whether there are any. */
bool shape_mark_wrapped(struct shape *shape, const struct ir_body *body);

/* Marks as NOTE_GAINS_EDGES the scopes that a helper leaves right after its discard. Returns whether there
 * are any. */
bool shape_mark_discarding(struct shape *shape, const struct ir_body *body);

/* Once every NOTE_GAINS_EDGES is in place. */
void shape_find_escapes(struct shape *shape, const struct ir_body *body);

/* Whether an escaping value is made again at each use, since it must not pass through a phi. */
bool shape_is_remade(const struct ir_module *module, const struct ir_body *body, const struct ir_inst *inst);
