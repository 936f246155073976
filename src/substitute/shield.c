/*
 * Hides the instructions that will be replaced from the optimizer, which would fold them by their old
 * meaning. Each becomes a call that it can neither inline nor see through, and turns back afterwards:
 *
 *     r = -7 % 2;    =>    r = stub(N, -7, 2);
 *
 * Entry N of `shielded` is the instruction's opcode and operands, with a pair of words for each operand: the
 * literal and 0, or 0 and the place of the id among the call's operands.
 */
#include "substitute/parts.h"

enum {
    /* No compiler asks for both, so this tells a stub from the shader's own functions. */
    STUB_CONTROL = SpvFunctionControlInlineMask | SpvFunctionControlDontInlineMask,
    CALL_NUMBER = SPV_CALL_ARGUMENTS,
};

struct shielding {
    struct substitutes *substitutes;
    struct edit *edit;
    struct word_map numbers, stubs;
    u32_vector positions, recipe, call, type;
};

static uint32_t stub_for(struct shielding *shielding) {
    struct edit *edit = shielding->edit;
    const u32_vector *type = &shielding->type;
    uint32_t *stub = word_map_value(edit->job, &shielding->stubs, type->items, type->count);
    if (*stub)
        return *stub;
    uint32_t function_type = 0;
    for (const struct edit_node *node = edit_first(edit, EDIT_GLOBALS); node; node = node->next) {
        job_spend(edit->job, 1);
        if (node->opcode == SpvOpTypeFunction && node->operand_count == type->count - 1 &&
            memcmp(node->operands, type->items + 1, node->operand_count * sizeof *type->items) == 0)
            function_type = node->result;
    }
    uint32_t result_type = type->items[1 + SPV_RETURN_TYPE];
    edit_place_after(edit, edit->tails[EDIT_CODE]);
    *stub = EDIT_EMIT(edit, SpvOpFunction, result_type, STUB_CONTROL,
                      function_type ? function_type : edit_declare(edit, EDIT_VECTOR(*type)));
    for (uint32_t i = 1 + SPV_PARAMETER_TYPES; i < type->count; i++)
        EDIT_EMIT(edit, SpvOpFunctionParameter, type->items[i]);
    EDIT_EMIT(edit, SpvOpLabel);
    EDIT_EMIT(edit, SpvOpReturnValue, EDIT_EMIT(edit, SpvOpUndef, result_type));
    EDIT_EMIT(edit, SpvOpFunctionEnd);
    return *stub;
}

static uint32_t number_of_recipe(struct shielding *shielding) {
    struct substitutes *substitutes = shielding->substitutes;
    const u32_vector *recipe = &shielding->recipe;
    uint32_t *number = word_map_value(substitutes->job, &shielding->numbers, recipe->items, recipe->count);
    if (!*number) {
        u32_vector copy = {0};
        VECTOR_APPEND(substitutes->job, copy, recipe->items, recipe->count);
        VECTOR_PUSH(substitutes->job, substitutes->shielded, copy);
        *number = substitutes->shielded.count;
    }
    return *number - 1;
}

static void shield(struct shielding *shielding, struct edit_node *node) {
    struct edit *edit = shielding->edit;
    struct job *job = edit->job;
    u32_vector *recipe = &shielding->recipe, *call = &shielding->call, *type = &shielding->type;
    VECTOR_RESET_ZERO(job, *recipe, 1U + 2U * node->operand_count);
    VECTOR_RESET_ZERO(job, *call, 1 + CALL_NUMBER + 1);
    type->count = 0;
    VECTOR_PUSH(job, *type, SpvOpTypeFunction);
    VECTOR_PUSH(job, *type, node->type);
    VECTOR_PUSH(job, *type, edit_uint_type(edit, 1));

    recipe->items[0] = node->opcode;
    for (uint32_t i = 0; i < node->operand_count; i++)
        recipe->items[1 + 2 * i] = node->operands[i];
    edit_id_positions(edit, node, &shielding->positions);
    for (uint32_t i = node->opcode == SpvOpExtInst; i < shielding->positions.count; i++) {
        uint32_t position = shielding->positions.items[i];
        recipe->items[1 + 2 * position] = 0;
        recipe->items[2 + 2 * position] = call->count - 1;
        VECTOR_PUSH(job, *call, node->operands[position]);
        VECTOR_PUSH(job, *type, edit_type_of(edit, node->operands[position])->result);
    }
    call->items[0] = SpvOpFunctionCall;
    call->items[1 + CALL_NUMBER] = edit_uint(edit, number_of_recipe(shielding));
    call->items[1 + SPV_CALL_FUNCTION] = stub_for(shielding);
    edit_replace(edit, node, EDIT_VECTOR(*call));
}

