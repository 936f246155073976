#include "opt/analysis/range.h"

enum {
    MAX_EXPRESSION_SIZE = 48,
    MAX_SIMULATED_ROUNDS = 128,
};

/* The numbers from `start` to `start + span`. They wrap as integers do, so signedness does not matter. */
struct range {
    uint64_t start, span;
    uint64_t mask; /* the largest number of their width */
};

static struct range exactly(uint64_t bits, uint64_t mask) {
    return (struct range){bits & mask, 0, mask};
}

static struct range up_to(uint64_t highest, uint64_t mask) {
    return (struct range){0, highest, mask};
}

static bool is_exactly(struct range range, uint64_t bits) {
    return !range.span && range.start == bits;
}

static bool wraps(struct range range) {
    return range.span > range.mask - range.start;
}

static uint64_t lowest(struct range range) {
    return wraps(range) ? 0 : range.start;
}

static uint64_t highest(struct range range) {
    return wraps(range) ? range.mask : range.start + range.span;
}

static uint64_t sign_bit(struct range range) {
    return range.mask ^ range.mask >> 1;
}

static uint64_t smaller(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static struct range sum(struct range a, struct range b) {
    return b.span > a.mask - a.span ? up_to(a.mask, a.mask)
                                    : (struct range){(a.start + b.start) & a.mask, a.span + b.span, a.mask};
}

static struct range complement(struct range range) {
    return (struct range){~(range.start + range.span) & range.mask, range.span, range.mask};
}

static struct range negative(struct range range) {
    return sum(complement(range), exactly(1, range.mask));
}

/* What up to `count` steps add up to. */
static struct range drift(struct range step, uint64_t count) {
    bool falls = step.start & sign_bit(step);
    uint64_t most = highest(falls ? negative(step) : step);
    struct range total = up_to(count && most > step.mask / count ? step.mask : most * count, step.mask);
    return falls ? negative(total) : total;
}

static struct range either(struct range a, struct range b) {
    uint64_t low = smaller(lowest(a), lowest(b));
    return (struct range){low, (highest(a) > highest(b) ? highest(a) : highest(b)) - low, a.mask};
}

static struct range truth(bool may_hold, bool may_fail) {
    return (struct range){!may_fail, may_hold && may_fail, 1};
}

/* ---- Comparisons ---- */

/* Every comparison of order says that one of its operands is less than the other. */
struct order {
    uint16_t op;
    uint8_t lesser; /* that operand */
    bool or_equal, is_signed;
};

static const struct order *order_of(uint32_t op) {
    static const struct order orders[] = {
        {SpvOpULessThan, 0, false, false},        {SpvOpSLessThan, 0, false, true},
        {SpvOpULessThanEqual, 0, true, false},    {SpvOpSLessThanEqual, 0, true, true},
        {SpvOpUGreaterThan, 1, false, false},     {SpvOpSGreaterThan, 1, false, true},
        {SpvOpUGreaterThanEqual, 1, true, false}, {SpvOpSGreaterThanEqual, 1, true, true},
    };
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i].op == op)
            return &orders[i];
    return NULL;
}

/* Moves signed numbers so that they keep their order as unsigned ones. */
static struct range ordered(struct range range, const struct order *order) {
    return order->is_signed ? sum(range, exactly(sign_bit(range), range.mask)) : range;
}

static struct range compare(const struct order *order, const struct range operands[2]) {
    struct range a = ordered(operands[order->lesser], order);
    struct range b = ordered(operands[!order->lesser], order);
    return order->or_equal ? truth(lowest(a) <= highest(b), highest(a) > lowest(b))
                           : truth(lowest(a) < highest(b), highest(a) >= lowest(b));
}

static struct range equality(struct range a, struct range b) {
    struct range difference = sum(a, negative(b));
    return truth(!lowest(difference), highest(difference));
}

/* ---- Values ---- */

