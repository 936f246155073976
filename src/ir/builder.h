/*
 * Builds a function's stream, and all of its phis.
 *
 * Callers never place a phi. They keep whatever must flow across control flow in slots, which act like
 * variables: each exit notes the slots that changed since its scope opened, and each label makes a phi
 * where the edges disagree. A slot's value therefore always dominates the end of the stream.
 */
#pragma once

#include "ir/globals.h"

typedef uint32_t ir_slot;

#define IR_NEVER UINT32_MAX

struct ir_slot_state {
    ir_value value; /* 0 while undefined */
    ir_value type;
    uint32_t expires; /* once the builder's `clock` is past this, labels ignore the slot */
    uint32_t logged;  /* its latest entry in the undo log, counted from 1 */
    uint32_t row;     /* while a label is merged: its row in `incoming`, counted from 1 */
    uint16_t attrs;   /* for its phis */
};

/* The edges to a label that is still to come. */
struct ir_edges {
    uint32_t first, last; /* in the builder's `edges`, counted from 1 */
    uint32_t count;
};

enum ir_exit_kind {
    IR_TO_END,
    IR_TO_NEXT, /* to a loop's continuing part, or to a switch's next case */
};

struct ir_scope {
    uint32_t opener, marker; /* where it opens, and its latest marker */
    uint32_t log_base;
    uint32_t carried_base;
    struct ir_edges edges[2]; /* by enum ir_exit_kind */
};

struct ir_change {
    ir_slot slot;
    ir_value value;
};

struct ir_undo {
    ir_slot slot;
    ir_value value;
    uint32_t logged;
};

struct ir_edge {
    uint32_t exit;
    uint32_t next;
    uint32_t first_change, change_count;
};

struct ir_builder {
    struct job *job;
    struct ir_module *module;
    struct ir_body body;

    bool reachable;       /* nothing but a marker may be added while this is false */
    uint32_t clock;       /* the caller's own measure of progress; see `expires` */
    uint32_t run_start;   /* the latest marker: what follows is straight-line code */
    uint32_t hidden_from; /* values from here on stopped dominating the end; its one reader resets it */
    uint32_t continuing;  /* how many continuing parts are open */

    VECTOR(struct ir_scope) scopes;
    VECTOR(struct ir_slot_state) slots;
    VECTOR(struct ir_undo) log;
    VECTOR(struct ir_edge) edges;
    VECTOR(struct ir_change) changes;
    VECTOR(struct ir_change) carried;     /* the slots that open loops carry, with their phis */
    VECTOR(struct ir_range) closed_loops; /* the outermost ones, in order */

    /* The slots that the latest label merges, and a row of values, one an edge, for each. */
    u32_vector merging;
    u32_vector incoming;
};

/* Starts a stream. The builder must be zeroed before its first, and keeps its memory for the next. */
void ir_begin(struct ir_builder *builder, struct ir_module *module);

/* Replaces `body` by the finished stream. */
void ir_finish(struct ir_builder *builder, struct ir_body *body);

static inline uint32_t ir_position(const struct ir_builder *builder) {
    return builder->body.insts.count;
}

/* Takes note of the instruction that has just been appended, and returns its value. */
static inline ir_value ir_note_last(struct ir_builder *builder, uint32_t op, uint32_t effects) {
    if (!(effects & SPV_PURE)) {
        if (op == SpvOpVariable || op == SpvOpFunctionCall)
            builder->body.contents |= ir_content_of(op);
        if (effects & SPV_TERMINATES)
            builder->reachable = false;
    }
    return builder->body.insts.count - 1;
}

/* Appends an instruction whose operands already live as long as the job. */
static inline ir_value ir_adopt(struct ir_builder *builder, const struct ir_inst *inst) {
    ir_push(builder->job, &builder->body.insts, inst);
    return ir_note_last(builder, inst->op, inst->flags);
}

/* Appends an instruction of another stream, with such operands in place of its own. */
static inline ir_value ir_adopt_with(struct ir_builder *builder, const struct ir_inst *inst,
                                     uint32_t *operands) {
    VECTOR_PUSH(builder->job, builder->body.insts, *inst);
    VECTOR_LAST(builder->body.insts).operands = operands;
    return ir_note_last(builder, inst->op, inst->flags);
}

