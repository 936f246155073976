/* The argument of float-controls, "DenormPreserve16+RoundingModeRTE32", as a set of modes. */
#pragma once

#include <stdint.h>

/* In the order of VkPhysicalDeviceFloatControlsProperties, and of the VKHONE_FEATURE_ bits. */
enum float_mode {
    FLOAT_SIGNED_ZERO_INF_NAN_PRESERVE,
    FLOAT_DENORM_PRESERVE,
    FLOAT_DENORM_FLUSH_TO_ZERO,
    FLOAT_ROUNDING_MODE_RTE,
    FLOAT_ROUNDING_MODE_RTZ,
    FLOAT_MODE_COUNT,
};

enum float_width {
    FLOAT_16,
    FLOAT_32,
    FLOAT_64,
    FLOAT_WIDTH_COUNT,
};

static inline uint32_t float_mode_bit(enum float_mode mode, enum float_width width) {
    return 1U << (mode * FLOAT_WIDTH_COUNT + width);
}

static inline uint32_t float_width_bits(enum float_width width) {
    return 16U << width;
}

static inline const char *float_mode_name(enum float_mode mode) {
    static const char *const names[FLOAT_MODE_COUNT] = {"SignedZeroInfNanPreserve", "DenormPreserve",
                                                        "DenormFlushToZero", "RoundingModeRTE",
                                                        "RoundingModeRTZ"};
    return names[mode];
}

/* The mode that one width cannot have together with this one, or FLOAT_MODE_COUNT. */
static inline enum float_mode float_mode_opposite(enum float_mode mode) {
    static const enum float_mode opposites[FLOAT_MODE_COUNT] = {
        FLOAT_MODE_COUNT, FLOAT_DENORM_FLUSH_TO_ZERO, FLOAT_DENORM_PRESERVE, FLOAT_ROUNDING_MODE_RTZ,
        FLOAT_ROUNDING_MODE_RTE};
    return opposites[mode];
}
