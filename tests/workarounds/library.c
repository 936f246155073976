/* What the workarounds promise a caller of the library. */
#include "support/file.h"
#include "support/ledger.h"
#include "vkhone.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static vkhone_result *apply(const char *path, vkhone_options options) {
    struct test_file file = test_file_read(path);
    vkhone_result *result = vkhone_optimize(file.bytes, file.size, &options);
    free(file.bytes);
    return result;
}

static vkhone_result *apply_without(const char *path, const char *passes, uint32_t missing_features) {
    vkhone_options options = VKHONE_OPTIONS_INIT;
    options.passes = passes;
    options.missing_features = missing_features;
    vkhone_result *result = apply(path, options);
    assert_int_equal(vkhone_result_status(result), VKHONE_OK);
    return result;
}

static void a_missing_feature_stops_only_its_own_workaround(void **state) {
    (void)state;
    const char *path = MODULES "/discard-to-demote.spv";
    vkhone_result *both =
        apply_without(path, "discard-to-demote,precise-all", VKHONE_FEATURE_DEMOTE_TO_HELPER);
    vkhone_result *one = apply_without(path, "precise-all", 0);
    assert_string_equal(vkhone_result_warnings(both), "discard-to-demote was not applied: the device feature "
                                                      "shaderDemoteToHelperInvocation is missing\n");
    assert_int_equal(vkhone_result_rewrites(both, "discard-to-demote"), 0);
    assert_int_equal(vkhone_result_rewrites(both, "precise-all"), vkhone_result_rewrites(one, "precise-all"));
    assert_true(vkhone_result_rewrites(one, "precise-all") > 0);
    size_t both_size;
    size_t one_size;
    const uint32_t *both_code = vkhone_result_code(both, &both_size);
    const uint32_t *one_code = vkhone_result_code(one, &one_size);
    assert_int_equal(both_size, one_size);
    assert_memory_equal(both_code, one_code, one_size);
    vkhone_result_destroy(both);
    vkhone_result_destroy(one);
}

static void each_kind_of_descriptor_asks_for_its_own_feature(void **state) {
    (void)state;
    static const struct {
        uint32_t feature;
        const char *name;
    } kinds[] = {
        {VKHONE_FEATURE_NON_UNIFORM_UNIFORM_BUFFERS, "shaderUniformBufferArray"},
        {VKHONE_FEATURE_NON_UNIFORM_SAMPLED_IMAGES, "shaderSampledImageArray"},
        {VKHONE_FEATURE_NON_UNIFORM_STORAGE_BUFFERS, "shaderStorageBufferArray"},
        {VKHONE_FEATURE_NON_UNIFORM_STORAGE_IMAGES, "shaderStorageImageArray"},
        {VKHONE_FEATURE_NON_UNIFORM_INPUT_ATTACHMENTS, "shaderInputAttachmentArray"},
        {VKHONE_FEATURE_NON_UNIFORM_UNIFORM_TEXEL_BUFFERS, "shaderUniformTexelBufferArray"},
        {VKHONE_FEATURE_NON_UNIFORM_STORAGE_TEXEL_BUFFERS, "shaderStorageTexelBufferArray"},
    };
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        vkhone_result *result =
            apply_without(MODULES "/force-nonuniform.spv", "force-nonuniform", kinds[i].feature);
        assert_non_null(strstr(vkhone_result_warnings(result), kinds[i].name));
        assert_int_equal(vkhone_result_rewrites(result, "force-nonuniform"), 0);
        vkhone_result_destroy(result);
    }
}

static void a_feature_that_the_shader_would_not_use_is_not_missed(void **state) {
    (void)state;
    vkhone_result *result =
        apply_without(MODULES "/zero-nan-outputs.spv", "discard-to-demote,force-nonuniform", UINT32_MAX);
    assert_string_equal(vkhone_result_warnings(result), "");
    vkhone_result_destroy(result);
}

