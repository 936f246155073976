/* libFuzzer's interface, and what the targets share. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

/* Changes a SPIR-V module in place, mostly so that it still parses. Returns the new size. */
size_t fuzz_mutate_module(uint8_t *data, size_t size, size_t capacity, unsigned seed);

/* An assertion that release builds keep. */
#define FUZZ_REQUIRE(condition) ((condition) ? (void)0 : (fputs("false: " #condition "\n", stderr), abort()))

/* A number below `limit`, which must not be 0. */
static inline uint32_t fuzz_random(uint64_t *state, uint32_t limit) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((*state >> 32) * limit >> 32);
}
