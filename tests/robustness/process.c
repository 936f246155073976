/*
 * test_process FOLDER...: the library lives in somebody else's process. Whatever that process is like,
 * each module in the folders must come out as it does at ease, or not at all, and nothing may leak.
 */
#include "base/job.h"
#include "support/file.h"
#include "support/ledger.h"
#include "support/workarounds.h"

#include <fenv.h>
#include <glob.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum {
    THREAD_COUNT = 8,
    SMALL_STACK_SIZE = 128 << 10,
};

static const vkhone_spec_value spec_values[] = {{.id = 0, .bits = 5}, {.id = 1, .bits = 1}};

/* A module with its options, and what comes of them at ease. */
struct sample {
    struct test_file file;
    vkhone_options options;
    vkhone_result *expected;
    vkhone_module *parsed;
};

static struct sample *samples;
static size_t sample_count;

#define FOR_EACH_SAMPLE(sample)                                                                              \
    for (struct sample * (sample) = samples; (sample) < samples + sample_count; (sample)++)

static vkhone_result *optimize(const struct sample *sample) {
    return vkhone_optimize(sample->file.bytes, sample->file.size, &sample->options);
}

/* Destroys the result. */
static bool is_as_expected(const struct sample *sample, vkhone_result *result) {
    size_t size, expected_size;
    const uint32_t *code = vkhone_result_code(result, &size);
    const uint32_t *expected = vkhone_result_code(sample->expected, &expected_size);
    bool same = code && size == expected_size && memcmp(code, expected, size) == 0;
    if (!same)
        fprintf(stderr, "%s differs with %s. %s\n", sample->file.path, sample->options.passes,
                vkhone_result_reason(result));
    vkhone_result_destroy(result);
    return same;
}

static vkhone_result *optimize_in_two_steps(const struct sample *sample, const vkhone_options *options) {
    vkhone_module *module = vkhone_module_create(sample->file.bytes, sample->file.size, &options->allocator);
    vkhone_result *result = vkhone_module_optimize(module, options);
    vkhone_module_destroy(module);
    return result;
}

/* Returns false if there are not that many requests. */
static bool refuse_request(const struct sample *sample, size_t request, bool in_two_steps) {
    struct ledger ledger = {.refused_request = request};
    vkhone_options options = sample->options;
    options.allocator = ledger_allocator(&ledger);
    vkhone_result *result = in_two_steps ? optimize_in_two_steps(sample, &options)
                                         : vkhone_optimize(sample->file.bytes, sample->file.size, &options);
    bool refused = ledger.requests >= request;
    if (refused && vkhone_result_status(result) == VKHONE_NO_MEMORY) {
        size_t size;
        assert_null(vkhone_result_code(result, &size));
        vkhone_result_destroy(result);
    } else {
        assert_true(is_as_expected(sample, result));
    }
    assert_int_equal(ledger.live_blocks, 0);
    return refused;
}

/* Refusing each in turn is quadratic. Without a sanitizer, the samples share that work between them. */
static void each_allocation_may_fail(void **state) {
    (void)state;
    const char *sanitizers = getenv("VKHONE_SANITIZE");
    const size_t stride = sanitizers && *sanitizers ? 1 : 5;
    size_t refusals = 0;
    FOR_EACH_SAMPLE(sample) {
        bool in_two_steps = sample->options.flags & VKHONE_SPECIALIZE;
        size_t request = 1 + (size_t)(sample - samples) % stride;
        for (; refuse_request(sample, request, in_two_steps); request += stride)
            refusals++;
        assert_true(request > stride + 1);
    }
    print_message("%zu allocations refused\n", refusals);
}

static void new_memory_may_hold_anything(void **state) {
    (void)state;
    static const uint8_t fills[] = {0x00, 0x01, 0xff};
    FOR_EACH_SAMPLE(sample) {
        for (size_t i = 0; i < COUNT_OF(fills); i++) {
            struct ledger ledger = {.fill = fills[i]};
            struct sample filled = *sample;
            filled.options.allocator = ledger_allocator(&ledger);
            assert_true(is_as_expected(sample, optimize(&filled)));
        }
    }
}

static void *count_differences(void *differences) {
    FOR_EACH_SAMPLE(sample) {
        *(size_t *)differences += !is_as_expected(sample, optimize(sample));
        *(size_t *)differences +=
            !is_as_expected(sample, vkhone_module_optimize(sample->parsed, &sample->options));
    }
    return NULL;
}

