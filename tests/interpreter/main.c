/* The interpreter's command line. */
#include "interpreter/interpreter.h"
#include "support/file.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: interpret dispatch MODULE [ID=VALUE]...  run `main` on a buffer of 1024 words, data[i] = i,\n"
    "                                                and print it; ID=VALUE sets a specialization constant\n"
    "       interpret run MODULE [ID=VALUE]...       print the outputs, and the memory that was written\n"
    "       interpret compare ORIGINAL CHANGED [ID=VALUE]...\n"
    "options: --seed N, --seeds N (how many `compare` tries; 8), --entry NAME, --invocations N,\n"
    "         --input LOCATION=V,V... or BUILT_IN=V,V..., --buffer (bind the buffer of `dispatch`),\n"
    "         --word INDEX=VALUE (set a word of that buffer),\n"
    "         --uniform push+OFFSET=VALUE or SET.BINDING+OFFSET=VALUE\n"
    "exits 0 on success, 1 if the modules differ, 2 on wrong usage, 3 if a run does not finish\n";

enum {
    EXIT_DIFFERENT = 1,
    EXIT_USAGE = 2,
    EXIT_UNFINISHED = 3,
    BUFFER_WORDS = 1024,
    MAX_SETTINGS = 64,
};

struct request {
    struct run_inputs inputs;
    uint64_t seeds;
    uint32_t buffer[BUFFER_WORDS];
    struct given_input given[MAX_SETTINGS];
    struct uniform_word uniforms[MAX_SETTINGS];
    vkhone_spec_value spec_values[MAX_SETTINGS];
};

static _Noreturn void fail_usage(void) {
    (void)fputs(usage, stderr);
    exit(EXIT_USAGE);
}

/* Cuts NAME=VALUE in two, and returns the value. */
static const char *split(char *setting) {
    char *equals = strchr(setting, '=');
    if (!equals)
        fail_usage();
    *equals = '\0';
    return equals + 1;
}

static uint64_t number(const char *text) {
    char *end;
    uint64_t value = strtoull(text, &end, 0);
    if (end == text || *end)
        fail_usage();
    return value;
}

/* A decimal value is a float where the shader has one. */
static struct uniform_word uniform_word(char *setting) {
    const char *value = split(setting), *offset = strchr(setting, '+'), *binding = strchr(setting, '.');
    if (!offset)
        fail_usage();
    struct uniform_word word = {.set = binding ? (uint32_t)strtoul(setting, NULL, 10) : PUSH_CONSTANTS,
                                .binding = binding ? (uint32_t)strtoul(binding + 1, NULL, 10) : 0,
                                .offset = (uint32_t)number(offset + 1),
                                .bits = (uint32_t)strtoll(value, NULL, 0),
                                .has_float_bits = !strchr(value, 'x')};
    float as_float = strtof(value, NULL);
    memcpy(&word.float_bits, &as_float, sizeof as_float);
    return word;
}

static void read_option(struct request *request, int option) {
    struct run_inputs *inputs = &request->inputs;
    if (option == 's') {
        inputs->seed = number(optarg);
    } else if (option == 'c') {
        request->seeds = number(optarg);
    } else if (option == 'e') {
        inputs->entry_point = optarg;
    } else if (option == 'n') {
        inputs->invocations = (uint32_t)number(optarg);
    } else if (option == 'i' && inputs->given_count < MAX_SETTINGS) {
        request->given[inputs->given_count++] = (struct given_input){optarg, split(optarg)};
    } else if (option == 'u' && inputs->uniform_count < MAX_SETTINGS) {
        request->uniforms[inputs->uniform_count++] = uniform_word(optarg);
    } else if (option == 'b') {
        inputs->buffer = request->buffer;
    } else if (option == 'w') {
        uint32_t value = (uint32_t)number(split(optarg));
        if (number(optarg) >= BUFFER_WORDS)
            fail_usage();
        request->buffer[number(optarg)] = value;
        inputs->buffer = request->buffer;
    } else {
        fail_usage();
    }
}

