/*
 * Recognizes a loop that only copies:
 *
 *     for (i = 0; i < 64; i++) copy[i] = lights[first + i].position.xyz;
 *
 * Unrolling one pays only if `forward-copies` then removes the array, and otherwise leaves a great deal of
 * code. This is a forecast for unroll_plan.c; a wrong one costs size or a gain, and never a result.
 */
#include "opt/locals/copy_loops.h"

#include "opt/analysis/trip_count.h"
#include "opt/locals/forward_rules.h"

enum {
    MAX_COPY_STEPS = 128,
    MAX_COPY_DEPTH = 12,
};

/* How a value changes from round to round. An instruction does no better than its worst operand. */
enum course {
    INVARIANT,
    REGULAR, /* one formula gives it, from the number of the round */
    IRREGULAR,
};

struct forecast {
    const struct optimizer *opt;
    const struct ir_body *body;
    ir_value target;
    uint32_t start;
    uint32_t steps;
    regions sources;
};

/* An element that comes from the same place in its source needs no formula. */
static bool indexes_target(const struct forecast *forecast, ir_value value) {
    const struct ir_inst *chain = ir_def(forecast->opt->module, forecast->body, forecast->target);
    for (uint32_t i = SPV_CHAIN_INDICES; ir_is_chain(chain->op) && i < chain->count; i++)
        if (chain->operands[i] == value)
            return true;
    return false;
}

static bool is_invariant(const struct forecast *forecast, ir_value value) {
    return ir_is_global(value) || value < forecast->start;
}

/* (i * 48 + 16) / 16, which is how Tint and Slang find an element by its bytes. */
static bool divides_evenly(const struct forecast *forecast, const struct ir_inst *division) {
    const struct ir_module *module = forecast->opt->module;
    uint64_t divisor;
    uint64_t factor;
    if (!ir_scalar_bits(module, division->operands[1], &divisor) || !divisor)
        return false;
    const struct ir_inst *term = ir_def(module, forecast->body, division->operands[0]);
    for (uint32_t depth = 0; term->op == SpvOpIAdd && depth < MAX_COPY_DEPTH; depth++)
        term = ir_def(module, forecast->body, term->operands[is_invariant(forecast, term->operands[0])]);
    return term->op == SpvOpIMul &&
           ir_scalar_bits(module, term->operands[!is_invariant(forecast, term->operands[0])], &factor) &&
           factor % divisor == 0;
}

/* i / 4 and i % 4, which unpack an array of vectors. */
static bool has_short_period(const struct forecast *forecast, const struct ir_inst *inst) {
    uint64_t bits;
    if (inst->count != 2 || !ir_operand_is_value(inst, 1) ||
        !ir_scalar_bits(forecast->opt->module, inst->operands[1], &bits))
        return false;
    switch (inst->op) {
    case SpvOpUDiv:
    case SpvOpSDiv:
    case SpvOpUMod:
    case SpvOpSMod:
    case SpvOpSRem:
        return bits <= FORWARD_MAX_PERIOD;
    case SpvOpBitwiseAnd:
        return bits < FORWARD_MAX_PERIOD;
    case SpvOpShiftRightArithmetic:
        return bits < FORWARD_MAX_PERIOD && 1 << bits <= FORWARD_MAX_PERIOD;
    default:
        return false;
    }
}

static bool keeps_course(const struct forecast *forecast, const struct ir_inst *inst) {
    if (has_short_period(forecast, inst) || inst->op == SpvOpVectorExtractDynamic)
        return true;
    return inst->op == SpvOpUDiv ? divides_evenly(forecast, inst)
                                 : forward_may_repeat(forecast->opt->module, inst);
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by `depth` */
static enum course course_of(struct forecast *forecast, ir_value value, uint32_t depth) {
    const struct ir_module *module = forecast->opt->module;
    if (is_invariant(forecast, value))
        return INVARIANT;
    if (indexes_target(forecast, value))
        return REGULAR;
    const struct ir_inst *inst = &forecast->body->insts.items[value];
    if (inst->op == SpvOpPhi)
        return phi_takes_equal_steps(module, forecast->body, value) ? REGULAR : IRREGULAR;
    if (++forecast->steps > MAX_COPY_STEPS || depth == MAX_COPY_DEPTH)
        return IRREGULAR;
    if (inst->op == SpvOpLoad && !alias_is_volatile(module, forecast->body, inst))
        forecast->sources |= alias_regions(module, forecast->body, inst->operands[SPV_POINTER]);
    else if (!(inst->flags & SPV_PURE))
        return IRREGULAR;

    enum course worst = INVARIANT;
    IR_FOR_VALUES (i, inst) {
        enum course course = course_of(forecast, inst->operands[i], depth + 1);
        worst = course > worst ? course : worst;
    }
    return worst != REGULAR || keeps_course(forecast, inst) ? worst : IRREGULAR;
}

bool copy_loop_stores_copy(const struct optimizer *opt, const struct ir_body *body, uint32_t store,
                           uint32_t start, regions *sources) {
    const uint32_t *operands = body->insts.items[store].operands;
    struct forecast forecast = {.opt = opt, .body = body, .target = operands[SPV_POINTER], .start = start};
    enum course course = course_of(&forecast, operands[SPV_STORE_OBJECT], 0);
    job_spend(opt->job, forecast.steps);
    *sources |= forecast.sources;
    return course == REGULAR;
}

bool copy_loop_sources_last(const struct optimizer *opt, const struct ir_body *body,
                            const struct local *local, uint32_t start, regions sources) {
    const struct loop *loops = opt->scan.loops.items;
    uint32_t end = local->last_load;
    for (uint32_t i = local->last_load_loop; i && loops[i].opener > start; i = loops[i].parent)
        end = loops[i].end;
    job_spend(opt->job, sources && end > start ? (end - start) / 4 : 0);
    for (uint32_t i = start; sources && i < end; i++)
        if (alias_written_by(opt->module, body, &body->insts.items[i]) & sources)
            return false;
    return true;
}
