/* Prints and validates streams between the steps of the pipeline, if the options ask for either. */
#pragma once

#include "opt/optimizer.h"

/* `step` names what has just made or changed `body`, which is that of `opt->function` or a copy of it. */
void inspect(struct optimizer *opt, const struct ir_body *body, const char *step);

/* The same for a stream from the reader. Its types are the input's, so a fault in them is VKHONE_MALFORMED.
 */
void inspect_input(struct optimizer *opt, const struct ir_body *body);
