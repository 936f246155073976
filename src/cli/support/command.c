/* Takes a command line apart by the command's table of options. */
#include "cli/support/command.h"

#include "base/spelling.h"
#include "cli/support/help.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

const struct command *const commands[] = {
#define COMMAND(name) &name##_command,
#include "cli/commands/commands.def"
#undef COMMAND
    NULL,
};

static const struct command_option help_option = {"--help", "-h", NULL, "Show this help"};

/* The setting `cache_dir` is the option --cache-dir. */
static const struct command_option *setting_option(enum setting setting) {
    static const char *const values[] = {
        [SETTING_TYPE_PASS_LIST] = "LIST", [SETTING_TYPE_SIZE] = "SIZE",  [SETTING_TYPE_LEVEL] = "LEVEL",
        [SETTING_TYPE_FILE] = "FILE",      [SETTING_TYPE_FOLDER] = "DIR", [SETTING_TYPE_PATH_LIST] = "PATHS",
    };
    static struct {
        struct command_option option;
        char name[32];
    } made[SETTING_COUNT];

    const struct setting_info *info = &setting_table[setting];
    char *name = made[setting].name;
    snprintf(name, sizeof made->name, "--%s", info->key);
    for (char *underscore; (underscore = strchr(name, '_'));)
        *underscore = '-';
    made[setting].option = (struct command_option){name, NULL, values[info->type], info->description};
    return &made[setting].option;
}

const struct command_option *command_option(const struct command *command, size_t index) {
    if (index < command->option_count)
        return &command->options[index];
    index -= command->option_count;
    size_t setting_count = command->flags & COMMAND_TAKES_SETTINGS ? SETTING_COUNT : 0;
    if (index < setting_count)
        return setting_option((enum setting)index);
    return index == setting_count ? &help_option : NULL;
}

int usage_error(const struct invocation *invocation, const char *format, ...) {
    const char *name = invocation->command->name;
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "vkhone %s: ", name);
    vfprintf(stderr, format, arguments);
    fprintf(stderr, "\nTry 'vkhone %s --help'.\n", name);
    va_end(arguments);
    return EXIT_USAGE;
}

static const char *last_value(const struct invocation *invocation, const struct command_option *option) {
    for (uint32_t i = invocation->options.count; i-- > 0;)
        if (invocation->options.items[i].option == option)
            return invocation->options.items[i].value;
    return NULL;
}

const char *option_value(const struct invocation *invocation, size_t index) {
    return last_value(invocation, command_option(invocation->command, index));
}

const char *option_setting(const struct invocation *invocation, enum setting setting) {
    return last_value(invocation, setting_option(setting));
}

bool option_number(const struct invocation *invocation, size_t index, unsigned least, unsigned most,
                   unsigned *number) {
    const char *text = option_value(invocation, index);
    if (!text)
        return true;
    char *end;
    errno = 0;
    long long value = strtoll(text, &end, 10);
    if (end == text || *end || errno || value < least || value > most) {
        usage_error(invocation, "%s takes a whole number from %u to %u, not '%s'",
                    command_option(invocation->command, index)->name, least, most, text);
        return false;
    }
    *number = (unsigned)value;
    return true;
}

/* What follows `name` in an argument such as "--jobs", "--jobs=4" or "-j4"; NULL if it is another. */
static const char *after_name(const char *argument, const char *name, bool takes_value) {
    if (!name || strncmp(argument, name, strlen(name)) != 0)
        return NULL;
    const char *rest = argument + strlen(name);
    bool is_long = name[1] == '-';
    return !*rest || (is_long ? *rest == '=' : takes_value) ? rest : NULL;
}

static void reject_option(const struct invocation *invocation, const char *argument) {
    struct spelling_guess guess = {.word = argument, .length = strcspn(argument, "=")};
    const struct command_option *option;
    for (size_t i = 0; (option = command_option(invocation->command, i)); i++)
        spelling_consider(&guess, option->name);
    usage_error(invocation, "unknown option '%s' (the nearest is '%s')", argument, guess.nearest);
}

/* Returns how many arguments the option took, or 0 after a usage_error. */
static int take_option(struct invocation *invocation, char **arguments) {
    const struct command_option *option;
    const char *rest = NULL;
    for (size_t i = 0; !rest && (option = command_option(invocation->command, i)); i++) {
        rest = after_name(*arguments, option->name, option->value);
        rest = rest ? rest : after_name(*arguments, option->alias, option->value);
    }
    struct given_option given = {option, *arguments};
    bool value_is_next = option && option->value && !*rest;
    if (!option && !(invocation->command->flags & COMMAND_FOREIGN_OPTIONS)) {
        reject_option(invocation, *arguments);
        return 0;
    }
    if (option && !option->value && *rest) {
        usage_error(invocation, "%s takes no value", option->name);
        return 0;
    }
    if (value_is_next && (!arguments[1] || strcmp(arguments[1], "--") == 0)) {
        usage_error(invocation, "%s needs a value: %s %s", *arguments, *arguments, option->value);
        return 0;
    }
    if (option)
        given.value = value_is_next ? arguments[1] : rest + (*rest == '=');
    VECTOR_PUSH(invocation->job, invocation->options, given);
    return 1 + value_is_next;
}

/* Moves the operands to the front of `arguments`. */
static bool parse(struct invocation *invocation, char **arguments) {
    bool options_ended = false;
    invocation->operands = arguments;
    while (*arguments) {
        int taken = 1;
        if (options_ended || (*arguments)[0] != '-' || !(*arguments)[1]) {
            invocation->operands[invocation->operand_count++] = *arguments;
            options_ended |= invocation->command->flags & COMMAND_RUNS_PROGRAM;
        } else if (strcmp(*arguments, "--") == 0) {
            options_ended = true;
        } else if (!(taken = take_option(invocation, arguments))) {
            return false;
        }
        arguments += taken;
    }
    invocation->operands[invocation->operand_count] = NULL;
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
    if (last_value(&invocation, &help_option)) {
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
