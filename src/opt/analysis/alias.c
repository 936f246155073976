#include "opt/analysis/alias.h"

#include "ir/globals.h"

regions alias_regions(const struct ir_module *module, const struct ir_body *body, ir_value pointer) {
    const struct ir_inst *root = ir_def(module, body, alias_root(body, pointer));
    bool is_variable = root->op == SpvOpVariable;
    bool is_unchanging = is_variable && root->flags & IR_UNCHANGING;
    switch (ir_storage_class(module, root->type)) {
    case SpvStorageClassFunction:
    case SpvStorageClassPrivate:
        if (is_unchanging)
            return 0;
        return is_variable ? REGION(REGION_FIRST_OWN +
                                    module->rank_of_id[root->origin] % (REGION_COUNT - REGION_FIRST_OWN))
                           : OWN_REGIONS;
    case SpvStorageClassOutput:
        return is_variable ? REGION(REGION_FIRST_OUTPUT +
                                    module->rank_of_id[root->origin] % (REGION_INPUTS - REGION_FIRST_OUTPUT))
                           : OUTPUT_REGIONS;
    case SpvStorageClassInput:
        return REGION(REGION_INPUTS);
    case SpvStorageClassUniformConstant:
    case SpvStorageClassPushConstant:
        return 0;
    case SpvStorageClassUniform:
        return is_unchanging || (is_variable && !(root->flags & IR_BUFFER_BLOCK)) ? 0
                                                                                  : REGION(REGION_BUFFERS);
    case SpvStorageClassStorageBuffer:
        return is_unchanging ? 0 : REGION(REGION_BUFFERS);
    case SpvStorageClassPhysicalStorageBuffer:
    case SpvStorageClassImage:
        return REGION(REGION_BUFFERS);
    case SpvStorageClassWorkgroup:
        return REGION(REGION_WORKGROUP);
    default:
        return REGION(REGION_OTHER);
    }
}

bool alias_is_volatile(const struct ir_module *module, const struct ir_body *body,
                       const struct ir_inst *access) {
    /* NonPrivatePointer asks only for order with barriers and atomics, which every access here keeps. */
    const uint32_t harmless =
        SpvMemoryAccessAlignedMask | SpvMemoryAccessNontemporalMask | SpvMemoryAccessNonPrivatePointerMask;
    uint32_t mask = ir_access_mask(access);
    if (mask & ~harmless)
        return true;
    /* On memory that passes for read-only, it says that others write there after all. */
    if (mask & SpvMemoryAccessNonPrivatePointerMask &&
        !alias_regions(module, body, access->operands[SPV_POINTER]))
        return true;
    ir_value root = alias_root(body, access->operands[SPV_POINTER]);
    /* On an image, the decorations speak of its texels and not of the handle. */
    if (ir_storage_class(module, ir_def(module, body, root)->type) == SpvStorageClassUniformConstant)
        return false;
    if (ir_is_global(root))
        return ir_has(module, root, IR_VOLATILE);
    const struct ir_inst *local = &body->insts.items[root];
    if (local->op == SpvOpVariable)
        return ir_attr_flags(module, local->attrs) & IR_ATTR_VOLATILE;
    /* Where the pointer leads is unknown. */
    return module->has_volatile || ir_storage_class(module, local->type) == SpvStorageClassInput;
}

regions alias_written_by(const struct ir_module *module, const struct ir_body *body,
                         const struct ir_inst *inst) {
    if (inst->op != SpvOpLoad && inst->op != SpvOpStore)
        return alias_written_by_effects(inst->flags);
    bool is_volatile = alias_is_volatile(module, body, inst);
    if (inst->op == SpvOpLoad && !is_volatile)
        return 0;
    return alias_regions(module, body, inst->operands[SPV_POINTER]) | (is_volatile ? SHARED_REGIONS : 0);
}
