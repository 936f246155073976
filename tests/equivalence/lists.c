/* The pass lists to try. They come from the library's table, so a new pass joins by itself. */
#include "equivalence/check.h"

#include "generator/model.h"
#include "support/workarounds.h"

enum {
    RANDOM_SUBSETS = 6,
};

static void append(char *passes, const char *prefix, const char *name) {
    size_t length = strlen(passes);
    (void)snprintf(passes + length, LIST_SIZE - length, "%s%s%s", length ? "," : "", prefix, name);
}

static struct trial *add(struct trial **end, const char *passes, bool specializes) {
    **end = (struct trial){.specializes = specializes};
    append((*end)->passes, "", passes);
    return (*end)++;
}

static void add_random_subset(struct trial **end, uint64_t bits, bool specializes) {
    char *passes = add(end, specializes ? "specialize" : "none", specializes)->passes;
    for (size_t i = 0; vkhone_pass(i); i++)
        if (!(vkhone_pass(i)->flags & VKHONE_PASS_WORKAROUND) && scramble(bits, i) % 5 < 3)
            append(passes, "", vkhone_pass(i)->name);
    if (bits % 4 == 0)
        append(passes, "", "unroll=400");
    struct test_workaround workaround;
    for (size_t i = 0; bits % 3 == 0 && test_workaround(i, &workaround); i++)
        if (workaround.is_exact && scramble(~bits, i) % 5 == 0)
            append(passes, "", workaround.item);
}

uint32_t list_trials(struct trial trials[MAX_TRIALS], uint64_t seed) {
    struct trial *end = trials;
    add(&end, "default", false);
    for (size_t i = 0; vkhone_pass(i); i++) {
        const vkhone_pass_info *pass = vkhone_pass(i);
        if (!(pass->flags & VKHONE_PASS_WORKAROUND))
            add(&end, pass->name, strcmp(pass->name, "specialize") == 0);
        if (pass->flags & VKHONE_PASS_IN_DEFAULT)
            append(add(&end, "default", false)->passes, "-", pass->name);
    }
    add(&end, "size", false);
    add(&end, "default,unroll=100", false);
    add(&end, "default,unroll=3000", false);
    add(&end, "default", true);
    add(&end, "default,unroll=1000", true);
    test_workarounds_append(add(&end, "none", false)->passes, LIST_SIZE, true);
    test_workarounds_append(add(&end, "default", false)->passes, LIST_SIZE, true);
    for (uint32_t i = 0; i < RANDOM_SUBSETS; i++)
        add_random_subset(&end, scramble(seed, i), i % 3 == 0);
    return (uint32_t)(end - trials);
}

uint32_t list_freezing_trials(struct trial trials[MAX_TRIALS], uint64_t seed) {
    struct trial *end = trials;
    add(&end, "default", false);
    add(&end, "default", true);
    test_workarounds_append(add(&end, "default", false)->passes, LIST_SIZE, true);
    add_random_subset(&end, scramble(seed, RANDOM_SUBSETS), false);
    append(end[-1].passes, "", "freeze");
    for (struct trial *trial = trials; trial < end; trial++)
        trial->freezing = FREEZES_VARIANTS;
    add(&end, "default", seed % 2)->freezing = FREEZES_ASSUMED;
    return (uint32_t)(end - trials);
}