/* Appends an instruction as it is, copying its operands. */
static inline ir_value ir_append(struct ir_builder *builder, const struct ir_inst *inst) {
    struct ir_inst copy = *inst;
    copy.operands = job_copy_words(builder->job, inst->operands, inst->count);
    return ir_adopt(builder, &copy);
}

/*
 * Appends a finished body without parameters, which ends the arm. `map` has an entry for each of its
 * positions: a value that stands in for that instruction, or 0.
 */
void ir_splice(struct ir_builder *builder, const struct ir_body *body, ir_value *map);

/* ---- Scopes, which are named by their depth ---- */

static inline uint32_t ir_innermost(const struct ir_builder *builder) {
    return builder->scopes.count - 1;
}

static inline uint32_t ir_scope_op(const struct ir_builder *builder, uint32_t scope) {
    return builder->body.insts.items[builder->scopes.items[scope].opener].op;
}

uint32_t ir_open_if(struct ir_builder *builder, ir_value condition, bool negated, uint32_t control);
uint32_t ir_open_loop(struct ir_builder *builder, const uint32_t *control, uint32_t control_count);
uint32_t ir_open_switch(struct ir_builder *builder, ir_value selector, uint32_t control);
uint32_t ir_open_block(struct ir_builder *builder);

/* Each of these starts the next part of the innermost scope. The part before must have been left. */
void ir_else(struct ir_builder *builder);
void ir_case(struct ir_builder *builder, const uint32_t *operands, uint32_t count);
void ir_continuing(struct ir_builder *builder);

/* Closes the innermost scope. A block with no exit before its last instruction leaves no trace. */
void ir_end(struct ir_builder *builder);

/* The outermost loop around a position that the end of the stream has left, or an empty range. */
struct ir_range ir_closed_loop_at(const struct ir_builder *builder, uint32_t position);

static inline bool ir_is_in_closed_loop(const struct ir_builder *builder, uint32_t position) {
    return builder->closed_loops.count && ir_closed_loop_at(builder, position).start;
}

void ir_exit(struct ir_builder *builder, uint32_t scope, enum ir_exit_kind kind);

/* Ends the innermost loop's continuing part. With no condition it always repeats. */
void ir_repeat(struct ir_builder *builder, ir_value condition, bool negated);

/* Closes the innermost `if`, whose first arm has been left, with an else that does nothing. */
void ir_end_guard(struct ir_builder *builder);

/* Fills `merging` and `incoming` for the end of the innermost scope, without closing it. */
void ir_preview_end(struct ir_builder *builder);

/* Drops the markers of the innermost `if`, so that both arms run. Slots go back to before it. */
void ir_erase_if(struct ir_builder *builder);

/* ---- Slots ---- */

/* Makes `count` undefined slots of one type, and returns the first. */
ir_slot ir_new_slots(struct ir_builder *builder, uint32_t count, ir_value type, uint32_t expires,
                     uint16_t attrs);

/* The slow half of ir_set: saves the value that a slot had when the innermost scope opened. */
void ir_log_slot(struct ir_builder *builder, ir_slot slot);

static inline void ir_set(struct ir_builder *builder, ir_slot slot, ir_value value) {
    struct ir_slot_state *state = &builder->slots.items[slot];
    if (builder->scopes.count && state->logged <= VECTOR_LAST(builder->scopes).log_base)
        ir_log_slot(builder, slot);
    state->value = value;
}

static inline ir_value ir_get(struct ir_builder *builder, ir_slot slot) {
    const struct ir_slot_state *state = &builder->slots.items[slot];
    return state->value ? state->value : ir_undef(builder->module, state->type);
}

/* For a slot that takes one value along an edge to a label, and lives only that long. */
static inline void ir_send(struct ir_builder *builder, ir_slot slot, ir_value value) {
    builder->slots.items[slot].expires = IR_NEVER;
    ir_set(builder, slot, value);
}

static inline void ir_retire(struct ir_builder *builder, ir_slot slot) {
    builder->slots.items[slot].expires = 0;
}

static inline ir_value ir_receive(struct ir_builder *builder, ir_slot slot) {
    ir_retire(builder, slot);
    return ir_get(builder, slot);
}

/* Right after ir_open_loop: says that the loop may change a slot and read it in a later round. */
void ir_carry(struct ir_builder *builder, ir_slot slot);
