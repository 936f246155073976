/* The equivalence checks' command line. docs/testing.md describes the method. */
#include "equivalence/check.h"

#include "generator/model.h"
#include "support/file.h"

#include <getopt.h>
#include <inttypes.h>
#include <limits.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static const char usage[] =
    "usage: equivalence programs [OPTIONS]          check generated programs\n"
    "       equivalence modules [OPTIONS] FILE...   check modules from elsewhere, or a saved failure\n"
    "       equivalence write [OPTIONS]             only write the programs, to the folder of --save\n"
    "  --first SEED, --count N   which programs (1, 100)\n"
    "  --lists N                 `default` and N of the other pass lists, in rotation (all)\n"
    "  --passes LIST             that list alone; with --specialize, specialization values are final\n"
    "  --freeze, --assume        with --passes: choose values to freeze, or to assume\n"
    "  --spec ID=BITS            a specialization value for the modules\n"
    "  --generated SEED          give the modules the inputs of that program\n"
    "  --for-driver              programs that any driver can run on one buffer\n"
    "  --steered                 only programs that push constants and uniforms steer\n"
    "  --save FOLDER             shrink failures and keep them there\n"
    "  --failures N              stop a process after so many (10)\n"
    "  --jobs N                  processes (1)\n";

enum {
    EXIT_USAGE = 2,
    MAX_JOBS = 256,
    GLSL_PERIOD = 5, /* every fifth program goes through glslang */
    STEERED_PERIOD = 16,
    /* Handing memory back to the system after each run would take longer than the run. */
    KEPT_HEAP = 256 << 20,
};

struct request {
    uint64_t first, count, lists, failures, jobs, generated;
    struct trial trial;
    const char *folder;
    bool for_driver, is_steered, is_generated;
    vkhone_spec_value spec_values[16];
    size_t spec_value_count;
    char **files;
};

static _Noreturn void fail_usage(void) {
    (void)fputs(usage, stderr);
    exit(EXIT_USAGE);
}

static uint64_t number(const char *text, char terminator) {
    char *end;
    uint64_t value = strtoull(text, &end, 0);
    if (end == text || *end != terminator)
        fail_usage();
    return value;
}

static void read_spec_value(struct request *request, const char *text) {
    if (request->spec_value_count == COUNT_OF(request->spec_values))
        fail_usage();
    uint32_t id = (uint32_t)number(text, '=');
    request->spec_values[request->spec_value_count++] =
        (vkhone_spec_value){.id = id, .bits = number(strchr(text, '=') + 1, '\0')};
}

/* clang-format off */
static void read_option(struct request *request, int option) {
    request->is_generated |= option == 'g';
    switch (option) {
    case 'f': request->first = number(optarg, '\0');                           break;
    case 'c': request->count = number(optarg, '\0');                           break;
    case 'l': request->lists = number(optarg, '\0');                           break;
    case 'x': request->failures = number(optarg, '\0');                        break;
    case 'j': request->jobs = number(optarg, '\0');                            break;
    case 'g': request->generated = number(optarg, '\0');                       break;
    case 'p': (void)snprintf(request->trial.passes, LIST_SIZE, "%s", optarg); break;
    case 'z': request->trial.specializes = true;                              break;
    case 'v': read_spec_value(request, optarg);                               break;
    case 'r': request->trial.freezing = FREEZES_VARIANTS;                     break;
    case 'a': request->trial.freezing = FREEZES_ASSUMED;                      break;
    case 't': request->is_steered = true;                                     break;
    case 'd': request->for_driver = true;                                     break;
    case 's': request->folder = optarg;                                       break;
    default:  fail_usage();
    }
}
/* clang-format on */

static struct request read_request(int argc, char **argv) {
    static const struct option options[] = {
        {"first", required_argument, NULL, 'f'},
        {"count", required_argument, NULL, 'c'},
        {"lists", required_argument, NULL, 'l'},
        {"failures", required_argument, NULL, 'x'},
        {"jobs", required_argument, NULL, 'j'},
        {"generated", required_argument, NULL, 'g'},
        {"passes", required_argument, NULL, 'p'},
        {"specialize", no_argument, NULL, 'z'},
        {"spec", required_argument, NULL, 'v'},
        {"for-driver", no_argument, NULL, 'd'},
        {"save", required_argument, NULL, 's'},
        {"freeze", no_argument, NULL, 'r'},
        {"assume", no_argument, NULL, 'a'},
        {"steered", no_argument, NULL, 't'},
        {0},
    };
    struct request request = {.first = 1, .count = 100, .lists = MAX_TRIALS, .failures = 10, .jobs = 1};
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;)
        read_option(&request, option);
    if (optind == argc || !request.jobs || request.jobs > MAX_JOBS)
        fail_usage();
    request.files = argv + optind + 1;
    return request;
}

