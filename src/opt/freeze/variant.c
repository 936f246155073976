/*
 * Turns a copy's reads of known fields into constants, and notes what its guard must then test.
 *
 * The guard runs first, and must not read what the code would not: a descriptor may be unbound, and a range
 * shorter than its block. So a field of a uniform buffer counts only once the code, as pruned by the tests so
 * far, surely reads that buffer at least as far. Push constants that the code mentions are always there.
 */
#include "opt/freeze/variant.h"

#include "ir/lanes.h"
#include "ir/number.h"

enum {
    MAX_STEPS = 8 /* from a load to the part that is used */
};

struct reads {
    struct variant *variant;
    struct ir_module *module;
    struct ir_body *body;
    bool *is_used_whole; /* by position: something does more than take a part of it */
    buffer_reach reach;
};

struct replacement {
    uint32_t position;
    uint32_t depth; /* how many branches it depends on */
    ir_value constant;
    uint32_t field_count;
    uint32_t fields[NUMBER_MAX_LANES];
};

static bool takes_part(uint32_t op) {
    return op == SpvOpCompositeExtract || op == SpvOpVectorShuffle;
}

/* ---- What is surely read ---- */

static struct frozen_word *furthest_in(struct job *job, const buffer_reach *reach, struct frozen_word word) {
    job_spend(job, reach->count);
    for (uint32_t i = 0; i < reach->count; i++)
        if (frozen_same_block(reach->items[i], word))
            return &reach->items[i];
    return NULL;
}

static bool is_within(const struct variant *variant, const buffer_reach *reach, uint32_t field) {
    struct frozen_word word = variant->fields->list.items[field].word;
    const struct frozen_word *furthest = furthest_in(variant->fields->module->job, reach, word);
    return variant->is_assumed || word.set == FREEZE_PUSH || (furthest && furthest->offset >= word.offset);
}

static void note_sure_load(struct reads *reads, const struct ir_inst *load) {
    struct path path = {0};
    if (!fields_path_of(reads->variant->fields, reads->body, load->operands[SPV_POINTER], &path))
        return;
    uint32_t lanes = ir_lane_count(reads->module, load->type);
    if (lanes && path.depth < PATH_MAX_DEPTH)
        path.indices[path.depth++] = lanes - 1;
    struct frozen_word word = fields_start_of(reads->variant->fields, &path);
    struct frozen_word *furthest = furthest_in(reads->module->job, &reads->reach, word);
    if (!furthest)
        VECTOR_PUSH(reads->module->job, reads->reach, word);
    else if (word.offset > furthest->offset)
        *furthest = word;
}

/* The position up to which an instruction may make an invocation skip what follows it. */
static uint32_t skips_to(const struct ir_inst *insts, uint32_t position) {
    const struct ir_inst *inst = &insts[position];
    if (inst->op == IR_IF || inst->op == IR_SWITCH)
        return ir_scope_end(insts, position);
    if (inst->op == IR_EXIT)
        return inst->link;
    return inst->flags & SPV_TERMINATES || inst->op == SpvOpKill || inst->op == SpvOpFunctionCall ||
                   inst->op == SpvOpReportIntersectionKHR
               ? UINT32_MAX
               : 0;
}

static void survey(struct reads *reads) {
    const struct ir_inst *insts = reads->body->insts.items;
    uint32_t sure_from = 0;
    for (uint32_t i = 1; i < reads->body->insts.count; i++) {
        if (insts[i].op == SpvOpLoad && i > sure_from)
            note_sure_load(reads, &insts[i]);
        uint32_t skipped = skips_to(insts, i);
        sure_from = skipped > sure_from ? skipped : sure_from;
        IR_FOR_VALUES (j, &insts[i])
            if (!takes_part(insts[i].op) && !ir_is_global(insts[i].operands[j]))
                reads->is_used_whole[insts[i].operands[j]] = true;
    }
}

/* ---- Replacing ---- */

static bool is_usable(const struct variant *variant, uint32_t field) {
    return field_is_known(variant->fields, &variant->values, field) && !variant->is_pinned[field];
}

/* The field that a scalar, or one lane of a vector, was loaded from, counted from 1; otherwise 0. */
static uint32_t field_behind(const struct reads *reads, struct ir_lane lane) {
    struct path path = {0};
    for (uint32_t steps = 0; steps < MAX_STEPS && lane.value && !ir_is_global(lane.value); steps++) {
        const struct ir_inst *inst = &reads->body->insts.items[lane.value];
        if (inst->op == SpvOpVectorShuffle) {
            lane.index = path.depth ? path.indices[--path.depth] : lane.index;
            if (!ir_lane_source(reads->module, reads->body, inst, lane.index, &lane))
                return 0;
            continue;
        }
        if (lane.index != IR_WHOLE && !path_prepend(&path, lane.index))
            return 0;
        if (inst->op == SpvOpLoad && inst->flags & SPV_REMOVABLE)
            return fields_path_of(reads->variant->fields, reads->body, inst->operands[SPV_POINTER], &path)
                       ? fields_find(reads->variant->fields, &path)
                       : 0;
        if (inst->op != SpvOpCompositeExtract)
            return 0;
        for (uint32_t i = inst->count; i-- > SPV_EXTRACT_INDICES;)
            if (!path_prepend(&path, inst->operands[i]))
                return 0;
        lane = (struct ir_lane){inst->operands[SPV_EXTRACT_COMPOSITE], IR_WHOLE};
    }
    return 0;
}

