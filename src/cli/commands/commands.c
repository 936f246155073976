#include "cli/commands/commands.h"

#define COMMAND(name) extern const struct command name##_command;
#include "cli/commands/commands.def"
#undef COMMAND

const struct command *const commands[] = {
#define COMMAND(name) &name##_command,
#include "cli/commands/commands.def"
#undef COMMAND
    NULL,
};
