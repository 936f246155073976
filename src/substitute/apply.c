/*
 * Replaces each instruction that a function fits. A scalar function serves a vector one lane at a time:
 *
 *     r = a % b;    =>    r = ivec2(f(a.x, b.x), f(a.y, b.y));
 *
 * What is copied in is not looked at again, so a function may use the operation that it replaces.
 */
#include "substitute/parts.h"

/* The type of one of the values that a site gives. */
static uint32_t result_type(const struct edit *edit, const struct site *site, uint32_t index) {
    if (site->operation >= FIRST_BUILT_IN)
        return edit_pointee(edit, site->arguments[0].word)->result;
    const struct edit_node *type = edit_definition(edit, site->node->type);
    return site->signature.result_count > 1 ? type->operands[index] : type->result;
}

static uint32_t emit_argument(struct edit *edit, const struct site *site, uint32_t index) {
    struct argument argument = site->arguments[index];
    if (site->operation >= FIRST_BUILT_IN)
        return EDIT_EMIT(edit, SpvOpLoad, result_type(edit, site, 0), argument.word);
    return argument.is_literal ? edit_uint(edit, argument.word) : argument.word;
}

static uint32_t emit_part(struct edit *edit, uint32_t value, uint32_t index) {
    const struct edit_node *type = edit_type_of(edit, value);
    uint32_t part_type = edit_word(edit, type, type->opcode == SpvOpTypeStruct ? index : SPV_ELEMENT_TYPE);
    return EDIT_EMIT(edit, SpvOpCompositeExtract, part_type, value, index);
}

static uint32_t emit_composite(struct edit *edit, uint32_t type, const uint32_t *parts, uint32_t count) {
    if (count == 1)
        return parts[0];
    uint32_t composite = EDIT_EMIT(edit, SpvOpCompositeConstruct, type);
    edit_add_operands(edit, edit->cursor, (struct edit_words){parts, count});
    return composite;
}

static uint32_t emit_value(struct host *host, const struct site *site) {
    struct edit *edit = host->edit;
    const struct signature *signature = &site->function->signature;
    uint32_t lanes = site->by_lane ? site->signature.results[0].lanes : 1;
    uint32_t whole[MAX_PARAMETERS], arguments[MAX_PARAMETERS];
    uint32_t parts[MAX_RESULTS][EDIT_MAX_COMPONENTS] = {0}, results[MAX_RESULTS] = {0};
    for (uint32_t i = 0; i < signature->parameter_count; i++)
        whole[i] = emit_argument(edit, site, i);
    for (uint32_t lane = 0; lane < lanes; lane++) {
        for (uint32_t i = 0; i < signature->parameter_count; i++) {
            bool is_split = site->by_lane && site->signature.parameters[i].lanes > 1;
            arguments[i] = is_split ? emit_part(edit, whole[i], lane) : whole[i];
        }
        uint32_t value = splice_body(host, site, arguments);
        for (uint32_t i = 0; i < signature->result_count; i++) {
            struct edit_node *type = edit_definition(edit, result_type(edit, site, i));
            parts[i][lane] =
                emit_as_type(edit, signature->result_count > 1 ? emit_part(edit, value, i) : value,
                             (site->by_lane ? edit_scalar_type(edit, type) : type)->result);
        }
    }
    for (uint32_t i = 0; i < signature->result_count; i++)
        results[i] = emit_composite(edit, result_type(edit, site, i), parts[i], lanes);
    return emit_composite(edit, site->node->type, results, signature->result_count);
}

/* The index with which a load chooses one lane of a built-in, or 0. */
static uint32_t lane_read_by(const struct edit *edit, const struct edit_node *load) {
    const struct edit_node *pointer = edit_operand(edit, load, SPV_POINTER);
    for (; pointer->opcode != SpvOpVariable; pointer = edit_operand(edit, pointer, SPV_POINTER))
        if (pointer->operand_count > SPV_CHAIN_INDICES)
            return pointer->operands[SPV_CHAIN_INDICES];
    return 0;
}

static void replace(struct host *host, const struct site *site) {
    static const uint32_t of_arithmetic[] = {SpvDecorationNoContraction, SpvDecorationFPFastMathMode,
                                             SpvDecorationNoSignedWrap, SpvDecorationNoUnsignedWrap};
    struct edit *edit = host->edit;
    struct edit_node *node = site->node;
    link_function(host, site->function);
    edit_place_before(edit, node);
    uint32_t value = emit_value(host, site);
    uint32_t lane = site->operation >= FIRST_BUILT_IN ? lane_read_by(edit, node) : 0;
    if (lane)
        EDIT_REPLACE(edit, node, SpvOpVectorExtractDynamic, value, lane);
    else
        EDIT_REPLACE(edit, node, SpvOpCopyObject, value);
    for (size_t i = 0; i < COUNT_OF(of_arithmetic); i++)
        for (struct edit_node *note;
             (note = edit_decoration(edit, node->result, EDIT_NONE, of_arithmetic[i]));)
            edit_remove(edit, note);
}

static bool try_to_replace(struct host *host, const struct site *site) {
    struct job *job = host->edit->job;
    if (!site->function) {
        job_warn(job, "substitute: no replace_%s fits %s", operation_name(site->operation),
                 signature_text(job, &site->signature));
        return false;
    }
    const char *obstacle =
        edit_decoration(host->edit, site->node->result, EDIT_NONE, SpvDecorationFPRoundingMode)
            ? "the conversion has a rounding mode of its own"
            : link_obstacle(host, site);
    if (obstacle)
        job_warn(job, "substitute: %s was not used: %s", site->function->name, obstacle);
    else
        replace(host, site);
    return !obstacle;
}

static uint32_t replace_in_block(struct host *host, struct flow_block *block) {
    uint32_t count = 0;
    host->block = block;
    host->label = block->label->result;
    for (struct edit_node *node = block->label; node != block->terminator; node = node->next) {
        struct site site;
        if (site_find(host->substitutes, host->edit, node, &site))
            count += try_to_replace(host, &site);
    }
    return count;
}

/* Position, for one, comes to later stages as a member of an array of blocks. */
static void warn_of_members(const struct host *host) {
    const struct edit *edit = host->edit;
    for (const struct edit_node *node = edit_first(edit, EDIT_DECORATIONS); node; node = node->next) {
        if (node->opcode != SpvOpMemberDecorate ||
            node->operands[SPV_MEMBER_DECORATE_KIND] != SpvDecorationBuiltIn)
            continue;
        uint32_t operation = FIRST_BUILT_IN + edit_word(edit, node, SPV_MEMBER_DECORATE_VALUE);
        for (uint32_t i = 0; i < host->substitutes->functions.count; i++)
            if (host->substitutes->functions.items[i].operation == operation)
                job_warn(edit->job, "substitute: %s was not used: the built-in is a member of a block",
                         host->substitutes->functions.items[i].name);
    }
}

uint32_t substitutes_apply(struct substitutes *substitutes, bool all_precise, struct spv_module *module) {
    struct edit *edit = edit_open(substitutes->job, module);
    struct host host = {
        .substitutes = substitutes, .edit = edit, .all_precise = all_precise, .flow.edit = edit};
    uint32_t count = 0;
    warn_of_members(&host);
    while (flow_next_function(&host.flow)) {
        for (uint32_t i = 0; i < host.flow.blocks.count; i++)
            count += replace_in_block(&host, &host.flow.blocks.items[i]);
        splice_finish(&host);
    }
    if (count)
        *module = edit_write(edit);
    edit_close(edit);
    return count;
}