static uint64_t mask_of(const struct ranges *ranges, ir_value value) {
    const struct ir_module *module = ranges->simulation.module;
    ir_value type = ir_def(module, ranges->simulation.body, value)->type;
    uint32_t width = ir_scalar_width(module, ir_lane_type(module, type));
    return width ? UINT64_MAX >> (64 - width) : UINT64_MAX;
}

static const struct ir_inst *inst_of(const struct ranges *ranges, ir_value value) {
    return ir_def(ranges->simulation.module, ranges->simulation.body, value);
}

/* How many rounds can have gone before the one that has reached a position. */
static uint64_t rounds_before(const struct ranges *ranges, const struct bounded_loop *loop, uint32_t at) {
    uint32_t arm = loop->test.arm;
    bool is_leaving = arm && at > arm && at < inst_of(ranges, arm)->link;
    bool has_passed = at > loop->test.position && at <= loop->end && !is_leaving;
    return loop->passes - (has_passed && loop->passes);
}

static struct range combine(uint32_t op, const struct range operands[2], uint64_t mask) {
    struct range a = operands[0];
    struct range b = operands[1];
    bool is_constant = !b.span;
    switch (op) {
    case SpvOpIAdd:
        return sum(a, b);
    case SpvOpISub:
        return sum(a, negative(b));
    case SpvOpIMul:
        return is_constant ? drift(b, highest(a)) : up_to(mask, mask);
    case SpvOpUMod:
        return up_to(lowest(b) ? highest(b) - 1 : mask, mask);
    case SpvOpShiftRightLogical:
        return up_to(is_constant && b.start < 64 && mask >> b.start ? highest(a) >> b.start : mask, mask);
    case SpvOpBitwiseAnd:
    case SPV_GLSL(UMin):
        return up_to(smaller(highest(a), highest(b)), mask);
    case SpvOpLogicalAnd:
        return truth(highest(a) && highest(b), !lowest(a) || !lowest(b));
    case SpvOpLogicalOr:
        return truth(highest(a) || highest(b), !lowest(a) && !lowest(b));
    case SpvOpIEqual:
        return equality(a, b);
    case SpvOpINotEqual:
        return complement(equality(a, b));
    default:
        return order_of(op) ? compare(order_of(op), operands) : up_to(mask, mask);
    }
}

/* NOLINTBEGIN(misc-no-recursion): bounded by `steps_left` */

static struct range range_of(struct ranges *ranges, ir_value value, uint32_t index, uint32_t at);

/* What a value adds to a loop's phi. Returns false unless it is such a sum, or the phi itself. */
static bool offset_from(struct ranges *ranges, struct ir_lane phi, ir_value value, uint32_t at,
                        struct range *offset) {
    struct ir_lane lane = simulation_origin(&ranges->simulation, value, phi.index);
    const struct ir_inst *inst = inst_of(ranges, lane.value);
    *offset = exactly(0, mask_of(ranges, phi.value));
    if (ir_same_lane(lane, phi))
        return true;
    if ((inst->op != SpvOpIAdd && inst->op != SpvOpISub) ||
        !ir_same_lane(simulation_origin(&ranges->simulation, inst->operands[0], lane.index), phi))
        return false;
    *offset = range_of(ranges, inst->operands[1], lane.index, at);
    *offset = inst->op == SpvOpISub ? negative(*offset) : *offset;
    return true;
}

static struct range range_of_phi(struct ranges *ranges, struct ir_lane phi, uint32_t at, uint64_t mask) {
    const struct ir_inst *insts = ranges->simulation.body->insts.items;
    const uint32_t *operands = insts[phi.value].operands;
    uint32_t label = ir_label_of(insts, phi.value);
    if (insts[label].op == IR_END && insts[insts[label].scope].op == IR_IF && insts[phi.value].count == 2) {
        struct range first = range_of(ranges, operands[0], phi.index, at);
        return either(first, range_of(ranges, operands[1], phi.index, at));
    }
    for (const struct bounded_loop *loop = ranges->loops; loop < ranges->loops + ranges->loop_count; loop++) {
        struct range step;
        if (loop->opener == label && offset_from(ranges, phi, operands[IR_EDGE_BACK], loop->end, &step))
            return sum(range_of(ranges, operands[IR_EDGE_ENTRY], phi.index, label),
                       drift(step, rounds_before(ranges, loop, at)));
    }
    return up_to(mask, mask);
}

