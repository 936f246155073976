/* Any module is the same as itself, and can be compared with a mutation of itself. */
#include "support/fuzz.h"

#include "diff/diff.h"
#include "spv/module.h"

struct attempt {
    const uint8_t *old, *new;
    size_t size;
    struct buffer text;
};

static bool differ(struct job *job, struct attempt *attempt, bool summary) {
    struct diff_options options = {
        .old_title = "old", .new_title = "new", .context_lines = 2, .summary = summary};
    struct listing *old = diff_read(job, attempt->old, attempt->size);
    struct listing *new = diff_read(job, attempt->new, attempt->size);
    return diff_compare(job, old, new, &options, &attempt->text);
}

/* The generator word chooses the changes, so that a finding shows again from its input alone. */
static const uint8_t *mutant_of(struct job *job, const uint8_t *module, size_t size) {
    uint32_t *words = job_copy(job, module, size, 1);
    uint64_t random = words[SPV_HEADER_GENERATOR] + size;
    for (uint32_t count = 1 + fuzz_random(&random, 8); count; count--) {
        uint32_t index = fuzz_random(&random, (uint32_t)(size / sizeof *words));
        if (index >= SPV_HEADER_WORDS && words[index] < words[SPV_HEADER_BOUND])
            words[index] = fuzz_random(&random, words[SPV_HEADER_BOUND]);
    }
    return (const uint8_t *)words;
}

static void compare(struct job *job, void *context) {
    struct attempt *attempt = context;
    FUZZ_REQUIRE(!differ(job, attempt, false));

    attempt->new = mutant_of(job, attempt->old, attempt->size);
    FUZZ_REQUIRE(differ(job, attempt, false) == differ(job, attempt, true));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct attempt attempt = {.old = data, .new = data, .size = size};
    struct job job;
    job_init(&job, NULL);
    FUZZ_REQUIRE(job_try(&job, compare, &attempt) || *job.reason);
    job_finish(&job);
    buffer_free(&attempt.text);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    return fuzz_mutate_module(data, size, capacity, seed);
}
