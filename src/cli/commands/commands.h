/* Every command. */
#pragma once

#include "cli/support/command.h"

extern const struct command *const commands[]; /* ends with NULL */
