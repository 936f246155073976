/*
 * Fixes the specialization constants at the values that a pipeline gives them:
 *
 *     layout(constant_id = 0) const int N = 2;  float a[N + 1];    =>    float a[8];    with 0 = 7
 *
 * A scalar changes in place, so the types and execution modes that use it follow. What is derived from the
 * constants goes through `fold`. This is right only when the values are final, never for a bare module.
 */
#include "opt/specialize.h"

#include "opt/fold/fold.h"
#include "spv/operands.h"

/* The execution models, by the bit that VkShaderStageFlagBits gives their stage. */
static const uint16_t models[][2] = {
    {SpvExecutionModelVertex, SpvExecutionModelVertex},
    {SpvExecutionModelTessellationControl, SpvExecutionModelTessellationControl},
    {SpvExecutionModelTessellationEvaluation, SpvExecutionModelTessellationEvaluation},
    {SpvExecutionModelGeometry, SpvExecutionModelGeometry},
    {SpvExecutionModelFragment, SpvExecutionModelFragment},
    {SpvExecutionModelGLCompute, SpvExecutionModelGLCompute},
    {SpvExecutionModelTaskEXT, SpvExecutionModelTaskNV},
    {SpvExecutionModelMeshEXT, SpvExecutionModelMeshNV},
    {SpvExecutionModelRayGenerationKHR, SpvExecutionModelRayGenerationKHR},
    {SpvExecutionModelAnyHitKHR, SpvExecutionModelAnyHitKHR},
    {SpvExecutionModelClosestHitKHR, SpvExecutionModelClosestHitKHR},
    {SpvExecutionModelMissKHR, SpvExecutionModelMissKHR},
    {SpvExecutionModelIntersectionKHR, SpvExecutionModelIntersectionKHR},
    {SpvExecutionModelCallableKHR, SpvExecutionModelCallableKHR},
};

static bool is_of_stage(uint32_t model, size_t stage) {
    for (size_t bit = 0; bit < COUNT_OF(models); bit++)
        if (stage >> bit & 1 && (model == models[bit][0] || model == models[bit][1]))
            return true;
    return stage == 0;
}

static void keep_entry_point(struct optimizer *opt, const char *name, size_t stage) {
    struct ir_module *module = opt->module;
    uint32_t kept = 0;
    bool is_found = false;
    for (uint32_t i = 0; i < module->entry_points.count; i++) {
        struct ir_entry_point entry_point = module->entry_points.items[i];
        struct spv_inst inst = spv_inst_at(opt->job, &module->input, entry_point.offset);
        bool is_wanted = is_of_stage(inst.operands[SPV_ENTRY_MODEL], stage) &&
                         strcmp(spv_string(opt->job, &inst, SPV_ENTRY_NAME), name) == 0;
        is_found |= is_wanted;
        if (is_wanted || ir_has(module, entry_point.function, IR_EXTERNAL))
            module->entry_points.items[kept++] = entry_point;
    }
    if (!is_found)
        job_fail(opt->job, VKHONE_BAD_OPTIONS, "the module has no entry point '%s'%s", name,
                 stage ? " for that stage" : "");
    opt->rewrites[PASS_SPECIALIZE] += module->entry_points.count - kept;
    module->lost_entry_points = kept < module->entry_points.count;
    module->entry_points.count = kept;
}

/* The operands may belong to a module that other threads read, so they are replaced and not changed. */
static void redefine(struct optimizer *opt, ir_value value, const struct ir_inst *inst) {
    struct ir_inst *global = ir_global(opt->module, value);
    global->operands = job_copy_words(opt->job, inst->operands, inst->count);
    global->op = inst->op;
    global->count = inst->count;
    global->ids = inst->ids;
    ir_derive_traits(opt->module, value);
}

static void fix_scalar(struct optimizer *opt, ir_value value, uint64_t bits) {
    uint32_t words[2];
    struct ir_inst constant;
    ir_describe_scalar(opt->module, ir_global(opt->module, value)->type, bits, words, &constant);
    redefine(opt, value, &constant);
}

static void apply_value(struct optimizer *opt, ir_value value, const vkhone_spec_value *given) {
    struct ir_inst *global = ir_global(opt->module, value);
    uint64_t bits = given->size && given->size < sizeof bits ? given->bits & ~(UINT64_MAX << given->size * 8)
                                                             : given->bits;
    uint32_t op = ir_op_of(opt->module, global->type);
    if (op != SpvOpTypeBool && op != SpvOpTypeInt && op != SpvOpTypeFloat)
        job_fail(opt->job, VKHONE_MALFORMED, "specialization constant %u is not a scalar", given->id);
    if (op != SpvOpTypeBool && given->size &&
        given->size * 8 != ir_global(opt->module, global->type)->operands[SPV_NUMBER_WIDTH])
        job_fail(opt->job, VKHONE_BAD_OPTIONS, "the value for specialization constant %u has the wrong size",
                 given->id);
    fix_scalar(opt, value, bits);
    opt->rewrites[PASS_SPECIALIZE]++;
}

