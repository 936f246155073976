/* The command tables, written out for other programs on standard output. */
#pragma once

#include "cli/support/command.h"

void describe_for_man(void);
void describe_for_bash(void);
void describe_for_zsh(void);
void describe_for_fish(void);
