#include "opt/analysis/trip_count.h"

#include "ir/number.h"

enum {
    MAX_EXPRESSION_SIZE = 32,
    MAX_OPERANDS = 3,
    MAX_MOVES = 2, /* of a lane, from one vector into another */
    MAX_FINITE_ROUNDS = 64,
};

/* Whether each lane of a result depends on the same lane of the operands, and on no other. */
static bool keeps_lanes_apart(const struct simulation *simulation, const struct ir_inst *inst) {
    uint32_t lanes = ir_lane_count(simulation->module, inst->type);
    for (uint32_t i = 0; i < inst->count; i++)
        if (!ir_operand_is_value(inst, i) ||
            (ir_lanes_in(simulation->module, simulation->body, inst->operands[i]) != lanes &&
             (inst->op != SpvOpSelect || i != SPV_SELECT_CONDITION)))
            return false;
    return !lanes || inst->op < SPV_GLSL_BASE;
}

struct ir_lane simulation_origin(const struct simulation *simulation, ir_value value, uint32_t index) {
    struct ir_module *module = simulation->module;
    struct ir_lane lane = {value, ir_lanes_in(module, simulation->body, value) ? index : IR_WHOLE};
    for (uint32_t moves = 0; moves < MAX_MOVES; moves++) {
        lane = ir_as_component(module, simulation->body, lane);
        if (lane.index == IR_WHOLE)
            break;
        lane = ir_trace_lane(module, simulation->body, lane);
    }
    const struct ir_inst *inst = ir_def(module, simulation->body, lane.value);
    bool is_runnable =
        ir_is_global(lane.value) || inst->op == SpvOpPhi ||
        (evaluate_knows(inst->op) && inst->count <= MAX_OPERANDS &&
         !(ir_attr_flags(module, inst->attrs) & IR_ATTR_OTHER) && keeps_lanes_apart(simulation, inst));
    return is_runnable ? lane : (struct ir_lane){0, IR_WHOLE};
}

/* NOLINTBEGIN(misc-no-recursion): bounded by `steps_left` */

static bool compute(struct simulation *simulation, ir_value value, uint32_t index, struct number *result);

/* The phi of a running loop is a counter; one that ends an `if` is known when the condition is. */
static bool compute_phi(struct simulation *simulation, struct ir_lane phi, struct number *result) {
    const struct ir_inst *insts = simulation->body->insts.items;
    for (uint32_t i = simulation->counter_count; i--;) {
        const struct counter *counter = &simulation->counters[i];
        if (ir_same_lane(counter->phi, phi)) {
            result->lanes[0] = counter->bits;
            return counter->is_known;
        }
    }
    const struct ir_inst *label = &insts[ir_label_of(insts, phi.value)];
    const struct ir_inst *branch = &insts[label->scope];
    struct number condition;
    if (label->op != IR_END || branch->op != IR_IF ||
        !compute(simulation, branch->operands[IR_CONDITION], IR_WHOLE, &condition))
        return false;
    return compute(simulation, insts[phi.value].operands[condition.lanes[0] == branch->operands[IR_NEGATED]],
                   phi.index, result);
}

/* Computes a scalar, or the lane of a vector that `index` names. */
static bool compute(struct simulation *simulation, ir_value value, uint32_t index, struct number *result) {
    struct ir_module *module = simulation->module;
    struct ir_lane lane = simulation_origin(simulation, value, index);
    const struct ir_inst *inst = ir_def(module, simulation->body, lane.value);
    if (!simulation->steps_left || !lane.value ||
        !ir_number_shape(module, ir_lane_type(module, inst->type), result))
        return false;
    simulation->steps_left--;
    if (ir_is_global(lane.value))
        return ir_scalar_bits(module, lane.value, &result->lanes[0]);
    if (inst->op == SpvOpPhi)
        return compute_phi(simulation, lane, result);

    struct number operands[MAX_OPERANDS];
    bool is_logical = inst->op == SpvOpLogicalAnd || inst->op == SpvOpLogicalOr;
    bool all_known = true;
    for (uint32_t i = 0; i < inst->count; i++) {
        bool is_known = compute(simulation, inst->operands[i], lane.index, &operands[i]);
        if (is_known && inst->op == SpvOpSelect)
            return compute(simulation,
                           inst->operands[operands[i].lanes[0] ? SPV_SELECT_TRUE : SPV_SELECT_FALSE],
                           lane.index, result);
        if (is_known && is_logical && operands[i].lanes[0] == (inst->op == SpvOpLogicalOr)) {
            *result = operands[i];
            return true;
        }
        if (!is_known && !is_logical)
            return false;
        all_known &= is_known;
    }
    /* A float counter must step without rounding, so that no driver can count differently. */
    return all_known && evaluate(inst->op, operands, inst->count, true, result);
}

/* NOLINTEND(misc-no-recursion) */

