/* vkhone describe: the build installs what it prints, so that cannot drift from the command tables. */
#include "cli/commands/describe/describe.h"

#include <stdlib.h>

static int run(const struct invocation *invocation) {
    static const struct format {
        const char *name;
        void (*print)(void);
    } formats[] = {{"man", describe_for_man},
                   {"bash", describe_for_bash},
                   {"zsh", describe_for_zsh},
                   {"fish", describe_for_fish}};

    if (invocation->operand_count > 1)
        return usage_error(invocation, "unexpected '%s'", invocation->operands[1]);
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strcmp(invocation->operands[0], formats[i].name) == 0)
            formats[i].print();
    return EXIT_SUCCESS;
}

const struct command describe_command = {
    .name = "describe",
    .summary = "Print the man page, or a shell's completions",
    .usage = "man\nbash | zsh | fish",
    .description =
        "Prints the man page, or the script that completes vkhone's commands, options and passes in "
        "a shell. Installing vkhone puts them where man and the shells look.",
    .verbs = "man bash zsh fish",
    .run = run,
};
