/* The text of --help, on standard output. */
#pragma once

#include "cli/support/command.h"

#include <stdio.h>

extern const char help_introduction[];

void help_version(void);
void help_overview(const struct command *const *commands, FILE *stream); /* the list ends with NULL */
void help_command(const struct command *command);

/* Prints a term and, wrapped in a column beside it, its meaning. */
void help_row(const char *term, const char *meaning);
