/* What the drivers' statistics mean, and so whether B did a shader good or harm. */
#pragma once

#include "cli/commands/stats/study.h"

enum direction {
    LOWER_IS_BETTER,
    HIGHER_IS_BETTER,
    DIRECTION_UNKNOWN, /* counted as if lower were better */
    DIRECTION_NONE,    /* a hash, which is no quantity */
};

/* The statistics that decide a verdict. */
enum role {
    ROLE_NONE,
    ROLE_INSTRUCTIONS,
    ROLE_SCRATCH,
    ROLE_OCCUPANCY,
    ROLE_COUNT,
};

enum effect {
    EFFECT_IDENTICAL,
    EFFECT_NEUTRAL,
    EFFECT_HELPED,
    EFFECT_HURT,
    EFFECT_UNJUDGED, /* it was not built, or the driver gives no statistics */
    EFFECT_COUNT,
};

struct change {
    const struct subject *subject; /* NULL for no change */
    double values[SIDE_COUNT];
};

/* One statistic over all the shaders that both sides built. */
struct tally {
    const char *name;
    enum direction direction;
    enum role role;
    double totals[SIDE_COUNT];
    uint32_t helped, hurt;
    struct change best, worst; /* by ratio */
};

struct findings {
    const struct study *study;
    VECTOR(struct tally) tallies;
    struct tally creation;
    uint32_t effects[EFFECT_COUNT];
    uint32_t built;
    bool can_judge; /* some statistic has a role */
};

struct findings findings_of(const struct study *study);

enum effect subject_effect(const struct subject *subject);

/* Returns false unless both sides have a statistic in this role. */
bool subject_change(const struct subject *subject, enum role role, const char **name, struct change *change);
