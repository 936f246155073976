/*
 * Asks for rounding and denormal modes that the shader left to the driver, or chose otherwise:
 *
 *     OpExecutionMode %main RoundingModeRTE 16
 *
 * A device says which modes it has, and whether floats of different widths may have different ones.
 */
#include "edit/entry.h"
#include "passes/float_modes.h"
#include "workaround/rewrite.h"

static const struct {
    uint32_t execution_mode, capability;
} encodings[FLOAT_MODE_COUNT] = {
    [FLOAT_SIGNED_ZERO_INF_NAN_PRESERVE] = {SpvExecutionModeSignedZeroInfNanPreserve,
                                            SpvCapabilitySignedZeroInfNanPreserve},
    [FLOAT_DENORM_PRESERVE] = {SpvExecutionModeDenormPreserve, SpvCapabilityDenormPreserve},
    [FLOAT_DENORM_FLUSH_TO_ZERO] = {SpvExecutionModeDenormFlushToZero, SpvCapabilityDenormFlushToZero},
    [FLOAT_ROUNDING_MODE_RTE] = {SpvExecutionModeRoundingModeRTE, SpvCapabilityRoundingModeRTE},
    [FLOAT_ROUNDING_MODE_RTZ] = {SpvExecutionModeRoundingModeRTZ, SpvCapabilityRoundingModeRTZ},
};

static const struct independence {
    enum float_mode mode; /* and its opposite */
    uint32_t of_32_bits, of_all;
    const char *property;
} independences[] = {
    {FLOAT_DENORM_PRESERVE, VKHONE_FEATURE_DENORM_INDEPENDENCE_32, VKHONE_FEATURE_DENORM_INDEPENDENCE_ALL,
     "denormBehaviorIndependence"},
    {FLOAT_ROUNDING_MODE_RTE, VKHONE_FEATURE_ROUNDING_INDEPENDENCE_32,
     VKHONE_FEATURE_ROUNDING_INDEPENDENCE_ALL, "roundingModeIndependence"},
};

static struct edit_node *find_mode(const struct edit *edit, const struct edit_node *entry,
                                   enum float_mode mode, enum float_width width) {
    if (mode == FLOAT_MODE_COUNT)
        return NULL;
    for (struct edit_node *node = edit_first(edit, EDIT_MODES); node; node = node->next) {
        job_spend(edit->job, 1);
        if (edit_word(edit, node, SPV_MODE_FUNCTION) == edit_word(edit, entry, SPV_ENTRY_FUNCTION) &&
            edit_word(edit, node, SPV_MODE_KIND) == encodings[mode].execution_mode &&
            edit_word(edit, node, SPV_MODE_ARGUMENTS) == float_width_bits(width))
            return node;
    }
    return NULL;
}

static void set_mode(struct workaround *workaround, const struct edit_node *entry, enum float_mode mode,
                     enum float_width width) {
    struct edit *edit = workaround->edit;
    const char *name = float_mode_name(mode);
    uint32_t bits = float_width_bits(width);
    if (find_mode(edit, entry, mode, width))
        return;
    if (workaround->missing_features &
        float_mode_bit(mode, width) * VKHONE_FEATURE_SIGNED_ZERO_INF_NAN_PRESERVE_16) {
        workaround_warn(workaround, "%s%u was left out: the device lacks shader%sFloat%u", name, bits, name,
                        bits);
        return;
    }
    if (mode == FLOAT_SIGNED_ZERO_INF_NAN_PRESERVE &&
        edit_execution_mode(edit, entry, SpvExecutionModeFPFastMathDefault)) {
        workaround_warn(workaround, "%s%u was left out: it cannot go with the shader's FPFastMathDefault",
                        name, bits);
        return;
    }
    struct edit_node *opposite = find_mode(edit, entry, float_mode_opposite(mode), width);
    if (opposite)
        edit_remove(edit, opposite);
    edit_require_capability(edit, encodings[mode].capability);
    edit_require_extension(edit, "SPV_KHR_float_controls", SPV_VERSION_1_4);
    edit_append(edit, EDIT_MODES,
                EDIT_WORDS(SpvOpExecutionMode, edit_word(edit, entry, SPV_ENTRY_FUNCTION),
                           encodings[mode].execution_mode, bits));
    workaround->rewrites++;
}

static void check_independence(const struct workaround *workaround, const struct edit_node *entry,
                               const struct independence *rule) {
    const struct edit *edit = workaround->edit;
    for (enum float_width one = 0; one < FLOAT_WIDTH_COUNT; one++) {
        for (enum float_width other = 0; other < FLOAT_WIDTH_COUNT; other++) {
            uint32_t needed = one == FLOAT_32 || other == FLOAT_32 ? rule->of_32_bits : rule->of_all;
            if (workaround->missing_features & needed && find_mode(edit, entry, rule->mode, one) &&
                find_mode(edit, entry, float_mode_opposite(rule->mode), other))
                job_fail(edit->job, VKHONE_UNSUPPORTED, "the device's %s does not allow %s%u with %s%u",
                         rule->property, float_mode_name(rule->mode), float_width_bits(one),
                         float_mode_name(float_mode_opposite(rule->mode)), float_width_bits(other));
        }
    }
}

void workaround_float_controls(struct workaround *workaround) {
    for (const struct edit_node *entry = edit_first(workaround->edit, EDIT_ENTRY_POINTS); entry;
         entry = entry->next) {
        for (enum float_mode mode = 0; mode < FLOAT_MODE_COUNT; mode++)
            for (enum float_width width = 0; width < FLOAT_WIDTH_COUNT; width++)
                if (workaround->argument.number & float_mode_bit(mode, width))
                    set_mode(workaround, entry, mode, width);
        for (size_t i = 0; i < COUNT_OF(independences); i++)
            check_independence(workaround, entry, &independences[i]);
    }
}
