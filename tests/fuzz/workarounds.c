/*
 * Any bytes, through each workaround alone. One at a time, because the first to find a fault in the module
 * would keep it from the others.
 */
#include "support/fuzz.h"

#include "support/workarounds.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct test_workaround workaround;
    for (size_t i = 0; test_workaround(i, &workaround); i++) {
        vkhone_options options = VKHONE_OPTIONS_INIT;
        options.passes = strcmp(workaround.name, "precise") == 0
                             ? "precise=Position+location:0+data[1]+colour.x+a.b"
                             : workaround.item;
        vkhone_result *result = vkhone_optimize(data, size, &options);
        FUZZ_REQUIRE(vkhone_result_status(result) != VKHONE_INTERNAL_ERROR);
        FUZZ_REQUIRE(vkhone_result_status(result) == VKHONE_OK || *vkhone_result_reason(result));
        vkhone_result_destroy(result);
    }
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    return fuzz_mutate_module(data, size, capacity, seed);
}
