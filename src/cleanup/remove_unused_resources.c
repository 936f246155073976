/*
 * Removes the descriptors and push constant blocks that no instruction uses:
 *
 *     layout(binding = 7) uniform sampler2D detail;    =>    (nothing)
 *
 * Reflection then lists only what the shader needs. The types and constants that only they used go too.
 * Inputs and outputs stay, since other stages must match them, and so do specialization constants.
 *
 * Neither an entry point's interface nor debug information counts as a use. A decoration of another id does,
 * so that the counter of a buffer stays as long as its buffer.
 */
#include "cleanup/cleanup.h"
#include "edit/entry.h"
#include "spv/nonsemantic.h"

struct sweep {
    struct edit *edit;
    uint32_t *uses; /* for each id */
    u32_vector positions;
    u32_vector unused; /* ids that have lost their last use, or never had one */
};

static bool is_resource(const struct edit *edit, const struct edit_node *node) {
    if (node->opcode != SpvOpVariable && node->opcode != SpvOpUntypedVariableKHR)
        return false;
    return !edit_decoration(edit, node->result, EDIT_NONE, SpvDecorationLinkageAttributes) &&
           (edit_storage_class(edit, node) == SpvStorageClassPushConstant ||
            edit_decoration(edit, node->result, EDIT_NONE, SpvDecorationBinding));
}

static bool may_go(const struct edit *edit, const struct edit_node *node) {
    return node->opcode == SpvOpConstant || is_resource(edit, node) ||
           (node->section == EDIT_GLOBALS && strstr(spv_opcode(node->opcode)->name, "OpType"));
}

static bool describes_global(const struct edit *edit, const struct edit_node *node) {
    return spv_is_ext_inst(node->opcode) && node->operands[SPV_EXT_NUMBER] == SPV_DEBUG_GLOBAL_VARIABLE &&
           spv_set_kind(edit_string(edit, edit_operand(edit, node, SPV_EXT_SET), SPV_OPERAND)) ==
               SPV_SET_SHADER_DEBUG;
}

static bool is_use(const struct edit *edit, const struct edit_node *node, uint32_t position) {
    if (node->section == EDIT_DECORATIONS || node->opcode == SpvOpName || node->opcode == SpvOpMemberName)
        return position != SPV_TARGET;
    return node->opcode != SpvOpEntryPoint &&
           !(position == SPV_DEBUG_GLOBAL_STORAGE && describes_global(edit, node));
}

static void count_use(struct sweep *sweep, uint32_t id, int change) {
    if ((sweep->uses[edit_definition(sweep->edit, id)->result] += (uint32_t)change) == 0)
        VECTOR_PUSH(sweep->edit->job, sweep->unused, id);
}

static void count_uses(struct sweep *sweep, const struct edit_node *node, int change) {
    if (node->type)
        count_use(sweep, node->type, change);
    edit_id_positions(sweep->edit, node, &sweep->positions);
    for (uint32_t i = 0; i < sweep->positions.count; i++)
        if (is_use(sweep->edit, node, sweep->positions.items[i]))
            count_use(sweep, node->operands[sweep->positions.items[i]], change);
}

static uint32_t remove_unused(struct sweep *sweep) {
    struct edit *edit = sweep->edit;
    uint32_t resources = 0;
    while (sweep->unused.count) {
        struct edit_id id = edit->ids.items[VECTOR_POP(sweep->unused)];
        if (!may_go(edit, id.definition))
            continue;
        resources += is_resource(edit, id.definition);
        count_uses(sweep, id.definition, -1);
        for (const struct edit_node *note = id.annotations; note; note = note->next_annotation)
            if (note->opcode != SpvOpNop)
                count_uses(sweep, note, -1);
        cleanup_remove(edit, id.definition);
    }
    return resources;
}

static bool is_removed(const struct edit *edit, const struct edit_node *user, uint32_t position) {
    return edit_operand(edit, user, position)->opcode == SpvOpNop;
}

static void forget_removed(struct edit *edit) {
    for (struct edit_node *entry = edit_first(edit, EDIT_ENTRY_POINTS); entry; entry = entry->next) {
        uint32_t kept = edit_interface_start(edit, entry);
        for (uint32_t i = kept; i < entry->operand_count; i++)
            if (!is_removed(edit, entry, i))
                entry->operands[kept++] = entry->operands[i];
        entry->operand_count = (uint16_t)kept;
    }
    for (struct edit_node *node = edit_first(edit, EDIT_GLOBALS); node; node = node->next) {
        if (!describes_global(edit, node) || !is_removed(edit, node, SPV_DEBUG_GLOBAL_STORAGE))
            continue;
        edit_place_before(edit, node);
        node->operands[SPV_DEBUG_GLOBAL_STORAGE] =
            EDIT_EMIT(edit, SpvOpExtInst, node->type, node->operands[SPV_EXT_SET], SPV_DEBUG_INFO_NONE);
    }
}

uint32_t cleanup_remove_unused_resources(struct edit *edit) {
    cleanup_require_known_operands(edit);
    struct sweep sweep = {.edit = edit, .uses = JOB_NEW(edit->job, uint32_t, edit->ids.count)};
    for (unsigned section = 0; section < EDIT_SECTION_COUNT; section++)
        for (const struct edit_node *node = edit_first(edit, section); node; node = node->next)
            count_uses(&sweep, node, 1);
    for (const struct edit_node *node = edit_first(edit, EDIT_GLOBALS); node; node = node->next)
        if (is_resource(edit, node) && !sweep.uses[node->result])
            VECTOR_PUSH(edit->job, sweep.unused, node->result);
    uint32_t resources = remove_unused(&sweep);
    forget_removed(edit);
    return resources;
}
