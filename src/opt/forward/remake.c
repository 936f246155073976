/*
 * Makes an expression again at the end of the stream, with other values for some of its terms:
 *
 *     lights[i].on != 0    with j for i    =>    lights[j].on != 0
 *
 * The substitution answers for the memory being unwritten. What may be repeated at all is decided here.
 */
#include "opt/forward/parts.h"

enum {
    FREE_STEPS = 96,
    STEPS_PER_LEAF = 16,
    MAX_UNIFORM_STEPS = 32,
};

enum cost remake_cost(const struct optimizer *opt, const struct ir_inst *inst) {
    if (has_attr(opt, inst->attrs, IR_ATTR_OTHER))
        return COST_NEVER;
    switch (inst->op) {
    case SpvOpLoad:
        return inst->flags & SPV_REMOVABLE && !ir_has(opt->module, inst->type, IR_HANDLE) ? COST_COPY
                                                                                          : COST_NEVER;
    case SpvOpSelect:
        return can_select(opt, inst->type) ? COST_COPY : COST_NEVER;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpCompositeConstruct:
    case SpvOpCompositeExtract:
    case SpvOpVectorExtractDynamic:
    case SpvOpVectorShuffle:
    case SpvOpCopyLogical:
    case SpvOpTranspose:
    case SpvOpBitcast:
    case SpvOpUConvert:
    case SpvOpSConvert:
    case SpvOpFConvert:
    case SpvOpConvertUToF:
    case SpvOpConvertSToF:
    case SpvOpINotEqual:
        return COST_COPY;
    case SpvOpIAdd:
    case SpvOpISub:
    case SpvOpIMul:
    case SpvOpShiftLeftLogical:
    case SpvOpShiftRightLogical:
    case SPV_GLSL(UMin): /* how WebGPU's compilers keep an index in range */
        return COST_LINEAR;
    case SpvOpUDiv: /* how Slang finds a word in a buffer of bytes */
        return ir_is_constant(opt->module, inst->operands[1]) ? COST_LINEAR : COST_EXACT;
    default:
        break;
    }
    uint32_t lane = ir_op_of(opt->module, ir_lane_type(opt->module, inst->type));
    if (!(inst->flags & SPV_NUMERIC && inst->flags & SPV_PURE) ||
        (lane != SpvOpTypeInt && lane != SpvOpTypeBool))
        return COST_NEVER;
    return inst->flags & SPV_SPECULATABLE || (inst->count == 2 && ir_is_global(inst->operands[1]))
               ? COST_CHEAP
               : COST_EXACT;
}

/* A plain copy may compute its indices. What those load must be the same in all rounds, so drivers hoist it.
 */
static enum cost limit_of_operand(const struct ir_inst *inst, enum cost limit, uint32_t operand) {
    bool is_index = inst->op == SpvOpSelect
                        ? operand == SPV_SELECT_CONDITION
                        : operand > 0 && (ir_is_chain(inst->op) || inst->op == SpvOpVectorExtractDynamic);
    if (limit == COST_COPY && is_index)
        return COST_CHEAP;
    return limit == COST_CHEAP && inst->op == SpvOpLoad ? COST_EXACT : limit;
}

enum agreement {
    DIFFERS,
    AGREES,
    MAY_COUNT, /* it hangs on a phi that is not known for a counter */
};

/* Whether all invocations surely agree on a value. They do on a counter, while they are in its loop. */
/* NOLINTNEXTLINE(misc-no-recursion): bounded by `steps` */
static enum agreement agreement_on(const struct optimizer *opt, ir_value value, uint32_t *steps) {
    struct ir_inst def = def_of(opt, value);
    if (def.op == SpvOpVariable) {
        uint32_t storage_class = ir_storage_class(opt->module, def.type);
        bool is_block = storage_class == SpvStorageClassUniform && !(def.flags & IR_BUFFER_BLOCK);
        return is_block || storage_class == SpvStorageClassPushConstant ? AGREES : DIFFERS;
    }
    if (ir_is_global(value))
        return def.op == SpvOpUndef ? DIFFERS : AGREES;
    if (++*steps > MAX_UNIFORM_STEPS)
        return DIFFERS;
    if (def.op == SpvOpPhi)
        return def.flags & IR_TAKES_EQUAL_STEPS && !ir_is_in_closed_loop(opt->builder, value)
                   ? agreement_on(opt, def.operands[IR_EDGE_ENTRY], steps)
                   : MAY_COUNT;
    enum agreement agreement = def.flags & SPV_PURE || def.op == SpvOpLoad ? AGREES : DIFFERS;
    IR_FOR_VALUES (i, &def)
        agreement = agreement == AGREES ? agreement_on(opt, def.operands[i], steps) : agreement;
    return agreement;
}

