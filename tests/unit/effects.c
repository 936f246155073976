/* The rows of effects.def must be consistent, and the lists of reviewed features must be searchable. */
#include "spv/effects.h"
#include "base/job.h"
#include "spv/evaluate/evaluate.h"
#include "spv/grammar.h"

#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static void rows_are_consistent(void **unused) {
    (void)unused;
    for (uint32_t operation = 0; operation < SPV_OPERATION_LIMIT; operation++) {
        uint16_t effects = spv_effects(operation);
        if (effects & (SPV_SPECULATABLE | SPV_COMMUTATIVE | SPV_NUMERIC) || evaluate_knows(operation))
            assert_true(effects & SPV_PURE);
        if (effects & SPV_PURE)
            assert_int_equal(effects & (SPV_REMOVABLE | SPV_DERIVATIVE | SPV_OPAQUE), SPV_REMOVABLE);

        const struct spv_opcode *info = spv_opcode(operation);
        if (!info)
            continue;
        if (effects & SPV_REMOVABLE && operation != SpvOpNop)
            assert_true(info->has_result);
        if (effects & SPV_COMMUTATIVE)
            assert_int_equal(info->operand_count, 2);
        if (strstr(info->name, "ImplicitLod") || strstr(info->name, "NonUniform") ||
            strstr(info->name, "Atomic"))
            assert_false(effects & SPV_PURE);
    }
}

static void what_has_no_row_is_opaque(void **unused) {
    (void)unused;
    const uint32_t opaque[] = {SpvOpStore,
                               SpvOpFunctionCall,
                               SpvOpReadClockKHR,
                               SpvOpTraceRayKHR,
                               SpvOpHitObjectGetAttributesNV,
                               SpvOpDemoteToHelperInvocation,
                               SPV_GLSL(Modf)};
    for (unsigned i = 0; i < COUNT_OF(opaque); i++)
        assert_int_equal(spv_effects(opaque[i]), SPV_OPAQUE);
}

static void features(void **unused) {
    (void)unused;
    assert_true(spv_capability_is_reviewed(SpvCapabilityMatrix));
    assert_true(spv_capability_is_reviewed(SpvCapabilityRayTracingKHR));
    assert_false(spv_capability_is_reviewed(SpvCapabilityKernel));
    assert_false(spv_capability_is_reviewed(SpvCapabilityShader + 0x10000));
    assert_true(spv_execution_mode_is_reviewed(SpvExecutionModeMaximallyReconvergesKHR));
    assert_false(spv_execution_mode_is_reviewed(SpvExecutionModeInitializer));
    assert_true(spv_extension_is_reviewed("SPV_KHR_float_controls2"));
    assert_true(spv_extension_is_reviewed("SPV_NVX_multiview_per_view_attributes"));
    assert_false(spv_extension_is_reviewed("SPV_KHR_float"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_are_consistent),
        cmocka_unit_test(what_has_no_row_is_opaque),
        cmocka_unit_test(features),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
