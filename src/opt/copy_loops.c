/*
 * Recognizes a loop that only copies:
 *
 *     for (i = 0; i < 64; i++) copy[i] = lights[first + i].position.xyz;
 *
 * Unrolling one pays only if `forward-copies` then removes the array, and otherwise leaves a great deal of
 * code. This is a forecast for unroll_plan.c; a wrong one costs size or a gain, and never a result.
 */
#include "opt/copy_loops.h"

#include "opt/forward_elements.h"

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

static bool takes_equal_steps(const struct forecast *forecast, uint32_t phi) {
    const struct ir_module *module = forecast->opt->module;
    const struct ir_inst *insts = forecast->body->insts.items;
    if (insts[ir_label_of(insts, phi)].op != IR_LOOP)
        return false;
    const struct ir_inst *step = ir_def(module, forecast->body, insts[phi].operands[IR_EDGE_BACK]);
    return (step->op == SpvOpIAdd || step->op == SpvOpISub) && step->operands[0] == phi &&
           ir_is_constant(module, step->operands[1]);
}

/* (i * 48 + 16) / 16, which is how Tint finds an element of a uniform buffer. */
static bool divides_evenly(const struct forecast *forecast, const struct ir_inst *division) {
    const struct ir_module *module = forecast->opt->module;
    uint64_t divisor;
    uint64_t factor;
    if (division->op != SpvOpUDiv || !ir_scalar_bits(module, division->operands[1], &divisor) || !divisor)
        return false;
    const struct ir_inst *term = ir_def(module, forecast->body, division->operands[0]);
    if (term->op == SpvOpIAdd)
        term = ir_def(module, forecast->body, term->operands[ir_is_constant(module, term->operands[0])]);
    return term->op == SpvOpIMul && ir_scalar_bits(module, term->operands[1], &factor) &&
           factor % divisor == 0;
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by `depth` */
static enum course course_of(struct forecast *forecast, ir_value value, uint32_t depth) {
    const struct ir_module *module = forecast->opt->module;
    if (ir_is_global(value) || value < forecast->start)
        return INVARIANT;
    if (indexes_target(forecast, value))
        return REGULAR;
    const struct ir_inst *inst = &forecast->body->insts.items[value];
    if (inst->op == SpvOpPhi)
        return takes_equal_steps(forecast, value) ? REGULAR : IRREGULAR;
    if (++forecast->steps > MAX_COPY_STEPS || depth == MAX_COPY_DEPTH)
        return IRREGULAR;
    if (inst->op == SpvOpLoad && !memory_is_volatile(module, forecast->body, inst))
        forecast->sources |= memory_regions(module, forecast->body, inst->operands[SPV_POINTER]);
    else if (!(inst->flags & SPV_PURE))
        return IRREGULAR;

    enum course worst = INVARIANT;
    IR_FOR_VALUES (i, inst) {
        enum course course = course_of(forecast, inst->operands[i], depth + 1);
        worst = course > worst ? course : worst;
    }
    return worst != REGULAR || forward_may_repeat(module, inst) || divides_evenly(forecast, inst) ? worst
                                                                                                  : IRREGULAR;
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
        if (memory_written_by(opt->module, body, &body->insts.items[i]) & sources)
            return false;
    return true;
}
