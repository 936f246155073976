/*
 * Initializes a constant array once, where the source fills a local with it before each use:
 *
 *     t = {3, 1, 4};  x = t[i];    =>    x = table[i];    with a Private `table = {3, 1, 4}`
 *
 * Compilers write this for every dynamic index into a constant, in every call and every round of a loop.
 * The table is never written, so all uses of the constant share it. `dce` then removes the local.
 */
#include "opt/constant_tables.h"

#include "opt/forward_copies.h"

static ir_value table_of(struct optimizer *opt, ir_value constant) {
    uint32_t *known = vector_entry(opt->job, &opt->tables, ir_global_index(constant));
    if (!*known) {
        struct ir_inst table = {
            .op = SpvOpVariable,
            .type = ir_pointer_type(opt->module, SpvStorageClassPrivate, type_of(opt, constant)),
            .count = 2,
            .operands = (uint32_t[]){SpvStorageClassPrivate, constant},
            .ids = 1 << SPV_VARIABLE_INITIALIZER};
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

static ir_value read_table(struct optimizer *opt, ir_value constant, struct indices indices) {
    opt->rewrites[PASS_CONSTANT_TABLES]++;
    return forward_load(opt, table_of(opt, constant), indices, (struct load_options){0});
}

/* `if (c) t = A; else t = B;  x = t[i];` reads both tables, and chooses between the results. */
static ir_value read_either(struct optimizer *opt, ir_value phi, struct indices indices, ir_value type) {
    const struct ir_inst *insts = opt->builder->body.insts.items;
    const ir_value *tables = insts[phi].operands;
    const struct ir_inst *label = &insts[ir_label_of(insts, phi)];
    struct ir_inst branch = insts[label->scope];
    if (branch.op != IR_IF || insts[phi].count != 2 || !ir_is_constant(opt->module, tables[0]) ||
        !ir_is_constant(opt->module, tables[1]) || !can_select(opt, type))
        return 0;
    bool negated = branch.operands[IR_NEGATED];
    ir_value if_true = read_table(opt, tables[negated], indices);
    ir_value if_false = read_table(opt, tables[!negated], indices);
    return if_true && if_false ? emit_select(opt, branch.operands[IR_CONDITION], if_true, if_false, 0) : 0;
}

ir_value constant_table_read(struct optimizer *opt, ir_value aggregate, struct indices indices,
                             ir_value type) {
    if (def_of(opt, aggregate).op == SpvOpPhi)
        return read_either(opt, aggregate, indices, type);
    ir_value constant = constant_for(opt, aggregate);
    return constant ? read_table(opt, constant, indices) : 0;
}