static void apply_values(struct optimizer *opt, const vkhone_options *options) {
    struct ir_module *module = opt->module;
    for (uint32_t i = 0; i < module->decorations.count; i++) {
        const struct ir_decoration *decoration = &module->decorations.items[i];
        ir_value value = module->value_of_id[decoration->target];
        if (decoration->words[0] != SpvDecorationSpecId || !ir_is_spec_scalar(ir_op_of(module, value)))
            continue;
        ir_global(module, value)->flags &= ~IR_EXTERNAL;
        for (size_t j = options->spec_value_count; j--;) {
            job_spend(opt->job, 1);
            if (options->spec_values[j].id == decoration->words[1]) {
                apply_value(opt, value, &options->spec_values[j]);
                break;
            }
        }
    }
}

/* Folds what OpSpecConstantOp or OpSpecConstantComposite computes. Returns 0 if that is undefined. */
static ir_value compute(struct optimizer *opt, struct ir_inst inst, const ir_value *substitutes) {
    if (inst.op == SpvOpSpecConstantOp) {
        inst.op = (uint16_t)inst.operands[SPV_SPEC_OPCODE];
        inst.operands += SPV_SPEC_OPERANDS;
        inst.count -= SPV_SPEC_OPERANDS;
        inst.ids = ir_shift_ids(inst.ids);
    } else {
        inst.op = SpvOpCompositeConstruct;
    }
    inst.flags = spv_effects(inst.op);
    inst.operands = job_copy_words(opt->job, inst.operands, inst.count);
    IR_FOR_VALUES (i, &inst)
        inst.operands[i] = substitutes[ir_global_index(inst.operands[i])];
    ir_value value = inst.flags & SPV_PURE ? fold(opt, &inst) : 0;
    return ir_is_constant(opt->module, value) ? value : 0;
}

/* Returns what stands in for the global in functions. */
static ir_value settle(struct optimizer *opt, ir_value value, const ir_value *substitutes) {
    struct ir_module *module = opt->module;
    struct ir_inst inst = *ir_global(module, value);
    if (ir_is_spec_scalar(inst.op)) {
        inst.op = inst.op == SpvOpSpecConstant       ? SpvOpConstant
                  : inst.op == SpvOpSpecConstantTrue ? SpvOpConstantTrue
                                                     : SpvOpConstantFalse;
        redefine(opt, value, &inst);
        opt->rewrites[PASS_SPECIALIZE]++;
    } else if (inst.op == SpvOpSpecConstantOp || inst.op == SpvOpSpecConstantComposite) {
        ir_value result = compute(opt, inst, substitutes);
        uint64_t bits;
        if (ir_scalar_bits(module, result, &bits)) {
            fix_scalar(opt, value, bits);
        } else if (result) {
            /* The original may be the WorkgroupSize, or the initializer of a variable. */
            bool has_constant_parts = inst.op == SpvOpSpecConstantComposite;
            for (uint32_t i = 0; has_constant_parts && i < inst.count; i++)
                has_constant_parts = ir_is_constant(module, inst.operands[i]);
            inst.op = SpvOpConstantComposite;
            if (has_constant_parts)
                redefine(opt, value, &inst);
            return result;
        }
    } else if (inst.op == SpvOpVariable && inst.count > SPV_VARIABLE_INITIALIZER) {
        ir_value initializer = substitutes[ir_global_index(inst.operands[SPV_VARIABLE_INITIALIZER])];
        inst.operands = (uint32_t[]){inst.operands[SPV_VARIABLE_CLASS], initializer};
        redefine(opt, value, &inst);
    } else if (inst.flags & IR_TYPE) {
        ir_derive_traits(module, value);
        uint32_t length;
        if (inst.op == SpvOpTypeArray &&
            ir_constant_index(module, inst.operands[SPV_ELEMENT_COUNT], &length) &&
            (length == 0 || length > INT32_MAX))
            ir_global(module, value)->flags |= IR_EMPTIED;
    }
    bool is_scalar = ir_is_constant(module, value) && ir_scalar_width(module, inst.type);
    return is_scalar ? ir_register(module, value) : value;
}

const ir_value *specialize(struct optimizer *opt, const vkhone_options *options) {
    if (options->entry_point)
        keep_entry_point(opt, options->entry_point, options->entry_point_stage);
    uint32_t rewrites = opt->rewrites[PASS_SPECIALIZE];
    apply_values(opt, options);

    /* A rule that fails to reach a constant may leave instructions behind, in a stream that is thrown away.
     */
    ir_begin(opt->builder, opt->module);
    opt->folds = true;
    uint32_t count = opt->module->globals.count;
    ir_value *substitutes = JOB_NEW(opt->job, ir_value, count);
    for (uint32_t i = 1; i < count; i++)
        substitutes[i] = settle(opt, IR_GLOBAL | i, substitutes);
    return opt->rewrites[PASS_SPECIALIZE] > rewrites ? substitutes : NULL;
}
