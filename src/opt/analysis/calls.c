#include "opt/analysis/calls.h"

#include "ir/globals.h"

enum visit {
    UNSEEN,
    OPEN,
    LISTED
};

struct call_site {
    uint32_t function;
    uint32_t position;
};

struct search {
    struct ir_module *module;
    uint8_t *visits;
    VECTOR(struct call_site) stack;
    u32_vector *order;
};

struct ir_function *next_callee(const struct ir_module *module, const struct ir_body *body,
                                uint32_t *position) {
    if (!(body->contents & IR_HAS_CALLS))
        return NULL;
    for (uint32_t i = *position + 1; i < body->insts.count; i++) {
        if (body->insts.items[i].op == SpvOpFunctionCall) {
            *position = i;
            return ir_function_of(module, body->insts.items[i].operands[SPV_CALL_FUNCTION]);
        }
    }
    return NULL;
}

static void enter(struct search *search, uint32_t function) {
    if (search->visits[function] == OPEN)
        job_fail(search->module->job, VKHONE_UNSUPPORTED, "a function calls itself");
    if (search->visits[function] == LISTED)
        return;
    search->visits[function] = OPEN;
    VECTOR_PUSH(search->module->job, search->stack, (struct call_site){function, 0});
}

static void search_from(struct search *search, uint32_t root) {
    struct ir_module *module = search->module;
    for (enter(search, root); search->stack.count;) {
        struct call_site *site = &VECTOR_LAST(search->stack);
        struct ir_function *callee =
            next_callee(module, &module->functions.items[site->function].body, &site->position);
        if (callee) {
            callee->is_called = true;
            enter(search, (uint32_t)(callee - module->functions.items));
        } else {
            search->visits[site->function] = LISTED;
            VECTOR_PUSH(module->job, *search->order, site->function);
            search->stack.count--;
        }
    }
}

void list_functions(struct ir_module *module, bool all, u32_vector *order) {
    struct search search = {
        .module = module, .visits = JOB_NEW(module->job, uint8_t, module->functions.count), .order = order};
    order->count = 0;
    for (uint32_t i = 0; i < module->functions.count; i++)
        module->functions.items[i].is_called = ir_has(module, module->functions.items[i].value, IR_EXTERNAL);
    for (uint32_t i = 0; i < module->entry_points.count; i++)
        search_from(&search, ir_global(module, module->entry_points.items[i].function)->function);
    for (uint32_t i = 0; i < module->functions.count; i++) {
        struct ir_function *function = &module->functions.items[i];
        if (search.visits[i] == UNSEEN && (all || function->is_called)) {
            function->is_called = true; /* whoever runs it, it is no entry point */
            search_from(&search, i);
        }
    }
}
