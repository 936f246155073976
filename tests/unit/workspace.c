/* The allocator that lends one block to job after job. */
#include "host/workspace.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum {
    SMALL = 100,
    LARGE = 1 << 20,
    HUGE = 32 << 20,
};

/* Writing the whole block lets the sanitizers see one that is too short. */
static void *take(const vkhone_allocator *allocator, size_t size) {
    void *block = allocator->allocate(allocator->user, size);
    assert_non_null(block);
    return memset(block, 1, size);
}

static void one_block_serves_each_job_in_turn(void **unused) {
    (void)unused;
    struct workspace workspace = {0};
    vkhone_allocator allocator = workspace_allocator(&workspace);
    void *first = take(&allocator, LARGE);
    void *beside = take(&allocator, LARGE);
    assert_ptr_equal(first, workspace.block);
    assert_ptr_not_equal(beside, first);
    allocator.release(allocator.user, beside);
    assert_true(workspace.is_lent);
    allocator.release(allocator.user, first);

    void *next = take(&allocator, LARGE - SMALL);
    assert_ptr_equal(next, first);
    allocator.release(allocator.user, next);

    void *larger = take(&allocator, 3 * (size_t)LARGE);
    assert_ptr_equal(larger, first);
    allocator.release(allocator.user, larger);
    workspace_finish(&workspace);
}

static void other_sizes_are_not_kept(void **unused) {
    (void)unused;
    struct workspace workspace = {0};
    vkhone_allocator allocator = workspace_allocator(&workspace);
    allocator.release(allocator.user, take(&allocator, SMALL));
    allocator.release(allocator.user, take(&allocator, HUGE));
    assert_null(workspace.block);
    workspace_finish(&workspace);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_block_serves_each_job_in_turn),
        cmocka_unit_test(other_sizes_are_not_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
