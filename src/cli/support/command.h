/*
 * What a command is. Its description drives the parsing of its arguments, its --help, the man page and
 * the shell completions. Adding one means a file that defines NAME_command and a row in commands.def.
 */
#pragma once

#include "base/vector.h"
#include "host/settings.h"

enum {
    EXIT_USAGE = 2,
    MESSAGE_SIZE = 1024, /* enough for what the checks of pass lists and settings say */
};

struct command_option {
    const char *name;  /* "--output" */
    const char *alias; /* "-o", or NULL */
    const char *value; /* how its value is written, or NULL if it takes none */
    const char *help;
};

struct given_option {
    const struct command_option *option; /* NULL for a foreign option, whose whole text is the value */
    const char *value;
};

/* A command line, taken apart. */
struct invocation {
    const struct command *command;
    struct job *job; /* memory that lasts as long as the process, for the main thread only */
    VECTOR(struct given_option) options;
    char **operands; /* ends with NULL */
    uint32_t operand_count;
};

enum command_flag {
    COMMAND_RUNS_PROGRAM = 1 << 0,    /* the operands are a program and its arguments, and must be there */
    COMMAND_TAKES_SETTINGS = 1 << 1,  /* each of the layer's settings is an option too */
    COMMAND_FOREIGN_OPTIONS = 1 << 2, /* it judges unknown options itself */
};

struct command {
    const char *name;
    const char *summary;
    const char *usage;       /* what follows "vkhone NAME", one form a line */
    const char *description; /* paragraphs, one a line; they are wrapped when shown */
    const struct command_option *options;
    size_t option_count;
    const char *verbs; /* the words that its first operand must be one of, between spaces; or NULL */
    unsigned flags;
    /* If not NULL, rewrites the arguments before they are parsed. It returns NULL after a usage_error. */
    char **(*expand)(const struct invocation *invocation, char **arguments);
    int (*run)(const struct invocation *invocation); /* returns the exit status */
};

/* The command's options, counted from 0, then the settings and --help, and NULL past the last. */
const struct command_option *command_option(const struct command *command, size_t index);

/* The setting `cache_dir` is the option --cache-dir. */
const struct command_option *setting_option(enum setting setting);

/* The last value given for the command's option `index`: "" if it takes none, NULL if it was not given. */
const char *option_value(const struct invocation *invocation, size_t index);

/* The same for a setting's option. The value has been checked. */
const char *option_setting(const struct invocation *invocation, enum setting setting);

bool option_asks_for_help(const struct invocation *invocation);

/* Leaves `number` alone if the option was not given. Returns false after a usage_error. */
bool option_number(const struct invocation *invocation, size_t index, unsigned least, unsigned most,
                   unsigned *number);

/* The same for seconds or a percentage. */
bool option_real(const struct invocation *invocation, size_t index, double *number);

/* Says what is wrong with the command line and where to find help. Returns EXIT_USAGE. */
int usage_error(const struct invocation *invocation, const char *format, ...) PRINTF_LIKE(2);
