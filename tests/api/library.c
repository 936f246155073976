/* Each promise in vkhone.h, held against the shared library. */
#include "vkhone.h"

#include "support/file.h"
#include "support/ledger.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define OPTIONS(...) (&(vkhone_options){.struct_size = sizeof(vkhone_options), __VA_ARGS__})

enum {
    STAGE_FRAGMENT = 0x10,
    STAGE_COMPUTE = 0x20,
};

static struct test_file with_calls, with_constants, with_two_entry_points, with_uniforms;

static vkhone_result *optimize(const struct test_file *file, const vkhone_options *options) {
    return vkhone_optimize(file->bytes, file->size, options);
}

/* These destroy the results. */
static bool same_code(vkhone_result *a, vkhone_result *b) {
    size_t a_size, b_size;
    const uint32_t *a_code = vkhone_result_code(a, &a_size), *b_code = vkhone_result_code(b, &b_size);
    assert_true(a_code && b_code);
    bool same = a_size == b_size && memcmp(a_code, b_code, a_size) == 0;
    vkhone_result_destroy(a);
    vkhone_result_destroy(b);
    return same;
}

static void assert_refused(vkhone_result *result, vkhone_status status, const char *words) {
    size_t size = 1;
    assert_int_equal(vkhone_result_status(result), status);
    assert_null(vkhone_result_code(result, &size));
    assert_int_equal(size, 0);
    if (!strstr(vkhone_result_reason(result), words))
        fail_msg("the reason is: %s", vkhone_result_reason(result));
    vkhone_result_destroy(result);
}

static void a_result_tells_what_was_done(void **state) {
    (void)state;
    vkhone_result *result = optimize(&with_calls, NULL);
    size_t size;
    assert_int_equal(vkhone_result_status(result), VKHONE_OK);
    assert_non_null(vkhone_result_code(result, &size));
    assert_true(size > 0 && size % sizeof(uint32_t) == 0);
    assert_string_equal(vkhone_result_reason(result), "");
    assert_string_equal(vkhone_result_warnings(result), "");
    assert_true(vkhone_result_rewrites(result, "inline") > 0);
    assert_int_equal(vkhone_result_rewrites(result, "strip-debug"), 0);
    assert_int_equal(vkhone_result_rewrites(result, "no-such-pass"), 0);
    vkhone_result_destroy(result);
}

static void what_was_not_done_is_a_warning(void **state) {
    (void)state;
    vkhone_result *result = optimize(&with_calls, OPTIONS(.passes = "precise=no_such_variable"));
    const char *warnings = vkhone_result_warnings(result);
    assert_int_equal(vkhone_result_status(result), VKHONE_OK);
    assert_non_null(strstr(warnings, "no_such_variable"));
    assert_int_equal(warnings[strlen(warnings) - 1], '\n');
    vkhone_result_destroy(result);
}

static void no_options_are_the_default_options(void **state) {
    (void)state;
    vkhone_options initial = VKHONE_OPTIONS_INIT;
    assert_true(same_code(optimize(&with_calls, NULL), optimize(&with_calls, &initial)));
    assert_true(same_code(optimize(&with_calls, NULL), optimize(&with_calls, OPTIONS(.passes = "default"))));
    assert_false(same_code(optimize(&with_calls, NULL), optimize(&with_calls, OPTIONS(.passes = "dce"))));
}

static void none_gives_the_same_bytes_and_keeps_no_pointer(void **state) {
    (void)state;
    struct test_file copy = test_file_read(with_calls.path);
    vkhone_result *result = optimize(&copy, OPTIONS(.passes = "none"));
    memset(copy.bytes, 0, copy.size);
    size_t size;
    const uint32_t *code = vkhone_result_code(result, &size);
    assert_int_equal(size, with_calls.size);
    assert_memory_equal(code, with_calls.bytes, size);
    vkhone_result_destroy(result);
    free(copy.bytes);
}

static void options_say_their_size_and_may_be_newer(void **state) {
    (void)state;
    assert_refused(optimize(&with_calls, &(vkhone_options){0}), VKHONE_BAD_OPTIONS, "VKHONE_OPTIONS_INIT");

    struct {
        vkhone_options known;
        uint64_t added;
    } newer = {.known.struct_size = sizeof newer};
    assert_true(same_code(optimize(&with_calls, &newer.known), optimize(&with_calls, NULL)));
}

static void faults_have_a_status_and_a_reason(void **state) {
    (void)state;
    assert_refused(vkhone_optimize(NULL, 0, NULL), VKHONE_MALFORMED, "header");
    assert_refused(vkhone_optimize("#version 450 void main() {}", 28, NULL), VKHONE_MALFORMED, "magic");
    assert_refused(vkhone_optimize(with_calls.bytes, with_calls.size - 1, NULL), VKHONE_MALFORMED, "word");
    assert_refused(optimize(&with_calls, OPTIONS(.passes = "unrol")), VKHONE_BAD_OPTIONS, "unroll");

    const uint32_t version_1_7[] = {0x07230203, 0x10700, 0, 1, 0};
    assert_refused(vkhone_optimize(version_1_7, sizeof version_1_7, NULL), VKHONE_UNSUPPORTED, "1.7");

    /* Even `none`, which looks at no operand, sees that this OpExecutionMode lacks its mode. */
    const uint32_t no_mode[] = {0x07230203, 0x10000, 0, 2, 0, 0x00020010, 1};
    assert_refused(vkhone_optimize(no_mode, sizeof no_mode, OPTIONS(.passes = "none")), VKHONE_MALFORMED,
                   "too few");
}

