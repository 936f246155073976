/*
 * Replaces a call by the called function's body, in a block that each return exits:
 *
 *     y = f(x);    =>    block { if (x < 0) exit with 0;  exit with x; }  y = phi(0, x);
 *
 * Pointers are passed as they are, so aliasing is unchanged. What to inline is settled before anything is
 * copied: the largest callees stay calls until the whole module fits its budget.
 */
#include "opt/inline.h"

#include "opt/analysis/calls.h"

enum {
    /* The module may grow to this many eighths of its size, and by FREE_GROWTH instructions more. */
    GROWTH = 64,
    UNSPECIALIZED_GROWTH = 10, /* most of it may be pruned once the values are known */
    FREE_GROWTH = 512,
    CALL_COST = 12, /* no larger body makes a module smaller by being inlined everywhere */
    NESTING_MARGIN = 8,
};

struct callee {
    uint32_t first_call, end_call; /* its own calls, in `calls` */
    uint32_t call_count;
    uint64_t size; /* with its inlined calls */
    bool may_inline;
    bool may_abort; /* it may end the invocation, which no continue construct may hold */
    bool is_inlined;
    bool is_needed; /* it stays a function */
};

struct inline_plan {
    struct callee *callees; /* by function */
    u32_vector calls;
};

static uint32_t index_of(const struct optimizer *opt, const struct ir_function *function) {
    return (uint32_t)(function - opt->module->functions.items);
}

/* The argument need not be Volatile or Coherent itself, so the parameter has to stay. */
static bool has_volatile_parameter(const struct optimizer *opt, const struct ir_function *function) {
    for (uint32_t i = 1; i <= function->parameter_count; i++)
        if (has_attr(opt, function->body.insts.items[i].attrs, IR_ATTR_VOLATILE))
            return true;
    return false;
}

static void survey(struct optimizer *opt, uint32_t index) {
    struct inline_plan *plan = opt->inline_plan;
    const struct ir_function *function = &opt->module->functions.items[index];
    const struct ir_inst *declaration = ir_global(opt->module, function->value);
    struct callee *callee = &plan->callees[index];
    uint32_t returns = 0;
    callee->first_call = plan->calls.count;
    const ir_stream *insts = &function->body.insts;
    for (const struct ir_inst *inst = insts->items, *end = inst + insts->count; inst < end; inst++) {
        if (inst->flags & SPV_REMOVABLE)
            continue;
        if (inst->op == SpvOpFunctionCall) {
            uint32_t called = ir_global(opt->module, inst->operands[SPV_CALL_FUNCTION])->function;
            VECTOR_PUSH(opt->job, plan->calls, called);
            plan->callees[called].call_count++;
            callee->may_abort |= plan->callees[called].may_abort;
        } else if (inst->flags & SPV_TERMINATES) {
            bool is_return = inst->op == SpvOpReturn || inst->op == SpvOpReturnValue;
            returns += is_return;
            callee->may_abort |= !is_return;
        } else {
            callee->may_abort |= ir_is_hlsl_discard(inst);
        }
    }
    callee->end_call = plan->calls.count;
    bool merges_handles = returns > 1 && ir_op_of(opt->module, declaration->type) != SpvOpTypeVoid &&
                          ir_has(opt->module, declaration->type, IR_HANDLE | IR_MEMORY_ONLY);
    callee->may_inline = !merges_handles && !has_volatile_parameter(opt, function) &&
                         !(declaration->operands[SPV_FUNCTION_CONTROL] & SpvFunctionControlDontInlineMask);
}

/* Inlines the functions with one call and those of at most `limit` instructions. Returns the module's size.
 */
static uint64_t try_limit(const struct optimizer *opt, const u32_vector *order, uint64_t limit) {
    const struct inline_plan *plan = opt->inline_plan;
    uint64_t total = 0;
    job_spend(opt->job, order->count + plan->calls.count);
    for (uint32_t i = 0; i < order->count; i++) {
        struct callee *callee = &plan->callees[order->items[i]];
        callee->size = opt->module->functions.items[order->items[i]].body.insts.count;
        for (uint32_t call = callee->first_call; call < callee->end_call; call++) {
            const struct callee *called = &plan->callees[plan->calls.items[call]];
            callee->size += called->is_inlined ? called->size : 0;
        }
        callee->is_inlined =
            callee->may_inline && callee->call_count && (callee->call_count == 1 || callee->size <= limit);
        total += callee->is_inlined ? 0 : callee->size;
    }
    return total;
}

static bool awaits_values(const struct ir_module *module) {
    for (uint32_t i = 1; i < module->globals.count; i++)
        if (ir_is_spec_scalar(module->globals.items[i].op))
            return true;
    return false;
}

