/* Any module is the same as itself, and can be compared with a mutation of itself. */
#include "support/fuzz.h"

#include "diff/diff.h"

#include <string.h>

struct attempt {
    const uint8_t *old, *new;
    size_t old_size, new_size;
    struct buffer text;
};

static bool differ(struct job *job, struct attempt *attempt, bool summary) {
    struct diff_options options = {
        .old_title = "old", .new_title = "new", .context_lines = 2, .summary = summary};
    struct listing *old = diff_read(job, attempt->old, attempt->old_size);
    struct listing *new = diff_read(job, attempt->new, attempt->new_size);
    return diff_compare(job, old, new, &options, &attempt->text);
}

static void compare(struct job *job, void *context) {
    struct attempt *attempt = context;
    FUZZ_REQUIRE(!differ(job, attempt, false));

    uint8_t *mutant = job_alloc(job, attempt->old_size, 2);
    memcpy(mutant, attempt->old, attempt->old_size);
    attempt->new = mutant;
    attempt->new_size =
        fuzz_mutate_module(mutant, attempt->old_size, 2 * attempt->old_size, (unsigned)attempt->old_size);
    FUZZ_REQUIRE(differ(job, attempt, false) == differ(job, attempt, true));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct attempt attempt = {.old = data, .new = data, .old_size = size, .new_size = size};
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
