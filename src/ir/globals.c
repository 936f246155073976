/* The table of globals, and the set that keeps one of each type and constant. */
#include "ir/globals.h"

void ir_init_globals(struct ir_module *module) {
    enum {
        INITIAL_SIZE = 256
    };
    VECTOR_RESERVE(module->job, module->globals, INITIAL_SIZE);
    VECTOR_PUSH(module->job, module->globals, (struct ir_inst){.op = SpvOpNop});
    module->interned = JOB_NEW(module->job, uint32_t, INITIAL_SIZE);
    module->interned_mask = INITIAL_SIZE - 1;
}

static uint16_t saturate(uint64_t count) {
    return count < UINT16_MAX ? (uint16_t)count : UINT16_MAX;
}

static void describe_composite_type(const struct ir_module *module, ir_value value) {
    struct ir_inst *type = ir_global(module, value);
    uint32_t distinct_parts = type->op == SpvOpTypeStruct ? type->count : 1;
    uint64_t leaves = 0;
    for (uint32_t i = 0; i < distinct_parts; i++) {
        const struct ir_inst *part = ir_global(module, type->operands[i]);
        type->flags |= part->flags & IR_INHERITED;
        leaves += part->leaves;
        if (part->nesting >= type->nesting)
            type->nesting = saturate(part->nesting + 1U);
    }
    if (ir_is_aggregate(module, value))
        type->leaves = saturate(type->op == SpvOpTypeStruct ? leaves : leaves * ir_part_count(module, value));
}

static void describe_type(const struct ir_module *module, ir_value value) {
    struct ir_inst *type = ir_global(module, value);
    type->leaves = 1;
    switch (type->op) {
    case SpvOpTypeBool:
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
    case SpvOpTypeCooperativeMatrixKHR:
    case SpvOpTypeCooperativeMatrixNV:
    case SpvOpTypeVectorIdEXT:
        break;
    case SpvOpTypeArray:
        type->flags |= IR_HAS_ARRAY;
        describe_composite_type(module, value);
        break;
    case SpvOpTypeRuntimeArray:
        type->flags |= IR_MEMORY_ONLY;
        describe_composite_type(module, value);
        break;
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
    case SpvOpTypeStruct:
        describe_composite_type(module, value);
        break;
    case SpvOpTypePointer:
    case SpvOpTypeUntypedPointerKHR:
        if (type->operands[SPV_POINTER_CLASS] != SpvStorageClassPhysicalStorageBuffer)
            type->flags |= IR_HANDLE;
        break;
    case SpvOpTypeImage:
    case SpvOpTypeSampler:
    case SpvOpTypeSampledImage:
    case SpvOpTypeAccelerationStructureKHR:
        type->flags |= IR_HANDLE;
        break;
    default:
        type->flags |= IR_HANDLE | IR_MEMORY_ONLY;
    }
}

static bool is_known(const struct ir_module *module, const struct ir_inst *inst) {
    switch (inst->op) {
    case SpvOpConstantTrue:
    case SpvOpConstantFalse:
    case SpvOpConstant:
    case SpvOpConstantNull:
        return true;
    case SpvOpConstantComposite:
        for (uint32_t i = 0; i < inst->count; i++)
            if (!ir_is_constant(module, inst->operands[i]))
                return false;
        return true;
    default:
        return false;
    }
}

void ir_derive_traits(struct ir_module *module, ir_value global) {
    struct ir_inst *inst = ir_global(module, global);
    if (inst->flags & IR_TYPE)
        describe_type(module, global);
    else if (is_known(module, inst))
        inst->flags |= IR_CONSTANT;
}

ir_value ir_add_global(struct ir_module *module, const struct ir_inst *inst) {
    struct ir_inst copy = *inst;
    copy.operands = job_copy_words(module->job, inst->operands, inst->count);
    return ir_adopt_global(module, &copy);
}

/* The entry that holds a twin of `inst`, or the empty one where it belongs. */
static ALWAYS_INLINE uint32_t *find(struct ir_module *module, const struct ir_inst *inst) {
    for (uint32_t i = ir_hash(inst);; i++) {
        uint32_t *entry = &module->interned[i & module->interned_mask];
        if (!*entry || ir_equal(ir_global(module, *entry), inst))
            return entry;
        job_spend(module->job, 1);
    }
}

static void insert(struct ir_module *module, uint32_t *entry, ir_value global) {
    *entry = global;
    uint32_t size = module->interned_mask + 1;
    if (++module->interned_count * 2 < size)
        return;
    uint32_t *old = module->interned;
    module->interned = JOB_NEW(module->job, uint32_t, (size_t)size * 4);
    module->interned_mask = size * 4 - 1;
    for (uint32_t i = 0; i < size; i++)
        if (old[i])
            *find(module, ir_global(module, old[i])) = old[i];
    job_release(module->job, old, size * sizeof *old);
}

ir_value ir_register(struct ir_module *module, ir_value global) {
    uint32_t *entry = find(module, ir_global(module, global));
    if (*entry)
        return *entry;
    insert(module, entry, global);
    return global;
}

ir_value ir_intern(struct ir_module *module, const struct ir_inst *inst) {
    uint32_t *entry = find(module, inst);
    if (*entry)
        return *entry;
    ir_value global = ir_add_global(module, inst);
    insert(module, entry, global);
    return global;
}
