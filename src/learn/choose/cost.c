/*
 * Both arms of a branch count, since code that is skipped still takes registers, and keeps what follows from
 * being folded. A uniform at a fixed place is as cheap as a constant, so freezing it saves only what folds.
 */
#include "learn/choose/cost.h"

#include "opt/analysis/trip_count.h"

enum {
    SIMPLE_COST = 1,
    INDEX_COST = 4,
    PRODUCT_COST = 4, /* of integers */
    BRANCH_COST = 4,
    ACCESS_COST = 4,
    FLOAT_QUOTIENT_COST = 4,
    CONSTANT_QUOTIENT_COST = 6,
    QUOTIENT_COST = 32, /* no GPU divides integers in hardware */

    /* How often a loop is taken to run. A known bound never looks worse than an unknown one. */
    UNKNOWN_ROUNDS = 32,
    BOUNDED_ROUNDS = 28,
    MAX_WEIGHED_DEPTH = 6,
};

static bool is_power_of_two(const struct ir_module *module, ir_value value) {
    uint64_t bits;
    return ir_is_constant(module, value) && ir_scalar_bits(module, value, &bits) && !(bits & (bits - 1));
}

static bool has_constant_operand(const struct ir_module *module, const struct ir_inst *inst) {
    IR_FOR_VALUES (i, inst)
        if (ir_is_constant(module, inst->operands[i]))
            return true;
    return false;
}

static uint32_t rounds_of(struct ir_module *module, const struct ir_body *body, uint32_t opener) {
    struct simulation simulation = {.module = module, .body = body};
    struct loop_run run;
    simulation_start(&simulation, opener, &run);
    for (uint32_t round = 0; round < BOUNDED_ROUNDS; round++) {
        if (simulation_leaves(&simulation, &run))
            return round ? round : 1;
        if (!simulation_step(&simulation, &run))
            break;
    }
    for (uint32_t i = 0; i < run.test_count; i++) {
        ir_value condition = body->insts.items[run.tests[i].position].operands[IR_CONDITION];
        if (has_constant_operand(module, ir_def(module, body, condition)))
            return BOUNDED_ROUNDS;
    }
    return UNKNOWN_ROUNDS;
}

static uint32_t cost_of_chain(const struct ir_module *module, const struct ir_inst *chain) {
    uint32_t cost = 0;
    for (uint32_t i = SPV_CHAIN_INDICES; i < chain->count; i++)
        cost += ir_is_global(chain->operands[i]) ? 0 : INDEX_COST;
    return ir_pointee(module, chain->type) ? cost : SIMPLE_COST;
}

static bool reads_uniform(const struct ir_module *module, const struct ir_body *body,
                          const struct ir_inst *load) {
    uint32_t storage_class =
        ir_storage_class(module, ir_def(module, body, load->operands[SPV_POINTER])->type);
    return storage_class == SpvStorageClassPushConstant || storage_class == SpvStorageClassUniform ||
           storage_class == SpvStorageClassUniformConstant;
}

static uint32_t cost_of_lane(const struct ir_module *module, const struct ir_inst *inst) {
    switch (inst->op) {
    case SpvOpIMul:
        return is_power_of_two(module, inst->operands[0]) || is_power_of_two(module, inst->operands[1])
                   ? SIMPLE_COST
                   : PRODUCT_COST;
    case SpvOpUMulExtended:
    case SpvOpSMulExtended:
        return 2 * PRODUCT_COST;
    case SpvOpUDiv:
    case SpvOpSDiv:
    case SpvOpUMod:
    case SpvOpSMod:
    case SpvOpSRem:
        if (!ir_is_constant(module, inst->operands[1]))
            return QUOTIENT_COST;
        return is_power_of_two(module, inst->operands[1]) ? SIMPLE_COST : CONSTANT_QUOTIENT_COST;
    case SpvOpFDiv:
        return ir_is_constant(module, inst->operands[1]) ? SIMPLE_COST : FLOAT_QUOTIENT_COST;
    default:
        return inst->flags & SPV_PURE ? SIMPLE_COST : ACCESS_COST;
    }
}

static uint32_t cost_of(const struct ir_module *module, const struct ir_body *body,
                        const struct ir_inst *inst) {
    switch (inst->op) {
    case SpvOpNop:
    case SpvOpPhi:
    case SpvOpVariable:
    case SpvOpBitcast:
    case SpvOpCopyObject:
    case SpvOpCompositeConstruct:
    case SpvOpCompositeExtract:
    case SpvOpCompositeInsert:
    case SpvOpVectorShuffle:
        return 0;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        return cost_of_chain(module, inst);
    case SpvOpLoad:
        return reads_uniform(module, body, inst) ? 0 : ACCESS_COST;
    case IR_IF:
    case IR_CASE:
    case IR_REPEAT:
        return BRANCH_COST;
    default:
        if (ir_is_control(inst->op))
            return 0;
        uint32_t lanes = ir_lane_count(module, inst->type);
        return (lanes ? lanes : 1) * cost_of_lane(module, inst);
    }
}

struct cost cost_of_body(struct ir_module *module, const struct ir_body *body) {
    const struct ir_inst *insts = body->insts.items;
    double weights[MAX_WEIGHED_DEPTH + 1] = {1};
    struct cost cost = {0};
    for (uint32_t i = 1, depth = 0; i < body->insts.count; i++) {
        if (insts[i].op == IR_LOOP && ++depth <= MAX_WEIGHED_DEPTH)
            weights[depth] = weights[depth - 1] * rounds_of(module, body, i);
        depth -= insts[i].op == IR_END && insts[insts[i].scope].op == IR_LOOP;
        uint32_t once = cost_of(module, body, &insts[i]);
        cost.straight += once;
        cost.expected += once * weights[depth < MAX_WEIGHED_DEPTH ? depth : MAX_WEIGHED_DEPTH];
    }
    return cost;
}
