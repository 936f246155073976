/* What a function may ask of the stages that will run it: derivatives, and built-in inputs. */
#include "edit/entry.h"
#include "substitute/parts.h"

#include <stdio.h>

enum stages {
    VERTEX = 1 << 0,
    FRAGMENT = 1 << 1,
    WORKGROUPS = 1 << 2,
    PRIMITIVES = 1 << 3,
};

/* In ray tracing, even a subgroup's built-ins are volatile. */
static unsigned stage_of(const struct edit *edit, const struct edit_node *entry) {
    switch (edit_entry_model(edit, entry)) {
    case SpvExecutionModelVertex:
        return VERTEX;
    case SpvExecutionModelFragment:
        return FRAGMENT;
    case SpvExecutionModelGLCompute:
    case SpvExecutionModelTaskEXT:
    case SpvExecutionModelMeshEXT:
        return WORKGROUPS;
    case SpvExecutionModelTessellationControl:
    case SpvExecutionModelTessellationEvaluation:
    case SpvExecutionModelGeometry:
        return PRIMITIVES;
    default:
        return 0;
    }
}

/* Where a built-in can be added with no other effect. Any other must be one that the shader has already. */
static unsigned stages_offering(uint32_t built_in) {
    switch (built_in) {
    case SpvBuiltInSubgroupSize:
    case SpvBuiltInSubgroupLocalInvocationId:
    case SpvBuiltInSubgroupEqMask:
    case SpvBuiltInSubgroupGeMask:
    case SpvBuiltInSubgroupGtMask:
    case SpvBuiltInSubgroupLeMask:
    case SpvBuiltInSubgroupLtMask:
        return VERTEX | FRAGMENT | WORKGROUPS | PRIMITIVES;
    case SpvBuiltInNumWorkgroups:
    case SpvBuiltInWorkgroupId:
    case SpvBuiltInLocalInvocationId:
    case SpvBuiltInLocalInvocationIndex:
    case SpvBuiltInGlobalInvocationId:
    case SpvBuiltInNumSubgroups:
    case SpvBuiltInSubgroupId:
        return WORKGROUPS;
    case SpvBuiltInFragCoord:
    case SpvBuiltInFrontFacing:
    case SpvBuiltInPointCoord:
        return FRAGMENT;
    case SpvBuiltInVertexIndex:
    case SpvBuiltInInstanceIndex:
    case SpvBuiltInBaseVertex:
    case SpvBuiltInBaseInstance:
    case SpvBuiltInDrawIndex:
        return VERTEX;
    default:
        return 0;
    }
}

static uint32_t *reached(struct host *host, uint32_t root, uint32_t function) {
    return word_map_value(host->edit->job, &host->reached, (uint32_t[]){root, function}, 2);
}

static bool runs_here(struct host *host, const struct edit_node *entry) {
    struct edit *edit = host->edit;
    uint32_t root = edit_word(edit, entry, SPV_ENTRY_FUNCTION);
    u32_vector pending = {0};
    if ((*reached(host, root, root))++ == 0)
        VECTOR_PUSH(edit->job, pending, root);
    while (pending.count) {
        const struct edit_node *node = edit_definition(edit, VECTOR_POP(pending));
        for (; node && node->opcode != SpvOpFunctionEnd; node = node->next) {
            job_spend(edit->job, 1);
            if (node->opcode == SpvOpFunctionCall &&
                (*reached(host, root, node->operands[SPV_CALL_FUNCTION]))++ == 0)
                VECTOR_PUSH(edit->job, pending, node->operands[SPV_CALL_FUNCTION]);
        }
    }
    return *reached(host, root, host->flow.function->result);
}

/* Steps through the entry points that lead to the current function, starting if `entry` is NULL. */
static struct edit_node *next_entry(struct host *host, const struct edit_node *entry) {
    struct edit_node *next = entry ? entry->next : edit_first(host->edit, EDIT_ENTRY_POINTS);
    for (; next && !runs_here(host, next); job_spend(host->edit->job, 1))
        next = next->next;
    return next;
}