static bool is_stub(const struct edit_node *node) {
    return node->opcode == SpvOpFunction &&
           (node->operands[SPV_FUNCTION_CONTROL] & STUB_CONTROL) == STUB_CONTROL;
}

/* The optimizer knows nothing of a built-in's value, so those need no shield. */
bool substitutes_shield(struct substitutes *substitutes, struct spv_module *module) {
    struct edit *edit = edit_open(substitutes->job, module);
    struct shielding shielding = {.substitutes = substitutes, .edit = edit};
    for (struct edit_node *node = edit_first(edit, EDIT_CODE); node; node = node->next) {
        struct site site;
        if (is_stub(node) && node->result < module->bound)
            node->operands[SPV_FUNCTION_CONTROL] &= ~(uint32_t)SpvFunctionControlInlineMask;
        if (site_find(substitutes, edit, node, &site) && site.function && site.operation < FIRST_BUILT_IN &&
            node->opcode != SpvOpSpecConstantOp &&
            !edit_decoration(edit, node->result, EDIT_NONE, SpvDecorationFPRoundingMode))
            shield(&shielding, node);
    }
    if (substitutes->shielded.count)
        *module = edit_write(edit);
    edit_close(edit);
    return substitutes->shielded.count;
}

static void unshield(const struct substitutes *substitutes, struct edit *edit, struct edit_node *call,
                     u32_vector *words) {
    uint64_t number;
    if (!edit_integer_constant(edit, edit_word(edit, call, CALL_NUMBER), &number) ||
        number >= substitutes->shielded.count)
        job_fail(edit->job, VKHONE_INTERNAL_ERROR, "a shielded instruction was lost");
    const u32_vector *recipe = &substitutes->shielded.items[number];
    words->count = 0;
    VECTOR_PUSH(edit->job, *words, recipe->items[0]);
    for (const uint32_t *pair = recipe->items + 1; pair < recipe->items + recipe->count; pair += 2)
        VECTOR_PUSH(edit->job, *words, pair[1] ? edit_word(edit, call, pair[1]) : pair[0]);
    edit_replace(edit, call, EDIT_VECTOR(*words));
    if (call->opcode == SpvOpExtInst)
        call->operands[SPV_EXT_SET] = edit_require_glsl(edit);
}

void substitutes_unshield(struct substitutes *substitutes, struct spv_module *module) {
    if (!substitutes->shielded.count)
        return;
    struct edit *edit = edit_open(substitutes->job, module);
    u32_vector words = {0};
    for (struct edit_node *node = edit_first(edit, EDIT_CODE); node; node = node->next)
        if (node->opcode == SpvOpFunctionCall && is_stub(edit_operand(edit, node, SPV_CALL_FUNCTION)))
            unshield(substitutes, edit, node, &words);
    bool is_in_stub = false;
    for (struct edit_node *node = edit_first(edit, EDIT_CODE); node; node = node->next) {
        bool goes = is_in_stub || is_stub(node);
        is_in_stub = goes && node->opcode != SpvOpFunctionEnd;
        if (goes)
            edit_remove(edit, node);
    }
    *module = edit_write(edit);
    edit_close(edit);
}
