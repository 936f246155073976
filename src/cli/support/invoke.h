/* Takes a command line apart by the command's table of options, and runs the command. */
#pragma once

#include "cli/support/command.h"

/* `arguments` are those that follow the command's name, ending with NULL. Returns the exit status. */
int command_invoke(const struct command *command, struct job *job, char **arguments);
