/*
 * Limits the levels that a tessellation control shader asks for:
 *
 *     gl_TessLevelOuter[0] = level;    =>    gl_TessLevelOuter[0] = level > N ? N : level;
 *
 * A level that is NaN discards the patch. It must stay NaN, which min() does not promise.
 */
#include "workaround/rewrite.h"

static uint32_t limit_level(struct workaround *workaround, struct output level) {
    struct edit *edit = workaround->edit;
    uint32_t limit = edit_float(edit, level.type, (float)workaround->argument.number);
    uint32_t too_high = EDIT_EMIT(edit, SpvOpFOrdGreaterThan, edit_bool_type(edit, 1), level.value, limit);
    return EDIT_EMIT(edit, SpvOpSelect, level.type, too_high, limit, level.value);
}

void workaround_clamp_tessellation(struct workaround *workaround) {
    struct output_choice levels = {SpvExecutionModelTessellationControl,
                                   EDIT_WORDS(SpvBuiltInTessLevelOuter, SpvBuiltInTessLevelInner)};
    filter_outputs(workaround, levels, limit_level);
}
