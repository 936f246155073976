#include "opt/fold/fold.h"
#include "opt/optimizer.h"

ir_value emit_inst(struct optimizer *opt, struct ir_inst *inst) {
    if (inst->flags & (SPV_PURE | SPV_DERIVATIVE))
        return emit_pure(opt, inst);
    if (inst->op == SpvOpLoad)
        return memory_emit_load(opt, inst);
    if (inst->op == SpvOpStore)
        return memory_emit_store(opt, inst);
    if (inst->flags & SPV_OPAQUE)
        memory_note_effects(opt, inst->flags);
    return ir_adopt(opt->builder, inst);
}

struct ir_inst make_inst(struct optimizer *opt, uint32_t op, ir_value type, uint16_t attrs,
                         const uint32_t *operands, uint32_t count, uint32_t value_count) {
    job_spend(opt->job, count);
    if (!type)
        job_fail(opt->job, VKHONE_MALFORMED, "the types of an instruction's operands do not fit it");
    if (count > UINT16_MAX)
        job_fail(opt->job, VKHONE_OVER_LIMIT, "an instruction exceeds the limit of %d words", UINT16_MAX);
    return (struct ir_inst){.op = (uint16_t)op,
                            .count = (uint16_t)count,
                            .type = type,
                            .operands = job_copy_words(opt->job, operands, count),
                            .ids = value_count == count ? IR_ALL_IDS : (1U << value_count) - 1,
                            .attrs = attrs,
                            .flags = spv_effects(op),
                            .line = opt->line};
}

ir_value emit_new(struct optimizer *opt, uint32_t op, ir_value type, uint16_t attrs, const uint32_t *operands,
                  uint32_t count, uint32_t value_count) {
    struct ir_inst inst = make_inst(opt, op, type, attrs, operands, count, value_count);
    return emit_inst(opt, &inst);
}

ir_value emit_extract(struct optimizer *opt, ir_value composite, uint32_t index) {
    ir_value type = ir_part_type(opt->module, type_of(opt, composite), index);
    return emit_new(opt, SpvOpCompositeExtract, type, 0, (uint32_t[]){composite, index}, 2, 1);
}

bool can_select(const struct optimizer *opt, ir_value type) {
    const struct ir_module *module = opt->module;
    return ir_scalar_width(module, ir_lane_type(module, type)) && ir_lane_count(module, type) <= MAX_LANES &&
           !ir_has(module, type, IR_MEMORY_ONLY);
}

ir_value emit_select(struct optimizer *opt, ir_value condition, ir_value if_true, ir_value if_false,
                     uint16_t attrs) {
    ir_value type = type_of(opt, if_true);
    uint32_t lanes = ir_lane_count(opt->module, type);
    if (if_true == if_false)
        return if_true;
    if (lanes && lanes <= MAX_LANES && opt->module->input.version < SPV_VERSION_1_4) {
        ir_value copies[MAX_LANES] = {condition, condition, condition, condition};
        ir_value vector = ir_vector_type(opt->module, type_of(opt, condition), lanes);
        condition = emit_new(opt, SpvOpCompositeConstruct, vector, 0, copies, lanes, lanes);
    }
    return emit_new(opt, SpvOpSelect, type, attrs, (uint32_t[]){condition, if_true, if_false}, 3, 3);
}

ir_value emit_branch(struct optimizer *opt, ir_value condition, bool negated, ir_value type,
                     ir_value (*arm)(void *context, bool is_second), void *context) {
    struct ir_builder *builder = opt->builder;
    uint64_t bits;
    if (ir_scalar_bits(opt->module, condition, &bits))
        return arm(context, bits == negated);
    if (!runs(opt, PASS_DCE) || !shape_has_room_for_guards(opt->walk.body, builder->scopes.count))
        return 0;
    ir_slot result = ir_new_slots(builder, 1, type, 0, 0);
    uint32_t scope = ir_open_if(builder, condition, negated, SpvSelectionControlNoneMask);
    ir_value first = arm(context, false);
    ir_send(builder, result, first);
    ir_exit(builder, scope, IR_TO_END);
    ir_else(builder);
    ir_value second = first ? arm(context, true) : 0;
    ir_send(builder, result, second);
    ir_exit(builder, scope, IR_TO_END);
    ir_end(builder);
    ir_value value = ir_receive(builder, result);
    return second ? value : 0;
}

ir_value keep_non_uniform(struct optimizer *opt, ir_value value, uint16_t attrs) {
    if (!has_attr(opt, attrs, IR_ATTR_NON_UNIFORM) || ir_is_global(value) ||
        has_attr(opt, def_of(opt, value).attrs, IR_ATTR_NON_UNIFORM))
        return value;
    /* It says nothing of a local's address, and a call takes no copy of one. */
    if (ir_storage_class(opt->module, type_of(opt, value)) == SpvStorageClassFunction)
        return value;
    return emit_new(opt, SpvOpCopyObject, type_of(opt, value), attrs, &value, 1, 1);
}
