/*
 * The part of `fold` that takes switches away: one with a known selector, and a small one that an inlined
 * function returns from:
 *
 *     switch (k) { case 0: return a;  default: return b; }    =>    if (k == 0) return a;  return b;
 *
 * As a switch, the second needs a flag to get past its end, and Mesa carries the phis at that end around
 * every enclosing loop. Guard clauses need neither. This holds if no case falls through.
 */
#include "opt/fold/fold_switch.h"

#include "opt/analysis/switch.h"

uint32_t switch_known_case(struct optimizer *opt, uint32_t opener, ir_value selector) {
    const struct ir_inst *insts = opt->walk.insts;
    uint32_t first = insts[opener].link;
    uint32_t taken = 0;
    uint64_t bits;
    if (insts[insts[first].link].op == IR_END)
        return first;
    if (!ir_scalar_bits(opt->module, selector, &bits))
        return 0;
    for (uint32_t label = first; insts[label].op != IR_END; label = insts[label].link) {
        struct literals literals = case_literals(opt->module, &insts[label], type_of(opt, selector));
        job_spend(opt->job, insts[label].count);
        for (uint32_t i = 0; i < literals.count; i++)
            if (case_literal(literals, i) == bits)
                return label;
        taken = insts[label].operands[IR_CASE_IS_DEFAULT] ? label : taken;
    }
    return taken;
}

/* The default comes last, and needs no test. */
static void start_case(struct optimizer *opt, struct construct *split) {
    const struct ir_inst *insts = opt->walk.insts;
    const struct ir_inst *opener = &insts[split->opener];
    uint32_t label = split->marker = opt->builder->clock = insts[split->marker].link;
    if (insts[insts[label].link].op != IR_END) {
        ir_value type = switch_selector_type(opt->module, opt->walk.body, split->opener);
        ir_value boolean = ir_bool_type(opt->module);
        struct literals literals = case_literals(opt->module, &insts[label], type);
        ir_value is_taken = 0;
        for (uint32_t i = 0; i < literals.count; i++) {
            ir_value literal = ir_scalar(opt->module, type, case_literal(literals, i));
            ir_value is_equal = emit_binary(opt, SpvOpIEqual, boolean, split->selector, literal);
            is_taken = i ? emit_binary(opt, SpvOpLogicalOr, boolean, is_taken, is_equal) : is_equal;
        }
        ir_open_if(opt->builder, is_taken, false, opener->operands[IR_SWITCH_CONTROL]);
    }
    walk_jump(opt, label, IR_EDGE_ENTRY);
}

void switch_split_start(struct optimizer *opt, uint32_t opener, ir_value selector) {
    ir_open_block(opt->builder);
    struct construct *split = walk_push(opt, CONSTRUCT_SPLIT, opener);
    split->selector = selector;
    opt->rewrites[PASS_FOLD]++;
    start_case(opt, split);
}

bool switch_split_advance(struct optimizer *opt) {
    struct construct *split = &VECTOR_LAST(opt->walk.constructs);
    if (ir_innermost(opt->builder) == split->scope)
        return false;
    ir_end_guard(opt->builder);
    start_case(opt, split);
    return true;
}