/* Stops at the first trial that fails, and leaves it in `failed`. */
static enum verdict check_trials(const struct request *request, struct subject *subject, uint64_t turn,
                                 struct trial *failed, struct tally *tally) {
    static struct trial trials[MAX_TRIALS];
    if (request->trial.passes[0]) {
        *failed = request->trial;
        return subject_check(subject, failed, tally);
    }
    uint32_t others = list_trials(trials, turn) - 1;
    uint64_t count = request->lists < others ? request->lists : others;
    enum verdict verdict = VERDICT_SAME;
    for (uint64_t i = 0; i <= count && verdict == VERDICT_SAME; i++) {
        *failed = trials[i ? 1 + (turn / GLSL_PERIOD * count + i) % others : 0];
        verdict = subject_check(subject, failed, tally);
    }
    uint32_t freezing = list_freezing_trials(trials, turn);
    for (uint32_t i = 0; i < (count < others ? 1 : freezing) && verdict == VERDICT_SAME; i++) {
        *failed = trials[(scramble(turn, 0) + i) % freezing];
        verdict = subject_check(subject, failed, tally);
    }
    return verdict;
}

static struct recipe recipe_for(const struct request *request, uint64_t index) {
    uint64_t seed = request->first + index;
    bool is_steered = request->is_steered || (seed % STEERED_PERIOD == 0 && !request->for_driver);
    return (struct recipe){.seed = seed,
                           .through_glslang = is_steered || seed % GLSL_PERIOD == 0,
                           .is_steered = is_steered,
                           .for_driver = request->for_driver};
}

static void check_program(const struct request *request, uint64_t index, struct tally *tally) {
    struct recipe recipe = recipe_for(request, index);
    struct program program;
    program_generate(&program, &recipe);
    struct subject subject = subject_of_program(&program, recipe.seed);
    enum fitness fitness = subject_open(&subject, tally);
    if (fitness != SUBJECT_RUNS)
        printf("program %" PRIu64 " is not counted: %s%s\n", recipe.seed, program.job.reason, subject.note);
    tally->through_glslang += fitness == SUBJECT_RUNS && recipe.through_glslang;

    struct trial trial;
    enum verdict verdict =
        fitness == SUBJECT_RUNS ? check_trials(request, &subject, recipe.seed, &trial, tally) : VERDICT_SAME;
    if (verdict != VERDICT_SAME) {
        printf("program %" PRIu64 ": %s with %s%s: %s\n", recipe.seed, verdict_name(verdict), trial.passes,
               trial_options(&trial), subject.note);
        tally->failed++;
        if (request->folder)
            report_failure(&recipe, trial, verdict, request->folder);
    }
    subject_close(&subject, tally);
    program_finish(&program);
}

/* A module from elsewhere may be invalid, or use what vkhone declines; tests/corpus limits how often. */
static void check_module(const struct request *request, uint64_t index, struct tally *tally) {
    struct test_file file = test_file_read(request->files[index]);
    struct subject subject = {.words = file.bytes,
                              .size = file.size,
                              .seed = request->generated,
                              .is_generated = request->is_generated,
                              .spec_values = request->spec_values,
                              .spec_value_count = request->spec_value_count};
    enum fitness fitness = subject_open(&subject, tally);
    if (fitness != SUBJECT_RUNS)
        printf("%s is not run: %s\n", file.path, subject.note);
    struct trial trial;
    enum verdict verdict = fitness == SUBJECT_INVALID
                               ? VERDICT_SAME
                               : check_trials(request, &subject, index * GLSL_PERIOD, &trial, tally);
    if (verdict != VERDICT_SAME)
        printf("%s: %s with %s%s: %s\n", file.path, verdict_name(verdict), trial.passes,
               trial_options(&trial), subject.note);
    bool is_left_alone = verdict == VERDICT_DECLINED || (verdict == VERDICT_REFUSED && !subject.validates);
    if (is_left_alone && !request->is_generated) {
        tally->declined++;
        tally->subjects -= fitness == SUBJECT_RUNS;
        tally->unfinished -= fitness == SUBJECT_UNFINISHED;
    } else {
        tally->failed += verdict != VERDICT_SAME;
    }
    subject_close(&subject, tally);
    free(file.bytes);
}

