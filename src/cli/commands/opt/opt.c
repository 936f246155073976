/* vkhone opt: turns the command line into a batch of files to optimize. */
#include "base/spelling.h"
#include "cli/commands/opt/batch.h"
#include "cli/commands/opt/spirv_opt_flags.h"
#include "cli/sources/compiler.h"
#include "cli/support/command.h"
#include "cli/support/console.h"
#include "cli/support/help.h"
#include "os/file.h"
#include "os/folder.h"
#include "os/path.h"
#include "os/strings.h"
#include "os/thread.h"
#include "passes/passes.h"

#include <stdlib.h>

enum {
    MAX_THREADS = 1024
};

enum {
    OUTPUT,
    OUT_DIR,
    JOBS,
    FOR_SPEED,
    FOR_SIZE,
    PASSES,
    SPEC,
    SPECIALIZE,
    ENTRY_POINT,
    FREEZE,
    ASSUME,
    SUBSTITUTE,
    TARGET_ENV,
    MAX_ID_BOUND,
    VALIDATE,
    PRINT_IR,
    REPORT,
    VERSION,
};

static const struct command_option options[] = {
    [OUTPUT] = {"--output", "-o", "FILE", "Write the one module here"},
    [OUT_DIR] = {"--out-dir", NULL, "DIR", "Write each module into this folder, under its own name"},
    [JOBS] = {"--jobs", "-j", "N", "Use N threads (default: one for each core)"},
    [FOR_SPEED] = {"-O", NULL, NULL, "The same as --passes default, which applies if no passes are named"},
    [FOR_SIZE] = {"-Os", NULL, NULL, "The same as --passes size"},
    [PASSES] = {"--passes", NULL, "LIST", "The passes to run; 'vkhone passes' describes them"},
    [SPEC] = {"--spec", NULL, "ID=VALUE",
              "Specialize with this value, read by the constant's type: true, -3, 0.5, or its bits as 0x1f"},
    [SPECIALIZE] = {"--specialize", NULL, NULL, "Fix the constants that --spec omits at their defaults"},
    [ENTRY_POINT] = {"--entry-point", NULL, "NAME", "Specialize, keeping only this entry point"},
    [FREEZE] =
        {"--freeze", NULL, "VALUES",
         "Add a guarded variant for these push constants and uniforms, such as push+16=1,0.1+552=0x40"},
    [ASSUME] = {"--assume", NULL, "VALUES",
                "Fold such values in with no guard; the shader must always get them"},
    [SUBSTITUTE] = {"--substitute", NULL, "FILE",
                    "Replace operations by the functions named replace_NAME in this module or GLSL file"},
    [TARGET_ENV] = {"--target-env", NULL, "ENV", "Refuse SPIR-V that is too new for ENV, such as vulkan1.2"},
    [MAX_ID_BOUND] = {"--max-id-bound", NULL, "N",
                      "Fail rather than write a module whose id bound is above N"},
    [VALIDATE] = {"--validate-after-all", NULL, NULL,
                  "Check the input, and the module after each stage; fail on a fault"},
    [PRINT_IR] = {"--print-ir", NULL, NULL, "Print the IR to standard error, as read and after each walk"},
    [REPORT] = {"--report", NULL, "FILE", "Append a JSON record for each module"},
    [VERSION] = {"--version", NULL, NULL, "Print the release, as build scripts ask of spirv-opt"},
};

static const char *joined(struct job *job, const char *list, const char *passes) {
    return list ? job_printf(job, "%s,%s", list, passes) : passes;
}