static void null_reads_as_no_memory(void **state) {
    (void)state;
    assert_string_equal(vkhone_result_warnings(NULL), "");
    assert_int_equal(vkhone_result_rewrites(NULL, "inline"), 0);
    assert_refused(NULL, VKHONE_NO_MEMORY, "memory");
    assert_refused(vkhone_module_optimize(NULL, NULL), VKHONE_NO_MEMORY, "memory");
    vkhone_module_destroy(NULL);
}

static void values_count_only_when_they_are_final(void **state) {
    (void)state;
    const vkhone_spec_value five[] = {{.id = 0, .size = 4, .bits = 5}};
    const vkhone_spec_value absent[] = {{.id = 99, .size = 4, .bits = 5}};
    const vkhone_options *defaults = OPTIONS(.flags = VKHONE_SPECIALIZE);
    vkhone_options options = *OPTIONS(.spec_values = five, .spec_value_count = 1);
    assert_true(same_code(optimize(&with_constants, &options), optimize(&with_constants, NULL)));
    assert_false(same_code(optimize(&with_constants, defaults), optimize(&with_constants, NULL)));
    options.flags = VKHONE_SPECIALIZE;
    assert_false(same_code(optimize(&with_constants, &options), optimize(&with_constants, defaults)));
    options.spec_values = absent;
    assert_true(same_code(optimize(&with_constants, &options), optimize(&with_constants, defaults)));
}

static void an_entry_point_is_chosen_by_name_and_stage(void **state) {
    (void)state;
    const struct test_file *file = &with_two_entry_points;
    const vkhone_options *all = OPTIONS(.flags = VKHONE_SPECIALIZE);
    const vkhone_options *any_stage = OPTIONS(.flags = VKHONE_SPECIALIZE, .entry_point = "main");
    vkhone_options one_stage = *any_stage;
    one_stage.entry_point_stage = STAGE_COMPUTE;
    assert_false(same_code(optimize(file, any_stage), optimize(file, all)));
    assert_true(same_code(optimize(file, any_stage), optimize(file, &one_stage)));
    one_stage.entry_point_stage = STAGE_FRAGMENT;
    assert_refused(optimize(file, &one_stage), VKHONE_BAD_OPTIONS, "main");
}

static void a_module_and_its_results_own_their_memory(void **state) {
    (void)state;
    struct ledger ledger = {.fill = 0xff};
    vkhone_allocator allocator = ledger_allocator(&ledger);
    struct test_file copy = test_file_read(with_constants.path);
    vkhone_module *module = vkhone_module_create(copy.bytes, copy.size, &allocator);
    memset(copy.bytes, 0, copy.size);
    vkhone_result *result = vkhone_module_optimize(module, NULL);
    assert_true(ledger.live_blocks > 0);
    vkhone_module_destroy(module);
    assert_int_equal(ledger.live_blocks, 0);
    assert_true(same_code(result, optimize(&with_constants, NULL)));

    module = vkhone_module_create(copy.bytes, copy.size, NULL);
    assert_refused(vkhone_module_optimize(module, NULL), VKHONE_MALFORMED, "magic");
    vkhone_module_destroy(module);
    free(copy.bytes);
}

static uint32_t frozen_reads(const vkhone_options *options) {
    vkhone_result *result = optimize(&with_uniforms, options);
    assert_int_equal(vkhone_result_status(result), VKHONE_OK);
    uint32_t count = vkhone_result_rewrites(result, "freeze");
    vkhone_result_destroy(result);
    return count;
}

static void values_are_frozen_or_assumed(void **state) {
    (void)state;
    assert_int_equal(frozen_reads(OPTIONS(.freeze = "", .assume = "")), 0);
    assert_int_equal(frozen_reads(OPTIONS(.freeze = "push+0=1")), 1);
    assert_int_equal(frozen_reads(OPTIONS(.freeze = "push+0=1 | push+0=2, 0.1+0=0.5")), 3);
    assert_int_equal(frozen_reads(OPTIONS(.assume = "push+0=1", .passes = "freeze")), 1);
    assert_false(same_code(optimize(&with_uniforms, OPTIONS(.freeze = "push+0=1")),
                           optimize(&with_uniforms, OPTIONS(.assume = "push+0=1"))));

    vkhone_options older = *OPTIONS(.freeze = "push+0=1");
    older.struct_size = offsetof(vkhone_options, freeze);
    assert_int_equal(frozen_reads(&older), 0);

    vkhone_module *module = vkhone_module_create(with_uniforms.bytes, with_uniforms.size, NULL);
    const vkhone_options *uses[] = {OPTIONS(.assume = "push+0=1"), OPTIONS(.freeze = "push+0=2"), NULL};
    for (size_t i = 0; i < sizeof uses / sizeof *uses; i++)
        assert_true(same_code(vkhone_module_optimize(module, uses[i]), optimize(&with_uniforms, uses[i])));
    vkhone_module_destroy(module);
}