static struct range range_of_select(struct ranges *ranges, const struct ir_inst *inst, uint32_t index,
                                    uint32_t at) {
    struct range condition = range_of(ranges, inst->operands[SPV_SELECT_CONDITION], index, at);
    struct range first = range_of(
        ranges, inst->operands[is_exactly(condition, 0) ? SPV_SELECT_FALSE : SPV_SELECT_TRUE], index, at);
    return condition.span ? either(first, range_of(ranges, inst->operands[SPV_SELECT_FALSE], index, at))
                          : first;
}

static struct range range_of_all_or_any(struct ranges *ranges, const struct ir_inst *inst, uint32_t at) {
    uint32_t lanes = ir_lanes_in(ranges->simulation.module, ranges->simulation.body, inst->operands[0]);
    struct range pair[2] = {lanes ? exactly(inst->op == SpvOpAll, 1) : up_to(1, 1)};
    for (uint32_t i = 0; i < lanes; i++) {
        pair[1] = range_of(ranges, inst->operands[0], i, at);
        pair[0] = combine(inst->op == SpvOpAll ? SpvOpLogicalAnd : SpvOpLogicalOr, pair, 1);
    }
    return pair[0];
}

/* The range of a scalar, or of the lane of a vector that `index` names, as it is seen from a position. */
static struct range range_of(struct ranges *ranges, ir_value value, uint32_t index, uint32_t at) {
    uint64_t mask = mask_of(ranges, value);
    const struct ir_inst *inst = inst_of(ranges, value);
    if (!ranges->steps_left)
        return up_to(mask, mask);
    ranges->steps_left--;
    if (inst->op == SpvOpAll || inst->op == SpvOpAny)
        return range_of_all_or_any(ranges, inst, at);

    struct ir_lane lane = simulation_origin(&ranges->simulation, value, index);
    uint64_t bits;
    inst = inst_of(ranges, lane.value);
    if (ir_scalar_bits(ranges->simulation.module, lane.value, &bits))
        return exactly(bits, mask);
    if (inst->op == SpvOpPhi)
        return range_of_phi(ranges, lane, at, mask);
    if (inst->op == SpvOpSelect)
        return range_of_select(ranges, inst, lane.index, at);
    if (inst->op == SpvOpLogicalNot)
        return complement(range_of(ranges, inst->operands[0], lane.index, at));
    if (inst->op == SpvOpBitcast && mask_of(ranges, inst->operands[0]) == mask)
        return range_of(ranges, inst->operands[0], lane.index, at);
    if (ir_is_global(lane.value) || inst->count != 2)
        return up_to(mask, mask);
    struct range operands[2];
    for (uint32_t i = 0; i < 2; i++)
        operands[i] = range_of(ranges, inst->operands[i], lane.index, at);
    return combine(inst->op, operands, mask);
}

/* NOLINTEND(misc-no-recursion) */

static void allow_steps(struct ranges *ranges) {
    job_spend(ranges->simulation.module->job, MAX_EXPRESSION_SIZE / 4);
    ranges->steps_left = MAX_EXPRESSION_SIZE;
}

bool ranges_decide(struct ranges *ranges, uint32_t branch, bool *condition) {
    allow_steps(ranges);
    struct range range = range_of(ranges, inst_of(ranges, branch)->operands[IR_CONDITION], IR_WHOLE, branch);
    *condition = range.start;
    return !range.span;
}

/* ---- Loops ---- */