static int take_foreign_flag(const struct invocation *invocation, const char *argument,
                             vkhone_options *chosen) {
    const struct spirv_opt_flag *flag = spirv_opt_flag_named(argument);
    if (!flag) {
        struct spelling_guess guess = {.word = argument, .length = strcspn(argument, "=")};
        for (size_t i = 0; i < COUNT_OF(options); i++)
            spelling_consider(&guess, options[i].name);
        for (flag = spirv_opt_flags; flag->name; flag++)
            if (!flag->refusal)
                spelling_consider(&guess, flag->name);
        return usage_error(invocation,
                           "unknown option '%s' (the nearest is '%s'). If it is one of spirv-opt's, vkhone "
                           "has no such pass: 'vkhone passes' lists those that it has.",
                           argument, guess.nearest);
    }
    if (flag->refusal)
        return usage_error(invocation, "vkhone does not support spirv-opt's %s: %s", flag->name,
                           flag->refusal);
    const char *value = argument + strlen(flag->name);
    if (flag->needs_number && (!*value++ || !*value || value[strspn(value, "0123456789")]))
        return usage_error(invocation, "%s needs a whole number", flag->name);
    if (flag->passes)
        chosen->passes = joined(invocation->job, chosen->passes, flag->passes);
    if (flag->specializes)
        chosen->flags |= VKHONE_SPECIALIZE;
    return EXIT_SUCCESS;
}

/* --preserve-bindings holds wherever it stands. */
static bool keeps_resources(const struct invocation *invocation) {
    for (uint32_t i = 0; i < invocation->options.count; i++) {
        struct given_option given = invocation->options.items[i];
        if (!given.option && spirv_opt_flag_named(given.value)->keeps_resources)
            return true;
    }
    return false;
}

/* The options that choose passes add up to one list, in their order. */
static int choose_passes(const struct invocation *invocation, struct opt_batch *batch) {
    vkhone_options *chosen = &batch->options;
    if (option_value(invocation, SPEC) || option_value(invocation, SPECIALIZE) || chosen->entry_point)
        chosen->flags |= VKHONE_SPECIALIZE;
    for (uint32_t i = 0; i < invocation->options.count; i++) {
        struct given_option given = invocation->options.items[i];
        if (given.option == &options[FOR_SPEED])
            chosen->passes = joined(invocation->job, chosen->passes, "default");
        else if (given.option == &options[FOR_SIZE])
            chosen->passes = joined(invocation->job, chosen->passes, "size");
        else if (given.option == &options[PASSES])
            chosen->passes = joined(invocation->job, chosen->passes, given.value);
        else if (!given.option && take_foreign_flag(invocation, given.value, chosen) != EXIT_SUCCESS)
            return EXIT_USAGE;
    }
    if ((chosen->freeze || chosen->assume) && chosen->passes && !strstr(chosen->passes, "-freeze"))
        chosen->passes = joined(invocation->job, chosen->passes, "freeze");
    struct pass_set set;
    char message[MESSAGE_SIZE];
    if (!pass_set_parse(&set, chosen->passes, message, sizeof message))
        return usage_error(invocation, "%s", message);
    if (pass_set_has(&set, PASS_REMOVE_UNUSED_RESOURCES) && keeps_resources(invocation)) {
        say_warning("remove-unused-resources does not run, because of --preserve-bindings");
        chosen->passes = joined(invocation->job, chosen->passes, "-remove-unused-resources");
    }
    batch->optimizes = pass_set_optimizes(&set);
    if (chosen->passes && chosen->passes[0] == '-')
        say_warning(LEADING_REMOVAL_WARNING, chosen->passes);
    if (chosen->flags & VKHONE_SPECIALIZE && !pass_set_has(&set, PASS_SPECIALIZE))
        say_warning("nothing is specialized, because the pass list lacks 'specialize'");
    return EXIT_SUCCESS;
}

static int collect_spec_requests(const struct invocation *invocation, struct opt_batch *batch) {
    VECTOR(struct spec_request) requests = {0};
    for (uint32_t i = 0; i < invocation->options.count; i++) {
        struct given_option given = invocation->options.items[i];
        struct spec_request request;
        if (given.option != &options[SPEC])
            continue;
        if (!spec_request_parse(given.value, &request))
            return usage_error(invocation, "--spec takes ID=VALUE, such as 0=true, 1=-3 or 2=0.5, not '%s'",
                               given.value);
        uint32_t slot = 0; /* a later value replaces an earlier one */
        while (slot < requests.count && requests.items[slot].id != request.id)
            slot++;
        if (slot == requests.count)
            VECTOR_PUSH(invocation->job, requests, request);
        requests.items[slot] = request;
    }
    batch->spec_requests = requests.items;
    batch->spec_request_count = requests.count;
    return EXIT_SUCCESS;
}

