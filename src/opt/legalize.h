#pragma once

#include "opt/optimizer.h"

/* Leaves for a label of a construct, by way of the scopes in between if SPIR-V allows no direct branch. */
void legalize_exit(struct optimizer *opt, uint32_t target, enum ir_exit_kind kind);

/* At the end of a construct that such exits have left: sends them on their way. */
void legalize_resume(struct optimizer *opt, const struct construct *left, uint32_t end);
