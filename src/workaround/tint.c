/*
 * Paints what a fragment shader draws in the colour that its hash starts with:
 *
 *     colour = c;    =>    colour = vec4(0x3f, 0xa2, 0x07, 255) / 255;        for the shader 3fa207...
 *
 * The shader still runs, so it discards what it did, and keeps its depth and its other effects. An sRGB
 * target encodes what is written to it, so `tint=srgb` writes the decoded colour.
 */
#include "workaround/rewrite.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    COLOUR_CHANNELS = 3,
    LAST_LINEAR_SRGB_BYTE = 10,
};

/* The driver does the arithmetic, so that the output does not depend on the host's floating-point state. */
static uint32_t emit_channel(const struct workaround *workaround, uint8_t byte) {
    struct edit *edit = workaround->edit;
    uint32_t type = edit_float_type(edit, 1);
    uint32_t value =
        EDIT_EMIT(edit, SpvOpFDiv, type, edit_float(edit, type, byte), edit_float(edit, type, UINT8_MAX));
    if (!workaround->argument.number)
        return value;
    if (byte <= LAST_LINEAR_SRGB_BYTE)
        return EDIT_EMIT(edit, SpvOpFDiv, type, value, edit_float(edit, type, 12.92F));
    value = EDIT_EMIT(edit, SpvOpFAdd, type, value, edit_float(edit, type, 0.055F));
    value = EDIT_EMIT(edit, SpvOpFDiv, type, value, edit_float(edit, type, 1.055F));
    return EDIT_EMIT_GLSL(edit, Pow, type, value, edit_float(edit, type, 2.4F));
}

static uint32_t paint(struct workaround *workaround, struct output output) {
    struct edit *edit = workaround->edit;
    XXH128_canonical_t hash;
    job_spend(edit->job, (uint32_t)(workaround->input.size / 64));
    XXH128_canonicalFromHash(&hash, XXH3_128bits(workaround->input.bytes, workaround->input.size));

    uint32_t channels[EDIT_MAX_COMPONENTS];
    uint32_t count = edit_component_count(edit, edit_definition(edit, output.type));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t channel = output.first_component + i;
        channels[i] = channel < COLOUR_CHANNELS ? emit_channel(workaround, hash.digest[channel])
                                                : edit_float(edit, edit_float_type(edit, 1), 1);
    }
    if (count == 1)
        return channels[0];
    uint32_t colour = EDIT_EMIT(edit, SpvOpCompositeConstruct, output.type);
    edit_add_operands(edit, edit->cursor, (struct edit_words){channels, count});
    return colour;
}

void workaround_tint(struct workaround *workaround) {
    filter_outputs(workaround, (struct output_choice){SpvExecutionModelFragment, EDIT_WORDS(EDIT_NONE)},
                   paint);
}
