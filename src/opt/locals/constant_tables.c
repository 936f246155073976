/*
 * Initializes a constant array once, where the source fills a local with it before each use:
 *
 *     t = {3, 1, 4};  x = t[i];    =>    x = table[i];    with a Private `table = {3, 1, 4}`
 *
 * Compilers write this for every dynamic index into a constant, in every call and every round of a loop.
 * The table is never written, so all uses of the constant share it. `dce` then removes the local.
 */
#include "opt/locals/constant_tables.h"

struct constant_tables {
    u32_vector of_constant; /* the variable for each constant, by index */
};

static ir_value table_of(struct optimizer *opt, ir_value constant) {
    if (!opt->constant_tables)
        opt->constant_tables = JOB_NEW(opt->job, struct constant_tables, 1);
    uint32_t *known = vector_entry(opt->job, &opt->constant_tables->of_constant, ir_global_index(constant));
    if (!*known) {
        struct ir_inst table = {
            .op = SpvOpVariable,
            .type = ir_pointer_type(opt->module, SpvStorageClassPrivate, type_of(opt, constant)),
            .count = 2,
            .operands = (uint32_t[]){SpvStorageClassPrivate, constant},
            .ids = 1 << SPV_VARIABLE_INITIALIZER,
            .flags = IR_UNCHANGING};
        *known = ir_add_global(opt->module, &table);
        VECTOR_PUSH(opt->job, opt->module->variables, *known);
    }
    return *known;
}

/* The constant that will do for a value, or 0. Elements that were never stored repeat one that was. */
static ir_value constant_for(struct optimizer *opt, ir_value aggregate) {
    struct ir_module *module = opt->module;
    struct ir_inst def = def_of(opt, aggregate);
    if (ir_is_constant(module, aggregate))
        return aggregate;
    if (def.op != SpvOpCompositeConstruct || def.count != ir_part_count(module, def.type) ||
        ir_has(module, def.type, IR_HANDLE | IR_MEMORY_ONLY))
        return 0;
    ir_value known = 0;
    for (uint32_t i = 0; i < def.count; i++) {
        job_spend(opt->job, 1);
        if (ir_is_constant(module, def.operands[i]))
            known = def.operands[i];
        else if (!ir_is_undef(module, def.operands[i]))
            return 0;
    }
    if (!known || ir_op_of(module, def.type) != SpvOpTypeArray)
        return 0;
    ir_value *parts = job_alloc_words(opt->job, def.count);
    for (uint32_t i = 0; i < def.count; i++)
        parts[i] = ir_is_constant(module, def.operands[i]) ? def.operands[i] : known;
    return ir_composite(module, def.type, parts, def.count);
}

ir_value constant_table_for(struct optimizer *opt, ir_value aggregate) {
    ir_value constant = constant_for(opt, aggregate);
    if (!constant)
        return 0;
    opt->rewrites[PASS_CONSTANT_TABLES]++;
    return table_of(opt, constant);
}

void constant_tables_find(struct optimizer *opt) {
    struct ir_module *module = opt->module;
    for (uint32_t i = 1; module->entry_points.count == 1 && i < opt->scan.locals.count; i++) {
        const struct local *local = &opt->scan.locals.items[i];
        if (!ir_is_global(local->variable) || local->escapes || local->store_count)
            continue;
        struct ir_inst *variable = ir_global(module, local->variable);
        if (variable->count > SPV_VARIABLE_INITIALIZER &&
            ir_is_constant(module, variable->operands[SPV_VARIABLE_INITIALIZER]))
            variable->flags |= IR_UNCHANGING;
    }
}

ir_value constant_table_entry(struct optimizer *opt, const struct ir_inst *load) {
    struct ir_inst chain = def_of(opt, load->operands[SPV_POINTER]);
    if (!ir_is_chain(chain.op) || !constant_table_is(opt->module, chain.operands[SPV_POINTER]))
        return 0;
    ir_value entry = def_of(opt, chain.operands[SPV_POINTER]).operands[SPV_VARIABLE_INITIALIZER];
    for (uint32_t i = SPV_CHAIN_INDICES, index; entry && i < chain.count; i++)
        entry = ir_constant_index(opt->module, chain.operands[i], &index)
                    ? ir_constant_part(opt->module, entry, index)
                    : 0;
    return entry && type_of(opt, entry) == load->type ? entry : 0;
}
