#pragma once

#include "ir/globals.h"

struct ir_write_options {
    bool keep_unused_functions;
    bool keep_unused_globals;
};

/* What the writer left out. */
struct ir_write_counts {
    uint32_t functions, globals;
};

/*
 * Writes a module whose exits are all legal in SPIR-V, with dense ids. It checks the structure of what it
 * writes, and fails the job rather than give a broken module. The functions' streams are used up.
 */
struct spv_module ir_write(struct ir_module *module, const struct ir_write_options *options,
                           struct ir_write_counts *dropped);

/* Whether the writer makes this value anew in each block that uses it, as SPIR-V wants of handles. */
static inline bool ir_is_block_local(const struct ir_module *module, const struct ir_body *body,
                                     const struct ir_inst *inst) {
    if (!ir_has(module, inst->type, IR_HANDLE))
        return false;
    if (inst->op == SpvOpLoad) {
        ir_value pointer_type = ir_def(module, body, inst->operands[SPV_POINTER])->type;
        return ir_storage_class(module, pointer_type) == SpvStorageClassUniformConstant;
    }
    return inst->op == SpvOpSampledImage || inst->op == SpvOpImage ||
           (inst->op == SpvOpCopyObject && ir_op_of(module, inst->type) != SpvOpTypePointer);
}
