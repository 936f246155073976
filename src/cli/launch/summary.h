/* The few lines with which `vkhone run` ends. */
#pragma once

#include "cli/launch/launch.h"

void summary_print(struct job *job, const struct launch_outcome *outcome);
