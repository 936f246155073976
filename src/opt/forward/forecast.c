/*
 * Recognizes a loop that only copies:
 *
 *     for (i = 0; i < 64; i++) copy[i] = lights[first + i].position.xyz;
 *
 * Unrolling one pays only if `forward-copies` then removes the array, and otherwise leaves a great deal of
 * code. This is a forecast for unroll_plan.c; a wrong one costs size or a gain, and never a result.
 */
#include "opt/forward/parts.h"

#include "opt/analysis/trip_count.h"

enum {
    MAX_COPY_STEPS = 128,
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
    uint32_t start;
    uint32_t steps;
    regions sources;
};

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
    for (uint32_t depth = 0; term->op == SpvOpIAdd && depth < FORWARD_MAX_DEPTH; depth++)
        term = ir_def(module, forecast->body, term->operands[is_invariant(forecast, term->operands[0])]);
    return term->op == SpvOpIMul &&
           ir_scalar_bits(module, term->operands[!is_invariant(forecast, term->operands[0])], &factor) &&
           factor % divisor == 0;
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by `depth` */
static enum course course_of(struct forecast *forecast, ir_value value, uint32_t depth) {
    const struct ir_module *module = forecast->opt->module;
    if (is_invariant(forecast, value))
        return INVARIANT;
    const struct ir_inst *inst = &forecast->body->insts.items[value];
    if (inst->op == SpvOpPhi)
        return phi_takes_equal_steps(module, forecast->body, value) ? REGULAR : IRREGULAR;
    if (++forecast->steps > MAX_COPY_STEPS || depth == FORWARD_MAX_DEPTH)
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
    bool keeps_course = remake_cost(forecast->opt, inst) <= COST_LINEAR &&
                        (inst->op != SpvOpUDiv || divides_evenly(forecast, inst));
    return worst != REGULAR || keeps_course ? worst : IRREGULAR;
}

bool forecast_stores_copy(const struct optimizer *opt, const struct ir_body *body, uint32_t store,
                          uint32_t start, regions *sources) {
    struct forecast forecast = {.opt = opt, .body = body, .start = start};
    enum course course = course_of(&forecast, body->insts.items[store].operands[SPV_STORE_OBJECT], 0);
    job_spend(opt->job, forecast.steps);
    *sources |= forecast.sources;
    return course == REGULAR;
}

bool forecast_sources_last(const struct optimizer *opt, const struct ir_body *body, const struct local *local,
                           uint32_t start, regions sources) {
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
