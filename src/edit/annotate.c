/* The names and decorations of a module that is being edited. */
#include "edit/edit.h"

/* Steps through the names and decorations of an id, starting if `node` is NULL. */
static struct edit_node *next_annotation(const struct edit *edit, uint32_t id, const struct edit_node *node) {
    job_spend(edit->job, 1);
    return node ? node->next_annotation : edit->ids.items[edit_definition(edit, id)->result].annotations;
}

struct edit_node *edit_decoration(const struct edit *edit, uint32_t id, uint32_t member,
                                  uint32_t decoration) {
    struct edit_node *node = NULL;
    while ((node = next_annotation(edit, id, node))) {
        if (member == EDIT_NONE && node->opcode == SpvOpDecorate &&
            edit_word(edit, node, SPV_DECORATE_KIND) == decoration)
            break;
        if (node->opcode == SpvOpMemberDecorate && edit_word(edit, node, SPV_TARGET_MEMBER) == member &&
            edit_word(edit, node, SPV_MEMBER_DECORATE_KIND) == decoration)
            break;
    }
    return node;
}

uint32_t edit_decoration_value(const struct edit *edit, uint32_t id, uint32_t member, uint32_t decoration) {
    const struct edit_node *node = edit_decoration(edit, id, member, decoration);
    if (!node)
        return EDIT_NONE;
    return member == EDIT_NONE ? edit_word(edit, node, SPV_DECORATE_VALUE)
                               : edit_word(edit, node, SPV_MEMBER_DECORATE_VALUE);
}

const char *edit_name(const struct edit *edit, uint32_t id, uint32_t member) {
    for (const struct edit_node *node = NULL; (node = next_annotation(edit, id, node));) {
        if (node->opcode == SpvOpName && member == EDIT_NONE)
            return edit_string(edit, node, SPV_NAME_TEXT);
        if (node->opcode == SpvOpMemberName && edit_word(edit, node, SPV_TARGET_MEMBER) == member)
            return edit_string(edit, node, SPV_MEMBER_NAME_TEXT);
    }
    return "";
}

bool edit_decorate(struct edit *edit, uint32_t id, uint32_t member, uint32_t decoration) {
    if (edit_decoration(edit, id, member, decoration))
        return false;
    edit_append(edit, EDIT_DECORATIONS,
                member == EDIT_NONE ? EDIT_WORDS(SpvOpDecorate, id, decoration)
                                    : EDIT_WORDS(SpvOpMemberDecorate, id, member, decoration));
    return true;
}

static bool is_plain_decoration(const struct edit_node *node) {
    return node->opcode == SpvOpDecorate || node->opcode == SpvOpDecorateId ||
           node->opcode == SpvOpDecorateString;
}

static void copy_decorations(struct edit *edit, uint32_t from, uint32_t to, uint32_t member) {
    for (const struct edit_node *node = NULL; (node = next_annotation(edit, from, node));) {
        if (!is_plain_decoration(node) ||
            edit_decoration(edit, to, member, edit_word(edit, node, SPV_DECORATE_KIND)))
            continue;
        uint32_t for_member = node->opcode == SpvOpDecorateString ? SpvOpMemberDecorateString
                              : node->opcode == SpvOpDecorateId   ? SpvOpMemberDecorateIdEXT
                                                                  : SpvOpMemberDecorate;
        edit_append(edit, EDIT_DECORATIONS,
                    member == EDIT_NONE ? EDIT_WORDS(node->opcode, to) : EDIT_WORDS(for_member, to, member));
        struct edit_words rest = {node->operands + SPV_DECORATE_KIND,
                                  node->operand_count - SPV_DECORATE_KIND};
        edit_add_operands(edit, edit->tails[EDIT_DECORATIONS], rest);
    }
}

void edit_copy_decorations(struct edit *edit, uint32_t from, uint32_t to) {
    copy_decorations(edit, from, to, EDIT_NONE);
}

void edit_expand_groups(struct edit *edit) {
    for (struct edit_node *node = edit_first(edit, EDIT_DECORATIONS); node; node = node->next) {
        bool has_members = node->opcode == SpvOpGroupMemberDecorate;
        if (!has_members && node->opcode != SpvOpGroupDecorate)
            continue;
        for (uint32_t i = SPV_GROUP_TARGETS; i < node->operand_count; i += 1 + has_members)
            copy_decorations(edit, node->operands[SPV_TARGET], node->operands[i],
                             has_members ? edit_word(edit, node, i + 1) : EDIT_NONE);
    }
    for (struct edit_node *group = edit_first(edit, EDIT_DECORATIONS); group; group = group->next) {
        if (group->opcode != SpvOpDecorationGroup)
            continue;
        for (struct edit_node *node = NULL; (node = next_annotation(edit, group->result, node));)
            edit_remove(edit, node);
        edit_remove(edit, group);
    }
}
