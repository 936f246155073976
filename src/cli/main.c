/* The vkhone program: finds the command and runs it. */
#include "base/spelling.h"
#include "cli/commands/commands.h"
#include "cli/support/console.h"
#include "cli/support/help.h"
#include "cli/support/invoke.h"
#include "os/terminal.h"

#include <errno.h>
#include <stdlib.h>

struct program {
    char **arguments;
    int status;
};

static int run_named(struct job *job, const char *name, char **arguments) {
    struct spelling_guess guess = {.word = name, .length = strlen(name)};
    for (const struct command *const *command = commands; *command; command++) {
        if (strcmp(name, (*command)->name) == 0)
            return command_invoke(*command, job, arguments);
        spelling_consider(&guess, (*command)->name);
    }
    if (name[0] == '-')
        say("unknown option '%s'; a command comes first. Try 'vkhone --help'.", name);
    else
        say("unknown command '%s' (the nearest is '%s'). Try 'vkhone --help'.", name, guess.nearest);
    return EXIT_USAGE;
}

static int dispatch(struct job *job, char **arguments) {
    const char *first = arguments[0];
    if (!first) {
        help_overview(commands, stderr);
        return EXIT_USAGE;
    }
    if (strcmp(first, "--version") == 0) {
        help_version();
        return EXIT_SUCCESS;
    }
    if (strcmp(first, "help") != 0 && strcmp(first, "--help") != 0 && strcmp(first, "-h") != 0)
        return run_named(job, first, arguments + 1);
    if (arguments[1])
        return run_named(job, arguments[1], (char *[]){"--help", NULL});
    help_overview(commands, stdout);
    return EXIT_SUCCESS;
}

static void run_program(struct job *job, void *context) {
    struct program *program = context;
    program->status = dispatch(job, program->arguments);
}

int main(int argc, char **argv) {
    struct program program = {terminal_start(argv) + (argc > 0), EXIT_FAILURE};
    struct job job;
    job_init(&job, NULL);
    if (!job_try(&job, run_program, &program))
        say_error("%s", job.reason);
    job_finish(&job);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        say_error("cannot write to standard output: %s", strerror(errno));
        return program.status ? program.status : EXIT_FAILURE;
    }
    return program.status;
}
