/*
 * Forbids the driver to fuse or reorder any float arithmetic, or to split a fused multiply-add:
 *
 *     x = a * b + c;    =>    precise x = a * b + c;
 */
#include "workaround/rewrite.h"

void workaround_precise_all(struct workaround *workaround) {
    struct edit *edit = workaround->edit;
    for (const struct edit_node *node = edit_first(edit, EDIT_CODE); node; node = node->next)
        if (is_float_arithmetic(node->opcode) || edit_glsl_instruction(edit, node) == GLSLstd450Fma)
            workaround->rewrites += forbid_contraction(edit, node->result);
}