static void write_program(const struct request *request, uint64_t index) {
    struct recipe recipe = recipe_for(request, index);
    struct program program;
    program_generate(&program, &recipe);
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/%" PRIu64 ".spv", request->folder, recipe.seed);
    if (program.words.count)
        test_file_write(path, program.words.items, program.words.count * sizeof *program.words.items);
    (void)snprintf(path, sizeof path, "%s/%" PRIu64 ".glsl", request->folder, recipe.seed);
    if (program.source)
        test_file_write(path, program.source, strlen(program.source));
    program_finish(&program);
}

static void add_tally(struct tally *total, const struct tally *part) {
    uint64_t sums[sizeof *total / sizeof(uint64_t)];
    uint64_t terms[COUNT_OF(sums)];
    memcpy(sums, total, sizeof sums);
    memcpy(terms, part, sizeof terms);
    for (size_t i = 0; i < COUNT_OF(sums); i++)
        sums[i] += terms[i];
    memcpy(total, sums, sizeof sums);
}

/* Deals the subjects out to processes. One that dies counts as a failure. */
static struct tally check_all(const struct request *request,
                              void (*check)(const struct request *request, uint64_t index,
                                            struct tally *tally)) {
    struct tally *tallies = mmap(NULL, request->jobs * sizeof *tallies, PROT_READ | PROT_WRITE,
                                 MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    for (uint64_t job = 0; job < request->jobs; job++) {
        pid_t child = tallies == MAP_FAILED ? -1 : fork();
        if (child < 0) {
            perror("equivalence");
            exit(EXIT_FAILURE);
        }
        if (child > 0)
            continue;
        for (uint64_t i = job; i < request->count && tallies[job].failed < request->failures;
             i += request->jobs)
            check(request, i, &tallies[job]);
        exit(EXIT_SUCCESS);
    }
    struct tally total = {0};
    for (int status; wait(&status) > 0;)
        if (status != 0) {
            printf("a process ended with status 0x%x\n", (unsigned)status);
            total.failed++;
        }
    for (uint64_t job = 0; job < request->jobs; job++)
        add_tally(&total, &tallies[job]);
    return total;
}

static void print_tally(const struct tally *tally) {
    uint64_t divisor = tally->subjects + !tally->subjects;
    printf("%" PRIu64 " compared (%" PRIu64 " through glslang, %" PRIu64
           " with no defined result), of %" PRIu64 " words and %" PRIu64 " steps on average\n",
           tally->subjects, tally->through_glslang, tally->without_results, tally->words / divisor,
           tally->steps / divisor / INPUT_SETS);
    printf("not compared: %" PRIu64 " invalid, %" PRIu64 " that the interpreter cannot finish, %" PRIu64
           " declined by vkhone\n",
           tally->invalid, tally->unfinished, tally->declined);
    printf("%" PRIu64 " optimizations gave %" PRIu64 " distinct outputs; frozen ones ran on %" PRIu64
           " inputs\nin how many each pass fired:",
           tally->optimizations, tally->outputs, tally->frozen_runs);
    for (size_t i = 0; i < MAX_PASSES && vkhone_pass(i); i++)
        if (tally->fired[i] || !(vkhone_pass(i)->flags & (VKHONE_PASS_WORKAROUND | VKHONE_PASS_CLEANUP)))
            printf(" %s %" PRIu64, vkhone_pass(i)->name, tally->fired[i]);
    printf("\n%" PRIu64 " failed\n", tally->failed);
}

int main(int argc, char **argv) {
    struct request request = read_request(argc, argv);
    const char *command = request.files[-1];
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    mallopt(M_TRIM_THRESHOLD, KEPT_HEAP);
    mallopt(M_MMAP_THRESHOLD, KEPT_HEAP / 8);
    if (strcmp(command, "write") == 0 && request.folder) {
        for (uint64_t i = 0; i < request.count; i++)
            write_program(&request, i);
        return EXIT_SUCCESS;
    }
    bool generates = strcmp(command, "programs") == 0;
    if (!generates && (strcmp(command, "modules") != 0 || !request.files[0]))
        fail_usage();
    if (!generates)
        request.count = (uint64_t)(argv + argc - request.files);
    struct tally tally = check_all(&request, generates ? check_program : check_module);
    print_tally(&tally);
    bool is_idle = !tally.subjects || (generates && tally.invalid + tally.unfinished + tally.without_results);
    if (is_idle && !tally.failed)
        puts(generates ? "the generator made a program that proves nothing" : "none could be compared");
    return tally.failed || is_idle ? EXIT_FAILURE : EXIT_SUCCESS;
}