/* Joins the values of each use of an option. */
static bool collect_values(const struct invocation *invocation, uint32_t option, char separator,
                           const char **values) {
    for (uint32_t i = 0; i < invocation->options.count; i++) {
        struct given_option given = invocation->options.items[i];
        if (given.option != &options[option])
            continue;
        *values =
            *values ? job_printf(invocation->job, "%s%c%s", *values, separator, given.value) : given.value;
    }
    char message[MESSAGE_SIZE] = "give at least one WORD=VALUE, such as push+16=1";
    if (!*values || (**values && vkhone_check_values(*values, message, sizeof message) == VKHONE_OK))
        return true;
    usage_error(invocation, "%s: %s", options[option].name, message);
    return false;
}

static bool collect_substitutes(const struct invocation *invocation, vkhone_options *chosen) {
    VECTOR(vkhone_substitute) substitutes = {0};
    for (uint32_t i = 0; i < invocation->options.count; i++) {
        struct given_option given = invocation->options.items[i];
        if (given.option != &options[SUBSTITUTE])
            continue;
        struct file_contents module;
        char message[MESSAGE_SIZE];
        const char *fault = module_load(invocation->job, given.value, ROLE_SUBSTITUTE, &module);
        if (!fault && vkhone_check_substitute(&(vkhone_substitute){module.bytes, module.size, NULL}, message,
                                              sizeof message) != VKHONE_OK)
            fault = message;
        if (fault) {
            say_error("%s: %s", given.value, fault);
            return false;
        }
        VECTOR_PUSH(invocation->job, substitutes,
                    (vkhone_substitute){module.bytes, module.size, given.value});
    }
    chosen->substitutes = substitutes.items;
    chosen->substitute_count = substitutes.count;
    return true;
}

static int compare_outputs(const void *a, const void *b) {
    return strcmp(((const struct opt_file *)a)->output, ((const struct opt_file *)b)->output);
}

static int reject_shared_outputs(const struct invocation *invocation, const struct opt_batch *batch) {
    struct opt_file *files = job_copy(invocation->job, batch->files, batch->file_count, sizeof *files);
    qsort(files, batch->file_count, sizeof *files, compare_outputs);
    for (uint32_t i = 1; i < batch->file_count; i++)
        if (compare_outputs(&files[i - 1], &files[i]) == 0 && strcmp(files[i - 1].input, files[i].input) != 0)
            return usage_error(invocation, "%s and %s would both be written to %s", files[i - 1].input,
                               files[i].input, files[i].output);
    return EXIT_SUCCESS;
}

static int name_files(const struct invocation *invocation, struct opt_batch *batch) {
    const char *output = option_value(invocation, OUTPUT);
    const char *folder = option_value(invocation, OUT_DIR);
    if (invocation->operand_count == 0)
        return usage_error(invocation, "name the input file, or - for standard input");
    if (!output == !folder || !*(output ? output : folder))
        return usage_error(invocation, "name the output with either -o FILE or --out-dir DIR");
    if (output && invocation->operand_count > 1)
        return usage_error(invocation, "-o takes one input; use --out-dir for several");

    batch->file_count = invocation->operand_count;
    batch->files = JOB_NEW(invocation->job, struct opt_file, batch->file_count);
    for (uint32_t i = 0; i < batch->file_count; i++) {
        const char *input = invocation->operands[i];
        if (folder && strcmp(input, "-") == 0)
            return usage_error(invocation, "standard input has no name to keep; use -o");
        batch->files[i].input = input;
        batch->files[i].output =
            folder ? job_printf(invocation->job, "%s/%s", folder, path_name(input)) : output;
    }
    return reject_shared_outputs(invocation, batch);
}

static void print_ir(void *stream, const char *text) {
    fputs(text, stream);
}

