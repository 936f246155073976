/*
 * Writes zero in place of NaN to a fragment shader's colour outputs:
 *
 *     colour = c;    =>    colour = isnan(c) ? 0 : c;
 *
 * The test reads the bits, since a driver may assume that no float is NaN and fold OpIsNan to false.
 */
#include "workaround/rewrite.h"

enum {
    MAGNITUDE_BITS = 0x7fffffff,
    INFINITY_BITS = 0x7f800000,
};

static uint32_t zero_if_nan(struct workaround *workaround, struct output output) {
    struct edit *edit = workaround->edit;
    uint32_t count = edit_component_count(edit, edit_definition(edit, output.type));
    uint32_t uint_type = edit_uint_type(edit, count);
    uint32_t bool_type = edit_bool_type(edit, count);
    uint32_t bits = EDIT_EMIT(edit, SpvOpBitcast, uint_type, output.value);
    uint32_t magnitude =
        EDIT_EMIT(edit, SpvOpBitwiseAnd, uint_type, bits, edit_splat(edit, uint_type, MAGNITUDE_BITS));
    uint32_t is_nan =
        EDIT_EMIT(edit, SpvOpUGreaterThan, bool_type, magnitude, edit_splat(edit, uint_type, INFINITY_BITS));
    return EDIT_EMIT(edit, SpvOpSelect, output.type, is_nan, edit_float(edit, output.type, 0), output.value);
}

void workaround_zero_nan_outputs(struct workaround *workaround) {
    filter_outputs(workaround, (struct output_choice){SpvExecutionModelFragment, EDIT_WORDS(EDIT_NONE)},
                   zero_if_nan);
}
