/* The state of the walk as it copies a stream, and the steps that transformations take with it. */
#pragma once

#include "ir/builder.h"
#include "opt/walk/memory.h"

struct optimizer;

/* A scope of the old stream that the walk is in, or a call that is being inlined. */
struct construct {
    enum {
        CONSTRUCT_COPIED,
        CONSTRUCT_FOLDED,   /* an `if` or a switch of which one arm runs; a block in the new stream */
        CONSTRUCT_UNROLLED, /* a block in the new stream, and within it another for each round's body */
        CONSTRUCT_SPLIT,    /* a switch; a block in the new stream, with a guard clause for each case */
        CONSTRUCT_WRAP, /* a block that the legalizer puts around guards; `marker` is the end of the last */
        CONSTRUCT_CALL, /* a block in the new stream */
    } kind;
    uint32_t opener, marker;      /* in the old stream; `marker` starts the part in progress */
    uint32_t scope;               /* the builder's, where exits to its end go */
    bool dissolves;               /* a block that is left only by reaching its end, or a guard within one */
    struct memory_mark first_arm; /* an `if` */
    uint32_t rounds_left;         /* CONSTRUCT_UNROLLED */
    ir_value selector;            /* CONSTRUCT_SPLIT */
    ir_slot result;               /* CONSTRUCT_CALL */
    ir_slot flags[2];             /* legalize: "is being exited", by enum ir_exit_kind, counted from 1 */
    uint32_t first_detour;        /* legalize: the exits that go on after this scope, counted from 1 */
};

/* A function that is being copied: the one being rebuilt, or one that is being inlined into it. */
struct frame {
    const struct ir_body *body;
    uint32_t map_base;
    uint32_t call;                                        /* its position in the frame below */
    uint32_t construct;                                   /* that of the call */
    uint32_t call_line, latest_line, latest_inlined_line; /* for debug_values_line */
};

struct detour {
    uint32_t construct;
    enum ir_exit_kind kind;
    uint32_t next;
};

enum walk_mode {
    WALK_INLINE,
    WALK_SIMPLIFY,
    WALK_LEGALIZE,
};

struct walk {
    enum walk_mode mode;
    bool scanned;                /* `scan` describes the body */
    const ir_value *substitutes; /* by global's index, right after specialization; otherwise NULL */

    /* The innermost frame. */
    const struct ir_body *body;
    const struct ir_inst *insts;
    uint32_t position;
    /* By position, a value's new value or an opener's construct; then again, a phi's slot counted from 1. */
    uint32_t *map;
    const ir_value *map_by_kind[2]; /* by ir_is_global: `map`, and `substitutes` or `same_globals` */

    u32_vector same_globals;
    u32_vector maps;
    VECTOR(struct frame) frames;
    VECTOR(struct construct) constructs;
    VECTOR(struct detour) detours;

    u32_vector scratch;
};

/* ---- walk.c ---- */

/* Replaces a body by a copy. WALK_LEGALIZE needs its shape, and WALK_SIMPLIFY its scan as well. */
void walk_body(struct optimizer *opt, struct ir_body *body, enum walk_mode mode);

/* The new value of an old one. */
ir_value walk_value(struct optimizer *opt, ir_value old);

/* The same, or 0 if having it would take an instruction or a phi. */
ir_value walk_value_at_hand(struct optimizer *opt, ir_value old);

/* The slow half of walk_bind. */
void walk_bind_escaping(struct optimizer *opt, uint32_t position, ir_value value);

/* Starts and ends a frame. Leaving one goes on after its call. */
void walk_enter(struct optimizer *opt, const struct ir_body *body, uint32_t call);
uint32_t walk_leave(struct optimizer *opt);

/* ---- walk_flow.c ---- */

/* Pushes a construct for the scope that the builder has just opened. */
struct construct *walk_push(struct optimizer *opt, uint32_t kind, uint32_t opener);

/* Copies an opener, an exit or a repeat. */
void walk_control(struct optimizer *opt, uint32_t position);

/* The part in progress has been left; goes on with the innermost construct's next. */
void walk_advance(struct optimizer *opt);

/* Gives a label's phis their values for one edge, and takes them up once the builder is at the label. */
void walk_send_phis(struct optimizer *opt, uint32_t label, uint32_t edge);
void walk_arrive(struct optimizer *opt, uint32_t label);

/* Goes to a label that has only this edge in the new stream, or only this one at a time. */
void walk_jump(struct optimizer *opt, uint32_t label, uint32_t edge);

/* A branch's condition, without any negation on top. Returns 0 if it is known, and `negated` is then false
 * if and only if the branch is taken. */
ir_value walk_condition(struct optimizer *opt, const struct ir_inst *branch, bool *negated);
