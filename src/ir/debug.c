#include "ir/debug.h"

enum {
    /* Unrolling copies bindings without counting them. Past these limits, debuggers are told less. */
    MAX_BINDINGS = 1 << 18,
    MAX_CALL_DEPTH = 64,
};

static ir_value debug_instruction(struct ir_module *module, uint32_t *operands, uint32_t count) {
    operands[SPV_EXT_SET] = module->debug_set;
    struct ir_inst inst = {.op = SpvOpExtInst,
                           .type = ir_global(module, module->debug_none)->type,
                           .count = (uint16_t)count,
                           .operands = operands,
                           .ids = ~(1U << SPV_EXT_NUMBER)};
    return ir_intern(module, &inst);
}

ir_value ir_empty_expression(struct ir_module *module) {
    return debug_instruction(module, (uint32_t[]){[SPV_EXT_NUMBER] = SPV_DEBUG_EXPRESSION}, SPV_EXT_OPERANDS);
}

static ir_value call_site(struct ir_module *module, ir_value line_number, ir_value scope, ir_value outer) {
    uint32_t operands[] = {[SPV_EXT_NUMBER] = SPV_DEBUG_INLINED_AT,
                           [SPV_DEBUG_CALL_LINE] = line_number,
                           [SPV_DEBUG_CALL_SCOPE] = scope,
                           [SPV_DEBUG_CALL_OUTER] = outer};
    return debug_instruction(module, operands, SPV_DEBUG_CALL_OUTER + (outer != 0));
}

static ir_value line_number_of(struct ir_module *module, struct ir_location location) {
    if (location.debug_line) {
        struct spv_inst line = spv_inst_at(module->job, &module->input, location.debug_line);
        return module->value_of_id[line.operands[SPV_DEBUG_LINE_START]];
    }
    return ir_uint(module,
                   location.op_line ? module->input.words[location.op_line + 1 + SPV_LINE_NUMBER] : 0);
}

static bool is_call_site(const struct ir_module *module, ir_value value) {
    const struct ir_inst *inst = ir_global(module, value);
    return spv_is_ext_inst(inst->op) && inst->count > SPV_DEBUG_CALL_SCOPE &&
           inst->operands[SPV_EXT_NUMBER] == SPV_DEBUG_INLINED_AT;
}

/* The callee may hold inlined code itself. Its chain of calls is made again, to end in the new one. */
uint32_t ir_inlined_location(struct ir_module *module, uint32_t line, uint32_t call_line) {
    struct ir_location location = ir_location(module, line);
    struct ir_location call = ir_location(module, call_line);
    if (!location.scope)
        return line;
    if (!call.scope)
        return ir_add_location(module, (struct ir_location){location.op_line, location.debug_line, 0, 0});

    struct ir_inst chain[MAX_CALL_DEPTH];
    uint32_t depth = 0;
    for (ir_value site = location.call; depth < MAX_CALL_DEPTH && is_call_site(module, site); depth++) {
        chain[depth] = *ir_global(module, site);
        site = chain[depth].count > SPV_DEBUG_CALL_OUTER ? chain[depth].operands[SPV_DEBUG_CALL_OUTER] : 0;
    }
    location.call = call_site(module, line_number_of(module, call), call.scope, call.call);
    while (depth--)
        location.call = call_site(module, chain[depth].operands[SPV_DEBUG_CALL_LINE],
                                  chain[depth].operands[SPV_DEBUG_CALL_SCOPE], location.call);
    return ir_add_location(module, location);
}

void ir_bind(struct job *job, struct ir_body *body, struct ir_binding binding) {
    binding.position = body->insts.count;
    if (body->bindings.count < MAX_BINDINGS)
        VECTOR_PUSH(job, body->bindings, binding);
}

uint32_t ir_first_binding(const struct ir_body *body, uint32_t position) {
    uint32_t low = 0;
    for (uint32_t high = body->bindings.count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (body->bindings.items[middle].position < position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void ir_doubt_bindings(struct ir_body *body, uint32_t opener, uint32_t end) {
    struct ir_binding *bindings = body->bindings.items;
    for (uint32_t i = ir_first_binding(body, opener + 1);
         i < body->bindings.count && bindings[i].position <= end; i++)
        if (!bindings[i].is_address)
            bindings[i].value = 0;
}

void ir_clamp_bindings(struct ir_body *body) {
    for (uint32_t i = body->bindings.count; i-- && body->bindings.items[i].position > body->insts.count;)
        body->bindings.items[i].position = body->insts.count;
}
