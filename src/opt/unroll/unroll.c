/*
 * Replays a loop once for each round. A break leaves a block around all rounds, and a continue one around
 * the round's body:
 *
 *     for (i = 0; i < 2; i++) if (a[i]) break;    =>    block { if (a[0]) exit;  if (a[1]) exit; }
 *
 * The counter is a constant in each round, so the loop's own test folds away, and an inner loop's bounds
 * are known when it is reached. unroll_plan.c picks the loops, and proves how many rounds they can take.
 * A loop that never repeats is replayed once.
 */
#include "opt/unroll/unroll.h"

static void start_round(struct optimizer *opt, struct construct *loop, uint32_t edge) {
    job_spend(opt->job, ir_scope_end(opt->walk.insts, loop->opener) - loop->opener);
    loop->marker = loop->opener;
    loop->rounds_left--;
    walk_jump(opt, loop->opener, edge);
    ir_open_block(opt->builder);
}

void unroll_start(struct optimizer *opt, uint32_t opener) {
    ir_open_block(opt->builder);
    struct construct *loop = walk_push(opt, CONSTRUCT_UNROLLED, opener);
    loop->rounds_left = opt->shape.details.items[opener].rounds;
    bool repeats = loop->rounds_left > 1 && !(opt->shape.notes.items[opener] & NOTE_ONE_ROUND);
    opt->rewrites[repeats ? PASS_UNROLL : PASS_FOLD]++;
    start_round(opt, loop, IR_EDGE_ENTRY);
}

static void leave(struct optimizer *opt, const struct construct *loop, const struct ir_inst *repeat) {
    walk_send_phis(opt, repeat->link, repeat->operands[IR_REPEAT_EDGE]);
    ir_exit(opt->builder, loop->scope, IR_TO_END);
}

void unroll_repeat(struct optimizer *opt, const struct ir_inst *repeat, ir_value condition, bool negated) {
    struct construct *loop = &VECTOR_LAST(opt->walk.constructs);
    if (!loop->rounds_left && !repeat->operands[IR_CONDITION]) {
        /* The last round has surely left before this, although folding did not show it. */
        ir_append(opt->builder,
                  &(struct ir_inst){.op = SpvOpUnreachable, .flags = spv_effects(SpvOpUnreachable)});
        return;
    }
    if (!loop->rounds_left || (!condition && negated)) {
        leave(opt, loop, repeat);
        return;
    }
    if (condition) {
        ir_open_if(opt->builder, condition, !negated, SpvSelectionControlNoneMask);
        leave(opt, loop, repeat);
        ir_end_guard(opt->builder);
    }
    start_round(opt, loop, IR_EDGE_BACK);
}
