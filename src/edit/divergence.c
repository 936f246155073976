/*
 * Starts from "all is uniform", and spreads divergence until nothing changes:
 *
 *     a value       diverges if it comes from the invocation, from writable memory or from a divergent block
 *     a variable    if a divergent value is stored in it; a pointer stands for its address and its contents
 *     a block       if a divergent branch leads to it, or a divergent call to its function
 *
 * Invocations meet again at a construct's merge block, unless some left the construct by another way. They
 * need not meet at a continue target. A function has one answer for all of its calls.
 */
#include "edit/divergence.h"

#include "spv/effects.h"

enum fact {
    VARIES = 1 << 0,   /* a value or a variable differs between invocations; of a function, its result does */
    DIVERGES = 1 << 1, /* a block or a function is entered by only some of them */
    REPEATS = 1 << 2,  /* a loop's header is entered again by only some */
    JOINS = 1 << 3,    /* a block is entered along different edges */
};

struct search {
    struct edit *edit;
    struct divergence found;
    struct flow flow;
    flow_block_vector targets;
    u32_vector positions;
    bool changed;
};

static bool has(const struct divergence *divergence, uint32_t id, unsigned facts) {
    return id >= divergence->count || divergence->facts[id] & facts;
}

bool block_diverges(const struct divergence *divergence, const struct flow_block *block) {
    return !block->in_structure || has(divergence, block->label->result, DIVERGES | REPEATS);
}

static bool varies(const struct search *search, uint32_t id) {
    return has(&search->found, id, VARIES);
}

static void mark(struct search *search, const struct edit_node *node, enum fact fact) {
    search->changed |= !has(&search->found, node->result, fact);
    search->found.facts[node->result] |= fact;
}

static bool is_uniform_input(const struct edit *edit, uint32_t variable) {
    switch (edit_decoration_value(edit, variable, EDIT_NONE, SpvDecorationBuiltIn)) {
    case EDIT_NONE:
        return edit_decoration(edit, variable, EDIT_NONE, SpvDecorationFlat);
    case SpvBuiltInWorkgroupId:
    case SpvBuiltInNumWorkgroups:
    case SpvBuiltInWorkgroupSize:
    case SpvBuiltInNumSubgroups:
    case SpvBuiltInSubgroupSize:
    case SpvBuiltInDrawIndex:
    case SpvBuiltInViewIndex:
    case SpvBuiltInFrontFacing:
    case SpvBuiltInPrimitiveId:
    case SpvBuiltInLayer:
    case SpvBuiltInViewportIndex:
        return true;
    default:
        return false;
    }
}

static bool is_read_only(const struct edit *edit, uint32_t variable, const struct edit_node *block) {
    if (edit_decoration(edit, variable, EDIT_NONE, SpvDecorationNonWritable))
        return true;
    for (uint32_t member = 0; member < block->operand_count; member++)
        if (!edit_decoration(edit, block->result, member, SpvDecorationNonWritable))
            return false;
    return true;
}

static bool starts_uniform(const struct edit *edit, const struct edit_node *variable) {
    struct edit_node *type = edit_pointee(edit, variable->result);
    if (!type)
        return false;
    type = edit_without_arrays(edit, type);
    switch (edit_storage_class(edit, variable)) {
    case SpvStorageClassFunction:
    case SpvStorageClassPrivate:
    case SpvStorageClassPushConstant:
    case SpvStorageClassUniformConstant:
        return true;
    case SpvStorageClassInput:
        return is_uniform_input(edit, variable->result);
    case SpvStorageClassUniform:
        return edit_decoration(edit, type->result, EDIT_NONE, SpvDecorationBlock) ||
               is_read_only(edit, variable->result, type);
    case SpvStorageClassStorageBuffer:
        return is_read_only(edit, variable->result, type);
    default:
        return false;
    }
}

static bool points_into(const struct edit *edit, uint32_t value, uint32_t storage_class) {
    return edit_pointer_class(edit, value) == storage_class;
}

/* Only an invocation's own variables need this: all other writable memory varies from the start. */
static void mark_written(struct search *search, uint32_t pointer) {
    const struct edit *edit = search->edit;
    if (!points_into(edit, pointer, SpvStorageClassFunction) &&
        !points_into(edit, pointer, SpvStorageClassPrivate))
        return;
    const struct edit_node *node = edit_definition(edit, pointer);
    for (; edit_is_access_chain(node) || node->opcode == SpvOpCopyObject; job_spend(edit->job, 1))
        node = edit_operand(edit, node, SPV_POINTER);
    mark(search, node, VARIES);
}

static void visit_call(struct search *search, const struct edit_node *call, bool diverges) {
    const struct edit *edit = search->edit;
    const struct edit_node *callee = edit_operand(edit, call, SPV_CALL_FUNCTION);
    if (diverges)
        mark(search, callee, DIVERGES);
    if (diverges || varies(search, callee->result))
        mark(search, call, VARIES);
    const struct edit_node *parameter = callee;
    for (uint32_t i = SPV_CALL_ARGUMENTS; i < call->operand_count; i++) {
        parameter = edit_next_parameter(edit, parameter);
        if (varies(search, call->operands[i]))
            mark(search, parameter, VARIES);
        if (varies(search, parameter->result))
            mark_written(search, call->operands[i]);
    }
}

