/* vkhone passes: lists the passes, or those that a pass list chooses. */
#include "cli/support/console.h"
#include "cli/support/help.h"
#include "passes/passes.h"

#include <stdlib.h>

static void print_pass(struct job *job, const vkhone_pass_info *pass) {
    const char *term = pass->name;
    if (pass->argument)
        term = job_printf(job, pass->flags & VKHONE_PASS_NEEDS_ARGUMENT ? "%s=%s" : "%s[=%s]", pass->name,
                          pass->argument);
    bool in_default = pass->flags & VKHONE_PASS_IN_DEFAULT;
    bool in_size = pass->flags & VKHONE_PASS_IN_SIZE;
    const char *presets = in_size ? " (size)" : "";
    if (in_default)
        presets = in_size ? " (default, size)" : " (default)";
    help_row(term, job_printf(job, "%s%s", pass->summary, presets));
}

static int print_all(struct job *job) {
    for (int workarounds = 0; workarounds <= 1; workarounds++) {
        puts(workarounds ? "\nWorkarounds:"
                         : "Optimizations and clean-ups, with the presets that hold them:");
        for (enum pass pass = 0; pass < PASS_COUNT; pass++)
            if (((vkhone_pass(pass)->flags & VKHONE_PASS_WORKAROUND) != 0) == workarounds)
                print_pass(job, vkhone_pass(pass));
    }
    puts("\nA pass list looks like default,-unroll,zero-nan-outputs: see 'vkhone passes --help'.");
    return EXIT_SUCCESS;
}

static int run(const struct invocation *invocation) {
    if (invocation->operand_count == 0)
        return print_all(invocation->job);
    if (invocation->operand_count > 1)
        return usage_error(invocation, "give one pass list, with commas between its items");

    struct pass_set set;
    char message[MESSAGE_SIZE];
    if (!pass_set_parse(&set, invocation->operands[0], message, sizeof message))
        return usage_error(invocation, "%s", message);
    for (enum pass pass = 0; pass < PASS_COUNT; pass++) {
        char *argument = JOB_NEW(invocation->job, char, set.arguments[pass].length + 1);
        pass_argument_text(pass, set.arguments[pass], argument);
        if (pass_set_has(&set, pass))
            printf("%s%s%s\n", vkhone_pass(pass)->name, *argument ? "=" : "", argument);
    }
    return EXIT_SUCCESS;
}

const struct command passes_command = {
    .name = "passes",
    .summary = "List the optimizations and workarounds",
    .usage = "[LIST]",
    .description = "Describes every pass or, given a pass list, prints the passes that it chooses.\n"
                   "A pass list is separated by commas and read from left to right. A pass or a preset "
                   "(default, size) adds, -PASS removes, PASS=VALUE gives an argument, and none starts "
                   "afresh. The list chooses passes, not their order.",
    .run = run,
};
