/* Any bytes as a module, for the readers outside the optimizer: rule conditions and the replacement check. */
#include "support/fuzz.h"

#include "rules/rules.h"
#include "rules/shader_traits.h"

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    return fuzz_mutate_module(data, size, capacity, seed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct shader_traits traits = {.code = data, .size = size};
    bool has_stage = shader_stages(&traits) != 0;
    FUZZ_REQUIRE(shader_uses(&traits, SpvOpEntryPoint) || !has_stage);

    char difference[JOB_REASON_SIZE];
    bool fits = replacement_fits(data, size, data, size, difference, sizeof difference);
    FUZZ_REQUIRE(fits == (difference[0] == '\0'));
    return 0;
}
