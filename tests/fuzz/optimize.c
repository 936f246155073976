/*
 * Any bytes, through any passes, with and without specialization and freezing. The header's generator word
 * chooses the options, so that every plain module is a seed and every finding is a plain module.
 */
#include "support/fuzz.h"

#include "spv/module.h"

#include <string.h>

enum {
    LIST_CAPACITY = 1024,
    SPEC_VALUE_COUNT = 6,
};

static const char *argument_for(const vkhone_pass_info *pass) {
    static const char *const arguments[][2] = {{"precise", "=Position+location:0+data"},
                                               {"float-controls", "=DenormFlushToZero32+RoundingModeRTZ16"},
                                               {"loop-hint", "=unroll"},
                                               {"tint", "=srgb"}};
    for (size_t i = 0; i < COUNT_OF(arguments); i++)
        if (strcmp(arguments[i][0], pass->name) == 0)
            return arguments[i][1];
    return "=48";
}

static void choose_passes(char list[LIST_CAPACITY], uint64_t *random) {
    static const char *const presets[] = {"default", "default", "default", "size", "none"};
    int length = snprintf(list, LIST_CAPACITY, "%s", presets[fuzz_random(random, COUNT_OF(presets))]);
    uint32_t changes = fuzz_random(random, 3) * 4;
    const vkhone_pass_info *pass;
    for (size_t i = 0; (pass = vkhone_pass(i)); i++) {
        if (fuzz_random(random, 32) >= changes)
            continue;
        bool removed = pass->flags & VKHONE_PASS_IN_DEFAULT && fuzz_random(random, 2);
        const char *argument = "";
        if (pass->argument && !removed)
            argument = argument_for(pass);
        length += snprintf(list + length, LIST_CAPACITY - (size_t)length, ",%s%s%s", removed ? "-" : "",
                           pass->name, argument);
    }
    FUZZ_REQUIRE(vkhone_check_passes(list, NULL, 0) == VKHONE_OK);
}

static void choose_values(vkhone_spec_value values[SPEC_VALUE_COUNT], uint64_t *random) {
    static const uint64_t bits[] = {0, 1, 2, 3, 7, 64, 0x3f800000, 1U << 31, UINT32_MAX, UINT64_MAX};
    for (uint32_t id = 0; id < SPEC_VALUE_COUNT; id++)
        values[id] = (vkhone_spec_value){.id = id, .bits = bits[fuzz_random(random, COUNT_OF(bits))]};
}

/* Small offsets and bindings are the ones that most modules have. */
static void choose_words(char list[LIST_CAPACITY], uint32_t variants, uint64_t *random) {
    static const char *const blocks[] = {"push", "push", "0.0", "0.1"};
    static const char *const values[] = {"0", "1", "3", "-1", "4096", "0x3f800000", "0x80000000"};
    const char *block = blocks[fuzz_random(random, COUNT_OF(blocks))];
    int length = 0;
    for (uint32_t i = 0; i < variants; i++)
        for (uint32_t word = 0, count = 1 + fuzz_random(random, 4); word < count; word++)
            length += snprintf(list + length, LIST_CAPACITY - (size_t)length, "%s%s+%u=%s",
                               word ? ","
                               : i  ? "|"
                                    : "",
                               block, 4 * word, values[fuzz_random(random, COUNT_OF(values))]);
}

static void check_stream(const uint32_t *words, size_t word_count) {
    FUZZ_REQUIRE(word_count >= SPV_HEADER_WORDS);
    size_t offset = SPV_HEADER_WORDS;
    while (words[SPV_HEADER_MAGIC] == SPV_MAGIC && offset != word_count) {
        uint32_t length = words[offset] >> SPV_WORD_COUNT_SHIFT;
        FUZZ_REQUIRE(length > 0 && length <= word_count - offset);
        offset += length;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    uint32_t generator = 0;
    if (size >= SPV_HEADER_WORDS * sizeof generator)
        memcpy(&generator, data + SPV_HEADER_GENERATOR * sizeof generator, sizeof generator);
    uint64_t random = generator;

    char passes[LIST_CAPACITY];
    vkhone_spec_value values[SPEC_VALUE_COUNT];
    choose_passes(passes, &random);
    choose_values(values, &random);
    vkhone_options options = VKHONE_OPTIONS_INIT;
    options.passes = passes;
    options.flags = fuzz_random(&random, 2) ? VKHONE_SPECIALIZE : 0;
    options.spec_values = values;
    options.spec_value_count = fuzz_random(&random, SPEC_VALUE_COUNT + 1);
    options.entry_point = fuzz_random(&random, 2) ? "main" : NULL;
    char frozen[LIST_CAPACITY] = "", assumed[LIST_CAPACITY] = "";
    choose_words(frozen, fuzz_random(&random, 4), &random);
    choose_words(assumed, fuzz_random(&random, 4) == 0, &random);
    options.freeze = frozen;
    options.assume = assumed;

    vkhone_result *result = vkhone_optimize(data, size, &options);
    if (vkhone_result_status(result) ==
        VKHONE_BAD_OPTIONS) { /* as a rule, the module lacks one of the words */
        vkhone_result_destroy(result);
        options.freeze = options.assume = NULL;
        result = vkhone_optimize(data, size, &options);
    }
    size_t code_size;
    const uint32_t *code = vkhone_result_code(result, &code_size);
    if (vkhone_result_status(result) != VKHONE_OK)
        FUZZ_REQUIRE(!code && *vkhone_result_reason(result));
    else if (code_size != size || memcmp(code, data, size) != 0)
        check_stream(code, code_size / sizeof *code);
    vkhone_result_destroy(result);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    return fuzz_mutate_module(data, size, capacity, seed);
}
