/* The pipeline. docs/architecture.md says why it has this order. */
#include "opt/optimize.h"

#include "ir/write/write.h"
#include "opt/analysis/calls.h"
#include "opt/forward/forward.h"
#include "opt/freeze/freeze.h"
#include "opt/inline.h"
#include "opt/locals/promote.h"
#include "opt/simplify.h"
#include "opt/specialize.h"
#include "opt/unroll/unroll.h"
#include "opt/walk/inspect.h"

/* The edges that the reader gave to HLSL's discards may lead around a definition to its use. */
static void repair_discards(struct optimizer *opt, struct ir_body *body) {
    shape_body(&opt->shape, body);
    if (!shape_mark_discarding(&opt->shape, body))
        return;
    if (opt->shape.has_far_exits)
        shape_mark_crossed(&opt->shape, body);
    shape_find_escapes(&opt->shape, body);
    if (opt->shape.has_escapes)
        walk_body(opt, body, WALK_LEGALIZE);
}

static void finish_reading(struct optimizer *opt, struct ir_function *function) {
    opt->function = function;
    if (opt->module->has_hlsl_discards)
        repair_discards(opt, &function->body);
    inspect_input(opt, &function->body);
}

static void optimize_function(struct optimizer *opt, struct ir_function *function) {
    opt->function = function;
    if (!function->is_rebuilt)
        simplify_and_legalize(opt, &function->body);
    function->is_rebuilt = true;
}

/* Callers come first, so that a function whose calls are all pruned is never looked at. */
static void prune(struct optimizer *opt, const u32_vector *order, const ir_value *substitutes) {
    struct ir_module *module = opt->module;
    for (uint32_t i = 0; i < order->count; i++) {
        struct ir_function *function = &module->functions.items[order->items[i]];
        function->is_called &= !runs(opt, PASS_DCE) || ir_has(module, function->value, IR_EXTERNAL);
    }
    for (uint32_t i = 0; i < module->entry_points.count; i++)
        ir_function_of(module, module->entry_points.items[i].function)->is_called = true;

    opt->walk.substitutes = substitutes;
    for (uint32_t i = order->count; i--;) {
        struct ir_function *function = &module->functions.items[order->items[i]];
        if (!function->is_called)
            continue;
        opt->function = function;
        scan_body(&opt->scan, &function->body);
        shape_body(&opt->shape, &function->body);
        promote_plan(opt, &function->body, false);
        walk_and_sweep(opt, &function->body, WALK_SIMPLIFY);
        uint32_t position = 0;
        for (struct ir_function *callee; (callee = next_callee(module, &function->body, &position));)
            callee->is_called = true;
    }
    opt->walk.substitutes = NULL;
}

/* Bodies that were inlined everywhere make room for the walks to come. */
static void release_unlisted(struct ir_module *module, const u32_vector *order) {
    bool *is_listed = JOB_NEW(module->job, bool, module->functions.count);
    for (uint32_t i = 0; i < order->count; i++)
        is_listed[order->items[i]] = true;
    for (uint32_t i = 0; i < module->functions.count; i++)
        if (!is_listed[i])
            VECTOR_RELEASE(module->job, module->functions.items[i].body.insts);
}

static struct spv_module write(struct optimizer *opt) {
    VECTOR_RELEASE(opt->job, opt->builder->body.insts);
    VECTOR_RELEASE(opt->job, opt->walk.maps);
    VECTOR_RELEASE(opt->job, opt->scan.locals);
    struct ir_write_options options = {.keep_unused_functions = !runs(opt, PASS_DCE),
                                       .keep_unused_globals = !runs(opt, PASS_COMPACT)};
    struct ir_write_counts dropped;
    struct spv_module output = ir_write(opt->module, &options, &dropped);
    opt->rewrites[PASS_DCE] += dropped.functions;
    opt->rewrites[PASS_COMPACT] += dropped.globals;
    return output;
}

static uint32_t instruction_count(const struct ir_module *module) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < module->functions.count; i++)
        count += module->functions.items[i].body.insts.count;
    return count;
}

struct spv_module optimize(struct ir_module *module, struct ir_builder *builder,
                           const struct optimize_request *request) {
    struct optimizer *opt = JOB_NEW(module->job, struct optimizer, 1);
    opt->job = module->job;
    opt->module = module;
    opt->builder = builder;
    opt->passes = request->passes;
    opt->options = request->options;
    opt->rewrites = request->rewrites;
    opt->scan.module = module;
    opt->shape.module = module;
    opt->shape.folds = runs(opt, PASS_FOLD);
    opt->unroll_budget = unroll_budget_new(opt, instruction_count(module));
    opt->forwarding = forward_new(opt->job, instruction_count(module));
    bool keeps_all = !runs(opt, PASS_DCE);
    u32_vector functions = {0};

    for (uint32_t i = 0; i < module->functions.count; i++)
        finish_reading(opt, &module->functions.items[i]);
    if (runs(opt, PASS_SPECIALIZE) && request->options->flags & VKHONE_SPECIALIZE) {
        const ir_value *substitutes = specialize(opt, request->options);
        list_functions(module, keeps_all, &functions);
        if (substitutes)
            prune(opt, &functions, substitutes);
    }
    list_functions(module, keeps_all, &functions);
    if (runs(opt, PASS_INLINE)) {
        inline_calls(opt, &functions);
        list_functions(module, keeps_all, &functions);
    }
    release_unlisted(module, &functions);
    scan_ownership(&opt->scan, &functions);
    if (runs(opt, PASS_FREEZE) && freeze_is_requested(request->options))
        freeze(opt, &functions, request->reviewer);
    for (uint32_t i = 0; i < functions.count; i++)
        optimize_function(opt, &module->functions.items[functions.items[i]]);
    return write(opt);
}
