#include "opt/locals/forward_rules.h"

#include "opt/locals/forward_copies.h"

bool forward_only_copies(const struct ir_module *module, const struct ir_inst *inst) {
    switch (inst->op) {
    case SpvOpLoad:
        return inst->flags & SPV_REMOVABLE && !ir_has(module, inst->type, IR_HANDLE);
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpCompositeConstruct:
    case SpvOpCompositeExtract:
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
        return true;
    default:
        return false;
    }
}

bool forward_may_repeat(const struct ir_module *module, const struct ir_inst *inst) {
    switch (inst->op) {
    case SpvOpIAdd:
    case SpvOpISub:
    case SpvOpIMul:
    case SpvOpShiftLeftLogical:
    case SpvOpShiftRightLogical:
    case SPV_GLSL(UMin): /* how WebGPU's compilers keep an index in range */
        return true;
    case SpvOpUDiv: /* how Slang finds a word in a buffer of bytes */
        return ir_is_constant(module, inst->operands[1]);
    default:
        return forward_only_copies(module, inst);
    }
}

bool forward_may_change_indices(struct optimizer *opt, const struct ir_inst *chain, const ir_value *changed,
                                const struct ir_inst *other) {
    struct ir_inst base = def_of(opt, chain->operands[SPV_POINTER]);
    ir_value type = ir_pointee(opt->module, base.type);
    for (uint32_t i = SPV_CHAIN_INDICES; i < chain->count; i++) {
        bool is_outermost = i == SPV_CHAIN_INDICES && !ir_is_chain(base.op);
        if (chain->operands[i] != other->operands[i] &&
            (ir_op_of(opt->module, type) == SpvOpTypeStruct ||
             !forward_may_index(opt, ir_storage_class(opt->module, base.type), is_outermost, changed[i])))
            return false;
        type = ir_indexed_type(opt->module, type, chain->operands[i]);
    }
    return true;
}
