/*
 * Replaces decoration groups by a plain decoration for each target:
 *
 *     OpDecorate %group Flat;  OpGroupDecorate %group %a %b    =>    OpDecorate %a Flat;  OpDecorate %b Flat
 *
 * The editor does that to every module that it opens, so it remains to say whether there were any.
 */
#include "cleanup/cleanup.h"

uint32_t cleanup_flatten_decorations(struct edit *edit) {
    uint32_t groups = 0;
    for (struct spv_inst inst = {0}; spv_next(edit->job, &edit->original, &inst);)
        groups += inst.opcode == SpvOpDecorationGroup;
    return groups;
}
