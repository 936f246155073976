#include "cli/support/invoke.h"

#include "base/spelling.h"
#include "cli/support/help.h"
#include "host/job_text.h"
#include "os/options.h"

#include <stdlib.h>

/* What getopt_long returns, apart from an option's letter. */
enum {
    CODE_END = -1,
    CODE_OPERAND = 1,
    CODE_NO_VALUE = ':',
    CODE_FIRST_LONG = 256, /* plus the option's index */
};

/* A command's options as getopt_long takes them. */
struct syntax {
    const char *letters;
    VECTOR(struct option) names;
};

static bool is_long(const char *name) {
    return name[1] == '-';
}

static const char *short_name(const struct command_option *option) {
    return is_long(option->name) ? option->alias : option->name;
}

/* A flag is declared with an optional value, so that "-Os" and "--quiet=1" each arrive as one option. */
static struct syntax syntax_of(const struct command *command, struct job *job) {
    /* The first operand ends the options if it is a program. Otherwise operands come in their turn. */
    struct syntax syntax = {.letters = command->flags & COMMAND_RUNS_PROGRAM ? "+:" : "-:"};
    const struct command_option *option;
    for (int i = 0; (option = command_option(command, (size_t)i)); i++) {
        if (short_name(option))
            syntax.letters =
                job_printf(job, "%s%c%s", syntax.letters, short_name(option)[1], option->value ? ":" : "::");
        struct option name = {option->name + 2, option->value ? required_argument : optional_argument, NULL,
                              CODE_FIRST_LONG + i};
        if (is_long(option->name))
            VECTOR_PUSH(job, syntax.names, name);
    }
    VECTOR_PUSH(job, syntax.names, (struct option){0});
    return syntax;
}

/* NULL for an unknown option, and for an abbreviation, which any later option could make ambiguous. */
static const struct command_option *option_for(const struct command *command, int code,
                                               const char *argument) {
    const struct command_option *option;
    if (code >= CODE_FIRST_LONG) {
        option = command_option(command, (size_t)(code - CODE_FIRST_LONG));
        return strcspn(argument, "=") == strlen(option->name) ? option : NULL;
    }
    for (size_t i = 0; (option = command_option(command, i)); i++) {
        const char *name = short_name(option);
        if (name && name[1] == code && (option->value || strcmp(argument, name) == 0))
            return option;
    }
    return NULL;
}

static void reject_option(const struct invocation *invocation, const char *argument) {
    struct spelling_guess guess = {.word = argument, .length = strcspn(argument, "=")};
    const struct command_option *option;
    for (size_t i = 0; (option = command_option(invocation->command, i)); i++)
        spelling_consider(&guess, option->name);
    usage_error(invocation, "unknown option '%s' (the nearest is '%s')", argument, guess.nearest);
}

/* `value` is what getopt_long found in the first of `arguments` or after it. False after a usage_error. */
static bool take_option(struct invocation *invocation, const struct command_option *option, char **arguments,
                        const char *value) {
    bool value_is_next = value == arguments[1];
    if (!option->value && value && is_long(*arguments)) {
        usage_error(invocation, "%s takes no value", option->name);
        return false;
    }
    if (option->value && (!value || (value_is_next && strcmp(value, "--") == 0))) {
        usage_error(invocation, "%s needs a value: %s %s", *arguments, *arguments, option->value);
        return false;
    }
    if (!option->value)
        value = "";
    else if (!is_long(*arguments) && !value_is_next && *value == '=')
        value++; /* "-j=4" */
    VECTOR_PUSH(invocation->job, invocation->options, (struct given_option){option, value});
    return true;
}

static bool parse(struct invocation *invocation, char **arguments) {
    const struct command *command = invocation->command;
    struct job *job = invocation->job;
    struct syntax syntax = syntax_of(command, job);
    VECTOR(char *) line = {0}, operands = {0};
    VECTOR_PUSH(job, line, job_string(job, command->name));
    do
        VECTOR_PUSH(job, line, *arguments);
    while (*arguments++);

    char **argv = line.items, **end = line.items + line.count - 1;
    optind = 0;
    for (;;) {
        char **next = argv + (optind ? optind : 1);
        optarg = NULL;
        int code = getopt_long((int)(end - argv), argv, syntax.letters, syntax.names.items, NULL);
        if (code == CODE_END)
            break;
        const struct command_option *option =
            option_for(command, code == CODE_NO_VALUE ? optopt : code, *next);
        if (code == CODE_OPERAND) {
            VECTOR_PUSH(job, operands, optarg);
        } else if (option) {
            if (!take_option(invocation, option, next, optarg))
                return false;
        } else if (command->flags & COMMAND_FOREIGN_OPTIONS) {
            VECTOR_PUSH(job, invocation->options, (struct given_option){NULL, *next});
            argv = next; /* it is one whole argument, so getopt_long starts afresh after it */
            optind = 0;
        } else {
            reject_option(invocation, *next);
            return false;
        }
    }
    for (char **rest = argv + optind; rest <= end; rest++)
        VECTOR_PUSH(job, operands, *rest);
    invocation->operands = operands.items;
    invocation->operand_count = operands.count - 1;
    return true;
}

static bool is_among(const char *word, const char *words) {
    for (size_t length; (length = strcspn(words, " ")); words += length + (words[length] != '\0'))
        if (strlen(word) == length && strncmp(word, words, length) == 0)
            return true;
    return false;
}

int command_invoke(const struct command *command, struct job *job, char **arguments) {
    struct invocation invocation = {.command = command, .job = job};
    if (command->expand)
        arguments = command->expand(&invocation, arguments);
    if (!arguments || !parse(&invocation, arguments))
        return EXIT_USAGE;
    if (option_asks_for_help(&invocation)) {
        help_command(command);
        return EXIT_SUCCESS;
    }
    const char *first = invocation.operands[0];
    if (command->flags & COMMAND_RUNS_PROGRAM && !first)
        return usage_error(&invocation, "name the program to run, after --");
    if (command->verbs && !(first && is_among(first, command->verbs)))
        return usage_error(&invocation, "the first word must be one of: %s", command->verbs);
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
        const char *value = option_setting(&invocation, setting);
        char message[MESSAGE_SIZE];
        if (value && !setting_check(setting, value, message, sizeof message))
            return usage_error(&invocation, "%s: %s", setting_option(setting)->name, message);
    }
    return command->run(&invocation);
}
