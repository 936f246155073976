#include "equivalence/check.h"

#include <signal.h>
#include <spirv-tools/libspirv.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    TIME_LIMIT_SECONDS = 30,
    STEP_LIMIT = 3000000,
    STEP_MARGIN = 20, /* how many times the original's steps an output may take before it counts as endless */
    HELPER_STEPS = 200000, /* a demoted fragment runs on where the original stopped */
    SEEDS_TO_TRY = 6,
};

const char *verdict_name(enum verdict verdict) {
    static const char *const names[] = {"same", "crashed", "declined", "refused", "invalid", "different"};
    return names[verdict];
}

const char *trial_options(const struct trial *trial) {
    static const char *const options[][2] = {[FREEZES_NOTHING] = {"", " --specialize"},
                                             [FREEZES_VARIANTS] = {" --freeze", " --freeze --specialize"},
                                             [FREEZES_ASSUMED] = {" --assume", " --assume --specialize"}};
    return options[trial->freezing][trial->specializes];
}

static bool is_valid(const uint32_t *words, size_t size, char *note) {
    static spv_context context;
    static spv_validator_options options;
    if (!context) {
        context = spvContextCreate(SPV_ENV_VULKAN_1_3);
        options = spvValidatorOptionsCreate();
        spvValidatorOptionsSetScalarBlockLayout(options, true);
        spvValidatorOptionsSetFriendlyNames(options, false);
    }
    spv_diagnostic diagnostic = NULL;
    spv_const_binary_t binary = {words, size / sizeof *words};
    bool valid = spvValidateWithOptions(context, options, &binary, &diagnostic) == SPV_SUCCESS;
    if (!valid)
        (void)snprintf(note, JOB_REASON_SIZE, "%s", diagnostic ? diagnostic->error : "");
    spvDiagnosticDestroy(diagnostic);
    return valid;
}

struct subject subject_of_program(const struct program *program, uint64_t seed) {
    return (struct subject){.words = program->words.items,
                            .size = program->words.count * sizeof *program->words.items,
                            .seed = seed,
                            .is_generated = true,
                            .spec_values = program->spec_values,
                            .spec_value_count = program->spec_value_count};
}

/* Seeded inputs often send a real shader out of range, so it gets several. A generated one gets one. */
static bool run_original(struct subject *subject, uint32_t set) {
    struct run_inputs *inputs = &subject->inputs[set];
    *inputs = (struct run_inputs){.seed = subject->seed * INPUT_SETS + set, .step_limit = STEP_LIMIT};
    if (set == SPECIALIZED_SET) {
        inputs->spec_values = subject->spec_values;
        inputs->spec_value_count = subject->spec_value_count;
    }
    if (subject->is_generated) {
        program_fill_buffer(subject->buffers[set], inputs->seed);
        inputs->buffer = subject->buffers[set];
        inputs->buffer_words = PROGRAM_BUFFER_WORDS;
    }
    for (uint32_t tries = subject->is_generated ? 1 : SEEDS_TO_TRY; tries > 0; tries--) {
        struct run *run = run_module(subject->words, subject->size, inputs);
        if (run_status(run) == RUN_FINISHED) {
            subject->runs[set] = run;
            inputs->step_limit = run_steps(run) * STEP_MARGIN + HELPER_STEPS;
            return true;
        }
        (void)snprintf(subject->note, sizeof subject->note, "%s", run_reason(run));
        tries = run_status(run) == RUN_UNDEFINED ? tries : 1;
        run_destroy(run);
        inputs->seed += INPUT_SETS;
    }
    return false;
}

enum fitness subject_open(struct subject *subject, struct tally *tally) {
    subject->validates = subject->size && is_valid(subject->words, subject->size, subject->note);
    if (subject->is_generated && !subject->validates) {
        tally->invalid++;
        return SUBJECT_INVALID;
    }
    uint32_t finished = 0;
    uint32_t results = 0;
    for (uint32_t set = 0; set < INPUT_SETS; set++) {
        if (!run_original(subject, set))
            continue;
        finished++;
        results += run_result_count(subject->runs[set]);
        tally->steps += run_steps(subject->runs[set]);
    }
    if (finished < (subject->is_generated ? INPUT_SETS : 1)) {
        tally->unfinished++;
        return SUBJECT_UNFINISHED;
    }
    tally->subjects++;
    tally->without_results += !results;
    tally->words += subject->size / sizeof *subject->words;
    return SUBJECT_RUNS;
}

void subject_close(struct subject *subject, struct tally *tally) {
    for (uint32_t set = 0; set < INPUT_SETS; set++)
        if (subject->runs[set])
            run_destroy(subject->runs[set]);
    for (uint32_t i = 0; i < MAX_PASSES; i++)
        tally->fired[i] += subject->fired >> i & 1;
}

static sigjmp_buf on_crash;

static void leave_optimizer(int signal_number) {
    siglongjmp(on_crash, signal_number);
}

/* The library has no global state, so a crash or a hang can be survived, and shrunk like any failure. */
static int optimize_guarded(const struct subject *subject, const vkhone_options *options,
                            vkhone_result **result) {
    static const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGALRM};
    static struct sigaction before[COUNT_OF(signals)];
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i], &(struct sigaction){.sa_handler = leave_optimizer}, &before[i]);
    alarm(TIME_LIMIT_SECONDS);
    int signal_number = sigsetjmp(on_crash, true);
    if (!signal_number)
        *result = vkhone_optimize(subject->words, subject->size, options);
    alarm(0);
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i], &before[i], NULL);
    return signal_number;
}