static void a_float_mode_that_the_device_lacks_is_left_out(void **state) {
    (void)state;
    vkhone_result *result = apply_without(
        MODULES "/zero-nan-outputs.spv", "float-controls=DenormPreserve16+DenormPreserve64+RoundingModeRTZ64",
        VKHONE_FEATURE_DENORM_PRESERVE_64 | VKHONE_FEATURE_ROUNDING_MODE_RTZ_32);
    assert_string_equal(
        vkhone_result_warnings(result),
        "float-controls: DenormPreserve64 was left out: the device lacks shaderDenormPreserveFloat64\n");
    assert_int_equal(vkhone_result_rewrites(result, "float-controls"), 2);
    vkhone_result_destroy(result);
}

static void widths_get_different_float_modes_only_where_the_device_allows(void **state) {
    (void)state;
    static const struct {
        const char *passes;
        uint32_t missing, rewrites;
    } cases[] = {
        {"float-controls=RoundingModeRTE16+RoundingModeRTZ64", VKHONE_FEATURE_ROUNDING_INDEPENDENCE_ALL, 0},
        {"float-controls=RoundingModeRTE16+RoundingModeRTZ32", VKHONE_FEATURE_ROUNDING_INDEPENDENCE_ALL, 2},
        {"float-controls=RoundingModeRTE16+RoundingModeRTZ64", VKHONE_FEATURE_DENORM_INDEPENDENCE_ALL, 2},
        {"float-controls=DenormFlushToZero16+DenormPreserve32", VKHONE_FEATURE_DENORM_INDEPENDENCE_32, 0},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        vkhone_result *result =
            apply_without(MODULES "/zero-nan-outputs.spv", cases[i].passes, cases[i].missing);
        assert_int_equal(vkhone_result_rewrites(result, "float-controls"), cases[i].rewrites);
        assert_int_equal(strstr(vkhone_result_warnings(result), "Independence") == NULL,
                         cases[i].rewrites > 0);
        vkhone_result_destroy(result);
    }
}

static void a_wrong_argument_is_refused_with_the_choices(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"loop-hint", "loop-hint=none|unroll|dont-unroll"},
        {"loop-hint=unrol", "none|unroll|dont-unroll, not 'unrol'"},
        {"bound-loops=0", "from 1 to"},
        {"tint=red", "takes srgb"},
        {"float-controls=DenormPreserve", "followed by 16, 32 or 64"},
        {"float-controls=DenormPreserve16+", "unknown float mode ''"},
        {"float-controls=RoundingModeRTZ16 + RoundingModeRTE16",
         "RoundingModeRTZ16 and RoundingModeRTE16 exclude"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char message[256];
        assert_int_equal(vkhone_check_passes(cases[i][0], message, sizeof message), VKHONE_BAD_OPTIONS);
        assert_non_null(strstr(message, cases[i][1]));
    }
}

static void a_lack_of_memory_is_never_taken_for_a_mere_warning(void **state) {
    (void)state;
    for (size_t refused = 1;; refused++) {
        struct ledger ledger = {.refused_request = refused};
        vkhone_options options = VKHONE_OPTIONS_INIT;
        options.passes = "discard-to-demote,zero-nan-outputs,precise=colour";
        options.allocator = ledger_allocator(&ledger);
        vkhone_result *result = apply(MODULES "/discard-to-demote.spv", options);
        vkhone_status status = vkhone_result_status(result);
        vkhone_result_destroy(result);
        assert_int_equal(ledger.live_blocks, 0);
        assert_int_equal(status, ledger.requests >= refused ? VKHONE_NO_MEMORY : VKHONE_OK);
        if (status == VKHONE_OK) {
            assert_true(refused > 1);
            return;
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_missing_feature_stops_only_its_own_workaround),
        cmocka_unit_test(each_kind_of_descriptor_asks_for_its_own_feature),
        cmocka_unit_test(a_feature_that_the_shader_would_not_use_is_not_missed),
        cmocka_unit_test(a_float_mode_that_the_device_lacks_is_left_out),
        cmocka_unit_test(widths_get_different_float_modes_only_where_the_device_allows),
        cmocka_unit_test(a_wrong_argument_is_refused_with_the_choices),
        cmocka_unit_test(a_lack_of_memory_is_never_taken_for_a_mere_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
