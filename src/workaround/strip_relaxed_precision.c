/*
 * Removes every RelaxedPrecision decoration:
 *
 *     mediump float x;    =>    highp float x;
 *
 * The decoration only permits lower precision, and the two sides of an interface need not agree on it.
 */
#include "workaround/rewrite.h"

static bool relaxes_precision(const struct edit *edit, const struct edit_node *node) {
    if (node->opcode == SpvOpMemberDecorate)
        return edit_word(edit, node, SPV_MEMBER_DECORATE_KIND) == SpvDecorationRelaxedPrecision;
    return node->opcode == SpvOpDecorate &&
           edit_word(edit, node, SPV_DECORATE_KIND) == SpvDecorationRelaxedPrecision;
}

void workaround_strip_relaxed_precision(struct workaround *workaround) {
    struct edit *edit = workaround->edit;
    for (struct edit_node *node = edit_first(edit, EDIT_DECORATIONS); node; node = node->next) {
        if (relaxes_precision(edit, node)) {
            edit_remove(edit, node);
            workaround->rewrites++;
        }
    }
}