static void threads_with_small_stacks_may_share_modules(void **state) {
    (void)state;
    pthread_attr_t attributes;
    assert_int_equal(pthread_attr_init(&attributes), 0);
    assert_int_equal(pthread_attr_setstacksize(&attributes, SMALL_STACK_SIZE), 0);
    pthread_t threads[THREAD_COUNT];
    size_t differences[THREAD_COUNT] = {0};
    for (int i = 0; i < THREAD_COUNT; i++)
        assert_int_equal(pthread_create(&threads[i], &attributes, count_differences, &differences[i]), 0);
    for (int i = 0; i < THREAD_COUNT; i++)
        assert_int_equal(pthread_join(threads[i], NULL), 0);
    for (int i = 0; i < THREAD_COUNT; i++)
        assert_int_equal(differences[i], 0);
    pthread_attr_destroy(&attributes);
}

static void flush_denormals_to_zero(void) {
#if defined(__SSE__)
    const unsigned flush_to_zero = 1U << 15, denormals_are_zero = 1U << 6;
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | flush_to_zero | denormals_are_zero);
#elif defined(__aarch64__)
    const uint64_t flush_to_zero = 1U << 24;
    uint64_t control;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    __asm__ volatile("msr fpcr, %0" : : "r"(control | flush_to_zero));
#endif
}

static void floats_may_round_flush_and_trap(void **state) {
    (void)state;
    static const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        size_t differences = 0;
        assert_int_equal(fesetround(modes[i]), 0);
        flush_denormals_to_zero();
        feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW);
        count_differences(&differences);
        int mode_afterwards = fegetround();
        assert_int_equal(fesetenv(FE_DFL_ENV), 0);
        assert_int_equal(mode_afterwards, modes[i]);
        assert_int_equal(differences, 0);
    }
}

static void code_may_be_misaligned_or_swapped(void **state) {
    (void)state;
    FOR_EACH_SAMPLE(sample) {
        const char *bytes = sample->file.bytes;
        size_t size = sample->file.size;
        char *buffer = malloc(size + 1);
        assert_non_null(buffer);
        memcpy(buffer + 1, bytes, size);
        assert_true(is_as_expected(sample, vkhone_optimize(buffer + 1, size, &sample->options)));
        for (size_t i = 0; i < size; i++)
            buffer[i] = bytes[i ^ (sizeof(uint32_t) - 1)];
        /* tint paints with the hash of the very bytes. */
        char passes[1024];
        snprintf(passes, sizeof passes, "%s,-tint", sample->options.passes);
        struct sample untinted = *sample;
        untinted.options.passes = passes;
        untinted.expected = optimize(&untinted);
        assert_true(is_as_expected(&untinted, vkhone_optimize(buffer, size, &untinted.options)));
        vkhone_result_destroy(untinted.expected);
        free(buffer);
    }
}

/* Each module gets the default options, and one of the other kinds in turn. */
static void add_samples(const glob_t *paths) {
    static char with_workarounds[1024] = "default";
    test_workarounds_append(with_workarounds, sizeof with_workarounds, false);
    const char *other_lists[] = {"default", "size,strip-debug", with_workarounds};
    sample_count = 2 * paths->gl_pathc;
    samples = calloc(sample_count, sizeof *samples);
    assert_non_null(samples);
    FOR_EACH_SAMPLE(sample) {
        size_t index = (size_t)(sample - samples);
        sample->file = test_file_read(paths->gl_pathv[index / 2]);
        sample->options = (vkhone_options){
            .struct_size = sizeof(vkhone_options),
            .passes = index % 2 ? other_lists[index / 2 % COUNT_OF(other_lists)] : "default",
            .flags = index % 2 ? VKHONE_SPECIALIZE : 0,
            .spec_values = spec_values,
            .spec_value_count = COUNT_OF(spec_values),
        };
        sample->expected = optimize(sample);
        sample->parsed = vkhone_module_create(sample->file.bytes, sample->file.size, NULL);
    }
}

int main(int argc, char **argv) {
    glob_t paths = {0};
    for (int i = 1; i < argc; i++) {
        char pattern[4096];
        snprintf(pattern, sizeof pattern, "%s/*.spv", argv[i]);
        assert_int_equal(glob(pattern, i > 1 ? GLOB_APPEND : 0, NULL, &paths), 0);
    }
    assert_true(paths.gl_pathc > 0);
    add_samples(&paths);

#ifdef __SANITIZE_THREAD__
    cmocka_set_test_filter("threads_*"); /* the others have one thread, and would take many minutes */
#endif
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(new_memory_may_hold_anything),
        cmocka_unit_test(code_may_be_misaligned_or_swapped),
        cmocka_unit_test(floats_may_round_flush_and_trap),
        cmocka_unit_test(threads_with_small_stacks_may_share_modules),
        cmocka_unit_test(each_allocation_may_fail),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);

    FOR_EACH_SAMPLE(sample) {
        free(sample->file.bytes);
        vkhone_result_destroy(sample->expected);
        vkhone_module_destroy(sample->parsed);
    }
    free(samples);
    globfree(&paths);
    return failures;
}
