/*
 * workaround_sweep MODULE...: puts each valid module through each workaround alone, and through all of them
 * with and without optimizing. The output must be valid. Where the workaround promises to change nothing that
 * was defined, the interpreter must agree. Prints a line for each pass list, and exits 1 on any failure.
 */
#include "interpreter/interpreter.h"
#include "support/file.h"

#include <spirv-tools/libspirv.h>
#include <stdlib.h>
#include <string.h>

#define EXACT_WORKAROUNDS                                                                                    \
    "strip-relaxed-precision,zero-variables,zero-workgroup-memory,clamp-indices,force-nonuniform,"           \
    "discard-to-demote,expand-pack-4x8,scalarize-min-max,invariant-position,precise-all,"                    \
    "unreachable-in-loop"
#define OTHER_WORKAROUNDS "zero-nan-outputs,clamp-frag-depth,clamp-tessellation=2,reduce-trig-range"

enum {
    MAX_TRIALS = 32,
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

static const struct run_inputs brief_run = {.seed = 1, .step_limit = STEP_LIMIT};
static const struct run_inputs long_run = {.seed = 1};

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
    struct run *run = run_module(code, size, &long_run);
    bool alike = run_refines(run, subject->run, difference, sizeof difference);
    run_destroy(run);
    /* To the interpreter, the bits of a computed NaN are undefined, and so is all that is made from them. */
    if (!alike && strstr(trial->passes, "integer-negate-abs") &&
        strstr(difference, "(undefined) in place of"))
        return true;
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

static size_t list_trials(struct trial trials[MAX_TRIALS]) {
    size_t count = 0;
    const vkhone_pass_info *pass;
    for (size_t i = 0; (pass = vkhone_pass(i)); i++) {
        if (!(pass->flags & VKHONE_PASS_WORKAROUND))
            continue;
        const char *passes = strcmp(pass->name, "precise") == 0 ? "precise=Position+location:0"
                             : pass->argument                   ? "clamp-tessellation=2"
                                                                : pass->name;
        trials[count++] = (struct trial){pass->name, passes, .is_exact = !strstr(OTHER_WORKAROUNDS, passes)};
    }
    trials[count++] =
        (struct trial){"all", EXACT_WORKAROUNDS ",integer-negate-abs," OTHER_WORKAROUNDS, .is_exact = false};
    trials[count++] = (struct trial){"default and the exact", "default," EXACT_WORKAROUNDS, .is_exact = true};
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
            subject.run = run_module(subject.file.bytes, subject.file.size, &brief_run);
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
