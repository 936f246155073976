#include "rewrite/plan/usefulness.h"

uint64_t useful_passes(const struct rule_decision *decision) {
    static const enum pass missed_by_drivers[] = {PASS_FORWARD_COPIES, PASS_CONSTANT_TABLES,
                                                  PASS_INDEX_TO_SELECT, PASS_FREEZE};
    uint64_t passes = decision->enabled_passes;
    for (size_t i = 0; i < COUNT_OF(missed_by_drivers); i++)
        passes |= UINT64_C(1) << missed_by_drivers[i];
    /* These are in no preset, so somebody has asked for them by name. */
    for (enum pass pass = 0; pass < PASS_COUNT; pass++)
        if (vkhone_pass(pass)->flags & (VKHONE_PASS_WORKAROUND | VKHONE_PASS_CLEANUP))
            passes |= UINT64_C(1) << pass;
    return passes;
}

static bool has_gain(const vkhone_result *result, uint64_t passes) {
    for (enum pass pass = 0; pass < PASS_COUNT; pass++)
        if (passes >> pass & 1 && vkhone_result_rewrites(result, vkhone_pass(pass)->name))
            return true;
    return vkhone_result_rewrites(result, "substitute");
}

struct cache_entry *entry_if_useful(struct hash key, const vkhone_result *result, uint64_t passes) {
    if (vkhone_result_status(result) != VKHONE_OK || has_gain(result, passes))
        return cache_entry_create(key, result);
    const struct cache_contents contents = {
        .status = STATUS_NO_GAIN,
        .reason = "the driver would gain nothing, and 'rewrite' is 'useful'",
        .warnings = vkhone_result_warnings(result),
    };
    return cache_entry_assemble(key, &contents);
}