static uint32_t own_variable(const struct edit *edit, const struct edit_node *entry, uint32_t built_in) {
    for (uint32_t i = edit_interface_start(edit, entry); i < entry->operand_count; i++)
        if (built_in_variable(edit, entry->operands[i]) &&
            edit_decoration_value(edit, entry->operands[i], EDIT_NONE, SpvDecorationBuiltIn) == built_in)
            return entry->operands[i];
    return 0;
}

/* One variable must serve them all, and only in a fragment shader is an integer one Flat. */
static bool all_can_read(struct host *host, uint32_t built_in) {
    const struct edit *edit = host->edit;
    const struct edit_node *first = next_entry(host, NULL);
    uint32_t shared = 0;
    for (const struct edit_node *entry = first; entry; entry = next_entry(host, entry)) {
        uint32_t own = own_variable(edit, entry, built_in);
        if ((own ? shared && own != shared : !(stages_offering(built_in) & stage_of(edit, entry))) ||
            (stage_of(edit, entry) ^ stage_of(edit, first)) & FRAGMENT)
            return false;
        shared = own ? own : shared;
    }
    return true;
}

static bool all_have_derivatives(struct host *host) {
    const struct edit *edit = host->edit;
    for (const struct edit_node *entry = NULL; (entry = next_entry(host, entry));)
        if (stage_of(edit, entry) != FRAGMENT &&
            !edit_execution_mode(edit, entry, SpvExecutionModeDerivativeGroupQuadsKHR) &&
            !edit_execution_mode(edit, entry, SpvExecutionModeDerivativeGroupLinearKHR))
            return false;
    return true;
}

const char *stage_obstacle(struct host *host, const struct site *site) {
    const struct edit *body = site->function->body;
    for (const struct edit_node *node = edit_first(body, EDIT_CODE); node; node = node->next)
        if (spv_effects(node->opcode) & SPV_DERIVATIVE && !all_have_derivatives(host))
            return "it takes derivatives, which this stage lacks";
    for (const struct edit_node *node = edit_first(body, EDIT_GLOBALS); node; node = node->next) {
        if (node->opcode != SpvOpVariable)
            continue;
        uint32_t built_in = edit_decoration_value(body, node->result, EDIT_NONE, SpvDecorationBuiltIn);
        if (all_can_read(host, built_in))
            continue;
        const char *name = operation_name(FIRST_BUILT_IN + built_in);
        char *text = JOB_NEW(body->job, char, JOB_REASON_SIZE);
        (void)snprintf(text, JOB_REASON_SIZE, "it reads %s, which cannot be given to this stage",
                       name ? name : "a built-in");
        return text;
    }
    return NULL;
}

static uint32_t add_variable(struct host *host, uint32_t built_in, uint32_t type) {
    struct edit *edit = host->edit;
    uint32_t pointer_type = EDIT_DECLARE(edit, SpvOpTypePointer, SpvStorageClassInput, type);
    uint32_t variable =
        edit_append(edit, EDIT_GLOBALS, EDIT_WORDS(SpvOpVariable, pointer_type, SpvStorageClassInput));
    edit_append(edit, EDIT_DECORATIONS, EDIT_WORDS(SpvOpDecorate, variable, SpvDecorationBuiltIn, built_in));
    const struct edit_node *entry = next_entry(host, NULL);
    if (entry && stage_of(edit, entry) == FRAGMENT &&
        form_of(edit, edit_definition(edit, type)).opcode == SpvOpTypeInt)
        edit_decorate(edit, variable, EDIT_NONE, SpvDecorationFlat);
    return variable;
}

uint32_t stage_load_built_in(struct host *host, uint32_t built_in, uint32_t type) {
    struct edit *edit = host->edit;
    uint32_t variable = 0;
    for (const struct edit_node *entry = NULL; !variable && (entry = next_entry(host, entry));)
        variable = own_variable(edit, entry, built_in);
    if (!variable)
        variable = add_variable(host, built_in, type);
    for (struct edit_node *entry = NULL; (entry = next_entry(host, entry));)
        if (!own_variable(edit, entry, built_in))
            edit_add_to_interface(edit, entry, variable);
    return EDIT_EMIT(edit, SpvOpLoad, edit_word(edit, edit_type_of(edit, variable), SPV_POINTER_POINTEE),
                     variable);
}