/* Finds the first value and the step of a counter, or of a counter plus a constant. */
static bool find_progression(struct ranges *ranges, uint32_t opener, ir_value value, struct range *first,
                             struct range *step) {
    const struct ir_inst *inst = inst_of(ranges, value);
    bool is_sum = inst->op == SpvOpIAdd || inst->op == SpvOpISub;
    struct ir_lane phi = {is_sum ? inst->operands[0] : value, IR_WHOLE};
    struct range offset;
    if (phi.value <= opener || phi.value >= ir_phis_end(ranges->simulation.body, opener))
        return false;
    const uint32_t *operands = inst_of(ranges, phi.value)->operands;
    if (!offset_from(ranges, phi, operands[IR_EDGE_BACK], opener, step) || step->span ||
        !offset_from(ranges, phi, value, opener, &offset) || offset.span)
        return false;
    *first = sum(range_of(ranges, operands[IR_EDGE_ENTRY], IR_WHOLE, opener), offset);
    return true;
}

/* How often a rising counter can be below a limit. UINT64_MAX if it may wrap around first. */
static uint64_t passes_below(struct range first, uint64_t step, struct range limit, bool or_equal) {
    if (!or_equal && !highest(limit))
        return 0;
    uint64_t last = highest(limit) - !or_equal;
    if (!step || step > limit.mask - last)
        return UINT64_MAX;
    return lowest(first) > last ? 0 : (last - lowest(first)) / step + 1;
}

static uint64_t passes_of(struct ranges *ranges, uint32_t opener, struct exit_test test) {
    const struct ir_inst *inst = inst_of(ranges, inst_of(ranges, test.position)->operands[IR_CONDITION]);
    const struct order *order = order_of(inst->op);
    for (uint32_t side = 0; order && side < 2; side++) {
        struct range first;
        struct range step;
        allow_steps(ranges);
        if (!find_progression(ranges, opener, inst->operands[side], &first, &step))
            continue;
        first = ordered(first, order);
        struct range limit = ordered(range_of(ranges, inst->operands[!side], IR_WHOLE, opener), order);
        bool or_equal = order->or_equal != test.leaves_on;
        bool stays_below = (side == order->lesser) != test.leaves_on;
        return stays_below
                   ? passes_below(first, step.start, limit, or_equal)
                   : passes_below(complement(first), negative(step).start, complement(limit), or_equal);
    }
    return UINT64_MAX;
}

/* For a counter that shifts, is a float or lies in a vector. */
static void bound_by_running(struct simulation *simulation, struct bounded_loop *loop) {
    struct loop_run run;
    simulation_start(simulation, loop->opener, &run);
    for (uint32_t round = 0; round < MAX_SIMULATED_ROUNDS; round++) {
        const struct exit_test *test = simulation_leaves(simulation, &run);
        if (test) {
            loop->test = *test;
            loop->passes = round;
        }
        if (test || !simulation_step(simulation, &run))
            break;
    }
    simulation_stop(simulation, &run);
}

void ranges_start(struct ranges *ranges, struct ir_module *module, const struct ir_body *body) {
    ranges->simulation.module = module;
    ranges->simulation.body = body;
    ranges->simulation.counter_count = ranges->loop_count = 0;
}

void ranges_move_to(struct ranges *ranges, uint32_t position) {
    while (ranges->loop_count && ranges->loops[ranges->loop_count - 1].end < position)
        ranges->loop_count--;
}

const struct bounded_loop *ranges_enter_loop(struct ranges *ranges, uint32_t opener) {
    struct bounded_loop loop = {.opener = opener,
                                .end = ir_scope_end(ranges->simulation.body->insts.items, opener),
                                .passes = UINT64_MAX};
    struct loop_run run = {0};
    ranges_move_to(ranges, opener);
    simulation_find_tests(&ranges->simulation, opener, &run);
    for (uint32_t i = 0; i < run.test_count; i++) {
        uint64_t passes = passes_of(ranges, opener, run.tests[i]);
        if (passes < loop.passes) {
            loop.test = run.tests[i];
            loop.passes = passes;
        }
    }
    if (loop.passes == UINT64_MAX && run.test_count > 1)
        bound_by_running(&ranges->simulation, &loop);
    if (loop.passes == UINT64_MAX || ranges->loop_count == MAX_BOUNDED_LOOPS)
        return NULL;
    ranges->loops[ranges->loop_count] = loop;
    return &ranges->loops[ranges->loop_count++];
}