static bool is_tested(const struct variant *variant, uint32_t field) {
    job_spend(variant->fields->module->job, variant->tests.count / 4);
    for (uint32_t i = 0; i < variant->tests.count; i++)
        if (variant->tests.items[i].field == field)
            return true;
    return false;
}

static bool may_test(const struct reads *reads, uint32_t field) {
    struct variant *variant = reads->variant;
    if (is_within(variant, &reads->reach, field) || is_within(variant, &variant->reach, field))
        return true;
    variant->unsure = field + 1;
    return false;
}

/* A read that is sure only thanks to the tests so far must wait for them. */
static void add_test(const struct reads *reads, uint32_t field) {
    struct variant *variant = reads->variant;
    if (is_tested(variant, field))
        return;
    if (!is_within(variant, &variant->reach, field)) {
        variant->stage++;
        variant->reach = reads->reach;
    }
    VECTOR_PUSH(reads->module->job, variant->tests,
                (struct field_test){.field = field, .stage = variant->stage});
}

/* A narrow type without its arithmetic has no constants, so the conversion of such a load is what counts. */
static bool widens_stored_type(const struct reads *reads, const struct ir_inst *inst) {
    return (inst->op == SpvOpUConvert || inst->op == SpvOpSConvert || inst->op == SpvOpFConvert) &&
           ir_has(reads->module, ir_def(reads->module, reads->body, inst->operands[0])->type, IR_MEMORY_ONLY);
}

/* Fills in the constant that an instruction gives in this variant, and its fields. Returns false if there is
 * none. */
static bool find_constant(const struct reads *reads, struct replacement *found) {
    const struct variant *variant = reads->variant;
    const struct ir_inst *inst = &reads->body->insts.items[found->position];
    bool widens = widens_stored_type(reads, inst);
    struct number result;
    if (!(widens || inst->op == SpvOpLoad || takes_part(inst->op)) ||
        !reads->is_used_whole[found->position] || !ir_number_shape(reads->module, inst->type, &result))
        return false;
    bool is_vector = ir_lane_count(reads->module, inst->type);
    struct number read = result;
    for (uint32_t i = 0; i < read.lane_count; i++) {
        struct ir_lane lane = {widens ? inst->operands[0] : found->position, is_vector ? i : IR_WHOLE};
        uint32_t field = found->fields[found->field_count++] = field_behind(reads, lane) - 1;
        if (field == UINT32_MAX || !is_usable(variant, field) || !may_test(reads, field))
            return false;
        read.lanes[i] = result.lanes[i] = variant->values.items[field].bits;
        read.width = (uint8_t)ir_scalar_width(reads->module, variant->fields->list.items[field].type);
    }
    if (widens && !evaluate(inst->op, &read, 1, true, &result))
        return false;
    found->constant = ir_number_constant(reads->module, inst->type, &result);
    return true;
}

static void replace(const struct reads *reads, const struct replacement *replacement) {
    struct ir_inst *inst = &reads->body->insts.items[replacement->position];
    *inst = (struct ir_inst){.op = SpvOpCopyObject,
                             .type = inst->type,
                             .count = 1,
                             .operands = job_copy_words(reads->module->job, &replacement->constant, 1),
                             .ids = IR_ALL_IDS,
                             .flags = spv_effects(SpvOpCopyObject),
                             .line = inst->line};
    for (uint32_t i = 0; i < replacement->field_count; i++)
        add_test(reads, replacement->fields[i]);
}

static bool is_branch(const struct ir_inst *inst) {
    return inst->op == IR_IF || inst->op == IR_SWITCH;
}

uint32_t variant_replace_reads(struct variant *variant, struct ir_body *body, bool is_patient) {
    struct ir_module *module = variant->fields->module;
    if (!variant->values.count)
        return 0;
    struct reads reads = {.variant = variant, .module = module, .body = body};
    reads.is_used_whole = JOB_NEW(module->job, bool, body->insts.count);
    job_spend(module->job, body->insts.count);
    survey(&reads);

    const struct ir_inst *insts = body->insts.items;
    VECTOR(struct replacement) chosen = {0};
    variant->unsure = 0;
    for (uint32_t i = 1, depth = 0; i < body->insts.count; i++) {
        depth += is_branch(&insts[i]) - (insts[i].op == IR_END && is_branch(&insts[insts[i].scope]));
        struct replacement found = {.position = i, .depth = is_patient ? depth : 0};
        if ((chosen.count && found.depth > chosen.items[0].depth) || !find_constant(&reads, &found))
            continue;
        chosen.count = chosen.count && found.depth < chosen.items[0].depth ? 0 : chosen.count;
        VECTOR_PUSH(module->job, chosen, found);
    }
    for (uint32_t i = 0; i < chosen.count; i++)
        replace(&reads, &chosen.items[i]);
    job_release(module->job, reads.is_used_whole, body->insts.count * sizeof(bool));
    return chosen.count;
}

uint32_t variant_fields_in_reach(const struct variant *variant, const struct ir_body *body,
                                 const struct ir_inst *load) {
    const struct fields *fields = variant->fields;
    struct path path = {0};
    if (!variant->may_unroll || !fields_path_of(fields, body, load->operands[SPV_POINTER], &path))
        return 0;
    bool is_dynamic = false;
    for (uint32_t i = 0; i < path.depth; i++)
        is_dynamic |= path.indices[i] == PATH_ANY;
    uint32_t count = 0;
    job_spend(fields->module->job, variant->values.count / 4);
    for (uint32_t i = 0; is_dynamic && i < variant->values.count; i++)
        count += is_usable(variant, i) && path_may_cover(&path, &fields->list.items[i]);
    return count;
}
