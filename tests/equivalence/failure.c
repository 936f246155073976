/* Shrinks a failure, first its pass list and then its program, and saves it. */
#include "equivalence/check.h"

#include "passes/passes.h"
#include "support/file.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/stat.h>

struct failure {
    uint64_t seed;
    struct trial trial;
    enum verdict verdict;
    char note[JOB_REASON_SIZE];
};

static bool still_fails(const struct program *program, void *context) {
    struct failure *failure = context;
    struct tally unused = {0};
    struct subject subject = subject_of_program(program, failure->seed);
    bool fails = subject_open(&subject, &unused) != SUBJECT_INVALID &&
                 subject_check(&subject, &failure->trial, &unused) == failure->verdict;
    if (fails)
        memcpy(failure->note, subject.note, sizeof failure->note);
    subject_close(&subject, &unused);
    return fails;
}

/* Spells the list out without one pass. Returns false if that pass was not in it. */
static bool leave_out(char passes[LIST_SIZE], enum pass left_out) {
    struct pass_set set;
    if (!pass_set_parse(&set, passes, NULL, 0) || !pass_set_has(&set, left_out))
        return false;
    char shorter[LIST_SIZE] = "";
    for (enum pass pass = 0; pass < PASS_COUNT; pass++) {
        const struct pass_argument *argument = &set.arguments[pass];
        size_t length = strlen(shorter);
        if (pass != left_out && pass_set_has(&set, pass))
            (void)snprintf(shorter + length, LIST_SIZE - length, "%s%s%s%.*s", length ? "," : "",
                           vkhone_pass(pass)->name, argument->text ? "=" : "", (int)argument->length,
                           argument->text ? argument->text : "");
    }
    memcpy(passes, shorter, LIST_SIZE);
    return passes[0] != '\0';
}

static void shrink_list(struct failure *failure, const struct program *program) {
    struct failure simpler = *failure;
    simpler.trial.specializes = false;
    if (still_fails(program, &simpler))
        *failure = simpler;
    for (uint32_t i = PASS_COUNT; i-- > 0;) {
        simpler = *failure;
        if (leave_out(simpler.trial.passes, i) &&
            (!simpler.trial.specializes || strstr(simpler.trial.passes, "specialize")) &&
            still_fails(program, &simpler))
            *failure = simpler;
    }
}

static void print_failure(FILE *file, const struct failure *failure, const struct program *program,
                          const char *path) {
    (void)fprintf(file, "%s with %s: %s\n    %s modules --generated %" PRIu64 " --passes %s",
                  verdict_name(failure->verdict), failure->trial.passes, failure->note,
                  program_invocation_name, failure->seed, failure->trial.passes);
    for (uint32_t i = 0; i < program->spec_value_count; i++)
        (void)fprintf(file, " --spec %u=0x%" PRIx64, program->spec_values[i].id,
                      program->spec_values[i].bits);
    (void)fprintf(file, "%s %s\n", trial_options(&failure->trial), path);
}

static void save(const struct failure *failure, const struct program *program, const char *folder) {
    char module[PATH_MAX];
    char notes[PATH_MAX];
    (void)snprintf(module, sizeof module, "%s/%s-%" PRIu64 ".spv", folder, verdict_name(failure->verdict),
                   failure->seed);
    (void)snprintf(notes, sizeof notes, "%s/%s-%" PRIu64 ".txt", folder, verdict_name(failure->verdict),
                   failure->seed);
    (void)mkdir(folder, 0777); /* writing reports any trouble */
    test_file_write(module, program->words.items, program->words.count * sizeof *program->words.items);
    print_failure(stdout, failure, program, module);
    FILE *file = fopen(notes, "w");
    if (!file)
        return;
    print_failure(file, failure, program, module);
    (void)fputs(program->source ? program->source : "", file);
    (void)fclose(file);
}

void report_failure(const struct recipe *recipe, struct trial trial, enum verdict verdict,
                    const char *folder) {
    struct failure failure = {recipe->seed, trial, verdict, ""};
    struct program program;
    program_generate(&program, recipe);
    shrink_list(&failure, &program);
    program_finish(&program);
    program_shrink(&program, recipe, still_fails, &failure);
    shrink_list(&failure, &program);
    save(&failure, &program, folder);
    program_finish(&program);
}
