/*
 * The setting `rewrite = useful`. A driver finds what it has compiled by a shader's bytes, so any rewrite
 * misses the caches that Steam fills ahead of time. Most passes only do what the driver would do itself.
 */
#pragma once

#include "cache/entry.h"
#include "rules/rules.h"

/* Beside the values of vkhone_status: the passes ran, and the original is as good as their result. */
enum {
    STATUS_NO_GAIN = 1 << 8
};

/* Bit n is set if a rewrite by pass n is worth that miss. */
uint64_t useful_passes(const struct rule_decision *decision);

/* As cache_entry_create, but with STATUS_NO_GAIN and no code if none of the passes has changed any. */
struct cache_entry *entry_if_useful(struct hash key, const vkhone_result *result, uint64_t passes);