static bool known_bits(struct simulation *simulation, ir_value value, uint32_t index, uint64_t *bits) {
    struct number number;
    simulation->steps_left = MAX_EXPRESSION_SIZE;
    bool is_known = compute(simulation, value, index, &number);
    job_spend(simulation->module->job, MAX_EXPRESSION_SIZE - simulation->steps_left);
    *bits = is_known ? number.lanes[0] : 0;
    return is_known;
}

static bool has_exit_to(const struct simulation *simulation, uint32_t start, uint32_t end, uint32_t label) {
    const struct ir_inst *insts = simulation->body->insts.items;
    job_spend(simulation->module->job, (end - start) / 4);
    for (uint32_t i = start; i < end; i++)
        if (insts[i].op == IR_EXIT && insts[i].link == label)
            return true;
    return false;
}

/* For an `if` at the top of a loop's body: whether an arm leaves the loop, itself or right after its end. */
static bool arm_leaves(const struct simulation *simulation, uint32_t marker, uint32_t continuing) {
    const struct ir_inst *insts = simulation->body->insts.items;
    if (arm_reaches_end(insts, marker)) {
        const struct ir_inst *next =
            &insts[ir_skip_nops(insts, ir_phis_end(simulation->body, ir_scope_end(insts, marker)))];
        if (next->op != IR_EXIT || next->link == continuing)
            return false;
    }
    return !has_exit_to(simulation, marker, insts[marker].link, continuing);
}

void simulation_find_tests(const struct simulation *simulation, uint32_t opener, struct loop_run *run) {
    const struct ir_inst *insts = simulation->body->insts.items;
    uint32_t continuing = insts[opener].link;
    uint32_t last = insts[continuing].link - 1;
    for (uint32_t i = opener + 1; i < continuing && run->test_count < MAX_EXIT_TESTS - 1; i++) {
        if (!ir_opens_scope(insts[i].op))
            continue;
        bool negated = insts[i].op == IR_IF && insts[i].operands[IR_NEGATED];
        if (insts[i].op == IR_IF && arm_leaves(simulation, i, continuing))
            run->tests[run->test_count++] = (struct exit_test){i, i, !negated};
        else if (insts[i].op == IR_IF && arm_leaves(simulation, insts[i].link, continuing))
            run->tests[run->test_count++] = (struct exit_test){i, insts[i].link, negated};
        uint32_t end = ir_scope_end(insts, i);
        if (has_exit_to(simulation, i, end, continuing))
            break;
        i = end;
    }
    if (insts[last].op == IR_REPEAT && insts[last].operands[IR_CONDITION])
        run->tests[run->test_count++] = (struct exit_test){last, 0, insts[last].operands[IR_NEGATED]};
}

static void start_counters(struct simulation *simulation, uint32_t phi) {
    const struct ir_inst *inst = &simulation->body->insts.items[phi];
    uint32_t lanes = ir_lane_count(simulation->module, inst->type);
    for (uint32_t i = 0; i < (lanes ? lanes : 1) && i < NUMBER_MAX_LANES; i++) {
        struct counter counter = {.phi = {phi, lanes ? i : IR_WHOLE}, .is_known = true};
        if (simulation->counter_count < MAX_COUNTERS &&
            known_bits(simulation, inst->operands[IR_EDGE_ENTRY], counter.phi.index, &counter.bits))
            simulation->counters[simulation->counter_count++] = counter;
    }
}

void simulation_start(struct simulation *simulation, uint32_t opener, struct loop_run *run) {
    *run = (struct loop_run){.first_counter = simulation->counter_count};
    simulation_find_tests(simulation, opener, run);
    for (uint32_t phi = opener + 1, end = ir_phis_end(simulation->body, opener); phi < end; phi++)
        if (!ir_is_removed(&simulation->body->insts.items[phi]))
            start_counters(simulation, phi);
}

void simulation_stop(struct simulation *simulation, const struct loop_run *run) {
    simulation->counter_count = run->first_counter;
}

const struct exit_test *simulation_leaves(struct simulation *simulation, const struct loop_run *run) {
    for (uint32_t i = 0; i < run->test_count; i++) {
        const struct ir_inst *branch = &simulation->body->insts.items[run->tests[i].position];
        uint64_t bits;
        if (known_bits(simulation, branch->operands[IR_CONDITION], IR_WHOLE, &bits) &&
            bits == run->tests[i].leaves_on)
            return &run->tests[i];
    }
    return NULL;
}

bool simulation_step(struct simulation *simulation, const struct loop_run *run) {
    struct counter next[MAX_COUNTERS];
    bool has_changed = false;
    for (uint32_t i = run->first_counter; i < simulation->counter_count; i++) {
        next[i] = simulation->counters[i];
        ir_value back = simulation->body->insts.items[next[i].phi.value].operands[IR_EDGE_BACK];
        next[i].is_known = next[i].is_known && known_bits(simulation, back, next[i].phi.index, &next[i].bits);
        has_changed |= next[i].is_known && next[i].bits != simulation->counters[i].bits;
    }
    for (uint32_t i = run->first_counter; i < simulation->counter_count; i++)
        simulation->counters[i] = next[i];
    return has_changed && run->test_count;
}

