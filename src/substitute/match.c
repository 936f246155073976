/* Chooses the function for an instruction, by name and type. */
#include "spv/operands.h"
#include "substitute/parts.h"

/* Better fits have higher numbers. */
enum fit {
    FITS = 1 << 0,
    FITS_IN_SIGN = 1 << 1,
    FITS_WHOLE = 1 << 2,
};

struct edit_node *built_in_variable(const struct edit *edit, uint32_t pointer) {
    struct edit_node *node = edit_definition(edit, pointer);
    for (; edit_is_access_chain(node) || node->opcode == SpvOpCopyObject; job_spend(edit->job, 1))
        node = edit_operand(edit, node, SPV_POINTER);
    bool is_built_in = node->opcode == SpvOpVariable &&
                       edit_storage_class(edit, node) == SpvStorageClassInput &&
                       edit_decoration(edit, node->result, EDIT_NONE, SpvDecorationBuiltIn);
    return is_built_in ? node : NULL;
}

static uint32_t operation_of(const struct edit *edit, const struct edit_node *node) {
    if (node->opcode == SpvOpSpecConstantOp)
        return node->operands[SPV_SPEC_OPCODE] < SPV_GLSL_BASE ? node->operands[SPV_SPEC_OPCODE] : SpvOpNop;
    const struct edit_node *variable =
        node->opcode == SpvOpLoad ? built_in_variable(edit, node->operands[SPV_POINTER]) : NULL;
    if (variable) {
        uint32_t built_in = edit_decoration_value(edit, variable->result, EDIT_NONE, SpvDecorationBuiltIn);
        return built_in <= UINT16_MAX ? FIRST_BUILT_IN + built_in : SpvOpNop;
    }
    uint32_t glsl = edit_glsl_instruction(edit, node);
    return glsl && glsl < GLSLstd450Count ? SPV_GLSL_BASE + glsl : node->opcode;
}

static void add_argument(const struct edit *edit, struct site *site, struct argument argument) {
    struct signature *signature = &site->signature;
    if (signature->parameter_count == MAX_PARAMETERS) {
        signature->result_count = 0; /* which no function has */
        return;
    }
    const struct form literal = {.opcode = SpvOpTypeInt, .width = 32, .lanes = 1, .columns = 1};
    site->arguments[signature->parameter_count] = argument;
    signature->parameters[signature->parameter_count++] =
        argument.is_literal ? literal : form_of(edit, edit_type_of(edit, argument.word));
}

/* A scope is no argument, since Vulkan allows these operations only one. */
static void read_arguments(const struct edit *edit, struct site *site) {
    const struct edit_node *node = site->node;
    uint32_t first = node->opcode == SpvOpExtInst          ? SPV_EXT_OPERANDS
                     : node->opcode == SpvOpSpecConstantOp ? SPV_SPEC_OPERANDS
                                                           : 0;
    struct spv_inst inst = {.info = spv_opcode(node->opcode),
                            .operands = node->operands,
                            .operand_count = node->operand_count,
                            .opcode = node->opcode,
                            .offset = node->offset};
    signature_set_result(&site->signature, edit, edit_definition(edit, node->type));
    struct spv_operands operands = spv_operands_of(edit->job, &inst);
    for (struct spv_operand operand; spv_next_operand(&operands, &operand);)
        if (operand.index >= first && operand.kind != SpvKindIdScope)
            add_argument(edit, site,
                         (struct argument){node->operands[operand.index], !spv_kind_is_id(operand.kind)});
}

/* The function gives the whole built-in, whatever part of it is read. */
static void read_built_in(const struct edit *edit, struct site *site) {
    const struct edit_node *variable = built_in_variable(edit, site->node->operands[SPV_POINTER]);
    struct edit_node *type = edit_pointee(edit, variable->result);
    if (!type)
        return;
    signature_set_result(&site->signature, edit, type);
    site->signature.parameters[0] = site->signature.results[0];
    site->signature.parameter_count = 1;
    site->arguments[0].word = variable->result;
}

/* With more than one lane, `form` must be a scalar that stands for each of those that `wanted` has. */
static unsigned fit_of_form(struct form form, struct form wanted, uint32_t lanes) {
    if (lanes > 1 && (wanted.columns != 1 || (wanted.lanes != lanes && wanted.lanes != 1)))
        return 0;
    wanted.lanes = lanes > 1 ? 1 : wanted.lanes;
    return !forms_agree(form, wanted) ? 0 : form.is_signed == wanted.is_signed ? FITS | FITS_IN_SIGN : FITS;
}

static unsigned fit_of(const struct signature *signature, const struct site *site, uint32_t lanes) {
    const struct signature *wanted = &site->signature;
    bool may_ignore_argument = site->operation >= FIRST_BUILT_IN;
    if (signature->result_count != wanted->result_count ||
        (signature->parameter_count != wanted->parameter_count && !may_ignore_argument))
        return 0;
    unsigned fit = FITS | FITS_IN_SIGN;
    bool takes_the_lanes = lanes == 1;
    for (uint32_t i = 0; i < signature->result_count; i++)
        fit &= fit_of_form(signature->results[i], wanted->results[i], lanes);
    for (uint32_t i = 0; i < signature->parameter_count; i++) {
        fit &= fit_of_form(signature->parameters[i], wanted->parameters[i], lanes);
        takes_the_lanes |= wanted->parameters[i].lanes == lanes;
    }
    return !fit || !takes_the_lanes ? 0 : lanes == 1 ? fit | FITS_WHOLE : fit;
}

bool site_find(const struct substitutes *substitutes, const struct edit *edit, struct edit_node *node,
               struct site *site) {
    uint32_t operation = node->type ? operation_of(edit, node) : SpvOpNop;
    bool is_named = false;
    unsigned best = FITS;
    job_spend(edit->job, 1 + substitutes->functions.count / 16);
    for (uint32_t i = 0; i < substitutes->functions.count; i++) {
        struct user_function *function = &substitutes->functions.items[i];
        if (function->operation != operation)
            continue;
        if (!is_named) {
            *site = (struct site){.node = node, .operation = operation};
            (operation >= FIRST_BUILT_IN ? read_built_in : read_arguments)(edit, site);
        }
        is_named = true;
        unsigned fit = fit_of(&function->signature, site, 1);
        if (!fit && operation_works_by_lane(operation) && site->signature.results[0].lanes > 1)
            fit = fit_of(&function->signature, site, site->signature.results[0].lanes);
        if (fit >= best) {
            best = fit;
            site->function = function;
            site->by_lane = !(fit & FITS_WHOLE);
        }
    }
    return is_named;
}
