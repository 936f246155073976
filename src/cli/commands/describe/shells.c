/* Completion scripts for bash, zsh and fish. */
#include "cli/commands/commands.h"
#include "cli/commands/describe/describe.h"
#include "passes/float_modes.h"
#include "passes/passes.h"

#include <stdio.h>

enum completion {
    COMPLETE_NOTHING,
    COMPLETE_FILE,
    COMPLETE_FOLDER,
    COMPLETE_PASSES,
    COMPLETE_LEVEL,
};

#define LOG_LEVELS "off error warn info debug"

static enum completion completion_of(const struct command_option *option) {
    static const struct {
        const char *value;
        enum completion completion;
    } known[] = {{"FILE", COMPLETE_FILE},  {"PATHS", COMPLETE_FILE},  {"RULES", COMPLETE_FILE},
                 {"DIR", COMPLETE_FOLDER}, {"LIST", COMPLETE_PASSES}, {"LEVEL", COMPLETE_LEVEL}};
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (strcmp(option->value, known[i].value) == 0)
            return known[i].completion;
    return COMPLETE_NOTHING;
}

static void print_pass_names(void) {
    fputs("none default size", stdout);
    for (size_t i = 0; vkhone_pass(i); i++)
        printf(" %s", vkhone_pass(i)->name);
}

/* Whether the argument is made of fixed words. passes.def writes those in lower case. */
static bool has_argument_words(enum pass pass) {
    const char *argument = vkhone_pass(pass)->argument;
    return pass == PASS_FLOAT_CONTROLS || (argument && *argument >= 'a');
}

/* Prints each after a space, as NAME=WORD or alone. */
static void print_argument_words(enum pass pass, bool with_name) {
    const char *name = with_name ? vkhone_pass(pass)->name : "";
    const char *equals = with_name ? "=" : "";
    if (pass == PASS_FLOAT_CONTROLS) {
        for (enum float_mode mode = 0; mode < FLOAT_MODE_COUNT; mode++)
            for (enum float_width width = 0; width < FLOAT_WIDTH_COUNT; width++)
                printf(" %s%s%s%u", name, equals, float_mode_name(mode), float_width_bits(width));
        return;
    }
    for (const char *word = vkhone_pass(pass)->argument; *word; word += *word == '|') {
        int length = (int)strcspn(word, "|");
        printf(" %s%s%.*s", name, equals, length, word);
        word += length;
    }
}

/* For inside single quotes, with a backslash before each of the `special` characters. */
static void print_quoted(const char *text, const char *special) {
    for (; *text; text++) {
        if (*text == '\'')
            fputs("'\\''", stdout);
        else
            printf("%s%c", strchr(special, *text) ? "\\" : "", *text);
    }
}

/* ---- bash ---- */

static void print_bash_command(const struct command *command) {
    static const char *const actions[] = {
        [COMPLETE_NOTHING] = "compopt +o default 2>/dev/null",
        [COMPLETE_FILE] = ":",
        [COMPLETE_FOLDER] = "compopt +o default -o dirnames 2>/dev/null",
        [COMPLETE_PASSES] = "_vkhone_passes",
        [COMPLETE_LEVEL] = ("_vkhone_words '" LOG_LEVELS "'"),
    };
    const struct command_option *option;
    printf("    %s)\n        case $previous in\n", command->name);
    for (size_t i = 0; (option = command_option(command, i)); i++)
        if (option->value)
            printf("        %s%s%s) %s ;;\n", option->name, option->alias ? " | " : "",
                   option->alias ? option->alias : "", actions[completion_of(option)]);
    fputs("        *) if [[ $current == -* ]]; then _vkhone_words '", stdout);
    for (size_t i = 0; (option = command_option(command, i)); i++)
        printf("%s%s", i ? " " : "", option->name);
    putchar('\'');
    if (command->verbs)
        printf("; elif ((COMP_CWORD == 2)); then _vkhone_words '%s'", command->verbs);
    else if (command->flags & COMMAND_RUNS_PROGRAM)
        fputs("; elif [[ $previous == -- ]]; then mapfile -t COMPREPLY < <(compgen -c -- \"$current\")",
              stdout);
    puts("; fi ;;\n        esac ;;");
}

/* Bash splits a word at "=", so the list up to the pass's name is the previous word. */
static void print_bash_arguments(void) {
    puts("    case ${previous##*,} in");
    for (enum pass pass = 0; pass < PASS_COUNT; pass++) {
        if (!has_argument_words(pass))
            continue;
        printf("    %s) [[ ${COMP_WORDS[*]:COMP_CWORD-1:2} == *=* ]] && _vkhone_words '",
               vkhone_pass(pass)->name);
        print_argument_words(pass, false);
        puts("' \"${current%\"${current##*+}\"}\" && return ;;");
    }
    puts("    esac");
}

