#include "opt/trip_count.h"

#include "opt/fold.h"

enum {
    MAX_EXPRESSION_SIZE = 32,
    MAX_FINITE_ROUNDS = 64,
};

/* NOLINTBEGIN(misc-no-recursion): bounded by `steps_left` */

static bool compute(struct simulation *simulation, ir_value value, struct number *result);

/* The phi of a running loop is a counter; one that ends an `if` is known when the condition is. */
static bool compute_phi(struct simulation *simulation, uint32_t phi, struct number *result) {
    const struct ir_inst *insts = simulation->body->insts.items;
    for (uint32_t i = simulation->counter_count; i--;) {
        if (simulation->counters[i].phi == phi) {
            result->lanes[0] = simulation->counters[i].bits;
            return simulation->counters[i].is_known;
        }
    }
    const struct ir_inst *label = &insts[ir_label_of(insts, phi)];
    const struct ir_inst *branch = &insts[label->scope];
    struct number condition;
    if (label->op != IR_END || branch->op != IR_IF ||
        !compute(simulation, branch->operands[IR_CONDITION], &condition))
        return false;
    return compute(simulation, insts[phi].operands[condition.lanes[0] == branch->operands[IR_NEGATED]],
                   result);
}

static bool compute(struct simulation *simulation, ir_value value, struct number *result) {
    struct ir_module *module = simulation->module;
    const struct ir_inst *inst = ir_def(module, simulation->body, value);
    if (!simulation->steps_left || !fold_shape_of(module, inst->type, result) || result->lane_count != 1)
        return false;
    simulation->steps_left--;
    if (ir_is_global(value))
        return ir_scalar_bits(module, value, &result->lanes[0]);
    if (inst->op == SpvOpPhi)
        return compute_phi(simulation, value, result);
    if (!evaluate_knows(inst->op) || inst->count > 3 || ir_attr_flags(module, inst->attrs) & IR_ATTR_OTHER)
        return false;

    struct number operands[3];
    bool is_logical = inst->op == SpvOpLogicalAnd || inst->op == SpvOpLogicalOr;
    bool all_known = true;
    for (uint32_t i = 0; i < inst->count; i++) {
        bool is_known = ir_operand_is_value(inst, i) && compute(simulation, inst->operands[i], &operands[i]);
        if (is_known && inst->op == SpvOpSelect)
            return compute(simulation,
                           inst->operands[operands[i].lanes[0] ? SPV_SELECT_TRUE : SPV_SELECT_FALSE], result);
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

static bool known_bits(struct simulation *simulation, ir_value value, uint64_t *bits) {
    struct number number;
    simulation->steps_left = MAX_EXPRESSION_SIZE;
    bool is_known = compute(simulation, value, &number);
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

/* For an `if` at the top of a loop's body: whether an arm can neither go on after it nor continue. */
static bool arm_leaves(const struct simulation *simulation, uint32_t marker, uint32_t continuing) {
    const struct ir_inst *insts = simulation->body->insts.items;
    const struct ir_inst *last = &insts[insts[marker].link - 1];
    return (last->op != IR_EXIT || last->scope != insts[marker].scope) &&
           !has_exit_to(simulation, marker, insts[marker].link, continuing);
}

static void find_tests(const struct simulation *simulation, uint32_t opener, struct loop_run *run) {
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

void simulation_start(struct simulation *simulation, uint32_t opener, struct loop_run *run) {
    const struct ir_inst *insts = simulation->body->insts.items;
    *run = (struct loop_run){.first_counter = simulation->counter_count};
    find_tests(simulation, opener, run);
    for (uint32_t phi = opener + 1, end = ir_phis_end(simulation->body, opener); phi < end; phi++) {
        struct counter counter = {.phi = phi, .is_known = true};
        if (!ir_is_removed(&insts[phi]) && simulation->counter_count < MAX_COUNTERS &&
            ir_op_of(simulation->module, insts[phi].type) != SpvOpTypeVector &&
            known_bits(simulation, insts[phi].operands[IR_EDGE_ENTRY], &counter.bits))
            simulation->counters[simulation->counter_count++] = counter;
    }
}

void simulation_stop(struct simulation *simulation, const struct loop_run *run) {
    simulation->counter_count = run->first_counter;
}

const struct exit_test *simulation_leaves(struct simulation *simulation, const struct loop_run *run) {
    for (uint32_t i = 0; i < run->test_count; i++) {
        const struct ir_inst *branch = &simulation->body->insts.items[run->tests[i].position];
        uint64_t bits;
        if (known_bits(simulation, branch->operands[IR_CONDITION], &bits) && bits == run->tests[i].leaves_on)
            return &run->tests[i];
    }
    return NULL;
}

bool simulation_step(struct simulation *simulation, const struct loop_run *run) {
    struct counter next[MAX_COUNTERS];
    bool has_changed = false;
    for (uint32_t i = run->first_counter; i < simulation->counter_count; i++) {
        next[i] = simulation->counters[i];
        ir_value back = simulation->body->insts.items[next[i].phi].operands[IR_EDGE_BACK];
        next[i].is_known = next[i].is_known && known_bits(simulation, back, &next[i].bits);
        has_changed |= next[i].is_known && next[i].bits != simulation->counters[i].bits;
    }
    for (uint32_t i = run->first_counter; i < simulation->counter_count; i++)
        simulation->counters[i] = next[i];
    return has_changed && run->test_count;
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