/* It may do anything with the pointers and the functions that it is given. */
static void visit_unknown(struct search *search, const struct edit_node *node) {
    for (uint32_t i = 0; i < search->positions.count; i++) {
        const struct edit_node *operand = edit_operand(search->edit, node, search->positions.items[i]);
        if (operand->opcode == SpvOpFunction)
            mark(search, operand, DIVERGES);
        mark_written(search, operand->result);
    }
    if (node->result)
        mark(search, node, VARIES);
}

static bool follows_from_operands(const struct edit *edit, const struct edit_node *node) {
    if (node->opcode == SpvOpLoad)
        return !points_into(edit, edit_word(edit, node, SPV_POINTER), SpvStorageClassPhysicalStorageBuffer);
    if (edit_is_access_chain(node) || node->opcode == SpvOpCopyObject)
        return true;
    return edit_pointer_class(edit, node->result) == EDIT_NONE &&
           (node->opcode == SpvOpPhi || edit_effects(edit, node) & SPV_PURE);
}

static void visit(struct search *search, const struct flow_block *block, const struct edit_node *node) {
    const struct edit *edit = search->edit;
    bool differs = block_diverges(&search->found, block);
    if (node->opcode == SpvOpFunctionCall) {
        visit_call(search, node, differs);
        return;
    }
    if (node->opcode == SpvOpVariable || edit_is_nonsemantic(edit, node))
        return;
    edit_id_positions(edit, node, &search->positions);
    for (uint32_t i = 0; i < search->positions.count; i++)
        differs |= varies(search, node->operands[search->positions.items[i]]);
    differs |= node->opcode == SpvOpPhi && has(&search->found, block->label->result, JOINS);

    if (node->opcode == SpvOpStore || node->opcode == SpvOpCopyMemory) {
        bool copies_shared =
            points_into(edit, edit_word(edit, node, SPV_COPY_SOURCE), SpvStorageClassPhysicalStorageBuffer);
        if (differs || (node->opcode == SpvOpCopyMemory && copies_shared))
            mark_written(search, edit_word(edit, node, SPV_POINTER));
    } else if (!node->result || !follows_from_operands(edit, node)) {
        visit_unknown(search, node);
    } else if (differs) {
        mark(search, node, VARIES);
    }
}

/* Only some invocations go from one block to the other, or with NULL out of the function. */
static void split_off(struct search *search, const struct flow_block *from, const struct flow_block *to) {
    if (to)
        mark(search, to->label, JOINS);
    const struct flow_block *left = from->merge ? from : from->construct;
    for (; left && (!to || left != to->construct); left = left->construct) {
        job_spend(search->edit->job, 1);
        if (left->merge == to)
            return;
        if (left == to) {
            mark(search, to->label, REPEATS);
            return;
        }
        mark(search, left->merge->label, DIVERGES);
    }
    if (to)
        mark(search, to->label, DIVERGES);
}

static void visit_exits(struct search *search, const struct flow_block *block) {
    const struct edit_node *exit = block->terminator;
    bool returns_value = exit->opcode == SpvOpReturnValue;
    bool has_operand = returns_value || exit->opcode == SpvOpBranchConditional || exit->opcode == SpvOpSwitch;
    if (block->merge && has(&search->found, block->label->result, DIVERGES))
        mark(search, block->merge->label, DIVERGES);
    bool diverges = block_diverges(&search->found, block);
    if (!diverges && !(has_operand && varies(search, edit_word(search->edit, exit, SPV_OPERAND))))
        return;
    if (returns_value)
        mark(search, search->flow.function, VARIES);
    if (diverges && (returns_value || exit->opcode == SpvOpReturn))
        split_off(search, block, NULL);
    flow_successors(&search->flow, block, &search->targets);
    for (uint32_t i = 0; i < search->targets.count; i++)
        split_off(search, block, search->targets.items[i]);
}

static void visit_function(struct search *search) {
    const struct flow *flow = &search->flow;
    for (uint32_t i = 0; i < flow->blocks.count; i++) {
        const struct flow_block *block = &flow->blocks.items[i];
        if (!block->in_structure)
            continue;
        if (has(&search->found, flow->function->result, DIVERGES))
            mark(search, block->label, DIVERGES);
        for (const struct edit_node *node = block->label->next; node != block->ending; node = node->next)
            visit(search, block, node);
        visit_exits(search, block);
    }
}

struct divergence divergence_find(struct edit *edit) {
    struct search search = {.edit = edit,
                            .found = {JOB_NEW(edit->job, uint8_t, edit->ids.count), edit->ids.count},
                            .flow = {.edit = edit}};
    for (const struct edit_node *node = edit_first(edit, EDIT_GLOBALS); node; node = node->next)
        if ((node->opcode == SpvOpVariable || node->opcode == SpvOpUntypedVariableKHR) &&
            !starts_uniform(edit, node))
            mark(&search, node, VARIES);
    do {
        search.changed = false;
        for (search.flow.function = NULL; flow_next_function(&search.flow);)
            visit_function(&search);
    } while (search.changed);
    return search.found;
}