static int plan(const struct invocation *invocation, struct opt_batch *batch) {
    batch->options.entry_point = option_value(invocation, ENTRY_POINT);
    batch->target = option_value(invocation, TARGET_ENV);
    if (batch->target && !(batch->target_version = spirv_opt_target_version(batch->target)))
        return usage_error(invocation,
                           "unknown --target-env '%s'; the choices are vulkan1.0 to vulkan1.4, "
                           "vulkan1.1spv1.4, spv1.0 to spv1.6 and opengl4.0 to opengl4.5",
                           batch->target);
    if (option_value(invocation, VALIDATE))
        batch->options.flags |= VKHONE_VALIDATE;
    if (!option_number(invocation, JOBS, 0, MAX_THREADS, &batch->thread_count) ||
        !option_number(invocation, MAX_ID_BOUND, 1, UINT32_MAX, &batch->max_id_bound) ||
        !collect_values(invocation, FREEZE, '|', &batch->options.freeze) ||
        !collect_values(invocation, ASSUME, ',', &batch->options.assume) ||
        !collect_substitutes(invocation, &batch->options) ||
        choose_passes(invocation, batch) != EXIT_SUCCESS ||
        collect_spec_requests(invocation, batch) != EXIT_SUCCESS)
        return EXIT_USAGE;
    if (batch->thread_count == 0)
        batch->thread_count = processor_count();
    if (option_value(invocation, PRINT_IR)) {
        batch->options.print_ir = print_ir;
        batch->options.print_ir_user = stderr;
        batch->thread_count = 1; /* so that modules are not printed through one another */
    }
    return name_files(invocation, batch);
}

static int run_with_report(struct opt_batch batch, const char *path) {
    bool is_stream = strcmp(path, "-") == 0;
    struct file report = file_standard(STANDARD_OUTPUT);
    int error = is_stream ? 0 : file_open(&report, path, FILE_APPEND);
    if (error) {
        say_error("cannot write %s: %s", path, error_text(error));
        return EXIT_FAILURE;
    }
    batch.report = &report;
    int status = opt_batch_run(&batch);
    if (!is_stream)
        (void)file_close(report); /* each record's write was checked */
    return status;
}

static int run(const struct invocation *invocation) {
    if (option_value(invocation, VERSION)) {
        help_version();
        return EXIT_SUCCESS;
    }
    struct opt_batch batch = {.options = VKHONE_OPTIONS_INIT};
    int status = plan(invocation, &batch);
    if (status != EXIT_SUCCESS)
        return status;
    const char *report = option_value(invocation, REPORT);
    if (report && strcmp(report, "-") == 0 && strcmp(batch.files[0].output, "-") == 0)
        return usage_error(invocation, "the module and the report cannot both go to standard output");

    const char *folder = option_value(invocation, OUT_DIR);
    int error = folder ? folder_make(folder, FILE_SHARED) : 0;
    if (error) {
        say_error("cannot make the folder %s: %s", folder, error_text(error));
        return EXIT_FAILURE;
    }
    return report ? run_with_report(batch, report) : opt_batch_run(&batch);
}

const struct command opt_command = {
    .name = "opt",
    .summary = "Optimize SPIR-V files",
    .usage = "[OPTION]... IN -o OUT\n[OPTION]... IN... --out-dir DIR",
    .description =
        "Puts SPIR-V modules through the optimizer. A file named - is standard input or output.\n"
        "It exits 0 when it wrote every module, including any that it had to leave unchanged, of which it "
        "warns. On malformed input it exits 1 and leaves that file's output as it was.\n"
        "It stands in for spirv-opt: --strip-debug, --preserve-bindings and the common single-pass flags, "
        "such as --eliminate-dead-code-aggressive, choose the passes that do the same work, and "
        "-Oconfig=FILE reads more arguments from a file. A flag whose effect vkhone cannot give is refused.",
    .options = options,
    .option_count = COUNT_OF(options),
    .flags = COMMAND_FOREIGN_OPTIONS,
    .expand = spirv_opt_expand,
    .run = run,
};