ir_value forward_index(struct optimizer *opt, uint32_t storage_class, bool is_outermost, ir_value index) {
    if (storage_class != SpvStorageClassPushConstant)
        return storage_class == SpvStorageClassOutput || (is_outermost && has_descriptors(storage_class))
                   ? 0
                   : index;
    /* Vulkan allows only dynamically uniform indices into push constants. */
    enum agreement agreement = agreement_on(opt, index, &(uint32_t){0});
    opt->forwarding->postponed += agreement == MAY_COUNT;
    return agreement == AGREES ? index : 0;
}

/* Emits a chain, unless one of the indices in which it differs from the old one is forbidden there. */
static ir_value emit_chain(struct optimizer *opt, struct ir_inst *chain, const ir_value *old) {
    struct ir_inst base = def_of(opt, old[SPV_POINTER]);
    ir_value type = ir_pointee(opt->module, base.type);
    for (uint32_t i = SPV_CHAIN_INDICES; i < chain->count; i++) {
        bool is_outermost = i == SPV_CHAIN_INDICES && !ir_is_chain(base.op);
        if (chain->operands[i] != old[i] &&
            (ir_op_of(opt->module, type) == SpvOpTypeStruct ||
             !forward_index(opt, ir_storage_class(opt->module, base.type), is_outermost, chain->operands[i])))
            return 0;
        type = ir_indexed_type(opt->module, type, old[i]);
    }
    return emit_inst(opt, chain);
}

/*
 * A driver may run a short arm that no invocation takes, as lavapipe does. Nothing checks an address or the
 * index of a descriptor, so a new `if` is no protection for a load through either.
 */
static bool may_fault(const struct optimizer *opt, ir_value pointer) {
    struct ir_inst def = def_of(opt, pointer);
    bool starts_dynamic = false;
    for (; ir_is_chain(def.op); def = def_of(opt, def.operands[SPV_POINTER]))
        if (def.count > SPV_CHAIN_INDICES)
            starts_dynamic = !ir_is_constant(opt->module, def.operands[SPV_CHAIN_INDICES]);
    uint32_t storage_class = ir_storage_class(opt->module, def.type);
    return storage_class == SpvStorageClassPhysicalStorageBuffer ||
           (has_descriptors(storage_class) && (starts_dynamic || def.op != SpvOpVariable));
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by the term's depth */
static ir_value remake_term(const struct remake *how, struct term term, uint32_t *steps) {
    struct optimizer *opt = how->opt;
    ir_value value = how->substitute(how, &term);
    if (value != REMAKE_OPERANDS)
        return value;
    struct ir_inst inst = def_of(opt, term.value);
    forward_spend(opt, 1 + inst.count / 8);
    if (!opt->forwarding->room || !(*steps)-- || term.depth == FORWARD_MAX_DEPTH ||
        remake_cost(opt, &inst) > term.limit)
        return 0;
    const ir_value *old = inst.operands;
    inst.operands = job_copy_words(opt->job, old, inst.count);
    IR_FOR_VALUES (i, &inst) {
        struct term operand = {old[i], term.twin ? def_of(opt, term.twin).operands[i] : 0,
                               limit_of_operand(&inst, term.limit, i), term.depth + 1};
        inst.operands[i] = remake_term(how, operand, steps);
        if (!inst.operands[i])
            return 0;
    }
    if (inst.op == SpvOpLoad && ((how->is_guarded && may_fault(opt, inst.operands[SPV_POINTER])) ||
                                 (how->is_trial && !cse_latest_access(opt, inst.operands[SPV_POINTER]))))
        return 0;
    return ir_is_chain(inst.op) ? emit_chain(opt, &inst, old) : emit_inst(opt, &inst);
}

ir_value remake(const struct remake *how, struct term root) {
    uint32_t leaves = ir_global(how->opt->module, type_of(how->opt, root.value))->leaves;
    return remake_term(how, root, &(uint32_t){FREE_STEPS + STEPS_PER_LEAF * leaves});
}