/* Only a loop's phi can feed itself. */
bool phi_takes_equal_steps(const struct ir_module *module, const struct ir_body *body, uint32_t phi) {
    const struct ir_inst *inst = &body->insts.items[phi];
    const struct ir_inst *step = ir_def(module, body, inst->count == 2 ? inst->operands[IR_EDGE_BACK] : 0);
    return (step->op == SpvOpIAdd || step->op == SpvOpISub) && step->operands[0] == phi &&
           ir_is_constant(module, step->operands[1]);
}

/* `for (i = a; i < n; i++)` ends whatever a and n are, and even if n changes: nothing is above the largest i.
 */
static bool counts_up(const struct simulation *simulation, uint32_t opener, struct exit_test test) {
    const struct ir_module *module = simulation->module;
    const struct ir_body *body = simulation->body;
    const struct ir_inst *compare =
        ir_def(module, body, body->insts.items[test.position].operands[IR_CONDITION]);
    bool is_less = compare->op == SpvOpSLessThan || compare->op == SpvOpULessThan;
    bool is_not_less = compare->op == SpvOpSGreaterThanEqual || compare->op == SpvOpUGreaterThanEqual;
    if (!(test.leaves_on ? is_not_less : is_less))
        return false;
    ir_value phi = compare->operands[0];

    if (phi <= opener || phi >= ir_phis_end(body, opener))
        return false;
    const struct ir_inst *step = ir_def(module, body, body->insts.items[phi].operands[IR_EDGE_BACK]);
    uint64_t bits;
    return step->op == SpvOpIAdd && step->operands[0] == phi &&
           ir_scalar_bits(module, step->operands[1], &bits) && bits == 1;
}

bool loop_counts_from_zero(struct ir_module *module, const struct ir_body *body, uint32_t opener,
                           struct counted_loop *loop) {
    const struct ir_inst *insts = body->insts.items;
    struct simulation simulation = {.module = module, .body = body};
    struct loop_run run = {0};
    simulation_find_tests(&simulation, opener, &run);
    struct exit_test test = run.tests[0];
    if (run.test_count != 1 || !test.arm || !counts_up(&simulation, opener, test))
        return false;
    const struct ir_inst *compare = &insts[insts[test.position].operands[IR_CONDITION]];
    uint32_t staying = test.arm == test.position ? insts[test.position].link : test.position;
    uint32_t continuing = insts[opener].link;
    *loop = (struct counted_loop){
        .opener = opener,
        .end = ir_scope_end(insts, opener),
        .body = staying,
        .gap = {insts[staying].link,
                arm_reaches_end(insts, staying) ? ir_scope_end(insts, staying) : continuing},
        .counter = compare->operands[0],
        .limit = compare->operands[1],
        .is_signed = compare->op == SpvOpSLessThan || compare->op == SpvOpSGreaterThanEqual};
    for (uint32_t i = opener + 1; i < loop->end; i++) {
        bool leaves =
            insts[i].op == IR_EXIT && insts[i].link != continuing && insts[i].scope != test.position;
        if ((ir_opens_scope(insts[i].op) && i != test.position) || (leaves && loop_always_runs(loop, i)))
            return false;
    }
    uint64_t first;
    return ir_scalar_bits(module, insts[loop->counter].operands[IR_EDGE_ENTRY], &first) && first == 0;
}

ir_value loop_open_counter(struct ir_module *module, const struct ir_body *body, uint32_t opener) {
    const struct ir_inst *insts = body->insts.items;
    struct simulation simulation = {.module = module, .body = body};
    struct loop_run run = {0};
    simulation_find_tests(&simulation, opener, &run);
    if (run.test_count != 1 || !counts_up(&simulation, opener, run.tests[0]))
        return 0;
    const uint32_t *compared = insts[insts[run.tests[0].position].operands[IR_CONDITION]].operands;
    bool is_open =
        ir_is_constant(module, insts[compared[0]].operands[IR_EDGE_ENTRY]) && !ir_is_global(compared[1]);
    return is_open ? compared[0] : 0;
}

bool loop_is_finite(struct ir_module *module, const struct ir_body *body, uint32_t opener) {
    struct simulation simulation = {.module = module, .body = body};
    struct loop_run run;
    simulation_start(&simulation, opener, &run);
    for (uint32_t i = 0; i < run.test_count; i++)
        if (counts_up(&simulation, opener, run.tests[i]))
            return true;
    for (uint32_t round = 0; round < MAX_FINITE_ROUNDS; round++) {
        if (simulation_leaves(&simulation, &run))
            return true;
        if (!simulation_step(&simulation, &run))
            break;
    }
    return false;
}
