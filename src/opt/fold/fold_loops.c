/*
 * The part of `fold` that uses a bound on a loop's rounds. It removes the exits that cannot fire within that
 * many, and the loop itself if there is room for only one:
 *
 *     for (i = 0; i < 9; i++) { if (--left == 0) break;  A; }    =>    for (i = 0; i < 9; i++) A;
 *     for (i = id; i < 16; i += 32) A;                           =>    if (id < 16) A;
 *
 * WebGPU's compilers give every loop such a countdown, and a second exit hides the trip count from a driver.
 * The bound comes from a test that every round reaches, and that test stays.
 */
#include "opt/fold/fold_loops.h"

#include "opt/analysis/range.h"

enum {
    MAX_REPEATED = 24 /* instructions ahead of the test, which the second round runs again */
};

static void settle(struct optimizer *opt, struct ir_inst *branch, bool condition) {
    if (ir_is_global(branch->operands[IR_CONDITION]))
        return;
    branch->operands[IR_CONDITION] = ir_bool(opt->module, condition);
    opt->shape.can_simplify = true;
}

static bool mark_if_one_round(struct shape *shape, const struct ir_body *body,
                              const struct bounded_loop *loop) {
    const struct ir_inst *insts = body->insts.items;
    uint32_t test = loop->test.position;
    if (loop->passes != 1 || !loop->test.arm || test - ir_phis_end(body, loop->opener) > MAX_REPEATED ||
        shape->notes.items[loop->opener] & NOTE_UNROLLED ||
        insts[loop->opener].operands[IR_LOOP_CONTROL] & SpvLoopControlDontUnrollMask)
        return false;
    shape->notes.items[loop->opener] |= NOTE_UNROLLED | NOTE_GAINS_EDGES | NOTE_ONE_ROUND;
    shape->details.items[loop->opener].rounds = 2;
    shape->notes.items[test] |= NOTE_ONE_ROUND;
    shape->details.items[insts[test].link].leaves = loop->test.arm != test;
    shape->can_simplify = true;
    return true;
}

static bool has_exit(const struct ir_inst *insts, uint32_t opener) {
    return !arm_reaches_end(insts, opener) || !arm_reaches_end(insts, insts[opener].link);
}

static void settle_exit(struct optimizer *opt, struct ranges *ranges, struct ir_body *body, uint32_t branch) {
    bool condition;
    ranges_move_to(ranges, branch);
    if (ranges->loop_count && ranges->loops[ranges->loop_count - 1].test.position != branch &&
        ranges_decide(ranges, branch, &condition))
        settle(opt, &body->insts.items[branch], condition);
}

/* For an outermost loop. */
static bool fold_nest(struct optimizer *opt, struct ir_body *body, uint32_t opener) {
    struct ir_inst *insts = body->insts.items;
    struct ranges ranges;
    ranges_start(&ranges, opt->module, body);
    bool has_marked = false;
    for (uint32_t i = opener, end = ir_scope_end(insts, opener); i < end; i++) {
        if (!ir_is_control(insts[i].op))
            continue;
        if (insts[i].op == IR_IF && has_exit(insts, i))
            settle_exit(opt, &ranges, body, i);
        const struct bounded_loop *loop = insts[i].op == IR_LOOP ? ranges_enter_loop(&ranges, i) : NULL;
        if (loop && !loop->passes)
            settle(opt, &insts[loop->test.position], loop->test.leaves_on);
        else if (loop)
            has_marked |= mark_if_one_round(&opt->shape, body, loop);
    }
    return has_marked;
}

bool fold_loops(struct optimizer *opt, struct ir_body *body) {
    bool has_marked = false;
    for (uint32_t i = 0; i < opt->shape.nests.count; i++)
        has_marked |= fold_nest(opt, body, opt->shape.nests.items[i]);
    return has_marked;
}
