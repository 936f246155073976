/*
 * Changes outputs after the shader has finished with them:
 *
 *     new_main() { main();  output = filter(output); }
 *
 * So it does not matter how or where they were written, and a shader that reads an output back still sees
 * what it wrote.
 */
#include "edit/entry.h"
#include "workaround/rewrite.h"

struct epilogue {
    struct workaround *workaround;
    output_filter *filter;
    struct edit_node *entry;
    bool started;
    u32_vector pending; /* pointers to what is still to be filtered */
};

/* The invocations of a patch share their outputs, so all must finish before any value is final. */
static void wait_for_patch(struct edit *edit) {
    bool explicit_order = edit_has_capability(edit, SpvCapabilityVulkanMemoryModel);
    uint32_t workgroup = edit_uint(edit, SpvScopeWorkgroup);
    uint32_t memory = explicit_order ? workgroup : edit_uint(edit, SpvScopeInvocation);
    uint32_t semantics = SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsOutputMemoryMask;
    EDIT_EMIT(edit, SpvOpControlBarrier, workgroup, memory, edit_uint(edit, explicit_order ? semantics : 0));
}

static bool may_hold_floats(const struct edit *edit, struct edit_node *type) {
    uint32_t opcode = edit_scalar_type(edit, edit_without_arrays(edit, type))->opcode;
    return opcode == SpvOpTypeFloat || opcode == SpvOpTypeVectorIdEXT || opcode == SpvOpTypeStruct;
}

/* Queues a part of an output, or with EDIT_NONE the whole. */
static void queue(struct epilogue *epilogue, uint32_t pointer, uint32_t index, struct edit_node *type) {
    struct edit *edit = epilogue->workaround->edit;
    job_spend(edit->job, 1);
    if (!may_hold_floats(edit, type))
        return;
    if (!epilogue->started) {
        edit_place_after(edit, edit_wrap_entry_point(edit, epilogue->entry));
        if (edit_entry_model(edit, epilogue->entry) == SpvExecutionModelTessellationControl)
            wait_for_patch(edit);
        epilogue->started = true;
    }
    if (index != EDIT_NONE) {
        uint32_t pointer_type = EDIT_DECLARE(edit, SpvOpTypePointer, SpvStorageClassOutput, type->result);
        pointer = EDIT_EMIT(edit, SpvOpAccessChain, pointer_type, pointer, edit_uint(edit, index));
    }
    VECTOR_PUSH(edit->job, epilogue->pending, pointer);
}

static uint32_t first_component(const struct edit *edit, uint32_t pointer) {
    const struct edit_node *node = edit_definition(edit, pointer);
    while (edit_is_access_chain(node))
        node = edit_operand(edit, node, SPV_POINTER);
    uint32_t component = edit_decoration_value(edit, node->result, EDIT_NONE, SpvDecorationComponent);
    return component == EDIT_NONE ? 0 : component;
}

/* A module may store 16-bit outputs without being able to compute with them, so those are widened. */
static void filter_number(struct epilogue *epilogue, uint32_t pointer, struct edit_node *type) {
    struct edit *edit = epilogue->workaround->edit;
    if (edit_width(edit, type) > 32)
        job_fail(edit->job, VKHONE_UNSUPPORTED, "an output is wider than 32 bits");
    uint32_t wide = edit_float_type(edit, edit_component_count(edit, type));
    uint32_t value = EDIT_EMIT(edit, SpvOpLoad, type->result, pointer);
    if (wide != type->result)
        value = EDIT_EMIT(edit, SpvOpFConvert, wide, value);
    value =
        epilogue->filter(epilogue->workaround, (struct output){wide, value, first_component(edit, pointer)});
    if (wide != type->result)
        value = EDIT_EMIT(edit, SpvOpFConvert, type->result, value);
    EDIT_EMIT(edit, SpvOpStore, pointer, value);
    epilogue->workaround->rewrites++;
}

static void filter_pending(struct epilogue *epilogue) {
    struct edit *edit = epilogue->workaround->edit;
    for (uint32_t next = 0; next < epilogue->pending.count; next++) {
        uint32_t pointer = epilogue->pending.items[next];
        struct edit_node *type = edit_pointee(edit, pointer);
        if (type->opcode == SpvOpTypeStruct) {
            for (uint32_t i = 0; i < type->operand_count; i++)
                queue(epilogue, pointer, i, edit_operand(edit, type, i));
        } else if (type->opcode == SpvOpTypeArray || type->opcode == SpvOpTypeMatrix) {
            uint64_t length = edit_word(edit, type, SPV_ELEMENT_COUNT);
            if (type->opcode == SpvOpTypeArray && !edit_integer_constant(edit, (uint32_t)length, &length))
                job_fail(edit->job, VKHONE_UNSUPPORTED, "an output's length is a specialization constant");
            for (uint32_t i = 0; i < length; i++)
                queue(epilogue, pointer, i, edit_operand(edit, type, SPV_ELEMENT_TYPE));
        } else {
            filter_number(epilogue, pointer, type);
        }
    }
}

static bool is_chosen(struct output_choice choice, uint32_t built_in) {
    for (uint32_t i = 0; i < choice.built_ins.count; i++)
        if (choice.built_ins.words[i] == built_in)
            return true;
    return false;
}

static void queue_chosen(struct epilogue *epilogue, struct output_choice choice, uint32_t variable) {
    struct edit *edit = epilogue->workaround->edit;
    struct edit_node *type = edit_pointee(edit, variable);
    if (!type)
        job_fail(edit->job, VKHONE_UNSUPPORTED, "an output has no type");
    if (type->opcode != SpvOpTypeStruct) {
        if (is_chosen(choice, edit_decoration_value(edit, variable, EDIT_NONE, SpvDecorationBuiltIn)))
            queue(epilogue, variable, EDIT_NONE, type);
        return;
    }
    for (uint32_t i = 0; i < type->operand_count; i++)
        if (is_chosen(choice, edit_decoration_value(edit, type->result, i, SpvDecorationBuiltIn)))
            queue(epilogue, variable, i, edit_operand(edit, type, i));
}

void filter_outputs(struct workaround *workaround, struct output_choice choice, output_filter *filter) {
    struct edit *edit = workaround->edit;
    for (struct edit_node *entry = edit_first(edit, EDIT_ENTRY_POINTS); entry; entry = entry->next) {
        if (edit_entry_model(edit, entry) != choice.execution_model)
            continue;
        struct epilogue epilogue = {.workaround = workaround, .filter = filter, .entry = entry};
        u32_vector outputs = edit_used_variables(edit, entry, SpvStorageClassOutput);
        for (uint32_t i = 0; i < outputs.count; i++)
            queue_chosen(&epilogue, choice, outputs.items[i]);
        filter_pending(&epilogue);
    }
}