static void choose(struct optimizer *opt, const u32_vector *order) {
    uint64_t size = 0;
    for (uint32_t i = 0; i < order->count; i++) {
        survey(opt, order->items[i]);
        size += opt->module->functions.items[order->items[i]].body.insts.count;
    }
    uint64_t budget = size * (awaits_values(opt->module) ? UNSPECIALIZED_GROWTH : GROWTH) / 8 + FREE_GROWTH;
    uint64_t limit = opt->passes->for_size ? CALL_COST : budget;
    while (try_limit(opt, order, limit) > budget && limit)
        limit = limit * 3 / 4;
}

void inline_calls(struct optimizer *opt, const u32_vector *order) {
    struct ir_module *module = opt->module;
    if (module->functions.count < 2)
        return;
    struct inline_plan *plan = opt->inline_plan = JOB_NEW(opt->job, struct inline_plan, 1);
    plan->callees = JOB_NEW(opt->job, struct callee, module->functions.count);
    choose(opt, order);

    /* Callers come first, so that only the functions that stay are rebuilt. */
    for (uint32_t i = order->count; i--;) {
        const struct callee *callee = &plan->callees[order->items[i]];
        struct ir_body *body = &module->functions.items[order->items[i]].body;
        if ((callee->is_inlined && !callee->is_needed) || callee->first_call == callee->end_call)
            continue;
        VECTOR_RESERVE(opt->job, opt->builder->body.insts, callee->size + callee->size / 8);
        opt->function = &module->functions.items[order->items[i]];
        walk_body(opt, body, WALK_INLINE);
    }
}

static bool can_inline_here(const struct optimizer *opt, const struct ir_function *function,
                            const struct ir_inst *call) {
    const struct callee *callee = &opt->inline_plan->callees[index_of(opt, function)];
    if (call->count != SPV_CALL_ARGUMENTS + function->parameter_count)
        job_fail(opt->job, VKHONE_MALFORMED, "the call with id %u has the wrong number of arguments",
                 call->origin);
    return callee->is_inlined && !(callee->may_abort && opt->builder->continuing) &&
           opt->builder->scopes.count + function->body.depth + NESTING_MARGIN < SPV_MAX_NESTING;
}

bool inline_call(struct optimizer *opt, uint32_t position) {
    struct walk *walk = &opt->walk;
    const struct ir_inst *call = &walk->insts[position];
    const struct ir_function *function = ir_function_of(opt->module, call->operands[SPV_CALL_FUNCTION]);
    if (!can_inline_here(opt, function, call)) {
        opt->inline_plan->callees[index_of(opt, function)].is_needed = true;
        return false;
    }
    VECTOR_RESET(opt->job, walk->scratch, function->parameter_count);
    for (uint32_t i = 0; i < function->parameter_count; i++)
        walk->scratch.items[i] = walk_value(opt, call->operands[SPV_CALL_ARGUMENTS + i]);

    ir_open_block(opt->builder);
    bool is_relaxed = ir_attr_flags(opt->module, call->attrs) == IR_ATTR_RELAXED;
    walk_push(opt, CONSTRUCT_CALL, position)->result =
        ir_new_slots(opt->builder, 1, call->type, 0, is_relaxed ? call->attrs : 0);
    walk_enter(opt, &function->body, position);
    for (uint32_t i = 0; i < function->parameter_count; i++, walk->position++)
        walk_bind(opt, walk->position,
                  keep_non_uniform(opt, walk->scratch.items[i], walk->insts[walk->position].attrs));
    opt->rewrites[PASS_INLINE]++;
    return true;
}

bool inline_return(struct optimizer *opt, uint32_t position) {
    struct walk *walk = &opt->walk;
    uint32_t op = walk->insts[position].op;
    if (walk->frames.count == 1 || (op != SpvOpReturn && op != SpvOpReturnValue))
        return false;
    const struct construct *call = &walk->constructs.items[VECTOR_LAST(walk->frames).construct];
    if (op == SpvOpReturnValue)
        ir_send(opt->builder, call->result, walk_value(opt, walk->insts[position].operands[0]));
    ir_exit(opt->builder, call->scope, IR_TO_END);
    return true;
}

void inline_finish(struct optimizer *opt) {
    ir_slot result = VECTOR_POP(opt->walk.constructs).result;
    ir_end(opt->builder);
    uint32_t position = walk_leave(opt);
    const struct ir_inst *call = &opt->walk.insts[position];
    if (opt->builder->reachable && ir_op_of(opt->module, call->type) != SpvOpTypeVoid)
        walk_bind(opt, position, keep_non_uniform(opt, ir_receive(opt->builder, result), call->attrs));
}