void describe_for_bash(void) {
    fputs("# shellcheck shell=bash\n"
          "_vkhone_words() { mapfile -t COMPREPLY < <(compgen -P \"${2-}\" -W \"$1\" -- "
          "\"${current#\"${2-}\"}\"); }\n"
          "_vkhone_passes() {\n"
          "    local last=${current##*,}\n"
          "    _vkhone_words '",
          stdout);
    print_pass_names();
    fputs("' \"${current%\"${last#-}\"}\"\n}\n"
          "_vkhone() {\n"
          "    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}\n"
          "    [[ $current == = ]] && current=\n"
          "    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
          "    COMPREPLY=()\n"
          "    [[ \" ${COMP_WORDS[*]:0:COMP_CWORD-1} \" == *' -- '* ]] && return\n"
          "    if ((COMP_CWORD == 1)); then\n"
          "        _vkhone_words '--help --version",
          stdout);
    for (const struct command *const *command = commands; *command; command++)
        printf(" %s", (*command)->name);
    puts("'\n        return\n    fi");
    print_bash_arguments();
    puts("    case ${COMP_WORDS[1]} in");
    for (const struct command *const *command = commands; *command; command++)
        print_bash_command(*command);
    puts("    esac\n}\ncomplete -o default -F _vkhone vkhone");
}

/* ---- zsh ---- */

static void print_zsh_option(const struct command_option *option, const char *name) {
    static const char *const actions[] = {
        [COMPLETE_NOTHING] = " ",
        [COMPLETE_FILE] = "_files",
        [COMPLETE_FOLDER] = "_files -/",
        [COMPLETE_PASSES] = "_values -s , pass $passes",
        [COMPLETE_LEVEL] = ("(" LOG_LEVELS ")"),
    };
    printf(" \\\n        '*%s%s[", name, !option->value ? "" : name[1] == '-' ? "=" : "+");
    print_quoted(option->help, "[]:\\");
    putchar(']');
    if (option->value)
        printf(":%s:%s", option->value, actions[completion_of(option)]);
    putchar('\'');
}

static void print_zsh_command(const struct command *command) {
    printf("%s)\n    _arguments -S", command->name);
    const struct command_option *option;
    for (size_t i = 0; (option = command_option(command, i)); i++) {
        print_zsh_option(option, option->name);
        if (option->alias)
            print_zsh_option(option, option->alias);
    }
    if (command->verbs)
        printf(" \\\n        ':action:(%s)'", command->verbs);
    printf(" \\\n        '%s' ;;\n",
           command->flags & COMMAND_RUNS_PROGRAM ? "*:::program:_normal" : "*:file:_files");
}

void describe_for_zsh(void) {
    fputs("#compdef vkhone\nlocal -a passes=(none default size", stdout);
    for (enum pass pass = 0; pass < PASS_COUNT; pass++) {
        printf(" %s", vkhone_pass(pass)->name);
        if (!has_argument_words(pass))
            continue;
        printf("'%s:argument:(", vkhone_pass(pass)->flags & VKHONE_PASS_NEEDS_ARGUMENT ? "" : ":");
        print_argument_words(pass, false);
        fputs(")'", stdout);
    }
    puts(")\nlocal -a choices=(");
    for (const struct command *const *command = commands; *command; command++) {
        printf("    '%s:", (*command)->name);
        print_quoted((*command)->summary, "");
        puts("'");
    }
    puts(")\nif ((CURRENT == 2)); then\n    _describe command choices\n    return\nfi\n"
         "shift words\n((CURRENT--))\ncase $words[1] in");
    for (const struct command *const *command = commands; *command; command++)
        print_zsh_command(*command);
    puts("esac");
}

/* ---- fish ---- */

static void print_fish_option(const struct command *command, const struct command_option *option) {
    static const char *const actions[] = {
        [COMPLETE_NOTHING] = "-x",
        [COMPLETE_FILE] = "-r",
        [COMPLETE_FOLDER] = "-xa '(__fish_complete_directories)'",
        [COMPLETE_PASSES] = "-xa '(__fish_complete_list , __vkhone_passes)'",
        [COMPLETE_LEVEL] = ("-xa '" LOG_LEVELS "'"),
    };
    bool is_long = option->name[1] == '-';
    printf("complete -c vkhone -n '__fish_seen_subcommand_from %s' %s %s", command->name,
           is_long ? "-l" : "-o", option->name + 1 + is_long);
    if (option->alias)
        printf(" -s %s", option->alias + 1);
    printf(" %s -d '", option->value ? actions[completion_of(option)] : "");
    print_quoted(option->help, "\\");
    puts("'");
}

void describe_for_fish(void) {
    fputs("function __vkhone_passes\n    printf '%s\\n' ", stdout);
    print_pass_names();
    for (enum pass pass = 0; pass < PASS_COUNT; pass++)
        if (has_argument_words(pass))
            print_argument_words(pass, true);
    puts("\nend");
    for (const struct command *const *next = commands; *next; next++) {
        const struct command *command = *next;
        printf("complete -c vkhone -n __fish_use_subcommand -fa %s -d '", command->name);
        print_quoted(command->summary, "\\");
        puts("'");
        if (command->verbs)
            printf("complete -c vkhone -n '__fish_seen_subcommand_from %s; and not "
                   "__fish_seen_subcommand_from %s' "
                   "-fa '%s'\n",
                   command->name, command->verbs, command->verbs);
        for (size_t i = 0; command_option(command, i); i++)
            print_fish_option(command, command_option(command, i));
    }
}