static void faulty_values_are_named(void **state) {
    (void)state;
    assert_refused(optimize(&with_uniforms, OPTIONS(.freeze = "push+4=1")), VKHONE_BAD_OPTIONS,
                   "no word push+4");
    assert_refused(optimize(&with_uniforms, OPTIONS(.freeze = "0.0+0=1")), VKHONE_BAD_OPTIONS,
                   "no word 0.0+0");
    assert_refused(optimize(&with_uniforms, OPTIONS(.freeze = "push+0=0.5")), VKHONE_BAD_OPTIONS, "float");
    assert_refused(optimize(&with_uniforms, OPTIONS(.assume = "push+0=1|push+0=2")), VKHONE_BAD_OPTIONS,
                   "only one");
    char message[100];
    assert_int_equal(vkhone_check_values("push+4=1 | 0.0+0=1", NULL, 0), VKHONE_OK);
    assert_int_equal(vkhone_check_values("push+0=x", message, sizeof message), VKHONE_BAD_OPTIONS);
    assert_non_null(strstr(message, "'push+0=x' has a bad value"));

    vkhone_result *result =
        optimize(&with_uniforms, OPTIONS(.freeze = "push+0=1", .passes = "default,-freeze"));
    assert_non_null(strstr(vkhone_result_warnings(result), "nothing is frozen"));
    vkhone_result_destroy(result);
}

static void every_pass_that_is_listed_can_be_named(void **state) {
    (void)state;
    size_t count = 0;
    for (const vkhone_pass_info *pass; (pass = vkhone_pass(count)); count++) {
        bool needs_argument = pass->flags & VKHONE_PASS_NEEDS_ARGUMENT;
        assert_true(*pass->summary && (pass->argument || !needs_argument));
        assert_int_equal(vkhone_check_passes(pass->name, NULL, 0),
                         needs_argument ? VKHONE_BAD_OPTIONS : VKHONE_OK);
    }
    assert_true(count > 0);
    assert_null(vkhone_pass(SIZE_MAX));
}

static void a_message_is_cut_to_fit(void **state) {
    (void)state;
    char message[] = "############";
    assert_int_equal(vkhone_check_passes("no-such-pass", message, 8), VKHONE_BAD_OPTIONS);
    assert_int_equal(strlen(message), 7);
    assert_int_equal(message[8], '#');
}

static void the_choices_are_listed_whole_or_not_at_all(void **state) {
    (void)state;
    char whole[2048], message[sizeof whole];
    assert_int_equal(vkhone_check_passes("fol", whole, sizeof whole), VKHONE_BAD_OPTIONS);
    for (size_t i = 0; vkhone_pass(i); i++)
        assert_non_null(strstr(whole, vkhone_pass(i)->name));
    assert_int_equal(vkhone_check_passes("fol", message, strlen(whole) + 1), VKHONE_BAD_OPTIONS);
    assert_string_equal(message, whole);
    assert_int_equal(vkhone_check_passes("fol", message, strlen(whole)), VKHONE_BAD_OPTIONS);
    assert_string_equal(message,
                        "unknown pass 'fol' (the nearest is 'fold'); 'vkhone passes' lists the choices");
}

int main(void) {
    with_calls = test_file_read(MODULES "return-inside-nested-loop.spv");
    with_constants = test_file_read(MODULES "spec-constants-are-not-defaults.spv");
    with_two_entry_points = test_file_read(MODULES "two-entry-points-share-callee.spv");
    with_uniforms = test_file_read(MODULES "uniforms-are-not-constants.spv");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_result_tells_what_was_done),
        cmocka_unit_test(what_was_not_done_is_a_warning),
        cmocka_unit_test(no_options_are_the_default_options),
        cmocka_unit_test(none_gives_the_same_bytes_and_keeps_no_pointer),
        cmocka_unit_test(options_say_their_size_and_may_be_newer),
        cmocka_unit_test(faults_have_a_status_and_a_reason),
        cmocka_unit_test(null_reads_as_no_memory),
        cmocka_unit_test(values_count_only_when_they_are_final),
        cmocka_unit_test(an_entry_point_is_chosen_by_name_and_stage),
        cmocka_unit_test(a_module_and_its_results_own_their_memory),
        cmocka_unit_test(values_are_frozen_or_assumed),
        cmocka_unit_test(faulty_values_are_named),
        cmocka_unit_test(every_pass_that_is_listed_can_be_named),
        cmocka_unit_test(a_message_is_cut_to_fit),
        cmocka_unit_test(the_choices_are_listed_whole_or_not_at_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
