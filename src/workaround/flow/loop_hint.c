/*
 * Gives every loop the same hint on unrolling, in place of its own:
 *
 *     [[unroll]] for (...)    =>    [[dont_unroll]] for (...)
 *
 * The counts for peeling and for partial unrolling go too, since they may contradict the new hint.
 */
#include "edit/flow.h"
#include "workaround/rewrite.h"

enum {
    UNROLLING = SpvLoopControlUnrollMask | SpvLoopControlDontUnrollMask | SpvLoopControlPeelCountMask |
                SpvLoopControlPartialCountMask,
};

void workaround_loop_hint(struct workaround *workaround) {
    /* In the order of the choices in passes.def. */
    static const uint32_t hints[] = {SpvLoopControlNoneMask, SpvLoopControlUnrollMask,
                                     SpvLoopControlDontUnrollMask};
    struct edit *edit = workaround->edit;
    uint32_t hint = hints[workaround->argument.number - 1];
    for (struct edit_node *node = edit_first(edit, EDIT_CODE); node; node = node->next) {
        if (node->opcode != SpvOpLoopMerge || (edit_word(edit, node, SPV_LOOP_CONTROL) & UNROLLING) == hint)
            continue;
        flow_drop_loop_controls(edit, node, UNROLLING);
        node->operands[SPV_LOOP_CONTROL] |= hint;
        workaround->rewrites++;
    }
}
