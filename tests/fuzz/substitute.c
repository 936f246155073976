/* Any bytes as a substitute, and as the shader that it goes into. The seeds are
 * tests/substitute/every-kind.comp. */
#include "support/fuzz.h"

#include "vkhone.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char message[256];
    const vkhone_substitute substitute = {data, size, "fuzz"};
    vkhone_status checked = vkhone_check_substitute(&substitute, message, sizeof message);
    FUZZ_REQUIRE(checked == VKHONE_OK || (checked == VKHONE_BAD_OPTIONS && *message));

    vkhone_options options = VKHONE_OPTIONS_INIT;
    options.passes = size / sizeof(uint32_t) % 2 ? "none" : "default";
    options.substitutes = &substitute;
    options.substitute_count = 1;
    vkhone_result *result = vkhone_optimize(data, size, &options);
    FUZZ_REQUIRE(vkhone_result_status(result) != VKHONE_INTERNAL_ERROR);
    FUZZ_REQUIRE(vkhone_result_status(result) == VKHONE_OK || *vkhone_result_reason(result));
    vkhone_result_destroy(result);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    return fuzz_mutate_module(data, size, capacity, seed);
}
