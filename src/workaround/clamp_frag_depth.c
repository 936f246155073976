/*
 * Keeps the depth that a fragment shader writes within 0..1, and turns NaN into 0:
 *
 *     gl_FragDepth = d;    =>    gl_FragDepth = clamp(d, 0, 1);
 *
 * A fixed-point depth buffer does this by itself; a float one need not.
 */
#include "workaround/rewrite.h"

static uint32_t clamp_to_unit(struct workaround *workaround, struct output depth) {
    struct edit *edit = workaround->edit;
    uint32_t zero = edit_float(edit, depth.type, 0);
    uint32_t one = edit_float(edit, depth.type, 1);
    return EDIT_EMIT_GLSL(edit, NClamp, depth.type, depth.value, zero, one);
}

void workaround_clamp_frag_depth(struct workaround *workaround) {
    filter_outputs(workaround,
                   (struct output_choice){SpvExecutionModelFragment, EDIT_WORDS(SpvBuiltInFragDepth)},
                   clamp_to_unit);
}