/*
 * A specialized module is given no values: it must have taken them in. `discard-to-demote` chooses a helper's
 * path anew, so it is held to an original that has no helpers after OpKill.
 */
static bool agrees_on(struct subject *subject, const uint32_t *words, size_t size, const struct trial *trial,
                      uint32_t set, const struct word_set *uniforms) {
    struct run_inputs inputs = subject->inputs[set];
    inputs.kill_ends = strstr(trial->passes, "discard-to-demote") != NULL;
    inputs.uniforms = uniforms->words;
    inputs.uniform_count = uniforms->count;
    bool runs_anew = inputs.kill_ends || uniforms->count;
    struct run *original =
        runs_anew ? run_module(subject->words, subject->size, &inputs) : subject->runs[set];
    inputs.settles_nans = true;
    inputs.step_limit = run_steps(original) * STEP_MARGIN + HELPER_STEPS;
    if (trial->specializes)
        inputs.spec_value_count = 0;
    bool same = true;
    if (run_status(original) == RUN_FINISHED) {
        struct run *run = run_module(words, size, &inputs);
        same = run_refines(run, original, subject->note, sizeof subject->note);
        run_destroy(run);
    }
    if (runs_anew)
        run_destroy(original);
    return same;
}

static bool computes_the_same(struct subject *subject, const uint32_t *words, size_t size,
                              const struct trial *trial) {
    static const struct word_set seeded;
    for (uint32_t set = trial->specializes ? SPECIALIZED_SET : 0; set < INPUT_SETS; set++)
        if (subject->runs[set] && !agrees_on(subject, words, size, trial, set, &seeded))
            return false;
    return true;
}

/* The words of a block may depend on specialization, so a trial keeps to one set of inputs. */
static uint32_t set_for_freezing(const struct trial *trial) {
    return trial->specializes ? SPECIALIZED_SET : 0;
}

static enum verdict check_frozen_output(struct subject *subject, const vkhone_result *result,
                                        const struct trial *trial, const struct frozen_sets *sets,
                                        struct tally *tally) {
    size_t size;
    const uint32_t *words = vkhone_result_code(result, &size);
    tally->outputs++;
    if (subject->validates && !is_valid(words, size, subject->note))
        return VERDICT_INVALID;
    struct word_set input;
    for (uint32_t i = 0; frozen_sets_input(sets, i, &input); i++, tally->frozen_runs++)
        if (!agrees_on(subject, words, size, trial, set_for_freezing(trial), &input))
            return VERDICT_DIFFERENT;
    return VERDICT_SAME;
}

static enum verdict check_output(struct subject *subject, const vkhone_result *result,
                                 const struct trial *trial, struct tally *tally) {
    size_t size;
    const uint32_t *words = vkhone_result_code(result, &size);
    uint64_t hash = XXH3_64bits(words, size) + (trial->specializes && subject->spec_value_count);
    for (uint32_t i = 0; i < subject->checked_count; i++)
        if (subject->checked[i] == hash)
            return VERDICT_SAME;
    tally->outputs++;
    if (subject->validates && !is_valid(words, size, subject->note))
        return VERDICT_INVALID;
    if (!computes_the_same(subject, words, size, trial))
        return VERDICT_DIFFERENT;
    if (subject->checked_count < COUNT_OF(subject->checked))
        subject->checked[subject->checked_count++] = hash;
    return VERDICT_SAME;
}

enum verdict subject_check(struct subject *subject, const struct trial *trial, struct tally *tally) {
    vkhone_options options = VKHONE_OPTIONS_INIT;
    options.passes = trial->passes;
    options.flags = VKHONE_VALIDATE | (trial->specializes ? VKHONE_SPECIALIZE : 0);
    options.entry_point = subject->is_generated ? "main" : NULL;
    options.spec_values = subject->spec_values;
    options.spec_value_count = subject->spec_value_count;
    static struct frozen_sets sets;
    if (trial->freezing) {
        struct run *run = subject->runs[set_for_freezing(trial)];
        if (run)
            frozen_sets_choose(&sets, run, trial->freezing, subject->seed * INPUT_SETS + trial->specializes,
                               subject->is_generated);
        if (!run || !sets.count)
            return VERDICT_SAME;
        *(sets.is_assumed ? &options.assume : &options.freeze) = sets.text;
    }
    tally->optimizations++;
    vkhone_result *result = NULL;
    int signal_number = optimize_guarded(subject, &options, &result);
    if (signal_number) {
        (void)snprintf(subject->note, sizeof subject->note, "%s", strsignal(signal_number));
        return VERDICT_CRASHED;
    }
    enum verdict verdict =
        vkhone_result_status(result) == VKHONE_UNSUPPORTED ? VERDICT_DECLINED : VERDICT_REFUSED;
    if (vkhone_result_status(result) == VKHONE_OK)
        verdict = trial->freezing ? check_frozen_output(subject, result, trial, &sets, tally)
                                  : check_output(subject, result, trial, tally);
    else
        (void)snprintf(subject->note, sizeof subject->note, "%s", vkhone_result_reason(result));
    for (uint32_t i = 0; i < MAX_PASSES && vkhone_pass(i); i++)
        subject->fired |= (uint64_t)(vkhone_result_rewrites(result, vkhone_pass(i)->name) > 0) << i;
    vkhone_result_destroy(result);
    return verdict;
}
