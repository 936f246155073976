/*
 * workaround_sweep MODULE...: puts each valid module through each workaround alone, and through all of them
 * with and without optimizing. The output must be valid. Where the workaround promises to change nothing that
 * was defined, the interpreter must agree. Prints a line for each pass list, and exits 1 on any failure.
 */
#include "interpreter/interpreter.h"
#include "support/file.h"
#include "support/workarounds.h"

#include <spirv-tools/libspirv.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_TRIALS = 64,
    LIST_SIZE = 1024,
    STEP_LIMIT = 50000,
};

struct trial {
    const char *name, *passes;
    bool is_exact;
    unsigned changed, compared, declined, failed;
};

struct validator {
    spv_context context;
    spv_validator_options options;
};

struct subject {
    struct test_file file;
    const struct validator *validator; /* the strictest that accepts it */
    struct run *run;
};

static const struct run_inputs original_run = {.seed = 1, .step_limit = STEP_LIMIT};
static const struct run_inputs changed_run = {.seed = 1, .settles_nans = true};

static bool is_valid(const struct validator *validator, const void *code, size_t size, bool complain) {
    spv_const_binary_t binary = {code, size / sizeof(uint32_t)};
    spv_diagnostic diagnostic = NULL;
    bool valid = spvValidateWithOptions(validator->context, validator->options, &binary, &diagnostic) == 0;
    if (!valid && complain)
        printf("%s\n", diagnostic->error);
    spvDiagnosticDestroy(diagnostic);
    return valid;
}

static bool behaves_alike(struct trial *trial, const struct subject *subject, const void *code, size_t size) {
    if (!trial->is_exact || run_status(subject->run) != RUN_FINISHED)
        return true;
    char difference[256];
    struct run *run = run_module(code, size, &changed_run);
    bool alike = run_refines(run, subject->run, difference, sizeof difference);
    run_destroy(run);
    if (!alike)
        printf("%s\n", difference);
    trial->compared++;
    return alike;
}

static void try(struct trial *trial, const struct subject *subject) {
    vkhone_options options = VKHONE_OPTIONS_INIT;
    options.passes = trial->passes;
    vkhone_result *result = vkhone_optimize(subject->file.bytes, subject->file.size, &options);
    size_t size;
    const uint32_t *code = vkhone_result_code(result, &size);
    bool changed = code && (size != subject->file.size || memcmp(code, subject->file.bytes, size) != 0);
    if (!code || strstr(vkhone_result_warnings(result), "was not applied")) {
        printf("declined: %s: %s: %s%s\n", subject->file.path, trial->name, vkhone_result_reason(result),
               vkhone_result_warnings(result));
        trial->declined++;
    }
    if (changed &&
        !(is_valid(subject->validator, code, size, true) && behaves_alike(trial, subject, code, size))) {
        printf("FAILED: %s: %s\n", subject->file.path, trial->name);
        trial->failed++;
    }
    trial->changed += changed;
    vkhone_result_destroy(result);
}

/* These touch no code, yet change most modules. The lists of all workarounds check them at no further cost.
 */
static bool needs_no_own_trial(const char *name) {
    return strcmp(name, "float-controls") == 0 || strcmp(name, "loop-hint") == 0;
}

static size_t list_trials(struct trial trials[MAX_TRIALS]) {
    static char all[LIST_SIZE] = "none";
    static char exact[LIST_SIZE] = "default";
    test_workarounds_append(all, sizeof all, false);
    test_workarounds_append(exact, sizeof exact, true);
    size_t count = 0;
    trials[count++] = (struct trial){"all", all, .is_exact = false};
    trials[count++] = (struct trial){"default and the exact", exact, .is_exact = true};
    struct test_workaround each;
    for (size_t i = 0; count < MAX_TRIALS && test_workaround(i, &each); i++)
        if (!needs_no_own_trial(each.name))
            trials[count++] = (struct trial){each.name, each.item, .is_exact = each.is_exact};
    return count;
}

int main(int argc, char **argv) {
    struct validator strict = {spvContextCreate(SPV_ENV_VULKAN_1_3), spvValidatorOptionsCreate()};
    struct validator lax = {spvContextCreate(SPV_ENV_UNIVERSAL_1_6), spvValidatorOptionsCreate()};
    spvValidatorOptionsSetScalarBlockLayout(strict.options, true);
    spvValidatorOptionsSetSkipBlockLayout(lax.options, true);
    spvValidatorOptionsSetFriendlyNames(strict.options, false);
    spvValidatorOptionsSetFriendlyNames(lax.options, false);

    struct trial trials[MAX_TRIALS];
    size_t count = list_trials(trials);
    unsigned modules = 0;
    for (int i = 1; i < argc; i++) {
        struct subject subject = {.file = test_file_read(argv[i])};
        subject.validator = is_valid(&strict, subject.file.bytes, subject.file.size, false) ? &strict
                            : is_valid(&lax, subject.file.bytes, subject.file.size, false)  ? &lax
                                                                                            : NULL;
        if (subject.validator) {
            subject.run = run_module(subject.file.bytes, subject.file.size, &original_run);
            for (size_t t = 0; t < count; t++)
                try(&trials[t], &subject);
            run_destroy(subject.run);
            modules++;
        }
        free(subject.file.bytes);
    }

    bool failed = modules == 0;
    printf("%u valid modules of %d\n", modules, argc - 1);
    for (const struct trial *trial = trials; trial < trials + count; trial++) {
        printf("%-24s %4u changed, %4u compared, %u declined, %u failed\n", trial->name, trial->changed,
               trial->compared, trial->declined, trial->failed);
        failed |= trial->failed || trial->declined > modules / 100;
    }
    spvValidatorOptionsDestroy(strict.options);
    spvValidatorOptionsDestroy(lax.options);
    spvContextDestroy(strict.context);
    spvContextDestroy(lax.context);
    return failed;
}
