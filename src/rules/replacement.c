/*
 * A replacement fits if it asks the pipeline for nothing that the original did not, and gives it all that
 * the original did. It may read fewer inputs and descriptors, and write more outputs.
 */
#include "rules/interface.h"
#include "rules/rules.h"

#include <stdio.h>

enum {
    MAX_COMPARISONS = 50000000
};

struct comparison {
    const void *original, *replacement;
    size_t original_size, replacement_size;
    const char *reading; /* the module to blame for a failure; NULL once both are read */
};

/* Variables may alias one place with several types, so this prefers the nearest to `slot`. */
static const struct slot *counterpart(struct job *job, const slot_vector *slots, const struct slot *slot) {
    const struct slot *found = NULL;
    job_spend(job, slots->count);
    for (uint32_t i = 0; i < slots->count; i++) {
        const struct slot *other = &slots->items[i];
        if (other->kind != slot->kind || strcmp(other->place, slot->place) != 0)
            continue;
        if (!found || (strcmp(other->type, slot->type) == 0 &&
                       (strcmp(found->type, slot->type) != 0 || other->bytes > found->bytes)))
            found = other;
    }
    return found;
}

static void check_slot(struct job *job, const struct slot *slot, const struct slot *original) {
    if (!original) {
        if (slot->kind == SLOT_INPUT || slot->kind == SLOT_DESCRIPTOR || slot->kind == SLOT_PUSH_CONSTANTS)
            job_fail(job, VKHONE_UNSUPPORTED, "it adds %s, which the original lacks", slot->place);
        return;
    }
    if (strcmp(slot->type, original->type) != 0)
        job_fail(job, VKHONE_UNSUPPORTED, "%s is %s, but %s in the original", slot->place, slot->type,
                 original->type);
    if (slot->count > original->count)
        job_fail(job, VKHONE_UNSUPPORTED, "%s has more elements than the original's %llu", slot->place,
                 (unsigned long long)original->count);
    if (slot->bytes > original->bytes && original->bytes)
        job_fail(job, VKHONE_UNSUPPORTED, "%s takes %llu bytes, but %llu in the original", slot->place,
                 (unsigned long long)slot->bytes, (unsigned long long)original->bytes);
}

static void compare(struct job *job, void *context) {
    struct comparison *comparison = context;
    comparison->reading = "it";
    slot_vector replacement = interface_of(job, comparison->replacement, comparison->replacement_size);
    comparison->reading = "the original";
    slot_vector original = interface_of(job, comparison->original, comparison->original_size);
    comparison->reading = NULL;

    job->fuel = MAX_COMPARISONS;
    for (uint32_t i = 0; i < original.count; i++) {
        const struct slot *slot = &original.items[i];
        if ((slot->kind == SLOT_ENTRY_POINT || slot->kind == SLOT_OUTPUT) &&
            !counterpart(job, &replacement, slot))
            job_fail(job, VKHONE_UNSUPPORTED, "it lacks %s", slot->place);
    }
    for (uint32_t i = 0; i < replacement.count; i++)
        check_slot(job, &replacement.items[i], counterpart(job, &original, &replacement.items[i]));
}

bool replacement_fits(const void *original, size_t original_size, const void *replacement,
                      size_t replacement_size, char *difference, size_t capacity) {
    struct comparison comparison = {original, replacement, original_size, replacement_size, NULL};
    struct job job;
    job_init(&job, NULL);
    bool fits = job_try(&job, compare, &comparison);
    if (!fits && comparison.reading)
        (void)snprintf(difference, capacity, "%s cannot be read: %s", comparison.reading, job.reason);
    else
        (void)snprintf(difference, capacity, "%s", job.reason);
    job_finish(&job);
    return fits;
}
