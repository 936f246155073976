/* vkhone dis: prints a module as assembly. */
#include "cli/support/command.h"
#include "cli/support/console.h"
#include "cli/support/module_input.h"
#include "cli/support/user_file.h"
#include "diff/diff.h"

#include <stdlib.h>

enum {
    OPTION_NAMES,
    OPTION_OUTPUT,
};

static const struct command_option options[] = {
    [OPTION_NAMES] = {"--names", "-n", NULL, "Name ids after debug names, types and values"},
    [OPTION_OUTPUT] = {"--output", "-o", "FILE", "Write here, not to standard output"},
};

struct request {
    bool with_names;
    struct buffer text;
};

static void write_assembly(struct job *job, void *context) {
    const struct module_input *input = context;
    struct request *request = input->context;
    disassemble(job, input->code, input->size, request->with_names, &request->text);
    if (request->text.failed)
        job_fail(job, VKHONE_NO_MEMORY, "out of memory");
}

static int run(const struct invocation *invocation) {
    if (invocation->operand_count != 1)
        return usage_error(invocation, "give one module");
    const char *output = option_value(invocation, OPTION_OUTPUT);
    struct request request = {.with_names = option_value(invocation, OPTION_NAMES)};
    bool written = module_input_decode(invocation->job, invocation->operands[0], write_assembly, &request) &&
                   user_file_write(output ? output : "-", request.text.text, request.text.length);
    buffer_free(&request.text);
    return written ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command dis_command = {
    .name = "dis",
    .summary = "Print a module as assembly",
    .usage = "[OPTION]... FILE",
    .description =
        "Prints assembly from which 'spirv-as --preserve-numeric-ids' makes the same module, word for "
        "word. With --names it is easier to read, and assembles to the same module with other ids.",
    .options = options,
    .option_count = COUNT_OF(options),
    .run = run,
};
