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

ir_value constant_table_read(struct optimizer *opt, ir_value aggregate, struct indices indices) {
    if (!ir_is_constant(opt->module, aggregate))
        return 0;
    opt->rewrites[PASS_CONSTANT_TABLES]++;
    return forward_load(opt, table_of(opt, aggregate), indices);
}
