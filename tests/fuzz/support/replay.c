/* TARGET FOLDER: stands in for libFuzzer. Runs a target on each file, and on the same mutations every time.
 */
#include "fuzz.h"

#include "support/file.h"

#include <glob.h>
#include <string.h>

#pragma weak LLVMFuzzerInitialize
#pragma weak LLVMFuzzerCustomMutator

enum {
    MUTANTS = 6000,     /* in all */
    CHAIN_LENGTH = 3,   /* mutations on top of each other */
    ROOM_TO_GROW = 256, /* bytes */
};

static uint64_t random_state;

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity) {
    (void)capacity;
    if (size == 0)
        return 0;
    uint32_t at = fuzz_random(&random_state, (uint32_t)size);
    uint8_t from_elsewhere = data[fuzz_random(&random_state, (uint32_t)size)];
    if (fuzz_random(&random_state, 8) == 0)
        return at;
    data[at] = fuzz_random(&random_state, 2) ? from_elsewhere : (uint8_t)fuzz_random(&random_state, 256);
    return size;
}

/* The copy has the exact size, so that a sanitizer sees reads past its end. */
static void run_on_copy(const uint8_t *data, size_t size) {
    uint8_t *copy = malloc(size ? size : 1);
    FUZZ_REQUIRE(copy);
    LLVMFuzzerTestOneInput(memcpy(copy, data, size), size);
    free(copy);
}

static void replay(const char *path, size_t mutants) {
    struct test_file seed = test_file_read(path);
    run_on_copy(seed.bytes, seed.size);

    size_t capacity = seed.size + ROOM_TO_GROW;
    size_t size = 0;
    uint8_t *data = malloc(capacity);
    FUZZ_REQUIRE(data);
    for (size_t i = 0; i < mutants; i++) {
        if (i % CHAIN_LENGTH == 0)
            memcpy(data, seed.bytes, size = seed.size);
        size = LLVMFuzzerCustomMutator
                   ? LLVMFuzzerCustomMutator(data, size, capacity, fuzz_random(&random_state, UINT32_MAX))
                   : LLVMFuzzerMutate(data, size, capacity);
        run_on_copy(data, size);
    }
    free(data);
    free(seed.bytes);
}

int main(int argc, char **argv) {
    char pattern[4096];
    glob_t seeds;
    FUZZ_REQUIRE(argc == 2 && snprintf(pattern, sizeof pattern, "%s/*", argv[1]) < (int)sizeof pattern);
    FUZZ_REQUIRE(glob(pattern, 0, NULL, &seeds) == 0);
    if (LLVMFuzzerInitialize)
        LLVMFuzzerInitialize(&argc, &argv);
    for (size_t i = 0; i < seeds.gl_pathc; i++) {
        fprintf(stderr, "%s\n", seeds.gl_pathv[i]);
        replay(seeds.gl_pathv[i], MUTANTS / seeds.gl_pathc);
    }
    globfree(&seeds);
    return 0;
}
