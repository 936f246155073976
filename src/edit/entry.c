#include "edit/entry.h"

#include "spv/operands.h"

enum {
    DIMENSIONS = 3
};

uint32_t edit_interface_start(const struct edit *edit, const struct edit_node *entry) {
    return SPV_ENTRY_NAME + spv_string_words(edit_string(edit, entry, SPV_ENTRY_NAME));
}

void edit_add_to_interface(struct edit *edit, struct edit_node *entry, uint32_t variable) {
    uint32_t storage_class = edit_storage_class(edit, edit_definition(edit, variable));
    if (edit->original.version >= SPV_VERSION_1_4 || storage_class == SpvStorageClassInput ||
        storage_class == SpvStorageClassOutput)
        edit_add_operands(edit, entry, EDIT_WORDS(variable));
}

struct edit_node *edit_execution_mode(const struct edit *edit, const struct edit_node *entry, uint32_t mode) {
    for (struct edit_node *node = edit_first(edit, EDIT_MODES); node; node = node->next) {
        job_spend(edit->job, 1);
        if (edit_word(edit, node, SPV_MODE_FUNCTION) == edit_word(edit, entry, SPV_ENTRY_FUNCTION) &&
            edit_word(edit, node, SPV_MODE_KIND) == mode)
            return node;
    }
    return NULL;
}

u32_vector edit_used_variables(const struct edit *edit, const struct edit_node *entry,
                               uint32_t storage_class) {
    struct job *job = edit->job;
    u32_vector variables = {0};
    u32_vector functions = {0};
    u32_vector positions = {0};
    struct word_map seen = {0};
    VECTOR_PUSH(job, functions, edit_word(edit, entry, SPV_ENTRY_FUNCTION));
    while (functions.count) {
        const struct edit_node *node = edit_definition(edit, VECTOR_POP(functions));
        for (; node && node->opcode != SpvOpFunctionEnd; node = node->next) {
            edit_id_positions(edit, node, &positions);
            for (uint32_t i = 0; i < positions.count; i++) {
                const struct edit_node *used = edit_operand(edit, node, positions.items[i]);
                bool is_function = used->opcode == SpvOpFunction;
                bool is_wanted = (used->opcode == SpvOpVariable || used->opcode == SpvOpUntypedVariableKHR) &&
                                 edit_storage_class(edit, used) == storage_class;
                u32_vector *found = is_function ? &functions : &variables;
                if ((is_function || is_wanted) && (*word_map_value(job, &seen, &used->result, 1))++ == 0)
                    VECTOR_PUSH(job, *found, used->result);
            }
        }
    }
    return variables;
}

struct edit_node *edit_wrap_entry_point(struct edit *edit, struct edit_node *entry) {
    const struct edit_node *old = edit_operand(edit, entry, SPV_ENTRY_FUNCTION);
    edit_place_after(edit, edit->tails[EDIT_CODE]);
    uint32_t wrapper = EDIT_EMIT(edit, SpvOpFunction, old->type, SpvFunctionControlNoneMask,
                                 edit_word(edit, old, SPV_FUNCTION_TYPE));
    EDIT_EMIT(edit, SpvOpLabel);
    EDIT_EMIT(edit, SpvOpFunctionCall, old->type, old->result);
    struct edit_node *call = edit->cursor;
    EDIT_EMIT(edit, SpvOpReturn);
    EDIT_EMIT(edit, SpvOpFunctionEnd);

    entry->operands[SPV_ENTRY_FUNCTION] = wrapper;
    for (struct edit_node *other = edit_first(edit, EDIT_ENTRY_POINTS); other; other = other->next) {
        job_spend(edit->job, 1);
        if (edit_word(edit, other, SPV_ENTRY_FUNCTION) == old->result)
            job_fail(edit->job, VKHONE_UNSUPPORTED, "two entry points share one function");
    }
    for (struct edit_node *mode = edit_first(edit, EDIT_MODES); mode; mode = mode->next) {
        job_spend(edit->job, 1);
        if (edit_word(edit, mode, SPV_MODE_FUNCTION) == old->result)
            mode->operands[SPV_MODE_FUNCTION] = wrapper;
    }
    return call;
}

static uint32_t workgroup_size(struct edit *edit, const struct edit_node *entry, uint32_t axis) {
    for (const struct edit_node *node = edit_first(edit, EDIT_GLOBALS); node; node = node->next) {
        if (!node->type || node->opcode == SpvOpVariable ||
            edit_decoration_value(edit, node->result, EDIT_NONE, SpvDecorationBuiltIn) !=
                SpvBuiltInWorkgroupSize)
            continue;
        uint32_t type = edit_scalar_type(edit, edit_type_of(edit, node->result))->result;
        return edit_as_uint(edit, EDIT_EMIT(edit, SpvOpCompositeExtract, type, node->result, axis));
    }
    const struct edit_node *mode = edit_execution_mode(edit, entry, SpvExecutionModeLocalSize);
    if (mode)
        return edit_uint(edit, edit_word(edit, mode, SPV_MODE_ARGUMENTS + axis));
    mode = edit_execution_mode(edit, entry, SpvExecutionModeLocalSizeId);
    if (!mode)
        job_fail(edit->job, VKHONE_UNSUPPORTED, "an entry point has no workgroup size");
    return edit_as_uint(edit, edit_word(edit, mode, SPV_MODE_ARGUMENTS + axis));
}

uint32_t edit_workgroup_invocations(struct edit *edit, const struct edit_node *entry) {
    uint32_t product = workgroup_size(edit, entry, 0);
    for (uint32_t axis = 1; axis < DIMENSIONS; axis++)
        product =
            EDIT_EMIT(edit, SpvOpIMul, edit_uint_type(edit, 1), product, workgroup_size(edit, entry, axis));
    return product;
}

uint32_t edit_load_built_in(struct edit *edit, struct edit_node *entry, uint32_t built_in,
                            uint32_t new_type) {
    for (uint32_t i = edit_interface_start(edit, entry); i < entry->operand_count; i++) {
        uint32_t variable = entry->operands[i];
        const struct edit_node *type = edit_pointee(edit, variable);
        if (!type)
            continue;
        if (edit_decoration_value(edit, variable, EDIT_NONE, SpvDecorationBuiltIn) == built_in)
            return EDIT_EMIT(edit, SpvOpLoad, type->result, variable);
        for (uint32_t member = 0; type->opcode == SpvOpTypeStruct && member < type->operand_count; member++)
            if (edit_decoration_value(edit, type->result, member, SpvDecorationBuiltIn) == built_in)
                return EDIT_EMIT(edit, SpvOpCompositeExtract, type->operands[member],
                                 EDIT_EMIT(edit, SpvOpLoad, type->result, variable), member);
    }
    uint32_t pointer_type = EDIT_DECLARE(edit, SpvOpTypePointer, SpvStorageClassInput, new_type);
    uint32_t variable =
        edit_append(edit, EDIT_GLOBALS, EDIT_WORDS(SpvOpVariable, pointer_type, SpvStorageClassInput));
    edit_append(edit, EDIT_DECORATIONS, EDIT_WORDS(SpvOpDecorate, variable, SpvDecorationBuiltIn, built_in));
    edit_add_to_interface(edit, entry, variable);
    return EDIT_EMIT(edit, SpvOpLoad, new_type, variable);
}
