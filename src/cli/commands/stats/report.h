/* The findings for people, and for programs. docs/commands.md describes both. */
#pragma once

#include "cli/commands/stats/judge.h"

void findings_print(const struct findings *findings);

/* One JSON object and a line end, in the job's memory. */
const char *findings_json(const struct findings *findings);