static void read_options(struct request *request, int argc, char **argv) {
    static const struct option options[] = {
        {"seed", required_argument, NULL, 's'},
        {"seeds", required_argument, NULL, 'c'},
        {"entry", required_argument, NULL, 'e'},
        {"invocations", required_argument, NULL, 'n'},
        {"input", required_argument, NULL, 'i'},
        {"buffer", no_argument, NULL, 'b'},
        {"word", required_argument, NULL, 'w'},
        {"uniform", required_argument, NULL, 'u'},
        {0},
    };
    request->seeds = 8;
    request->inputs = (struct run_inputs){.spec_values = request->spec_values,
                                          .given = request->given,
                                          .uniforms = request->uniforms,
                                          .buffer_words = BUFFER_WORDS};
    for (uint32_t i = 0; i < BUFFER_WORDS; i++)
        request->buffer[i] = i;
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;)
        read_option(request, option);
}

static void read_spec_values(struct request *request, char **settings) {
    for (; *settings; settings++) {
        if (request->inputs.spec_value_count == MAX_SETTINGS)
            fail_usage();
        uint64_t bits = number(split(*settings));
        request->spec_values[request->inputs.spec_value_count++] =
            (vkhone_spec_value){.id = (uint32_t)number(*settings), .bits = bits};
    }
}

static void print_buffer(const struct run *run) {
    for (uint32_t i = 0; i < BUFFER_WORDS; i++) {
        uint32_t word;
        if (run_buffer_word(run, i, &word))
            printf("%08x", word);
        else
            printf("????????");
        putchar(i + 1 < BUFFER_WORDS ? ' ' : '\n');
    }
}

static int run_once(struct request *request, struct test_file module, bool dispatches) {
    if (dispatches) {
        request->inputs.buffer = request->buffer;
        if (!request->inputs.entry_point)
            request->inputs.entry_point = "main";
    }
    struct run *run = run_module(module.bytes, module.size, &request->inputs);
    bool finished = run_status(run) == RUN_FINISHED;
    if (!finished)
        (void)fprintf(stderr, "interpret: %s\n", run_reason(run));
    else if (dispatches)
        print_buffer(run);
    else
        run_print(run, stdout);
    run_destroy(run);
    return finished ? EXIT_SUCCESS : EXIT_UNFINISHED;
}

/* A seed on which the original does not finish proves nothing either way. */
static int compare(struct request *request, struct test_file original, struct test_file changed) {
    int verdict = EXIT_UNFINISHED;
    char reason[256] = "";
    unsigned long long results = 0;
    for (uint64_t i = 0; i < request->seeds && verdict != EXIT_DIFFERENT; i++, request->inputs.seed++) {
        struct run *before = run_module(original.bytes, original.size, &request->inputs);
        if (run_status(before) == RUN_FINISHED) {
            struct run_inputs settled = request->inputs;
            settled.settles_nans = true;
            struct run *after = run_module(changed.bytes, changed.size, &settled);
            verdict = run_refines(after, before, reason, sizeof reason) ? EXIT_SUCCESS : EXIT_DIFFERENT;
            results += run_result_count(before);
            run_destroy(after);
        } else {
            (void)snprintf(reason, sizeof reason, "the original does not finish: %s", run_reason(before));
        }
        run_destroy(before);
    }
    if (verdict == EXIT_SUCCESS)
        (void)printf("%llu results agree\n", results);
    else
        (void)fprintf(stderr, "interpret: seed %llu: %s\n", (unsigned long long)request->inputs.seed - 1,
                      reason);
    return verdict;
}

int main(int argc, char **argv) {
    static struct request request;
    read_options(&request, argc, argv);
    char **arguments = argv + optind;
    bool compares = optind < argc && strcmp(arguments[0], "compare") == 0;
    bool dispatches = optind < argc && strcmp(arguments[0], "dispatch") == 0;
    if (argc - optind < 2 + compares || (!compares && !dispatches && strcmp(arguments[0], "run") != 0))
        fail_usage();
    read_spec_values(&request, arguments + 2 + compares);

    struct test_file first = test_file_read(arguments[1]);
    struct test_file second = compares ? test_file_read(arguments[2]) : (struct test_file){0};
    int status = compares ? compare(&request, first, second) : run_once(&request, first, dispatches);
    free(first.bytes);
    free(second.bytes);
    return status;
}
